use std::collections::{BTreeMap, BTreeSet};

use replyform::documents::Parts;
use replyform::{Assessed, Dialect, ErrorKind, Fallible, IssueCode, Parser, Quote, Structured};
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{extract, placed, spread};

/// The word after each `mark` in `text`, if a full stop shows that it is whole.
fn after<'a>(text: &'a str, mark: &str) -> Vec<&'a str> {
    text.split(mark).skip(1).filter_map(|rest| Some(rest.split_once('.')?.0)).collect()
}

fn pets(text: &str) -> Value {
    after(text, "Pet ").into_iter().map(|pet| placed(pet, &format!("Pet {pet}."))).collect()
}

/// A lease.
#[derive(Debug, Deserialize, Structured)]
struct Lease {
    #[structured(missing = "Use 0")]
    #[serde(alias = "price")]
    rent: u32,
    parties: Parties,
    guarantor: Option<Parties>,
    law: Option<Law>,
    #[structured(length(min = 1))]
    pets: Vec<String>,
}

#[derive(Debug, Deserialize, Structured)]
struct Parties {
    landlord: String,
    tenant: String,
}

#[derive(Debug, Deserialize, Structured)]
struct Law {
    country: String,
    evidence: Quote,
}

fn lease(text: &str) -> Value {
    let one = |mark| after(text, mark).pop();
    let law = ["Law of ", "Courts of "].into_iter().find_map(|mark| {
        one(mark).map(|country| json!({"country": country, "evidence": format!("{mark}{country}")}))
    });
    json!({
        "price": one("Rent "),
        "parties": {"landlord": one("Landlord "), "tenant": one("Tenant ")},
        "guarantor": {"landlord": null},
        "law": law,
        "pets": pets(text),
    })
}

const TERMS: [&str; 4] = ["Landlord Ash.", "Tenant Birch.", "Rent 900.", "Pet cat."];

#[test]
fn each_field_may_come_from_another_part_and_agreeing_evidence_is_kept() {
    let document =
        spread(&[&TERMS[..], &["Law of Peru.", "Rent 900.", "Courts of Peru."]].concat());
    let extraction = extract(&Parser::<Lease>::new(), &document, lease);
    let Lease { rent, parties, guarantor, law, pets } = extraction.value().unwrap();
    assert_eq!((*rent, &*parties.landlord, &*parties.tenant), (900, "Ash", "Birch"));
    assert!(guarantor.is_none() && *pets == ["cat"]);
    let Law { country, evidence } = law.as_ref().unwrap();
    assert_eq!((country.as_str(), &document[evidence.range()]), ("Peru", "Law of Peru"));
    let places = extraction.quotes().flat_map(|(_, places)| places);
    let quotes = Vec::from_iter(places.map(|place| &document[place.range()]));
    assert_eq!(quotes, ["Law of Peru", "Courts of Peru"]);
}

#[test]
fn values_that_differ_are_a_conflict_with_the_evidence_of_each() {
    let document = spread(&[&TERMS[..], &["Law of Peru.", "Rent 950.", "Law of Chad."]].concat());
    let extraction = extract(&Parser::<Lease>::new(), &document, lease);
    let conflicts = extraction.conflicts().iter().map(|conflict| {
        let evidence = conflict.statements().iter().map(|it| &document[it.evidence()[0].range()]);
        (conflict.path().to_string(), Vec::from_iter(evidence))
    });
    assert_eq!(
        Vec::from_iter(conflicts),
        [("rent".into(), vec!["900", "950"]), ("law".into(), vec!["Law of Peru", "Law of Chad"])]
    );
    let partial = extraction.partial();
    assert_eq!((&partial["rent"], &partial["parties"]["tenant"]), (&Value::Null, &json!("Birch")));
    assert_eq!(extraction.value().unwrap_err().kind(), ErrorKind::Ambiguous);
    assert_eq!(json!(extraction)["conflicts"][0]["statements"][1]["value"], 950);
}

#[test]
fn what_the_whole_requires_is_checked_on_the_whole() {
    let checked = Parser::<Lease>::new().check(|lease, findings| match lease.rent {
        ..900 => findings.error("rent", "too low"),
        _ => findings.warn("rent", "high"),
    });
    for (terms, path, code) in [
        (
            &["Landlord Ash.", "Rent 900.", "Pet cat."][..],
            "parties.tenant",
            IssueCode::MissingField,
        ),
        (&TERMS[..3], "pets", IssueCode::Length),
        (&["Landlord Ash.", "Tenant Birch.", "Rent 9.", "Pet cat."], "rent", IssueCode::Check),
    ] {
        let error = extract(&checked, &spread(terms), lease).into_value().unwrap_err();
        let issue = &error.issues()[0];
        assert_eq!((error.kind(), issue.code(), issue.span()), (ErrorKind::Invalid, code, None));
        assert_eq!(issue.path().to_string(), path);
    }
    assert_eq!(extract(&checked, &spread(&TERMS), lease).warnings()[0].message(), "high");
}

#[test]
fn the_schema_of_a_part_allows_null_in_every_dialect() {
    let parts = |parser: &Parser<Lease>| Parts::new(parser, "Rent", 200, 0).unwrap();
    let plain = parts(&Parser::new());
    let text = plain.parser().instructions();
    assert!(
        text.starts_with("A lease. The input is one part") && !text.contains("Use 0"),
        "{text}"
    );
    assert!(
        plain.parser().parse(r#"{"parties": {}, "pets": [], "law": {"country": "Peru"}}"#).is_err()
    );
    for dialect in [Dialect::OpenAi, Dialect::Anthropic, Dialect::Gemini, Dialect::LlamaCpp] {
        let mut parts = parts(&Parser::new().dialect(dialect).unwrap());
        let part = parts.next_part().unwrap();
        parts.reply(part, lease("Rent").to_string());
        assert!(parts.finish().unread().is_empty(), "{dialect:?}");
    }
}

#[test]
fn equal_items_stay_as_many_as_the_places_where_they_stand() {
    let document = spread(&["Pet cat.", "Pet dog. Pet cat. Pet cat.", "Pet eel."]);
    let places = Vec::from_iter(document.match_indices("Pet ").map(|(at, _)| at + 4));
    let quotes = extract(&Parser::<Vec<Quote>>::new(), &document, pets).into_value().unwrap();
    assert_eq!(Vec::from_iter(quotes.iter().map(|quote| quote.range().start)), places);
    let plain = extract(&Parser::<Vec<String>>::new(), &document, pets).into_value().unwrap();
    assert_eq!(plain, ["cat", "dog", "cat", "cat", "eel"]);

    // A set needs no places.
    let distinct = |text: &str| json!(BTreeSet::from_iter(after(text, "Pet ")));
    let set = extract(&Parser::<BTreeSet<String>>::new(), &document, distinct).into_value();
    assert_eq!(set.unwrap().len(), 3);
}

#[test]
fn items_are_in_the_documents_order_and_a_passage_cut_by_a_parts_edge_counts_once() {
    let long = "The tenant pays for all water and all power that the house uses in any month";
    let document = spread(&[&format!("Pets stay out. {long}. No smoking.")]);
    let (start, edges) = (document.find(long).unwrap(), std::cell::Cell::new(0));
    let model = |text: &str| {
        let mut found = Vec::from_iter(
            ["No smoking", "Pets stay out"].into_iter().filter(|it| text.contains(it)),
        );
        let ends = long.match_indices(' ').map(|(at, _)| &long[..at]);
        let seen = ends.rev().find(|it| text.trim_end().ends_with(it));
        edges.set(edges.get() + usize::from(seen.is_some()));
        found.extend(text.contains(long).then_some(long).or(seen));
        json!(found)
    };
    let quotes = extract(&Parser::<Vec<Quote>>::new(), &document, model).into_value().unwrap();
    assert_eq!(
        Vec::from_iter(quotes.iter().map(Quote::text)),
        ["Pets stay out", long, "No smoking"]
    );
    assert!(quotes[1].range().start == start && edges.get() > 0);
}

#[test]
fn a_conflict_names_each_value_once_at_the_figure_that_the_text_has() {
    let fees = ["Fee 120,000.", "Room 120.", "Fee 120 000.", "Fee 95.000,00.", "Fee 120000."];
    let document = spread(&fees);
    let model = |text: &str| match fees.iter().position(|it| text.contains(it)) {
        Some(3) => json!(95_000),
        Some(0 | 2) => json!(120_000),
        Some(4) => json!(120_000.0),
        _ => Value::Null,
    };
    let extraction =
        extract(&Parser::from_schema(&json!({"type": "number"})).unwrap(), &document, model);
    let passages = extraction.conflicts()[0].statements().iter().map(|statement| {
        Vec::from_iter(statement.evidence().iter().map(|it| &document[it.range()]))
    });
    assert_eq!(Vec::from_iter(passages), [vec!["120,000", "120 000", "120000"], vec!["95.000,00"]]);
}

#[test]
fn doubt_is_given_for_whatever_was_read() {
    let document = spread(&[&TERMS[..], &["Rent 950.", "####"]].concat());
    let model = |text: &str| match text.contains("####") {
        true => json!("unreadable"),
        false => serde_json::from_str(&lease(text).to_string().replace("Ash", "Elm")).unwrap(),
    };
    let extraction = extract(&Parser::<Lease>::new(), &document, model);
    assert!(!extraction.conflicts().is_empty() && !extraction.unread().is_empty());
    let doubt = extraction.doubt().unwrap();
    let doubtful = doubt.fields().iter().filter(|it| it.is_doubtful());
    assert!(
        doubtful.map(|it| it.path().to_string()).any(|it| it == "parties.landlord"),
        "{doubt:?}"
    );
    assert!(extract(&Parser::<Lease>::new(), &document, |_| json!("no")).doubt().is_none());
}

#[test]
fn a_part_that_the_model_could_not_assess_is_unread() {
    let model = |text: &str| match text.contains("####") {
        true => json!({"reason": "Garbled", "assessed": false, "value": null}),
        false => json!({"reason": "Read", "assessed": true, "value": lease(text)}),
    };
    let parser = Parser::<Assessed<Lease>>::new();
    let whole = extract(&parser, &spread(&TERMS), model).into_value().unwrap();
    assert_eq!((whole.reason(), whole.value().unwrap().rent), ("Read", 900));

    let garbled = extract(&parser, &spread(&[&TERMS[..], &["####"]].concat()), model);
    assert_eq!(garbled.value().unwrap_err().kind(), ErrorKind::Incomplete);
    assert!(garbled.unread()[0].error().message().ends_with("Garbled"));
    let unable = extract(&parser, &"#### ".repeat(100), model).into_value().unwrap();
    assert!(matches!(unable, Assessed::Unable { reason } if reason == "Garbled"));
}

#[derive(Debug, Deserialize, Structured)]
struct Ledger {
    total: Decimal,
    id: i128,
    by_year: BTreeMap<u16, Vec<Fallible<Quote>>>,
    parts: Vec<Ledger>,
}

#[test]
fn exact_numbers_maps_fallible_items_and_recursion_survive() {
    let document = spread(&["Pet cat.", "Pet dog."]);
    let (total, id) = ("0.1234567890123456789012345", i128::MAX.to_string());
    let model = |text: &str| match after(text, "Pet ")[..] {
        ["cat"] => json!({"total": total, "by_year": {"2020": ["Pet cat"]}, "parts": []}),
        ["dog"] => {
            let [dog, misquoted] = ["Pet dog", "Pet cat"].map(|it| [placed(it, "Pet dog")]);
            json!({"id": id, "by_year": {"2020": dog, "2021": misquoted}, "parts": []})
        }
        _ => json!({"by_year": {}, "parts": []}),
    };
    let ledger = extract(&Parser::<Ledger>::new(), &document, model).into_value().unwrap();
    assert_eq!(
        (ledger.total.to_string(), ledger.id, ledger.parts.len()),
        (total.into(), i128::MAX, 0)
    );
    let quoted = |it: &Fallible<Quote>| &document[it.as_result().unwrap().range()];
    assert_eq!(Vec::from_iter(ledger.by_year[&2020].iter().map(quoted)), ["Pet cat", "Pet dog"]);

    let parts = Parts::new(&Parser::<Ledger>::new(), "Rent", 200, 0).unwrap();
    let inner =
        r#"{"by_year": {}, "parts": [{"item": {"by_year": {}, "parts": []}, "starts": "Rent"}]}"#;
    let error = parts.parser().parse(replyform::Reply::new(inner).source("Rent")).unwrap_err();
    assert_eq!(error.issues()[0].path().to_string(), "parts[0].item.total");
}

#[test]
fn the_whole_answer_may_be_one_value() {
    let rent = |text: &str| json!(after(text, "Rent ").pop());
    assert_eq!(extract(&Parser::<u32>::new(), &spread(&TERMS), rent).into_value(), Ok(900));
    assert_eq!(extract(&Parser::<Option<u32>>::new(), &spread(&[]), rent).into_value(), Ok(None));
    let error = extract(&Parser::<u32>::new(), &spread(&[]), rent).into_value().unwrap_err();
    assert_eq!(error.issues()[0].code(), IssueCode::MissingField);
}

#[test]
fn an_item_or_a_key_that_holds_nothing_is_still_one() {
    let document = spread(&["Rent 900.", "Pet cat."]);
    let combined = |schema: Value, first: Value, second: Value, otherwise: Value| {
        let model = |text: &str| match (text.contains("Rent 900"), text.contains("Pet cat")) {
            (true, _) => first.clone(),
            (_, true) => second.clone(),
            _ => otherwise.clone(),
        };
        extract(&Parser::from_schema(&schema).unwrap(), &document, model).into_value().unwrap()
    };
    for nothing in [json!(null), json!(""), json!({"a": null}), json!([])] {
        let items = [json!([placed(1, "Rent 900")]), json!([placed(&nothing, "Pet cat")])];
        let list =
            combined(json!({"type": "array"}), items[0].clone(), items[1].clone(), json!([]));
        assert_eq!(list, json!([1, nothing]));
    }
    let map = json!({"type": ["object", "null"], "additionalProperties": {"type": "array"}});
    let keys = combined(
        map.clone(),
        json!({"Ann": [placed(1, "Rent 900")]}),
        json!({"Bob": []}),
        json!({}),
    );
    assert_eq!(keys, json!({"Ann": [1], "Bob": []}));
    assert_eq!(combined(map, json!({}), json!({"Bob": []}), json!({})), json!({"Bob": []}));
}

#[test]
fn an_optional_list_that_needs_an_item_is_left_out_if_no_part_has_one() {
    let list = |kind: Value| json!({"type": kind, "minItems": 1});
    let fields = json!({"absent": list(json!("array")), "null": list(json!(["array", "null"]))});
    let schema = json!({"type": "object", "properties": fields, "required": ["null"]});
    let model = |_: &str| json!({"absent": [], "null": []});
    let value = extract(&Parser::from_schema(&schema).unwrap(), &spread(&[]), model).into_value();
    assert_eq!(value.unwrap(), json!({"null": null}));
}
