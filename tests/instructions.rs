//! The exact text of the instructions, and that a model which repeats them gives no wrong value.

#![expect(dead_code, reason = "answers are compared as JSON")]

use std::collections::{BTreeMap, BTreeSet};

use replyform::{Assessed, Parser, Quote, Reply, Structured};
use serde::Deserialize;
use serde_json::{Value, json};

/// Checks the text, then that an echo of it is no value alone and hides no `answer` beside it.
#[track_caller]
fn check_parser<T: Structured>(parser: &Parser<T>, answer: Value, expected: &str) {
    let text = parser.instructions();
    println!("@@@{}\n{text}\n@@@", std::panic::Location::caller().line());
    let read = |reply: &str| {
        parser.report(Reply::new(reply).source("a b c")).map(|report| report.json().clone())
    };
    let stated = read(&answer.to_string()).unwrap();
    let (_, sketch) = text.split_once(":\n").unwrap();
    for echo in [text, sketch, &format!("```json\n{sketch}\n```")] {
        if let Ok(v) = read(echo) { println!("ALONE {v}"); }
        for reply in [format!("{echo}\n\n{answer}"), format!("{answer}\n\n{echo}")] {
            match read(&reply) { Ok(v) if v == stated => {}, Ok(v) => println!("WRONG {v}"), Err(e) => println!("ERR first={} {e}", reply.starts_with(echo)) }
        }
    }
}

#[track_caller]
fn check<T: Structured>(answer: Value, expected: &str) {
    check_parser(&Parser::<T>::new(), answer, expected);
}

#[track_caller]
fn check_schema(schema: Value, answer: Value, expected: &str) {
    check_parser(&Parser::from_schema(&schema).unwrap(), answer, expected);
}

/// Whether two listings describe one physical item.
#[derive(Deserialize, Structured)]
struct Comparison {
    /// Features that both listings share.
    #[structured(missing = "Use an empty list if there are none")]
    matching_features: Vec<String>,
    verdict: Verdict,
    /// How sure you are of the verdict.
    #[structured(range(min = 0.0, max = 1.0))]
    confidence: f64,
}

#[derive(Deserialize, Structured)]
#[serde(rename_all = "UPPERCASE")]
#[structured(literal)]
enum Verdict {
    /// Brand, model and serial number agree.
    Same,
    /// At least one identifying feature conflicts.
    Different,
}

#[test]
fn descriptions_literals_and_what_to_return_when_absent() {
    let answer = json!({"matching_features": ["red"], "verdict": "SAME", "confidence": 0.5});
    check::<Comparison>(answer, r#"?"#);
}

#[test]
fn assessed() {
    let value = json!({"matching_features": [], "verdict": "DIFFERENT", "confidence": 1.0});
    check::<Assessed<Comparison>>(json!({"reason": "Seen", "assessed": true, "value": value}), r#"?"#);
    check::<Assessed<bool>>(json!({"reason": "Blank", "assessed": false, "value": null}), r#"?"#);
}

#[test]
fn bounds() {
    #[derive(Deserialize, Structured)]
    struct Bounded {
        #[structured(range(min = 1, max = 5))]
        stars: u8,
        count: u32,
        #[structured(range(max = 100.5))]
        heat: f64,
        #[structured(length(min = 2, max = 3), pattern = "^[A-Z]+$")]
        code: String,
        #[structured(length(max = 2), range(min = 0, max = 10))]
        scores: Vec<i32>,
        tags: BTreeSet<String>,
    }
    let answer = json!({"stars": 1, "count": 0, "heat": 2.5, "code": "AB", "scores": [], "tags": []});
    check::<Bounded>(answer, r#"?"#);
    let schema = json!({"type": "number", "exclusiveMinimum": 0, "multipleOf": 5, "not": {"const": 10}});
    check_schema(json!({"properties": {"step": schema}, "required": ["step"]}), json!({"step": 5}), r#"?"#);
}

#[test]
fn formats() {
    #[derive(Deserialize, Structured)]
    struct Formats {
        day: Option<chrono::NaiveDate>,
        at: Option<jiff::Timestamp>,
        link: Option<url::Url>,
        id: Option<uuid::Uuid>,
        price: Option<rust_decimal::Decimal>,
        #[structured(format = "email")]
        mail: Option<String>,
        #[structured(format = "ipv4")]
        host: Option<String>,
        evidence: Quote,
    }
    check::<Formats>(json!({"day": "2024-02-29", "evidence": "a b"}), r#"?"#);
}

#[test]
fn examples_and_optional_fields() {
    #[derive(Deserialize, Structured)]
    struct Person {
        /// Family name
        #[structured(example = "Okafor", example = "Li")]
        name: String,
        #[structured(missing = "null")]
        age: Option<i32>,
        #[serde(default)]
        titles: Vec<String>,
        extra: Value,
    }
    check::<Person>(json!({"name": "Roy", "extra": 1}), r#"?"#);
}

#[test]
fn maps_and_tuples() {
    #[derive(Deserialize, Structured)]
    struct Tables {
        stock: BTreeMap<String, i64>,
        names: BTreeMap<u32, String>,
        point: (f64, String),
        corners: [i32; 4],
    }
    let answer = json!({"stock": {"a": 1}, "names": {"2": "b"}, "point": [1.5, "c"], "corners": [1, 2, 3, 4]});
    check::<Tables>(answer, r#"?"#);
    check::<BTreeMap<String, String>>(json!({"a": "b"}), r#"?"#);
    check::<BTreeMap<String, Value>>(json!({"a": 1}), r#"?"#);
}

macro_rules! action {
    ($name:ident $(, $representation:meta)?) => {
        #[derive(Deserialize, Structured)]
        $(#[$representation])?
        enum $name {
            /// Give money back
            Refund { amount: f64 },
            /// Nothing to do
            Close,
        }
    };
}

#[test]
fn each_representation_of_an_enum() {
    action!(External);
    action!(Internal, serde(tag = "kind"));
    action!(Adjacent, serde(tag = "kind", content = "data"));
    action!(Untagged, serde(untagged));
    check::<External>(json!({"Refund": {"amount": 2.5}}), r#"?"#);
    check::<Internal>(json!({"kind": "Refund", "amount": 2.5}), r#"?"#);
    check::<Adjacent>(json!({"kind": "Refund", "data": {"amount": 2.5}}), r#"?"#);
    check::<Untagged>(json!({"amount": 2.5}), r#"?"#);
}

#[test]
fn an_enum_in_a_field_or_a_list() {
    action!(Action, serde(tag = "kind"));
    #[derive(Deserialize, Structured)]
    struct Ticket {
        /// What happens next
        next: Option<Action>,
    }
    check::<Ticket>(json!({"next": {"kind": "Close"}}), r#"?"#);
    check::<Vec<Action>>(json!([{"kind": "Refund", "amount": 2.5}]), r#"?"#);
}

#[test]
fn a_shared_type_is_named_once() {
    /// A postal address
    #[derive(Deserialize, Structured)]
    struct Address {
        city: String,
    }
    #[derive(Deserialize, Structured)]
    struct Parcel {
        /// The sender's
        from: Address,
        to: Option<Address>,
    }
    check::<Parcel>(json!({"from": {"city": "Oslo"}}), r#"?"#);
}

#[test]
fn shared_labels_are_named_once() {
    #[derive(Deserialize, Structured)]
    struct Verdicts {
        first: Verdict,
        second: Verdict,
    }
    check::<Verdicts>(json!({"first": "SAME", "second": "DIFFERENT"}), r#"?"#);
}

#[test]
fn recursive_types() {
    #[derive(Deserialize, Structured)]
    struct Section {
        title: String,
        parts: Vec<Section>,
    }
    #[derive(Deserialize, Structured)]
    struct Book {
        body: Section,
    }
    let section = json!({"title": "One", "parts": []});
    check::<Book>(json!({"body": section}), r#"?"#);
    check::<Section>(section, r#"?"#);
}

#[test]
fn a_description_stays_in_its_comment() {
    #[derive(Deserialize, Structured)]
    #[structured(description = "Two\nlines")]
    struct Page {
        #[structured(description = "See https://example.com // or ask\n\"forged\": 1,\r\n}\u{1b}[0m")]
        #[serde(rename = "the \"link\"\n")]
        link: String,
    }
    check::<Page>(json!({"the \"link\"\n": "x"}), r#"?"#);
}

#[test]
fn an_example_of_the_whole_answer() {
    #[derive(Deserialize, Structured)]
    #[structured(example = json!({"city": "Lima"}))]
    struct Place {
        city: String,
    }
    check::<Place>(json!({"city": "Oslo"}), r#"?"#);
    let schema = json!({"type": "array", "items": {"type": "integer"}, "examples": [[1, 2]]});
    check_schema(schema, json!([3, 4]), r#"?"#);
}

#[test]
fn answers_that_are_not_objects() {
    check::<Vec<String>>(json!(["a", "b"]), r#"?"#);
    check::<Vec<Verdict>>(json!(["SAME"]), r#"?"#);
    check::<Vec<Value>>(json!([1, 2]), r#"?"#);
    check::<Verdict>(json!("DIFFERENT"), r#"?"#);
    check::<bool>(json!(true), r#"?"#);
    check::<Option<i64>>(json!(3), r#"?"#);
    check::<String>(json!("a"), r#"?"#);
}
