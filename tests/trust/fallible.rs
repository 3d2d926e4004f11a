use std::collections::BTreeMap;

use replyform::{
    Assessed, Dialect, ErrorKind, Fallible, IssueCode, Parser, Quote, Reply, Structured, parse,
};
use serde::Deserialize;
use serde_json::Value;

use crate::{places, streamed};

/// One line of an order.
#[derive(Debug, PartialEq, Deserialize, Structured)]
struct Line {
    /// How many.
    qty: u8,
    unit: Option<Unit>,
}

#[derive(Debug, PartialEq, Deserialize, Structured)]
enum Unit {
    /// Kilograms.
    Kg,
    /// Litres.
    L,
}

const LINES: &str = r#"[{"qty": "1"}, {"qty": 2.5, "unit": "m"}, {qty: 3}]"#;

#[track_caller]
fn assert_second_failed(lines: &[Fallible<Line>], reply: &str, list: &str) {
    let amounts: Vec<_> = lines.iter().map(|line| line.as_result().ok().map(|it| it.qty)).collect();
    assert_eq!(amounts, [Some(1), None, Some(3)]);
    assert_eq!(lines[1].raw(), Some(r#"{"qty": 2.5, "unit": "m"}"#));
    assert_eq!(
        places(lines[1].as_result().unwrap_err(), reply),
        [(format!("{list}[1].qty"), "2.5"), (format!("{list}[1].unit"), "\"m\"")]
    );
}

#[test]
fn a_bad_item_keeps_its_place_its_text_and_its_faults() {
    assert_second_failed(&parse::<Vec<Fallible<Line>>>(LINES).unwrap(), LINES, "");
    assert_eq!(parse::<Vec<Line>>(LINES).unwrap_err().kind(), ErrorKind::Invalid);
}

#[derive(Deserialize, Structured)]
#[serde(tag = "kind")]
enum Document {
    Order { lines: Vec<Fallible<Line>> },
    Blank,
}

#[derive(Deserialize, Structured)]
struct Flat {
    #[serde(flatten)]
    body: Body<Fallible<Line>>,
}

#[derive(Deserialize, Structured)]
#[schemars(rename = "Body")]
struct Body<T> {
    /// What was ordered.
    lines: Vec<T>,
    /// What was sent back.
    returned: Option<Vec<T>>,
}

#[test]
fn items_fail_alone_in_a_tagged_enum_and_a_flattened_struct() {
    let reply = format!(r#"{{"kind": "Order", "lines": {LINES}}}"#);
    let Document::Order { lines } = parse(&reply).unwrap() else { panic!("not an order") };
    assert_second_failed(&lines, &reply, "lines");
    let Flat { body } = parse(&reply).unwrap();
    assert_second_failed(&body.lines, &reply, "lines");
    assert!(body.returned.is_none());
}

#[test]
fn items_fail_alone_in_a_stream() {
    let stream = Parser::<Vec<Fallible<Line>>>::new().stream().items::<Fallible<Line>>("").unwrap();
    let lines: Vec<_> = streamed(stream, LINES).into_iter().map(Result::unwrap).collect();
    assert_second_failed(&lines, LINES, "");
}

#[test]
fn an_invented_quote_fails_only_its_item() {
    let quotes: Vec<Fallible<Quote>> = parse(Reply::new(r#"["b", "z"]"#).source("a b")).unwrap();
    assert_eq!(quotes[0].as_result().unwrap().range(), 2..3);
    assert_eq!(quotes[1].as_result().unwrap_err().issues()[0].code(), IssueCode::Quote);
}

#[test]
fn a_cut_off_list_is_still_an_error() {
    let error = parse::<Vec<Fallible<Line>>>(&LINES[..30]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Truncated);
}

#[test]
fn a_model_cannot_write_the_result_itself() {
    let sizes: Vec<Fallible<u8>> = parse(r#"[{"value": 3}]"#).unwrap();
    assert_eq!(sizes[0].raw(), Some(r#"{"value": 3}"#));
}

#[derive(Deserialize, Structured)]
#[expect(dead_code, reason = "only its schema is used")]
struct Tree {
    children: Option<Vec<Tree>>,
}

fn seen_by_the_model<T: Structured>() -> Vec<(String, Option<Value>)> {
    let plain = Parser::<T>::new();
    let dialects = [Dialect::OpenAi, Dialect::Anthropic, Dialect::Gemini, Dialect::LlamaCpp];
    let parsers = dialects.into_iter().filter_map(|dialect| plain.dialect(dialect).ok());
    let seen = parsers.map(|it| (it.instructions().to_owned(), Some(it.schema().clone())));
    seen.chain([(plain.instructions().to_owned(), None)]).collect()
}

#[test]
fn the_model_sees_what_it_sees_without_fallible() {
    fn same<T: Structured>() {
        assert_eq!(seen_by_the_model::<Vec<Fallible<T>>>(), seen_by_the_model::<Vec<T>>());
        assert_eq!(seen_by_the_model::<Body<Fallible<T>>>(), seen_by_the_model::<Body<T>>());
    }
    same::<Line>();
    same::<Unit>();
    same::<u8>();
    same::<Option<Line>>();
    same::<BTreeMap<String, (u8, Quote)>>();
    same::<Tree>();
    same::<Document>();
    same::<Assessed<Line>>();
}
