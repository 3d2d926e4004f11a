//! Items that come without their `starts`.

use proptest::prelude::*;
use replyform::{ErrorKind, Parser, Quote, Structured};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{extract, extract_in, placed, spread};

#[derive(Debug, Deserialize, Structured)]
struct Term {
    what: String,
    when: Quote,
}

/// An item for each `Goods: net 30 days` or the like.
fn terms(text: &str) -> Value {
    let names = text.lines().filter_map(|it| Some(it.split_once(": net 30 days")?.0));
    let names = names.filter(|name| !name.is_empty());
    names.map(|what| json!({"what": what, "when": "net 30 days"})).collect()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn items_that_share_a_quote_each_come_once_at_their_own_place(
        lines in prop::collection::vec(0..5_usize, 1..120),
    ) {
        let names = ["Goods", "Freight", "Labour"];
        let line = |at: &usize| match names.get(*at) {
            Some(name) => format!("{name}: net 30 days.\n"),
            None => "The parties meet in the spring.\n".to_owned(),
        };
        let document = String::from_iter(lines.iter().map(line));
        let found = extract_in(&Parser::<Vec<Term>>::new(), &document, (500, 120), terms);
        let found = found.into_value().unwrap();
        let starts = document.match_indices("net").map(|(at, _)| at);
        prop_assert_eq!(
            Vec::from_iter(found.iter().map(|it| (it.what.as_str(), it.when.range().start))),
            Vec::from_iter(lines.iter().filter_map(|at| names.get(*at).copied()).zip(starts))
        );
    }
}

#[test]
fn an_item_with_no_place_is_an_error_unless_the_document_is_one_part() {
    let model = |text: &str| json!(Vec::from_iter(text.contains("Pet cat").then_some("cat")));
    let (parser, document) = (Parser::<Vec<String>>::new(), spread(&["Pet cat."]));
    let error = extract(&parser, &document, model).into_value().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Incomplete);
    assert!(error.to_string().contains("starts"), "{error}");
    assert_eq!(extract_in(&parser, &document, (8000, 0), model).into_value().unwrap(), ["cat"]);
}

#[test]
fn a_faulty_wrapper_never_passes_for_an_item() {
    let parser = Parser::from_schema(&json!({"type": "array"})).unwrap();
    for item in [json!({"item": 1, "starts": "Not in the text"}), json!({"item": 1})] {
        assert!(extract(&parser, "One", |_| json!([item])).value().is_err(), "{item}");
    }
    let own = json!([{"item": "Tea", "starts": "9:00"}]);
    let fields = json!({"item": {"type": "string"}, "starts": {"type": "string"}});
    let schema = json!({"type": "array", "items": {"type": "object", "properties": fields}});
    let parser = Parser::from_schema(&schema).unwrap();
    for reply in [own.clone(), json!([placed(&own[0], "Tea at 9:00")])] {
        assert_eq!(extract(&parser, "Tea at 9:00", |_| reply.clone()).into_value().unwrap(), own);
    }
}

#[test]
fn rows_of_the_same_few_numbers_keep_their_order() {
    let rows = [[2, 3], [3, 1], [1, 2], [1, 3], [2, 2], [2, 1], [3, 3]];
    let table = String::from_iter(rows.iter().map(|[a, b]| format!("| {a} | {b} |\n")));
    let found = extract(&Parser::<Vec<[u8; 2]>>::new(), &table, |_| json!(rows)).into_value();
    assert_eq!(found.unwrap(), rows);
}

#[test]
fn a_passage_that_parts_quote_in_different_pieces_comes_from_one_of_them() {
    let (document, mut turn) = (spread(&["No dogs or cats."]), 0);
    let model = |text: &str| {
        turn += usize::from(text.contains("No dogs or cats"));
        match text.contains("No dogs or cats") {
            true if turn == 1 => json!(["No dogs or cats"]),
            true => json!(["No dogs", "cats"]),
            false => json!([]),
        }
    };
    let found = extract_in(&Parser::<Vec<Quote>>::new(), &document, (200, 120), model);
    let found = found.into_value().unwrap();
    let found = Vec::from_iter(found.iter().map(Quote::text));
    assert!(
        turn > 1 && (found == ["No dogs or cats"] || found == ["No dogs", "cats"]),
        "{found:?}"
    );
}
