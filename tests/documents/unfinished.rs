//! Items that a part's end cuts.

use proptest::prelude::*;
use replyform::{ErrorKind, Parser, Quote, Structured};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{extract_in, placed};

#[derive(Debug, PartialEq, Deserialize, Structured)]
struct Order {
    number: usize,
    lines: Vec<usize>,
}

fn written(lengths: &[usize]) -> String {
    let lines = |count: usize| String::from_iter((0..count).map(|it| format!("- line {it}\n")));
    lengths
        .iter()
        .enumerate()
        .map(|(at, count)| format!("Order {at}\n{}\n", lines(*count)))
        .collect()
}

fn orders(text: &str) -> Value {
    let order = |rest: &str| {
        let number: usize = rest.lines().next()?.parse().ok()?;
        let lines = rest.lines().filter_map(|it| it.strip_prefix("- line ")?.parse::<usize>().ok());
        Some(placed(
            json!({"number": number, "lines": Vec::from_iter(lines)}),
            &format!("Order {number}"),
        ))
    };
    text.split("Order ").skip(1).filter_map(order).collect()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn an_item_that_fits_a_part_is_whole_even_if_other_text_follows(
        lengths in prop::collection::vec(0..80_usize, 1..12),
        terms in 0..200_usize,
    ) {
        let document = written(&lengths) + &"These are the terms.\n".repeat(terms);
        let expected = (0..).zip(&lengths).map(|(number, count)| Order { number, lines: Vec::from_iter(0..*count) });
        let found = extract_in(&Parser::<Vec<Order>>::new(), &document, (1000, 100), orders);
        prop_assert_eq!(found.into_value(), Ok(Vec::from_iter(expected)));
    }
}

#[test]
fn an_item_longer_than_a_part_is_an_error_that_says_so() {
    let found =
        extract_in(&Parser::<Vec<Order>>::new(), &written(&[3, 300, 3]), (1000, 100), orders);
    let error = found.into_value().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Incomplete);
    assert!(
        error.to_string().contains("starts at line 6 is longer than a part of 1000"),
        "{error}"
    );
}

fn clauses<T: Structured>(item: impl Fn(&str, Option<usize>) -> Value) -> Vec<T> {
    let clause = |it: usize| {
        format!("Clause {it}\n{}The fee is {it} euros\n\n", "It is agreed.\n".repeat(20 + it))
    };
    let model = |text: &str| {
        let read = |(at, _)| {
            let clause = text[at..].split("\n\n").next().unwrap().trim();
            let fee = clause
                .split_once("fee is ")
                .and_then(|(_, it)| it.strip_suffix(" euros")?.parse().ok());
            placed(item(clause, fee), clause.lines().next().unwrap())
        };
        text.match_indices("Clause ").map(read).collect()
    };
    let document = String::from_iter((0..30).map(clause));
    extract_in(&Parser::<Vec<T>>::new(), &document, (1000, 100), model).into_value().unwrap()
}

#[test]
fn a_field_that_stands_beyond_the_overlap_is_found() {
    #[derive(Deserialize, Structured)]
    struct Clause {
        fee: Option<usize>,
    }
    let found = clauses::<Clause>(|_, fee| json!({"fee": fee}));
    assert!(found.iter().map(|it| it.fee).eq((0..30).map(Some)));
}

#[test]
fn a_passage_longer_than_the_overlap_is_whole() {
    let found = clauses::<Quote>(|clause, _| json!(clause));
    assert!(found.len() == 30 && found.iter().all(|it| it.text().ends_with("euros")));
}
