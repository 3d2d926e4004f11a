//! Calls that are written and do not count, and calls that are only said again.

use std::collections::{HashMap, HashSet};

use super::json::{ARGUMENT_KEYS, NAME_KEYS};
use super::marks::Mark;
use super::pattern::is_in_word;
use super::{CallReader, Input, Mode, Standing, WrittenCall};
use crate::read::notation::python::starts_keyword;
use crate::schema::shape::Shape;

/// How far on each side of a tool's name markup is looked for, in bytes.
const REACH: usize = 64;
/// Parts of a tag's name which show that it is no HTML.
const TELLING: [&str; 6] = ["|", "｜", "tool", "call", "func", "invoke"];
const AMID_WORDS: &str = "amid words, in a quotation or in a code block";

impl CallReader {
    /// Keeps one of two equal calls, unless both are marked or they share a list.
    pub(super) fn drop_restated(&mut self) {
        let count = self.calls.len();
        if count < 2 || self.calls.iter().all(|call| call.standing == Standing::Marked) {
            return;
        }
        let mut first = HashMap::new();
        self.calls.retain(|call| {
            let identity = WrittenCall::identity(&call.name, &call.json);
            let Some(identity) = identity.filter(|_| call.arguments.is_ok()) else { return true };
            let (group, standing) = *first.entry(identity).or_insert((call.group, call.standing));
            group == call.group || (standing != Standing::Bare && call.standing == Standing::Marked)
        });
        if self.calls.len() < count {
            self.show_anew();
        }
    }

    pub(super) fn add_mentions(&mut self, input: Input<'_>) {
        for mut call in mentions(Input { text: &self.passed_over, ..input }) {
            // A name alone may be that of the faulty call itself.
            if !call.json.is_empty() {
                call.doubt("within one that cannot be read");
                self.uncounted.push(WrittenCall { standing: Standing::Marked, ..call });
            }
        }
        let found = mentions(Input { text: &self.words.text, ..input });
        if found.is_empty() {
            return;
        }
        let identity = |call: &WrittenCall| WrittenCall::identity(&call.name, &call.json);
        let mut known: HashSet<_> = self.calls.iter().filter_map(identity).collect();
        // `read_file()` only names a tool that is called elsewhere.
        known.extend(self.calls.iter().filter_map(|call| WrittenCall::identity(&call.name, "{}")));
        self.uncounted
            .extend(found.into_iter().filter(|it| identity(it).is_none_or(|it| known.insert(it))));
    }

    /// A model that never closes its reasoning may still have meant the calls in it.
    pub(super) fn add_calls_in_reasoning(&mut self, input: Input<'_>) {
        for mut call in mentions(input) {
            call.is_in_markup |= call.format.is_some() || call.group > 0;
            call.doubt("in reasoning that is never closed");
            self.uncounted.push(call);
        }
    }
}

/// The calls in text where none counts.
fn mentions(input: Input<'_>) -> Vec<WrittenCall> {
    let (text, mut found) = (input.text, Vec::new());
    // What was read as far as `tried` and was no call is not read again, so that time stays linear.
    let (mut at, mut tried) = (0, 0);
    while let Some(c) = text[at..].chars().next() {
        let length = text[at..].find(|it| !is_in_word(it) || it.is_ascii() != c.is_ascii());
        let end = length.map_or(text.len(), |length| at + length).max(at + c.len_utf8());
        let word = text[at..end].trim_end_matches(['.', ':', '\\']);
        let name = offered_name(input, word);
        let sign = name.as_ref().and_then(|(skipped, name)| {
            sign_of_call(&text[..at + skipped], &text[at + word.len()..], input.shape_of(name))
        });
        let is_opener = || matches!(input.mark(at, true), Ok(Some((Mark::Opener(_), _))));
        if at >= tried && (sign.is_some() || c == '{' || is_opener()) {
            let call;
            (call, tried) =
                first_call(input, at + name.as_ref().map_or(0, |(skipped, _)| *skipped));
            if let Some(mut call) = call {
                call.doubt(AMID_WORDS);
                found.push(call);
                at = tried.max(end);
                continue;
            }
        }
        if let Some(((_, name), place)) = name.zip(sign) {
            let mut call = WrittenCall::new(name, Standing::Doubtful, 0);
            call.text = word.to_owned();
            call.is_in_markup = place != AMID_WORDS;
            call.doubt(place);
            found.push(call);
        }
        at = end;
    }
    found
}

/// The offered tool that `word` names, and the length of a prefix such as `call:` before its name.
fn offered_name(input: Input<'_>, word: &str) -> Option<(usize, String)> {
    let after_colon = word.find(':').map(|colon| colon + 1);
    [0].into_iter().chain(after_colon).find_map(|skipped| {
        let written = Some(&word[skipped..]).filter(|it| !it.is_empty())?;
        let is_plain = written.chars().all(|c| c.is_alphanumeric() || c == '_');
        let name = (!is_plain || input.is_offered(written)).then(|| input.tool_name(written))?;
        input.is_offered(&name).then_some((skipped, name))
    })
}

/// The call that starts at `at`, if one does, and how far that was read.
fn first_call(input: Input<'_>, at: usize) -> (Option<WrittenCall>, usize) {
    let mut reader = CallReader { at, has_reasoned: true, ..CallReader::default() };
    while matches!(reader.mode, Mode::Call(_))
        || (matches!(reader.mode, Mode::Between) && reader.calls.is_empty())
    {
        if reader.step(input).is_err() {
            break;
        }
    }
    let is_call = |call: &WrittenCall| {
        input.is_offered(&call.name)
            || (call.standing == Standing::Marked && call.arguments.is_ok())
    };
    (reader.calls.into_iter().next().filter(is_call), reader.at.max(reader.no_json_before))
}

/// Where a tool's name stands, if what is `before` and `after` it makes it look called.
fn sign_of_call(before: &str, after: &str, shape: &Shape) -> Option<&'static str> {
    let start = (before.len().saturating_sub(REACH)..).find(|at| before.is_char_boundary(*at));
    let end = (0..=REACH.min(after.len())).rfind(|at| after.is_char_boundary(*at));
    let (before, after) = (&before[start?..], &after[..end?]);
    if is_in_markup(before, after) {
        return Some("in markup that cannot be read");
    }
    (is_in_python(after, shape) || is_in_json(before, after, shape)).then_some(AMID_WORDS)
}

fn is_joint(c: char) -> bool {
    c.is_whitespace() || matches!(c, '"' | '\'' | ':' | '=' | ',' | '\\')
}

fn is_in_python(after: &str, shape: &Shape) -> bool {
    let Some(inside) = after.strip_prefix('(').map(str::trim_start) else { return false };
    let needs_arguments = shape.object(shape.root).is_some_and(|object| object.required > 0);
    inside.starts_with(|c: char| matches!(c, '"' | '\'' | '{' | '[') || c.is_ascii_digit())
        || (inside.starts_with(')') && !needs_arguments)
        || starts_keyword(inside, 0) == Ok(true)
}

/// Whether the name is the value of a key such as `name`, or arguments follow it.
fn is_in_json(before: &str, after: &str, shape: &Shape) -> bool {
    let left = before.trim_end_matches(is_joint);
    let (key, joint) = (left.rsplit(|c| !is_in_word(c)).next(), &before[left.len()..]);
    let is_named = joint.contains(':')
        && match key {
            Some("Action") => after.starts_with(['\n', '\r']),
            key => key.is_some_and(|it| NAME_KEYS.contains(&it)) && joint.contains(['"', '\'']),
        };
    let is_before_object = after.trim_start_matches(is_joint).strip_prefix('{').is_some_and(|it| {
        let after_key = it.trim_start().trim_start_matches(|c| is_in_word(c) && c != ':');
        after_key.starts_with(['"', '\'', ':', '}'])
    });
    let next_key = after.split_once("\":").and_then(|(it, _)| it.rsplit('"').next());
    let is_before_key =
        next_key.is_some_and(|key| ARGUMENT_KEYS.contains(&key) || shape.declares(key));
    is_named || is_before_object || is_before_key
}

fn is_in_markup(before: &str, after: &str) -> bool {
    let (left, right) = (before.trim_end_matches(is_joint), after.trim_start_matches(is_joint));
    let is_own_tag = before.ends_with('<')
        && after.strip_prefix('>').is_some_and(|it| it.trim_start().starts_with(['<', '{']));
    let adjoins = |it: &&str| it.find(['>', ']']).is_none_or(|end| end + 1 == it.len());
    let token_before = left.rfind(['<', '[']).map(|at| &left[at..]).filter(adjoins);
    let token_after =
        right.split_inclusive(['>', ']']).next().filter(|it| it.ends_with(['>', ']']));
    is_own_tag || [token_before, token_after].into_iter().flatten().any(is_token)
}

/// Whether `text` is a model's special token or tag, or the start of one.
fn is_token(text: &str) -> bool {
    let word = text.split([' ', '=', '>', ']']).next().unwrap_or_default();
    match word.split_at_checked(1) {
        Some(("<", name)) => {
            let name = name.to_lowercase();
            name.contains('_') || TELLING.iter().any(|part| name.contains(part))
        }
        Some(("[", name)) => {
            let is_capitals =
                name.chars().all(|c| c.is_ascii_uppercase() || matches!(c, '_' | '/'));
            is_capitals && ["_", "CALL", "TOOL", "ARG"].iter().any(|part| name.contains(part))
        }
        _ => false,
    }
}
