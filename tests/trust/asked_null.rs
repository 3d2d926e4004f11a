//! A description that asks for a `null` which its field cannot hold.

use replyform::{Dialect, LintRule, Parser, Structured};
use serde::Deserialize;
use serde_json::{Value, json};

fn flagged<T>(parser: &Parser<T>) -> Vec<String> {
    let warnings = parser.lint().warnings().unwrap();
    let found = warnings.iter().filter(|it| it.rule() == LintRule::NullNotAllowed);
    found.map(|it| it.path().to_owned()).collect()
}

fn is_flagged(mut schema: Value, description: &str) -> bool {
    schema["description"] = description.into();
    let object = json!({"type": "object", "properties": {"a": schema}, "required": ["a"]});
    flagged(&Parser::from_schema(&object).unwrap()) == ["a"]
}

#[test]
fn advice_to_use_null_is_flagged_in_its_common_wordings() {
    for description in [
        "The due date. Use null if absent.",
        "The due date, or null if there is none",
        "The due date or null",
        "Null when it is not stated.",
        "The date\nNULL if unknown",
        "If not stated use `null`.",
        "If absent, null.",
        "Do not guess; return null instead",
        "Set this field to null for drafts",
        "The date (may be null)",
        "Defaults to null.",
    ] {
        assert!(is_flagged(json!({"type": "string"}), description), "{description}");
    }
}

#[test]
fn a_ban_or_another_sense_of_the_word_is_not() {
    for description in [
        "Never use null.",
        "Never use\nnull if absent",
        "Do not return null when it is absent",
        "Don't ever set it to null",
        "Don’t use null",
        "It must not be null.",
        "Cannot be null",
        "Is never null",
        "Non-null if present",
        "Use an empty string instead of null if absent",
        "Write n/a rather than null when unknown",
        "Avoid using null if you can",
        "Null is not allowed.",
        "Use the text \"null\" if absent",
        "Whether the column can be null",
        "Yes if the value is null",
        "State the null hypothesis, or null result",
        "A type: string, number, null",
        "",
    ] {
        assert!(!is_flagged(json!({"type": "string"}), description), "{description}");
    }
}

#[test]
fn a_null_that_is_taken_is_no_fault() {
    let (text, nullable) = (json!({"type": "string"}), json!({"type": ["string", "null"]}));
    let address = json!({"type": "object", "properties": {"street": nullable}});
    for schema in [
        nullable.clone(),
        json!({}),
        json!({"enum": ["a", null]}),
        json!({"enum": ["string", "null"]}),
        json!({"type": "array", "items": nullable}),
        json!({"type": "object", "additionalProperties": nullable}),
    ] {
        assert!(!is_flagged(schema.clone(), "Use null if absent"), "{schema}");
    }
    assert!(is_flagged(json!({"type": "array", "items": text}), "Use null if absent"));
    assert!(is_flagged(address.clone(), "Use null if there is no address"));
    assert!(!is_flagged(address, "Use null for what is not stated"));
}

#[derive(Debug, Deserialize, Structured)]
#[allow(dead_code)]
struct Invoice {
    /// Use null if absent.
    due: String,
    #[structured(missing = "null")]
    total: u32,
    /// Use null if absent.
    note: Option<String>,
    /// Use null if absent.
    #[serde(default)]
    copies: u8,
    /// Never use null.
    vendor: String,
}

#[test]
fn the_error_for_that_null_gives_the_remedy_and_the_model_is_spared_it() {
    let reply = r#"{"due": null, "total": "x", "note": null, "copies": null, "vendor": null}"#;
    let plain = Parser::<Invoice>::new();
    assert_eq!(flagged(&plain), ["due", "total"]);
    for parser in [plain.dialect(Dialect::OpenAi).unwrap(), plain] {
        let error = parser.parse(reply).unwrap_err();
        let hints = error.issues().iter().map(|it| it.message().contains("make it an `Option`"));
        assert_eq!(Vec::from_iter(hints), [true, false, false], "{error}");
        assert!(error.is_not_stated() && error.feedback().is_empty());
    }
    let due =
        json!({"name": "due", "type": "str", "forced": true, "description": "Use null if absent"});
    let forced = Parser::from_fields(&json!({"name": "Invoice", "fields": [due]})).unwrap();
    let feedback = forced.parse(r#"{"due": null}"#).unwrap_err().feedback();
    assert!(feedback.contains("- due: expected a string, found null\n"), "{feedback}");
}

#[test]
fn a_field_list_is_told_its_own_remedy() {
    let parser = Parser::from_fields(&json!({"name": "Invoice", "fields": [
        {"name": "due", "type": "str", "description": "Use null if absent"},
        {"name": "kind", "type": "enum", "values": ["a", "b"], "default_value_prompt": "Use null"},
        {"name": "note", "type": "str", "required": false, "description": "Use null if absent"},
    ]}));
    let parser = parser.unwrap();
    assert_eq!(flagged(&parser), ["due", "kind"]);
    let warning = parser.lint().warnings().unwrap()[0].to_string();
    assert!(warning.contains("`required: false`") && warning.ends_with("[null_not_allowed]"));
    let error = parser.parse(r#"{"due": null, "kind": null}"#).unwrap_err();
    assert_eq!(error.to_string().matches("`required: false`").count(), 2, "{error}");
}
