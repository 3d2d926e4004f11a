//! Every repair is reported, with its kind, its path and its place in the reply.

use replyform::RepairKind::{self, *};
use replyform::{Parser, Report};
use serde_json::{Value, json};

use crate::table::*;

/// `marked` is a reply in which `«` and `»` stand around the span of its only repair.
#[track_caller]
pub(crate) fn only_repair<T: serde::de::DeserializeOwned>(
    parser: &Parser<T>,
    marked: &str,
    kind: RepairKind,
    path: &str,
) {
    let start = marked.find('«').unwrap();
    let end = marked.find('»').unwrap() - '«'.len_utf8();
    let report = parser.report(marked.replace(['«', '»'], "")).unwrap();
    assert_eq!(listed(&report), [(kind, path.to_owned(), start..end)], "{marked}");
}

fn listed<T>(report: &Report<T>) -> Vec<(RepairKind, String, std::ops::Range<usize>)> {
    let repairs = report.repairs().iter();
    repairs.map(|repair| (repair.kind(), repair.path().to_pointer(), repair.span())).collect()
}

fn order() -> Parser<Value> {
    parser(json!({"title": "Order", "type": "object", "properties": {
        "note": {"type": "string"},
        "paid": {"type": "boolean"},
        "unit": {"enum": ["EUR"]},
        "sizes": {"type": "array", "items": {"type": "integer"}}
    }}))
}

#[test]
fn repairs_of_the_surroundings() {
    only_repair(&order(), r#"«Sure: »{"paid": true}"#, SurroundingText, "");
    only_repair(&order(), r#"{"paid": true}« Done.»"#, SurroundingText, "");
    only_repair(&texts(), r#"[«\"a\"»]"#, OverEscaped, "/0");
    only_repair(&order(), r#"«{"Order": {"paid": true}}»"#, Unwrapped, "");
    only_repair(&list_of(trip_schema()), r#"«{"city": "a"} {"city": "b"}»"#, ObjectRun, "");
    only_repair(
        &order().assessed(),
        r#"«{"reason": "r", "assessed": true, "paid": true}»"#,
        FlatAssessed,
        "",
    );
}

#[test]
fn repairs_between_values() {
    for (marked, kind, path) in [
        (r#"{"sizes": [1, «/* two */» 2]}"#, Comment, "/sizes"),
        ("{\"sizes\": [1,«\u{a0}»2]}", Space, "/sizes"),
        (r#"{"sizes": [1«,» ]}"#, ExtraComma, "/sizes"),
        (r#"{«,»"paid": true}"#, ExtraComma, ""),
        ("{\"sizes\": [1«»\n2]}", MissingComma, "/sizes"),
        (r#"{"paid"«» true}"#, MissingColon, "/paid"),
        (r#"{"sizes": [1«»}"#, MissingCloser, ""),
        (r#"{"sizes": «(1, 2)»}"#, Tuple, "/sizes"),
    ] {
        only_repair(&order(), marked, kind, path);
    }
}

#[test]
fn repairs_of_keys_and_values() {
    for (marked, kind, path) in [
        ("{«paid»: true}", BareKey, "/paid"),
        (r#"{"note": «two words» }"#, BareValue, "/note"),
        (r#"{"note": «“é”»}"#, QuoteStyle, "/note"),
        (r#"{"note": "a 24«"» screen"}"#, InnerQuote, "/note"),
        ("{\"note\": \"é«\n»b\"}", ControlCharacter, "/note"),
        (r#"{"note": "é«\d»+"}"#, UnknownEscape, "/note"),
        (r#"{"note": "«\frac»{1}{2}"}"#, Latex, "/note"),
        (r#"{"paid": «True»}"#, Literal, "/paid"),
        (r#"{"paid": «"yes"»}"#, ScalarSpelling, "/paid"),
        (r#"{"sizes": [1, «2.0»]}"#, ScalarSpelling, "/sizes/1"),
        (r#"{"note": «1.50»}"#, NumberAsText, "/note"),
        (r#"{"unit": «"eur"»}"#, LabelSpelling, "/unit"),
        (r#"{«"Paid"»: true}"#, KeySpelling, "/paid"),
        (r#"{"paid": true, "paid": «true»}"#, RepeatedKey, "/paid"),
        (r#"{"sizes": «"[1]"»}"#, EmbeddedJson, "/sizes"),
        (r#"{"paid": true, "note": «null»}"#, NullAsAbsent, "/note"),
    ] {
        only_repair(&order(), marked, kind, path);
    }
}

#[test]
fn repairs_of_a_lone_scalar() {
    only_repair(&parser(json!({"type": "boolean"})), "«True»", Literal, "");
    only_repair(&parser(json!({"type": "string"})), " «two words» ", BareValue, "");
    only_repair(&parser(json!({"type": "string"})), "«'a'»", QuoteStyle, "");
}

#[test]
fn plain_json_has_no_repairs() {
    let report = order().report(" {\"note\": \"a\\n\", \"sizes\": [1]}\n").unwrap();
    assert_eq!(listed(&report), []);
}

#[test]
fn repairs_come_in_the_order_of_the_text_and_only_from_the_answer() {
    let report = order().report("{x: 'y',} <think>{a: 1}</think> {Paid: 'no',}").unwrap();
    let kinds: Vec<_> = report.repairs().iter().map(|repair| repair.kind()).collect();
    assert_eq!(
        kinds,
        [SurroundingText, BareKey, KeySpelling, QuoteStyle, ScalarSpelling, ExtraComma]
    );
}
