//! Fields that say how their parts combine.

use replyform::{Dialect, ErrorKind, IssueCode, Parser, Quote, Structured};
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{extract, extract_in, placed, spread};

/// What `rule` makes of a field of this `schema`, whose `values` each stand in another part.
fn combined(mut schema: Value, rule: &str, values: &Value) -> Result<Value, replyform::Error> {
    schema["x-replyform"] = json!({"combine": rule});
    let schema = json!({"type": "object", "properties": {"it": schema}, "required": ["it"]});
    let values = values.as_array().unwrap();
    let marks = Vec::from_iter((0..values.len()).map(|at| format!("Mark {at}.")));
    let model = |text: &str| match (marks.iter().position(|it| text.contains(it)), rule) {
        (Some(at), "sum") => json!({"it": [placed(&values[at], &marks[at])]}),
        (None, "sum") => json!({"it": []}),
        (at, _) => json!({"it": at.map(|at| &values[at])}),
    };
    let document = spread(&Vec::from_iter(marks.iter().map(String::as_str)));
    Ok(extract(&Parser::from_schema(&schema).unwrap(), &document, model).into_value()?["it"].take())
}

#[test]
fn each_rule_gives_one_value() {
    let [boolean, number, text] = ["boolean", "number", "string"].map(|it| json!({"type": it}));
    let (date, level) =
        (json!({"type": "string", "format": "date"}), json!({"enum": ["low", "mid", "high"]}));
    for (schema, rule, values, expected) in [
        (&boolean, "any", json!([false, true, false]), json!(true)),
        (&boolean, "any", json!([false, null]), json!(false)),
        (&boolean, "all", json!([true, false, true]), json!(false)),
        (&boolean, "all", json!([true, null, true]), json!(true)),
        (&text, "first", json!([null, "", "b", "a"]), json!("b")),
        (&text, "last", json!(["b", "a", null]), json!("a")),
        (&json!({"type": "array"}), "last", json!([[1], [2, 3], []]), json!([2, 3])),
        (&number, "greatest", json!([9, 10.5, -20]), json!(10.5)),
        (&number, "least", json!([9, 10.5, -20]), json!(-20)),
        (&date, "least", json!(["2026-03-01", "2025-12-31"]), json!("2025-12-31")),
        (&level, "greatest", json!(["mid", "high", "low"]), json!("high")),
        (&number, "sum", json!([0.1, 0.2, 0.2, -1]), json!(-0.5)),
        (&json!({"type": "integer", "minimum": 5}), "sum", json!([2, 2, 2]), json!(6)),
        (&number, "sum", json!([]), json!(0)),
        (&json!({"type": ["number", "null"]}), "sum", json!([]), json!(null)),
    ] {
        assert_eq!(combined(schema.clone(), rule, &values), Ok(expected), "{rule} of {values}");
    }
    for rule in ["any", "all", "first"] {
        let error = combined(boolean.clone(), rule, &json!([null])).unwrap_err();
        assert_eq!(error.issues()[0].path().to_string(), "it");
    }
    let too_much = combined(json!({"type": "integer", "maximum": 5}), "sum", &json!([3, 3]));
    assert_eq!(too_much.unwrap_err().issues()[0].code(), IssueCode::Range);
    assert!(combined(number, "sum", &json!([1e300, 1e-300])).is_err());
}

#[derive(Deserialize, Structured)]
struct Spending {
    #[structured(combine = "sum")]
    total: Decimal,
}

#[test]
fn an_amount_in_an_overlap_counts_once_and_has_its_place() {
    let document = "Paid 0.10\n".repeat(300);
    let model =
        |text: &str| json!({"total": Vec::from_iter(text.lines().map(|it| placed("0.10", it)))});
    for parser in [Parser::new(), Parser::<Spending>::new().dialect(Dialect::OpenAi).unwrap()] {
        let extraction = extract_in(&parser, &document, (600, 200), model);
        assert_eq!(extraction.value().unwrap().total.to_string(), "30.00");
        assert!(extraction.starts().map(|(_, place)| place.line()).eq(1..=300));
    }
    // Subtotals of parts that overlap cannot be added up.
    let subtotal = |_: &str| json!({"total": "6.00"});
    let refused = extract_in(&Parser::<Spending>::new(), &document, (600, 200), subtotal);
    assert_eq!(refused.value().err().unwrap().kind(), ErrorKind::Incomplete);
    let alone = extract_in(&Parser::<Spending>::new(), &document, (8000, 200), subtotal);
    assert_eq!(alone.value().unwrap().total.to_string(), "6.00");
}

#[test]
fn the_evidence_is_that_of_the_value_that_the_rule_takes() {
    #[derive(Deserialize, Structured)]
    struct Lease {
        pets: Verdict,
    }
    #[derive(Deserialize, Structured)]
    struct Verdict {
        #[structured(combine = "any")]
        allowed: bool,
        evidence: Quote,
    }
    let rules = [("No snakes.", false), ("Cats are fine.", true), ("No goats.", false)];
    let model = |text: &str| {
        let rule = rules.iter().find(|(it, _)| text.contains(it));
        json!({"pets": rule.map(|(it, allowed)| json!({"allowed": allowed, "evidence": it}))})
    };
    let extraction = extract(&Parser::<Lease>::new(), &spread(&rules.map(|it| it.0)), model);
    let Verdict { allowed, evidence } = &extraction.value().unwrap().pets;
    assert_eq!(
        (*allowed, evidence.text(), extraction.quotes().count()),
        (true, "Cats are fine.", 1)
    );
}

#[test]
fn a_subtotal_does_not_pass_for_an_amount() {
    let document = String::from_iter((0..300).map(|at| format!("Row {at}: 0.70\n")));
    let model = |text: &str| {
        let lines = Vec::from_iter(text.lines().filter(|it| it.starts_with("Row")));
        json!({"total": [placed(format!("{:.2}", 0.7 * lines.len() as f64), lines[0])]})
    };
    let extraction = extract_in(&Parser::<Spending>::new(), &document, (600, 200), model);
    assert!(extraction.unread()[0].error().message().contains("do not add up"));
}

#[test]
fn a_decimal_is_the_same_with_or_without_its_last_zero() {
    let schema = json!({"name": "Price", "fields": [{"name": "price", "type": "decimal"}]});
    let parser = Parser::from_fields(&schema).unwrap();
    let model = |text: &str| json!({"price": if text.contains("First") { "2.5" } else { "2.50" }});
    let extraction = crate::extract(&parser, &crate::spread(&["First", "Second"]), model);
    assert_eq!(extraction.into_value(), Ok(json!({"price": "2.50"})));
    let (_, doubt) = parser.doubt(r#"{"price": 2.5}"#, &[r#"{"price": 2.50}"#.into()]).unwrap();
    assert_eq!(doubt.fields()[0].reasons(), [""; 0]);
}
