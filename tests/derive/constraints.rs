//! `range`, `length`, `pattern` and `format` take effect on every type, or say that they cannot.

use std::collections::{BTreeMap, BTreeSet};

use replyform::{ErrorKind, Parser, Structured};
use rust_decimal::Decimal;

use crate::support::{faults, read, types};

types! {
    struct Score(u8);
    struct Name(String);
    struct Names(Vec<Name>);
    #[serde(untagged)]
    enum Either { Number(f64), Text(String) }
}

/// A field of this type and attribute takes the first value, and refuses the second.
macro_rules! holds {
    ($($attribute:meta, $ty:ty, $good:expr, $bad:expr;)*) => {$({
        types! {
            struct Holder { #[structured($attribute)] field: $ty }
        }
        let reply = |value: &str| format!(r#"{{"field": {value}}}"#);
        assert_eq!(read::<Holder>(&reply($good)), serde_json::from_str(&reply($good)).unwrap());
        let paths = faults::<Holder>(&reply($bad));
        assert!(paths.len() == 1 && paths[0].starts_with("field"), "{}: {paths:?}", $bad);
    })*};
}

#[test]
fn range() {
    holds! {
        range(min = 1, max = 5), u8, "5", "6";
        range(max = 0.1), f32, "0.1", "0.11";
        range(max = 18446744073709551614), u64, "18446744073709551614", "18446744073709551615";
        range(min = 1), Option<i32>, "null", "0";
        range(min = Decimal::ONE), Decimal, r#""1.00""#, r#""0.9999999999999999999""#;
        range(min = 0), Option<Decimal>, "null", r#""-5""#;
        range(max = 5), Score, "5", "6";
        range(max = 5), Option<Score>, "null", "6";
        range(max = 5), Vec<Score>, "[5]", "[5, 6]";
        range(max = 5), Option<Vec<Vec<u8>>>, "[[5]]", "[[6]]";
        range(max = 5), BTreeMap<String, u8>, r#"{"a": 5}"#, r#"{"a": 6}"#;
        range(max = 5), BTreeMap<u8, u8>, r#"{"9": 5}"#, r#"{"9": 6}"#;
        range(max = 5), serde_json::Value, "5", "6";
    }
}

#[test]
fn length() {
    holds! {
        length(min = 1, max = 2), String, r#""éé""#, r#""abc""#;
        length(min = 1), Option<String>, "null", r#""""#;
        length(max = 1), Vec<String>, r#"["long"]"#, r#"["a", "b"]"#;
        length(max = 1), BTreeSet<u8>, "[1]", "[1, 2]";
        length(min = 1), BTreeMap<String, u8>, r#"{"a": 1}"#, "{}";
        length(max = 1), Name, r#""a""#, r#""ab""#;
        length(max = 1), Option<Names>, r#"["long"]"#, r#"["a", "b"]"#;
        length(max = 1), Either, "10", r#""ab""#;
    }
}

#[test]
fn pattern() {
    holds! {
        pattern = "^[a-z]+$", String, r#""abc""#, r#""ab1""#;
        pattern = "^(?!test)", Option<Name>, r#""real""#, r#""testing""#;
        pattern = "^a", Names, r#"["a"]"#, r#"["a", "b"]"#;
        pattern = "^2024", chrono::NaiveDate, r#""2024-01-01""#, r#""2025-01-01""#;
    }
}

#[test]
fn every_format_that_compiles_is_enforced() {
    holds! {
        format = "date", String, r#""2024-02-29""#, r#""2023-02-29""#;
        format = "date-time", Name, r#""2024-02-29T10:00:00Z""#, r#""noon""#;
        format = "time", Option<String>, r#""10:00:00Z""#, r#""25:00:00Z""#;
        format = "duration", String, r#""P1D""#, r#""a day""#;
        format = "email", Vec<String>, r#"["a@example.com"]"#, r#"["nobody"]"#;
        format = "hostname", String, r#""example.com""#, r#""a b""#;
        format = "ipv4", String, r#""192.0.2.1""#, r#""192.0.2""#;
        format = "ipv6", String, r#""2001:db8::1""#, r#""2001""#;
        format = "uri", String, r#""https://example.com""#, r#""a/b""#;
        format = "uri-reference", String, r#""a/b""#, r#""a b""#;
        format = "uri-template", String, r#""a/{b}""#, r#""a/{b""#;
        format = "iri", String, r#""https://example.com/é""#, r#""é""#;
        format = "iri-reference", String, r#""é""#, r#""é b""#;
        format = "uuid", String, r#""67e55044-10b1-426f-9247-bb680e5fe0c8""#, r#""67e5""#;
        format = "json-pointer", String, r#""/a""#, r#""a""#;
        format = "relative-json-pointer", String, r#""0/a""#, r#""/a""#;
        format = "regex", String, r#""a+""#, r#""(a""#;
    }
}

#[test]
fn constraints_on_a_newtype_and_on_its_field_both_hold() {
    types! {
        #[structured(range(min = 1), example = 3)]
        struct Stars(#[structured(range(max = 5))] u8);
        #[structured(pattern = "^a")]
        struct Code(#[structured(pattern = "z$")] String);
        struct Review { #[structured(range(max = 9))] stars: Stars, code: Code }
    }
    assert_eq!(read::<Review>(r#"{"stars": 5, "code": "az"}"#).stars, Stars(5));
    assert_eq!(faults::<Review>(r#"{"stars": 0, "code": "a"}"#), ["stars", "code"]);
    assert_eq!(faults::<Review>(r#"{"stars": 6, "code": "z"}"#), ["stars", "code"]);
}

#[test]
fn what_the_compiler_cannot_see_is_a_schema_error() {
    fn why<T: Structured>() -> String {
        assert!(
            Parser::<T>::new().parse("{}").is_err_and(|error| error.kind() == ErrorKind::Schema)
        );
        Parser::<T>::try_new().err().unwrap().to_string()
    }
    const LEAST: u8 = 9;
    type Money = Decimal;
    types! {
        struct OnText { #[structured(range(min = 1))] name: Name }
        struct OnStruct { #[structured(length(min = 1))] inner: Crossed }
        struct OnDecimal { #[structured(pattern = "^1")] price: Money }
        struct Crossed { #[structured(range(min = LEAST, max = 1))] count: u8 }
        struct Inexact { #[structured(range(max = i128::MAX))] count: i128 }
        struct Endless(Vec<Endless>);
        struct OnEndless { #[structured(range(max = 1))] lists: Endless }
    }
    assert!(why::<OnText>().contains("`range` on `OnText.name` does not apply"));
    assert!(why::<OnStruct>().contains("`length` on `OnStruct.inner` does not apply"));
    assert!(why::<OnDecimal>().contains("`pattern` on `OnDecimal.price` does not apply"));
    assert!(why::<Vec<Crossed>>().contains("has a `min` of 9, above its `max` of 1"));
    assert!(why::<Inexact>().contains("cannot hold exactly"));
    assert!(why::<OnEndless>().contains("does not apply"));
}

#[test]
fn a_format_that_only_rust_types_name_is_checked_too() {
    let cases: [(&str, &[&str], &[&str]); 4] = [
        (
            "partial-date-time",
            &["2024-02-29T10:30:00", "2024-05-01 10:30", "2024-05-01T10:30:00.25"],
            &["20240501", "2024-05-01", "2023-02-29T10:30:00", "2024-05-01T10:30:00+02:00"],
        ),
        ("partial-time", &["23:59:59", "07:05"], &["1030", "24:00:00", "10:30:00Z", "10:30.5"]),
        (
            "zoned-date-time",
            &["2024-05-01T10:30:00-04:00[America/New_York]", "2024-05-01T10:30[Europe/Oslo]"],
            &["2024-05-01T10:30:00Z", "2024-05-01[Europe/Oslo]"],
        ),
        ("ip", &["10.0.0.1", "::1"], &["localhost"]),
    ];
    for (format, sound, unsound) in cases {
        let schema =
            serde_json::json!({"type": "array", "items": {"type": "string", "format": format}});
        let parser = replyform::Parser::from_schema(&schema).unwrap();
        let read =
            |text: &str| parser.parse(format!("[{text:?}]")).map_err(|it| it.issues()[0].code());
        sound.iter().for_each(|text| assert_eq!(read(text), Ok(serde_json::json!([text]))));
        unsound.iter().for_each(|text| assert_eq!(read(text), Err(replyform::IssueCode::Format)));
    }
}
