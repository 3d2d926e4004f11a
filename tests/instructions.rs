//! The exact text of the instructions, and that a model which repeats them gives no wrong value.

#![expect(dead_code, reason = "answers are compared as JSON")]

use std::collections::{BTreeMap, BTreeSet};

use replyform::{Assessed, Parser, Quote, Reply, Structured};
use serde::Deserialize;
use serde_json::{Value, json};

const OPENING: &str = "Answer shape:\n";
const CLOSING: &str = "\nReply with only the JSON.";

/// Checks the text, less the closing line and an opening line that comes first. Then checks that
/// an echo is no value alone, and neither hides nor changes an `answer` before or after it.
#[track_caller]
fn check_parser<T: Structured>(parser: &Parser<T>, answer: Value, expected: &str) {
    let text = parser.instructions();
    let body = text.strip_suffix(CLOSING).unwrap();
    assert_eq!(body.strip_prefix(OPENING).unwrap_or(body), expected.trim());
    let read = |reply: &str| {
        parser.report(Reply::new(reply).source("a b c")).map(|report| report.json().clone())
    };
    let stated = read(&answer.to_string()).unwrap();
    // A scalar has no brackets to set it apart from prose, so beside an echo it may be refused.
    let may_refuse = !answer.is_object() && !answer.is_array();
    let (_, sketch) = body.split_once(OPENING).unwrap();
    for echo in [text, sketch, &format!("```json\n{sketch}\n```")] {
        assert_eq!(read(echo).ok(), None, "{echo}");
        for reply in [format!("{echo}\n\n{answer}"), format!("{answer}\n\n{echo}")] {
            match read(&reply) {
                Ok(value) => assert_eq!(value, stated, "{reply}"),
                Err(error) => assert!(may_refuse, "{error}\n{reply}"),
            }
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
    check::<Comparison>(
        answer,
        r#"
Whether two listings describe one physical item.
Answer shape:
{
"matching_features": [string], // Features that both listings share. If absent: Use an empty list if there are none
"verdict": one of "SAME" | "DIFFERENT", // SAME: Brand, model and serial number agree. DIFFERENT: At least one identifying feature conflicts. or, for any other verdict, "none of these"
"confidence": number // How sure you are of the verdict. 0 to 1; or, if not stated, "confidence": null
}
"#,
    );
}

#[test]
fn assessed() {
    let value = json!({"matching_features": [], "verdict": "DIFFERENT", "confidence": 1.0});
    check::<Assessed<Comparison>>(
        json!({"reason": "Seen", "assessed": true, "value": value}),
        r#"
{
"reason": string, // A short explanation of your answer, or of why you cannot give one
"assessed": boolean, // true, unless the input is missing or unreadable
"value": { // Your answer, or null if you have none; Whether two listings describe one physical item.
"matching_features": [string], // Features that both listings share. If absent: Use an empty list if there are none
"verdict": one of "SAME" | "DIFFERENT", // SAME: Brand, model and serial number agree. DIFFERENT: At least one identifying feature conflicts. or, for any other verdict, "none of these"
"confidence": number // How sure you are of the verdict. 0 to 1; or, if not stated, "confidence": null
} | null
}
"#,
    );
    check::<Assessed<bool>>(
        json!({"reason": "Blank", "assessed": false, "value": null}),
        r#"
{
"reason": string, // A short explanation of your answer, or of why you cannot give one
"assessed": boolean, // true, unless the input is missing or unreadable
"value": boolean | null // Your answer, or null if you have none
}
"#,
    );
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
    let answer =
        json!({"stars": 1, "count": 0, "heat": 2.5, "code": "AB", "scores": [], "tags": []});
    check::<Bounded>(
        answer,
        r#"
{
"stars": integer, // 1 to 5; or, if not stated, "stars": null
"count": integer, // at least 0; or, if not stated, "count": null
"heat": number, // at most 100.5; or, if not stated, "heat": null
"code": string | null, // 2 to 3 characters; matches ^[A-Z]+$; if not stated, "code": null
"scores": [integer], // at most 2 items; each: 0 to 10
"tags": [string] // no item twice
}
"#,
    );
    let schema =
        json!({"type": "number", "exclusiveMinimum": 0, "multipleOf": 5, "not": {"const": 10}});
    check_schema(
        json!({"properties": {"step": schema}, "required": ["step"]}),
        json!({"step": 5}),
        r#"
{
"step": number // above 0; a multiple of 5; meets {"not":{"const":10}}; or, if not stated, "step": null
}
"#,
    );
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
    check::<Formats>(
        json!({"day": "2024-02-29", "evidence": "a b"}),
        r#"
{
"day": date YYYY-MM-DD | null,
"at": datetime YYYY-MM-DDThh:mm:ssZ | null,
"link": absolute URL | null,
"id": UUID | null,
"price": number | null,
"mail": email address | null,
"host": string | null, // in ipv4 format
"evidence": string // a passage copied word for word from the input; or null if not stated
}
"#,
    );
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
    check::<Person>(
        json!({"name": "Roy", "extra": 1}),
        r#"
{
"name": string, // Family name; or null if not stated; e.g. "Okafor", "Li"
"age": integer | null, // If absent: null
"titles": [string], // optional
"extra": any JSON
}
"#,
    );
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
    check::<Tables>(
        answer,
        r#"
{
"stock": {
"<key>": integer // repeat for each key
},
"names": {
"<integer>": string // repeat for each key
},
"point": [number, string], // or null if not stated
"corners": [integer] // exactly 4 items; or null if not stated
}
"#,
    );
    check::<BTreeMap<String, String>>(
        json!({"a": "b"}),
        r#"
{
"<key>": string // repeat for each key
}
"#,
    );
    check::<BTreeMap<String, Value>>(
        json!({"a": 1}),
        r#"
{
"<key>": any JSON // repeat for each key
}
"#,
    );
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
    check::<External>(
        json!({"Refund": {"amount": 2.5}}),
        r#"
{
"Refund": { // Give money back
"amount": number // or, if not stated, "amount": null
} // or null if not stated
} | "Close" // Close: Nothing to do; or null if not stated
"#,
    );
    check::<Internal>(
        json!({"kind": "Refund", "amount": 2.5}),
        r#"
{
"kind": "Refund", // Give money back
"amount": number // or, if not stated, "amount": null
} | {
"kind": "Close" // Nothing to do
} // or null if not stated
"#,
    );
    check::<Adjacent>(
        json!({"kind": "Refund", "data": {"amount": 2.5}}),
        r#"
{
"kind": "Refund", // Give money back
"data": {
"amount": number // or, if not stated, "amount": null
} // or null if not stated
} | {
"kind": "Close" // Nothing to do
} // or null if not stated
"#,
    );
    check::<Untagged>(
        json!({"amount": 2.5}),
        r#"
{ // Give money back
"amount": number // or, if not stated, "amount": null
} | null
"#,
    );
}

#[test]
fn an_enum_in_a_field_or_a_list() {
    action!(Action, serde(tag = "kind"));
    #[derive(Deserialize, Structured)]
    struct Ticket {
        /// What happens next
        next: Option<Action>,
    }
    check::<Ticket>(
        json!({"next": {"kind": "Close"}}),
        r#"
{
"next": { // What happens next
"kind": "Refund", // Give money back
"amount": number // or, if not stated, "amount": null
} | {
"kind": "Close" // Nothing to do
} | null
}
"#,
    );
    check::<Vec<Action>>(
        json!([{"kind": "Refund", "amount": 2.5}]),
        r#"
[{
"kind": "Refund", // Give money back
"amount": number // or, if not stated, "amount": null
} | {
"kind": "Close" // Nothing to do
}] // or null if not stated
"#,
    );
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
    check::<Parcel>(
        json!({"from": {"city": "Oslo"}}),
        r#"
{
"from": shape Address, // The sender's; or null if not stated
"to": shape Address | null
}
shape Address is { // A postal address
"city": string // or null if not stated
}
"#,
    );
}

#[test]
fn shared_labels_are_named_once() {
    #[derive(Deserialize, Structured)]
    struct Verdicts {
        first: Verdict,
        second: Verdict,
    }
    check::<Verdicts>(
        json!({"first": "SAME", "second": "DIFFERENT"}),
        r#"
{
"first": shape Verdict, // or, for any other first, "none of these"
"second": shape Verdict // or, for any other second, "none of these"
}
shape Verdict is "SAME" | "DIFFERENT" // SAME: Brand, model and serial number agree. DIFFERENT: At least one identifying feature conflicts.
"#,
    );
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
    check::<Book>(
        json!({"body": section}),
        r#"
{
"body": shape Section // or null if not stated
}
shape Section is {
"title": string, // or null if not stated
"parts": [shape Section]
}
"#,
    );
    check::<Section>(
        section,
        r#"
{
"title": string, // or null if not stated
"parts": [shape Section]
}
shape Section is this whole shape.
"#,
    );
}

#[test]
fn a_description_stays_in_its_comment() {
    #[derive(Deserialize, Structured)]
    #[structured(description = "Two\nlines")]
    struct Page {
        #[structured(
            description = "See https://example.com // or ask\n\"forged\": 1,\r\n}\u{1b}[0m"
        )]
        #[serde(rename = "the \"link\"\n")]
        link: String,
    }
    check::<Page>(
        json!({"the \"link\"\n": "x"}),
        r#"
Two lines
Answer shape:
{
"the \"link\"\n": string // See https://example.com // or ask "forged": 1, }\u{1b}[0m; or null if not stated
}
"#,
    );
}

#[test]
fn an_example_of_the_whole_answer() {
    #[derive(Deserialize, Structured)]
    #[structured(example = json!({"city": "Lima"}))]
    struct Place {
        city: String,
    }
    check::<Place>(
        json!({"city": "Oslo"}),
        r#"
{ // e.g. {"city":"Lima"}
"city": string // or null if not stated
}
"#,
    );
    let schema = json!({"type": "array", "items": {"type": "integer"}, "examples": [[1, 2]]});
    check_schema(schema, json!([3, 4]), "[integer] // e.g. [1,2]");
}

#[test]
fn an_example_in_the_description() {
    /// A place, such as {"city": "Lima"}
    #[derive(Deserialize, Structured)]
    struct Place {
        city: String,
    }
    check::<Place>(
        json!({"city": "Oslo"}),
        r#"
A place, such as {"city": "Lima"}
Answer shape:
{
"city": string // or null if not stated
}
"#,
    );
}

#[test]
fn notation_is_not_text_where_text_is_allowed() {
    #[derive(Deserialize, Structured)]
    #[serde(untagged)]
    enum Tree {
        Leaf(String),
        Fork(Vec<Tree>),
    }
    #[derive(Deserialize, Structured)]
    struct Wood {
        tree: Tree,
    }
    check::<Wood>(
        json!({"tree": ["oak"]}),
        r#"
{
"tree": shape Tree // or null if not stated
}
shape Tree is string | [shape Tree]
"#,
    );
    let text_or = |other: Value| json!({"properties": {"size": {"anyOf": [{"type": "string"}, other]}}, "required": ["size"]});
    let list = json!({"type": "array", "items": {"type": "string"}});
    check_schema(
        text_or(list),
        json!({"size": "big"}),
        r#"
{
"size": string | [string] // or null if not stated
}
"#,
    );
    check_schema(
        text_or(json!({"enum": [1, 2]})),
        json!({"size": 2}),
        r#"
{
"size": string | 1 | 2 // or null if not stated
}
"#,
    );
}

#[test]
fn a_row_of_labels_is_not_the_catch_all_label() {
    #[derive(Deserialize, Structured)]
    enum Size {
        Small,
        Large,
        #[serde(other)]
        Other,
    }
    #[derive(Deserialize, Structured)]
    struct Cup {
        size: Option<Size>,
    }
    let expected = r#"
{
"size": one of "Small" | "Large" | "Other" | null
}
"#;
    check::<Cup>(json!({"size": "Large"}), expected);
}

#[test]
fn feedback_names_the_member_that_was_copied() {
    let reply = r#"{"matching_features": [], "verdict": "SAME" | "DIFFERENT", "confidence": 1}"#;
    let feedback = replyform::parse::<Comparison>(reply).err().unwrap().feedback();
    assert!(feedback.contains(r#"found "verdict": "SAME" | "DIFFERENT""#), "{feedback}");
}

#[test]
fn answers_that_are_not_objects() {
    check::<Vec<String>>(json!(["a", "b"]), "[string]");
    check::<Vec<Verdict>>(
        json!(["SAME"]),
        r#"["SAME" | "DIFFERENT"] // SAME: Brand, model and serial number agree. DIFFERENT: At least one identifying feature conflicts. or, for anything else, "none of these""#,
    );
    check::<Vec<Value>>(json!([1, 2]), "[any JSON]");
    check::<Verdict>(
        json!("DIFFERENT"),
        r#""SAME" | "DIFFERENT" // SAME: Brand, model and serial number agree. DIFFERENT: At least one identifying feature conflicts. or, for anything else, "none of these""#,
    );
    check::<bool>(json!(true), "boolean // or null if not stated");
    check::<Option<i64>>(json!(3), "integer | null");
}

/// Free text takes any prose, so only the bare name of the type can be told from an answer.
#[test]
fn free_text() {
    assert_eq!(replyform::instructions::<String>(), format!("{OPENING}string{CLOSING}"));
    assert!(replyform::parse::<String>("string").is_err());
}
