//! Every item comes from the one part that owns the place where it starts.

use proptest::prelude::*;
use replyform::documents::Parts;
use replyform::{ErrorKind, Parser, Quote, Structured};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{extract_in, placed};

const SIZES: (usize, usize) = (600, 150);

/// Each whole line that ends in a number is an item, which the model spells in its own way.
fn rows(text: &str) -> Vec<(String, &str)> {
    let lines =
        text.lines().filter(|line| line.starts_with("Sold") && line.ends_with(char::is_numeric));
    lines.map(|line| (line.replace("Sold ", "#"), line)).collect()
}

fn listed(text: &str) -> Value {
    rows(text).into_iter().map(|(item, line)| placed(item, line)).collect()
}

fn ledger(numbers: &[u16]) -> String {
    let line = |it: &u16| {
        if *it == 0 { "Closed for the day.\n".to_owned() } else { format!("Sold {it}\n") }
    };
    numbers.iter().map(line).collect()
}

fn items(document: &str) -> Vec<String> {
    rows(document).into_iter().map(|(item, _)| item).collect()
}

fn parser() -> Parser<Vec<String>> {
    Parser::new()
}

/// Rows that are nearly all equal, often equal, or hardly ever.
fn numbers() -> impl Strategy<Value = Vec<u16>> {
    prop::sample::select(&[2, 3, 9, 5000_u16][..])
        .prop_flat_map(|kinds| prop::collection::vec(0..kinds, 1..400))
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn each_row_comes_once_and_with_its_line(numbers in numbers(), overlap in 0..300_usize) {
        let document = ledger(&numbers);
        let extraction = extract_in(&parser(), &document, (600, overlap), listed);
        prop_assert_eq!(extraction.value(), Ok(&items(&document)));
        let lines = (1..).zip(&numbers).filter(|(_, it)| **it != 0).map(|(line, _)| line);
        prop_assert_eq!(Vec::from_iter(extraction.starts().map(|(_, it)| it.line())), Vec::from_iter(lines));
    }

    #[test]
    fn with_starts_misquoted_or_left_out_a_list_is_exact_or_an_error(
        numbers in numbers(),
        slips in prop::collection::vec((0..60_usize, 0..6_u8, any::<prop::sample::Index>()), 1..30),
    ) {
        let (document, mut slips) = (ledger(&numbers), slips.into_iter());
        let model = |text: &str| {
            let (rows, mut list) = (rows(text), listed(text));
            if let Some((at, how, other)) = slips.next().filter(|(at, ..)| *at < rows.len()) {
                let line = |at: usize| rows[at.min(rows.len() - 1)].1;
                list[at] = match how {
                    0 => json!(rows[at].0),
                    1 => json!({"item": rows[at].0}),
                    2 => placed(&rows[at].0, "Sold out"),
                    3 => placed(&rows[at].0, "Sold"),
                    4 => placed(&rows[at].0, line(other.index(rows.len()))),
                    _ => placed(&rows[at].0, line((at + 2 * other.index(2)).saturating_sub(1))),
                };
            }
            list
        };
        if let Ok(found) = extract_in(&parser(), &document, SIZES, model).into_value() {
            prop_assert_eq!(found, items(&document));
        }
    }
}

#[test]
fn the_tail_of_a_record_that_a_part_opens_with_is_no_item() {
    let document =
        String::from_iter((0..60).map(|it| format!("Sold {it}\nto a guest\nfor cash\nat noon\n")));
    let mut tails = 0;
    let model = |text: &str| {
        let first = text.lines().next().filter(|line| !line.starts_with("Sold"));
        tails += usize::from(first.is_some());
        let rest = rows(text).into_iter().map(|(item, line)| placed(item, line));
        first.map(|line| placed("#unknown", line)).into_iter().chain(rest).collect()
    };
    assert_eq!(extract_in(&parser(), &document, SIZES, model).into_value(), Ok(items(&document)));
    assert!(tails > 0);
}

#[test]
fn an_item_that_two_parts_start_at_different_lines_counts_once() {
    for padding in 0..12 {
        let record = |it| format!("Entry {it}\nSold {it}\n");
        let document = "Hello\n".repeat(padding) + &String::from_iter((1..120).map(record));
        let mut turn = 0;
        let model = |text: &str| {
            turn += 1;
            let start = |line: &str| match line.replace("Sold", "Entry") {
                heading if turn % 2 == 0 && text.contains(&format!("{heading}\n")) => heading,
                _ => line.to_owned(),
            };
            rows(text).into_iter().map(|(item, line)| placed(item, &start(line))).collect()
        };
        assert_eq!(
            extract_in(&parser(), &document, SIZES, model).into_value(),
            Ok(items(&document))
        );
    }
}

#[test]
fn words_that_leave_the_owner_in_doubt_are_asked_about_once_more() {
    let document =
        "Anna was there. ".repeat(20) + "Anna will send it. " + &"Anna was there. ".repeat(40);
    for (second, is_read) in [("Anna will send it.", true), ("Anna", false)] {
        let (mut parts, mut feedback) =
            (Parts::new(&parser(), &document, 600, 150).unwrap(), Vec::new());
        while let Some(part) = parts.next_part() {
            let asking =
                replyform::Conversation::new(parts.parser(), part.question(part.text())).unwrap();
            let last = asking.messages().last().unwrap().content();
            assert_eq!(asking.source(), part.text());
            let starts = if last == part.text() { "Anna" } else { second };
            feedback.extend((last != part.text()).then(|| last.to_owned()));
            let items =
                Vec::from_iter(part.text().contains("will send").then(|| placed("Anna", starts)));
            parts.reply(part, json!(items).to_string());
        }
        assert!(!feedback.is_empty() && feedback.iter().all(|it| it.contains("copy more words")));
        match parts.finish().into_value() {
            Ok(found) => assert!(is_read && found == ["Anna"]),
            Err(error) => assert!(!is_read && error.kind() == ErrorKind::Incomplete),
        }
    }
}

#[test]
fn a_list_in_another_order_is_sorted_once_the_model_has_given_it_twice() {
    let (document, mut turns) = (ledger(&Vec::from_iter(1..200)), [0, 0]);
    for (reverses, turns) in [false, true].into_iter().zip(&mut turns) {
        let model = |text: &str| {
            *turns += 1;
            let list = listed(text).as_array().unwrap().clone();
            if reverses { list.into_iter().rev().collect() } else { json!(list) }
        };
        assert_eq!(
            extract_in(&parser(), &document, SIZES, model).into_value(),
            Ok(items(&document))
        );
    }
    assert_eq!(turns[1], 2 * turns[0]);
}

#[test]
fn a_line_may_hold_several_items_and_stand_many_times() {
    let document = "Tea and cake\n".repeat(200);
    let model = |text: &str| {
        text.lines().flat_map(|line| ["Tea", "cake"].map(|it| placed(it, line))).collect()
    };
    assert_eq!(
        extract_in(&parser(), &document, SIZES, model).into_value().unwrap(),
        ["Tea", "cake"].repeat(200)
    );
}

#[test]
fn a_quote_takes_its_place_from_its_item_and_its_other_places_are_listed_once() {
    #[derive(Deserialize, Structured)]
    struct Sale {
        terms: Quote,
    }
    let document = String::from_iter((0..1000).map(|it| format!("Sold net cash {it}\n")));
    let model = |text: &str| {
        rows(text).iter().map(|(_, line)| placed(json!({"terms": "net cash"}), line)).collect()
    };
    let extraction = extract_in(&Parser::<Vec<Sale>>::new(), &document, (8000, 1200), model);
    let starts = extraction.value().unwrap().iter().map(|it| it.terms.range().start);
    assert!(starts.eq(document.match_indices("net").map(|(at, _)| at)));
    let json = json!(extraction);
    assert_eq!(json["quotes"][0]["places"].as_array().unwrap().len(), 100);
    let place = json!({"start": 21, "end": 29, "line": 2, "page": null});
    assert_eq!(json["quotes"][1], json!({"path": "[1].terms", "places": [place], "more": true}));
    assert_eq!(
        json["starts"][1],
        json!({"path": "[1]", "start": 16, "end": 31, "line": 2, "page": null})
    );
    assert!(json.to_string().len() < 15 * document.len());
}

#[test]
fn an_item_that_is_listed_twice_is_a_fault_unless_its_line_has_it_twice() {
    let twice = |_: &str| json!([placed("Tea", "Tea"), placed("Tea", "Tea")]);
    let extraction = extract_in(&parser(), "Tea", SIZES, twice);
    assert!(extraction.unread()[0].error().message().contains("more often than the input has it"));
    let both = |text: &str| json!([placed("Tea", text), placed("Tea", text)]);
    assert_eq!(extract_in(&parser(), "Tea and Tea", SIZES, both).into_value().unwrap(), ["Tea"; 2]);
}

#[test]
fn items_that_all_give_the_first_row_are_not_lost_however_often_the_model_says_so() {
    let model = |text: &str| {
        let rows = rows(text);
        rows.iter().map(|(_, line)| placed(&line[5..], rows[0].1)).collect()
    };
    let extraction = extract_in(&parser(), &ledger(&Vec::from_iter(1..200)), SIZES, model);
    assert_eq!(extraction.value().unwrap_err().kind(), ErrorKind::Incomplete);
}

#[test]
fn an_item_that_only_the_part_before_lists_is_an_error() {
    let model = |text: &str| if text.starts_with("Sold 1\n") { listed(text) } else { json!([]) };
    let extraction = extract_in(&parser(), &ledger(&Vec::from_iter(1..100)), SIZES, model);
    let error = extraction.value().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Ambiguous);
    assert!(error.to_string().contains("only the part before lists it"), "{error}");
}

#[test]
fn an_item_that_only_the_part_before_lists_is_noted() {
    let document = ledger(&Vec::from_iter(1..100));
    let notes = |model: fn(&str) -> Value| {
        extract_in(&parser(), &document, SIZES, model).doubt().unwrap().notes().to_vec()
    };
    assert_eq!(notes(listed), [""; 0]);
    let noted = notes(|text| if text.starts_with("Sold 1\n") { listed(text) } else { json!([]) });
    assert!(
        noted.len() > 10 && noted.iter().all(|it| it.contains("only the part before lists it"))
    );
}
