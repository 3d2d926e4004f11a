//! What holds of a reply that arrives in chunks.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::prelude::*;
use replyform::{Event, Parser, Path};
use serde_json::Value;

use crate::form::{Form, answers, documents};
use crate::reading::damaged;
use crate::{holds, messy};

/// What a caller has been shown since the last reset, by JSON Pointer.
#[derive(Default)]
struct Screen {
    texts: HashMap<String, String>,
    values: HashMap<String, Value>,
}

impl Screen {
    fn replay(&mut self, events: Vec<Event>) -> Result<(), TestCaseError> {
        for event in events {
            match event {
                Event::Text { path, text } => {
                    *self.texts.entry(path.to_pointer()).or_default() += &text;
                }
                Event::Value { path, value } => {
                    let earlier = self.values.insert(path.to_pointer(), value.clone());
                    prop_assert!(earlier.is_none_or(|earlier| earlier == value), "{path} changed");
                }
                Event::Reset => *self = Self::default(),
                other => prop_assert!(false, "no items were asked for: {other:?}"),
            }
        }
        Ok(())
    }

    /// The whole value was shown, and nothing that is not part of it.
    fn shows(&self, value: &Value) -> Result<(), TestCaseError> {
        prop_assert_eq!(self.values.get(""), Some(value));
        for (pointer, shown) in &self.values {
            prop_assert_eq!(value.pointer(pointer), Some(shown), "at {}", pointer);
        }
        for (pointer, shown) in &self.texts {
            let text = value.pointer(pointer).and_then(Value::as_str);
            prop_assert_eq!(text, Some(shown.as_str()), "text at {}", pointer);
        }
        Ok(())
    }
}

/// Streams `reply` in chunks of the given sizes, over and over.
pub(crate) fn agrees(
    parser: &Parser<Value>,
    reply: &str,
    sizes: &[usize],
) -> Result<(), TestCaseError> {
    let (mut stream, mut screen, mut rest) = (parser.stream(), Screen::default(), reply.as_bytes());
    let (mut sizes, mut events) = (sizes.iter().cycle(), Vec::new());
    while let Some(size) = sizes.next().filter(|_| !rest.is_empty()) {
        let chunk;
        (chunk, rest) = rest.split_at(rest.len().min(*size));
        // A batch that is only looked at leaves its storage to the next one.
        match stream.push(chunk) {
            batch if rest.len() % 4 == 0 => events.extend(batch),
            batch => events.extend_from_slice(&batch),
        }
    }
    events.extend(stream.end_input());
    let parsed = parser.parse(reply);
    prop_assert_eq!(&stream.finish(), &parsed);
    let Ok(value) = parsed else { return Ok(()) };
    screen.replay(events)?;
    screen.shows(&value)
}

#[track_caller]
fn any_split_agrees(replies: impl Strategy<Value = (Form, String)>) {
    holds((replies, vec(1..24_usize, 1..6)), |((form, reply), sizes)| {
        let parser = form.parser();
        [&[1][..], &sizes, &[usize::MAX]]
            .iter()
            .try_for_each(|sizes| agrees(&parser, &reply, sizes))
    });
}

#[test]
fn a_clean_reply_split_anywhere_equals_parse_and_its_events() {
    any_split_agrees(answers().prop_map(|(form, value)| (form, format!("{value:#}"))));
}

#[test]
fn a_messy_reply_split_anywhere_equals_parse_and_its_events() {
    any_split_agrees(messy::cases().prop_map(|case| (case.form, case.reply)));
}

#[test]
fn a_damaged_reply_split_anywhere_equals_parse_and_its_events() {
    any_split_agrees(damaged());
}

/// Writes compact JSON, and notes for each value the bytes from its last to the delimiter after it.
fn write(
    value: &Value,
    path: &Path,
    out: &mut String,
    due: &mut HashMap<String, RangeInclusive<usize>>,
) {
    let members: Vec<(Path, String, &Value)> = match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, item)| (path.index(index), String::new(), item))
            .collect(),
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| (path.key(key), format!("{}:", Value::from(key.as_str())), member))
            .collect(),
        _ => Vec::new(),
    };
    let whole = value.to_string();
    for (index, (path, key, member)) in members.iter().enumerate() {
        *out += if index == 0 { &whole[..1] } else { "," };
        *out += key;
        write(member, path, out, due);
    }
    *out += if members.is_empty() { &whole } else { &whole[whole.len() - 1..] };
    due.insert(path.to_pointer(), out.len() - 1..=out.len());
}

/// An untagged union is left out, since it is held until its branch is known.
#[test]
fn on_clean_input_each_value_comes_by_the_delimiter_after_it() {
    holds(documents(false), |(form, value)| {
        let (mut reply, mut due) = (String::new(), HashMap::new());
        write(&value, &Path::root(), &mut reply, &mut due);
        let mut stream = form.parser().stream();
        for (at, byte) in reply.bytes().enumerate() {
            for event in stream.push([byte]) {
                prop_assert_ne!(&event, &Event::Reset);
                if let Event::Value { path, .. } = event {
                    let window = due.remove(&path.to_pointer());
                    prop_assert!(
                        window.is_some_and(|due| due.contains(&at)),
                        "{path} at {at} in {reply}"
                    );
                }
            }
        }
        prop_assert!(due.is_empty(), "no event for {due:?} in {reply}");
        Ok(())
    });
}

/// Whether `later` holds all that `earlier` does. A string may have grown.
fn keeps(earlier: &Value, later: &Value) -> bool {
    match (earlier, later) {
        (Value::Object(earlier), Value::Object(later)) => earlier
            .iter()
            .all(|(key, earlier)| later.get(key).is_some_and(|later| keeps(earlier, later))),
        (Value::Array(earlier), Value::Array(later)) => {
            earlier.len() <= later.len()
                && earlier.iter().zip(later).all(|(earlier, later)| keeps(earlier, later))
        }
        (Value::String(earlier), Value::String(later)) => later.starts_with(earlier),
        _ => earlier == later,
    }
}

#[test]
fn a_snapshot_loses_nothing_without_a_reset() {
    let wrapped = documents(true)
        .prop_map(|(form, value)| (form, serde_json::json!({"data": value}).to_string()));
    let messy = messy::cases().prop_map(|case| (case.form, case.reply));
    holds(prop_oneof![3 => damaged(), 1 => messy, 1 => wrapped], |(form, reply)| {
        let mut stream = form.parser().stream();
        let nothing: Value = stream.snapshot()?;
        let mut shown = nothing.clone();
        for at in 0..=reply.len() {
            let events = match reply.as_bytes().get(at) {
                Some(byte) => stream.push([*byte]),
                None => stream.end_input(),
            };
            let is_reset = events.contains(&Event::Reset);
            let now = stream.snapshot()?;
            prop_assert!(
                is_reset || shown == nothing || keeps(&shown, &now),
                "{shown} to {now} at {at} in {reply:?}"
            );
            shown = now;
        }
        Ok(())
    });
}
