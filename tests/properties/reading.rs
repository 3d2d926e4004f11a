//! What holds of whole replies.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use replyform::{Parser, RepairKind};
use serde_json::Value;

use crate::form::{Form, answers, documents, trap_text};
use crate::{holds, keywords, messy};

/// Messy replies with a few stretches replaced, and text made of nothing but traps.
pub(crate) fn damaged() -> impl Strategy<Value = (Form, String)> {
    let edits = vec((any::<Index>(), 0..3_usize, trap_text(0..2)), 1..4);
    let edited = (messy::cases(), edits).prop_map(|(case, edits)| {
        let mut characters: Vec<char> = case.reply.chars().collect();
        for (place, length, text) in edits {
            let at = place.index(characters.len() + 1);
            characters.splice(at..characters.len().min(at + length), text.chars());
        }
        (case.form, characters.into_iter().collect())
    });
    prop_oneof![2 => edited, 1 => (answers().prop_map(|(form, _)| form), trap_text(0..12))]
}

/// The generated value is the oracle. serde_json, without its `float_roundtrip` feature, can read
/// a float that it wrote as a neighbouring one, so it is not asked.
#[test]
fn valid_json_reads_as_the_value_that_was_written() {
    holds(answers(), |(form, value)| {
        let parser = form.parser();
        for reply in [value.to_string(), format!("{value:#}\n")] {
            prop_assert_eq!(parser.clone().strict(true).parse(&reply), Ok(value.clone()));
            let report = parser.report(&reply)?;
            // Keeping a LaTeX command is the one starred rule that these values can meet.
            let kinds: Vec<_> = report.repairs().iter().map(|repair| repair.kind()).collect();
            prop_assert!(kinds.iter().all(|kind| *kind == RepairKind::Latex), "{reply}: {kinds:?}");
            prop_assert_eq!(report.value() == &value, kinds.is_empty(), "{}", reply);
        }
        Ok(())
    });
}

#[test]
fn strict_mode_agrees_with_jsonschema() {
    let verdicts = [Cell::new(0), Cell::new(0)];
    holds((keywords::schemas(), vec(keywords::values(), 12)), |(schema, values)| {
        let oracle = jsonschema::validator_for(&schema).unwrap();
        let parser = Parser::from_schema(&schema)?.strict(true);
        for value in values {
            let expected = oracle.is_valid(&value).then_some(&value);
            let read = parser.parse(value.to_string());
            prop_assert_eq!(read.as_ref().ok(), expected, "{} for {}: {:?}", value, schema, read);
            verdicts[usize::from(expected.is_some())].update(|count| count + 1);
        }
        Ok(())
    });
    let [refused, accepted] = verdicts.map(Cell::into_inner);
    assert!(refused * 4 > accepted && accepted * 4 > refused, "{accepted} to {refused}");
}

#[test]
fn a_messy_value_reads_back_equal_or_is_refused_and_most_read_back() {
    let (tried, recovered) = (Cell::new(0), Cell::new(0));
    holds(messy::cases(), |case| {
        tried.update(|count| count + 1);
        if let Ok(value) = case.form.parser().parse(&case.reply) {
            prop_assert_eq!(value, case.value);
            recovered.update(|count| count + 1);
        }
        Ok(())
    });
    let (tried, recovered) = (tried.get(), recovered.get());
    println!("recovered {recovered} of {tried}");
    assert!(recovered * 10 >= tried * 9, "recovered {recovered} of {tried}");
}

#[test]
fn no_proper_prefix_of_a_document_gives_a_value() {
    holds((documents(true), any::<bool>()), |((form, value), pretty)| {
        let reply = if pretty { format!("{value:#}") } else { value.to_string() };
        for parser in [form.parser(), Form::Any.parser()] {
            for (end, _) in reply.char_indices() {
                prop_assert!(parser.parse(&reply[..end]).is_err(), "{}", &reply[..end]);
            }
        }
        Ok(())
    });
}

fn is_valid_and_stable(schema: &Value, reply: &str) -> Result<(), TestCaseError> {
    let parser = Parser::from_schema(schema)?;
    let Ok(report) = parser.report(reply) else { return Ok(()) };
    prop_assert!(jsonschema::is_valid(schema, report.json()), "{reply} for {schema}");
    let again = parser.parse(report.json().to_string());
    prop_assert_eq!(again.as_ref(), Ok(report.value()), "{} for {}", reply, schema);
    Ok(())
}

#[test]
fn clean_json_validates_and_parses_again_to_the_same_value() {
    holds(messy::cases(), |case| is_valid_and_stable(&case.form.schema(), &case.reply));
    holds(damaged(), |(form, reply)| is_valid_and_stable(&form.schema(), &reply));
    holds((keywords::schemas(), vec(keywords::values(), 4)), |(schema, values)| {
        values.iter().try_for_each(|value| is_valid_and_stable(&schema, &value.to_string()))
    });
}

#[test]
fn any_text_gives_spans_on_character_boundaries() {
    holds((damaged(), any::<String>()), |((form, damaged), arbitrary)| {
        let parsers = [form.parser(), form.parser().strict(true), Form::Any.parser()];
        for (parser, reply) in parsers.iter().flat_map(|one| [(one, &damaged), (one, &arbitrary)]) {
            let report = parser.report(reply);
            let spans: Vec<_> = match &report {
                Ok(report) => report.repairs().iter().map(|repair| repair.span()).collect(),
                Err(error) => error.issues().iter().filter_map(|issue| issue.span()).collect(),
            };
            prop_assert!(spans.iter().all(|span| reply.get(span.clone()).is_some()), "{spans:?}");
            prop_assert_eq!(report.map(|report| report.into_value()), parser.parse(reply));
        }
        Ok(())
    });
}

/// `parse` decodes plain escapes on its fast path, and `report` never takes that path.
#[test]
fn a_string_of_any_escapes_reads_the_same_with_and_without_the_fast_path() {
    let pieces = r#"\n \t \f \" \' \` \\ \/ \u00e9 \ud83d \ude00 \u rac imes u e $ { C: \U é " '"#;
    let pieces: Vec<String> =
        pieces.split(' ').map(String::from).chain([" word".repeat(20)]).collect();
    let text = vec(proptest::sample::select(pieces), 0..6).prop_map(|pieces| pieces.concat());
    let items = serde_json::json!({"type": "string", "maxLength": 102});
    let parser =
        Parser::from_schema(&serde_json::json!({"type": "array", "items": items})).unwrap();
    holds(vec(text, 8), |texts| {
        for (text, quote) in texts.iter().flat_map(|text| [(text, '"'), (text, '\'')]) {
            let reply = format!("[{quote}{text}{quote}, {quote}\\t{quote}]");
            let reported = parser.report(&reply).map(|report| report.into_value());
            prop_assert_eq!(parser.parse(&reply), reported, "{}", reply);
        }
        Ok(())
    });
}
