//! The whole parse, for several shapes: no panic, sound spans, and clean JSON that reads the same.
#![no_main]

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use replyform::{Assessed, ErrorKind, IssueCode, Parser, RepairKind, Report, Structured};
use replyform_fuzz::{may_have_path, parse_and_stream, with_finish};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[derive(Debug, PartialEq, Deserialize, Structured)]
struct Order {
    #[serde(alias = "title")]
    name: String,
    count: Option<u8>,
    #[serde(default)]
    parts: Vec<Component>,
}

#[derive(Debug, PartialEq, Deserialize, Structured)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Component {
    Bolt { size: f64 },
    Kit { parts: Vec<Component> },
}

static SHAPES: LazyLock<Vec<Parser<Value>>> = LazyLock::new(|| {
    let schemas = [
        json!({"type": "string"}),
        json!({"type": ["number", "boolean"]}),
        json!({"enum": ["bolt", "kit", null]}),
        json!({"type": "object", "properties": {"count": {"type": "integer"}}}),
        json!({"type": "object", "properties": {"parts": {"type": "array"}}, "required": ["parts"]}),
        json!({"type": "integer", "maximum": 10}),
        json!({"anyOf": [
            {"type": "object", "properties": {"count": {"type": "number"}}, "required": ["count"]},
            {"type": "object", "properties": {"name": {"enum": ["A", "B"]}, "paid": {"type": "boolean"}}, "required": ["name"]}
        ]}),
        json!({"type": "array", "items": {"type": "string"}, "maxItems": 3}),
        json!({"anyOf": [
            {"type": "integer"},
            {"type": "array", "items": {"$ref": "#"}},
            {"type": "object", "properties": {"name": {"$ref": "#"}}, "additionalProperties": false}
        ]}),
    ];
    schemas.iter().map(|schema| Parser::from_schema(schema).unwrap()).collect()
});
static ORDERS: LazyLock<Parser<Vec<Order>>> = LazyLock::new(Parser::new);
static ORDER: LazyLock<Parser<Order>> = LazyLock::new(Parser::new);
static ASSESSED: LazyLock<Parser<Assessed<Order>>> = LazyLock::new(Parser::new);
static MAP: LazyLock<Parser<BTreeMap<i8, (bool, String)>>> = LazyLock::new(Parser::new);

static NAMED: LazyLock<Parser<Order>> = LazyLock::new(|| Parser::new().tool_name("f"));

fn has<T>(report: &Report<T>, kind: RepairKind) -> bool {
    report.repairs().iter().any(|repair| repair.kind() == kind)
}

fn check<T: DeserializeOwned + PartialEq + Debug>(parser: &Parser<T>, reply: &str) {
    let parsed = parse_and_stream(parser, reply);
    let report = parser.report(with_finish(reply));
    assert_eq!(report.as_ref().map(|report| report.value()), parsed.as_ref());
    let spans: Vec<_> = match &report {
        Ok(report) => {
            let clean = report.json().to_string();
            let again = parser.report(&clean);
            let is_read_otherwise = match &again {
                // A real form feed before `rac{` is written as `\frac{`, which the rules read as LaTeX.
                Ok(again) => has(again, RepairKind::Latex),
                // Without its skipped keys it may be a template, or have none of the declared ones;
                // and a real tab after `C:` is written as a path is.
                Err(error) => {
                    error.issues()[0].code() == IssueCode::Placeholder
                        || has(report, RepairKind::NullAsAbsent)
                        || (error.kind() == ErrorKind::Ambiguous && may_have_path(&clean))
                }
            };
            if !is_read_otherwise {
                assert_eq!(parser.parse(&clean), parsed);
            }
            report.repairs().iter().map(|repair| repair.span()).collect()
        }
        Err(error) => {
            assert!(!error.to_string().contains(char::is_control));
            error.issues().iter().filter_map(|issue| issue.span()).collect()
        }
    };
    assert!(spans.into_iter().all(|span| reply.get(span).is_some()));
}

fuzz_target!(|reply: &str| {
    SHAPES.iter().for_each(|parser| check(parser, reply));
    check(&ORDER, reply);
    check(&NAMED, reply);
    check(&ORDERS, reply);
    check(&ASSESSED, reply);
    check(&MAP, reply);
});
