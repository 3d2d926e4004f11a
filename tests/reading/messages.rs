//! What an error says, to code, to a log and to the model.

use replyform::{ErrorKind, IssueCode};
use serde_json::json;

use crate::table::*;

#[test]
fn every_fault_is_listed_with_its_place() {
    let reply = r#"Voilà: [{"city": "Oslo", "days": 2.5}, {"days": 1}, {"city": []}]"#;
    let error = list_of(trip_schema()).parse(reply).unwrap_err();
    let issues = error.issues().iter();
    let listed: Vec<_> = issues
        .map(|one| (one.path().to_string(), one.code(), &reply[one.span().unwrap()]))
        .collect();
    assert_eq!(
        listed,
        [
            ("[0].days".to_owned(), IssueCode::Type, "2.5"),
            ("[1].city".to_owned(), IssueCode::MissingField, r#"{"days": 1}"#),
            ("[2].city".to_owned(), IssueCode::Type, "[]"),
        ]
    );
    assert!(error.feedback().contains("- [0].days: expected an integer, found 2.5\n"));
}

#[test]
fn a_syntax_error_names_its_place() {
    let reply = r#"{"a": [1, {"b": <x>}]}"#;
    let error = anything().parse(reply).unwrap_err();
    let issue = &error.issues()[0];
    assert_eq!((issue.code(), &reply[issue.span().unwrap()]), (IssueCode::Syntax, "<"));
    assert_eq!(issue.path().to_string(), "a[1].b");
}

#[test]
fn a_near_label_is_suggested_and_not_taken() {
    let error = parser(json!({"enum": ["approved", "rejected"]})).parse("aproved").unwrap_err();
    assert!(error.to_string().contains(r#"nearest is "approved""#), "{error}");
}

#[test]
fn only_faults_that_the_model_can_mend_are_retryable() {
    for (reply, retryable) in [
        ("[1.5]", true),
        ("[1, 2] [3, 4]", true),
        ("[\"1\",,]", true),
        ("No.", true),
        ("[1", false),
    ] {
        assert_eq!(integers().parse(reply).unwrap_err().is_retryable(), retryable, "{reply}");
    }
}

#[test]
fn text_from_the_reply_is_bounded_and_inert() {
    let hostile = format!("\u{1b}[2J\u{7}\r\n- forged\u{9b}\u{202e}{}", "é".repeat(20_000));
    let closed = parser(json!({
        "type": "object",
        "properties": {"n": {"type": "integer"}, "label": {"enum": ["a"]}},
        "additionalProperties": false
    }));
    let patterned =
        parser(json!({"propertyNames": {"maxLength": 1}, "unevaluatedProperties": false}));
    let counts = parser(json!({"additionalProperties": {"type": "integer"}}));
    for (parser, reply) in [
        (&closed, format!("{{\"n\": \"{hostile}\"}}")),
        (&closed, format!("{{\"label\": \"{hostile}\"}}")),
        (&closed, format!("{{\"n\": 1, \"{hostile}\": 1}}")),
        (&closed, format!("{{\"n\": <{hostile}>}}")),
        (&closed, format!("{{\"n\": 1}} {{\"n\": \"{hostile}\"}}")),
        (&patterned, json!({&hostile: 1}).to_string()),
        (&counts, json!({&hostile: "x"}).to_string()),
    ] {
        let error = parser.parse(&reply).unwrap_err();
        let feedback = error.feedback();
        let own = feedback.lines().filter(|line| !line.starts_with("Do not change a fact"));
        assert_eq!(own.count(), error.issues().len() + 2);
        for text in feedback.split('\n').chain([error.to_string().as_str()]) {
            assert!(text.chars().count() < 2000, "{} characters", text.chars().count());
            assert!(!text.contains(|c: char| c.is_control() || c == '\u{202e}'), "{text:?}");
        }
    }
}

#[test]
fn many_faults_are_counted_and_not_all_listed() {
    let reply = json!(vec![0.5; 1000]).to_string();
    let error = integers().parse(&reply).unwrap_err();
    assert_eq!((error.kind(), error.issues().len()), (ErrorKind::Invalid, 100));
    assert!(error.to_string().ends_with("(and 997 more)"), "{error}");
    assert!(error.feedback().contains("- and 980 more"));
    assert_eq!(integers().max_issues(2).parse(&reply).unwrap_err().issues().len(), 2);
}

#[test]
fn a_fault_that_is_not_the_models_has_no_feedback() {
    let error = replyform::parse::<Vec<replyform::Quote>>(r#"["a"]"#).unwrap_err();
    assert_eq!((error.kind(), error.feedback().as_str()), (ErrorKind::Input, ""));
}
