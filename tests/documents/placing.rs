//! Items whose words stand in the document more than once.

use proptest::prelude::*;
use replyform::documents::Parts;
use replyform::{Parser, Quote, Structured};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{extract, spread};

#[derive(Debug, Deserialize, Structured)]
struct Term {
    what: String,
    when: Quote,
}

/// An item for each `Goods: net 30 days` or the like. A part's edge can leave the quote with no name.
fn terms(text: &str) -> Value {
    let names = text.lines().filter_map(|it| Some(it.split_once(": net 30 days")?.0));
    let names = names.filter(|name| !name.is_empty());
    names.map(|what| json!({"what": what, "when": "net 30 days"})).collect()
}

proptest! {
    #[test]
    fn items_that_share_a_quote_each_come_once_at_their_own_place(
        lines in prop::collection::vec(0..5_usize, 1..40),
    ) {
        let names = ["Goods", "Freight", "Labour"];
        let line = |at: &usize| match names.get(*at) {
            Some(name) => format!("{name}: net 30 days.\n"),
            None => "The parties meet in the spring.\n".to_owned(),
        };
        let document = String::from_iter(lines.iter().map(line));
        let found = extract(&Parser::<Vec<Term>>::new(), &document, terms).into_value().unwrap();
        let starts = document.match_indices("net").map(|(at, _)| at);
        prop_assert_eq!(
            Vec::from_iter(found.iter().map(|it| (it.what.as_str(), it.when.range().start))),
            Vec::from_iter(lines.iter().filter_map(|at| names.get(*at).copied()).zip(starts))
        );
    }
}

#[test]
fn a_quote_goes_to_the_place_that_has_the_items_other_words_and_lists_the_rest() {
    let document = spread(&["Goods: net 30 days.", "Freight: net 30 days."]);
    let mut parts = Parts::new(&Parser::<Vec<Term>>::new(), &document, 8000, 0).unwrap();
    let part = parts.next_part().unwrap();
    parts.reply(part, r#"[{"what": "Freight", "when": "net 30 days"}]"#);
    let extraction = parts.finish();
    let [first, second] = [document.find("net").unwrap(), document.rfind("net").unwrap()];
    assert_eq!(extraction.value().unwrap()[0].when.range().start, second);
    let places = extraction.quotes().flat_map(|(_, places)| places);
    assert_eq!(Vec::from_iter(places.map(|it| it.range().start)), [second, first]);
}

#[test]
fn rows_of_the_same_few_numbers_keep_their_order() {
    let rows = [[2, 3], [3, 1], [1, 2], [1, 3], [2, 2], [2, 1], [3, 3]];
    let table = String::from_iter(rows.iter().map(|[a, b]| format!("| {a} | {b} |\n")));
    let found = extract(&Parser::<Vec<[u8; 2]>>::new(), &table, |_| json!(rows)).into_value();
    assert_eq!(found.unwrap(), rows);
}

#[test]
fn a_passage_stands_for_every_piece_of_it_that_another_part_quotes() {
    let turn = std::cell::Cell::new(0);
    let model = |text: &str| match text.contains("No dogs or cats") {
        true if turn.replace(turn.get() + 1) == 0 => json!(["No dogs or cats"]),
        true => json!(["dogs", "cats"]),
        false => json!([]),
    };
    let found = extract(&Parser::<Vec<Quote>>::new(), &spread(&["No dogs or cats."]), model);
    let found = found.into_value().unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(Quote::text)), ["No dogs or cats"]);
    assert!(turn.get() > 1);
}
