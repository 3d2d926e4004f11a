//! Asking for answers that carry quotes, checks and the assessed convention.

use replyform_core::{AskErrorKind, Assessed, Conversation, IssueCode, Parser, Question, Quote};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use crate::asking::run;

#[test]
fn only_the_input_is_the_default_source_of_quotes() {
    let parser = Parser::<Vec<Quote>>::new();
    let question = Question::new("Rent is due monthly.").instructions("Pets are welcome.");
    // The second time, the invented quote is also in the feedback and the model's own reply.
    let replies = [r#"["Pets are welcome"]"#, r#"["Pets are welcome"]"#, r#"["due monthly"]"#];
    let answer = run(Conversation::new(&parser, question.clone()).unwrap(), replies).0.unwrap();
    assert_eq!(answer.value()[0].range(), 8..19);
    assert_eq!(answer.attempts()[1].error().unwrap().issues()[0].code(), IssueCode::Quote);

    let elsewhere = question.source("Pets are welcome here.");
    assert!(run(Conversation::new(&parser, elsewhere).unwrap(), [replies[0]]).0.is_ok());
}

#[test]
fn a_restated_reply_is_no_source_of_quotes() {
    let question = Question::new("Rent is due monthly.").restate(true).max_iterations(2).unwrap();
    let conversation = Conversation::new(&Parser::<Vec<Quote>>::new(), question).unwrap();
    let error = run(conversation, ["It says rent is free.", r#"["rent is free"]"#]).0.unwrap_err();
    assert_eq!(error.parse_error().unwrap().issues()[0].code(), IssueCode::Quote);
}

#[test]
fn an_unable_answer_is_not_asked_again() {
    let conversation = Conversation::new(&Parser::<Assessed<u8>>::new(), "x").unwrap();
    let reply = r#"{"reason": "The page is blank.", "assessed": false, "value": null}"#;
    let answer = run(conversation, [reply]).0.unwrap();
    assert!(matches!(answer.value(), Assessed::Unable { .. }));
}

#[test]
fn a_hard_check_is_fed_back_and_a_soft_one_is_kept() {
    let parser = Parser::<Vec<u8>>::new().check(|numbers, findings| match numbers.len() {
        0 => findings.error("", "give at least one"),
        _ => findings.warn("[0]", "rather small"),
    });
    let (answer, sent) = run(Conversation::new(&parser, "x").unwrap(), ["[]", "[1]"]);
    assert!(sent[1].0[3].content().contains("give at least one"));
    assert_eq!(answer.unwrap().warnings()[0].to_string(), "[0]: rather small");
}

#[test]
fn an_unusable_schema_fails_before_any_model_is_asked() {
    #[derive(Deserialize)]
    struct Dangling;

    impl JsonSchema for Dangling {
        fn schema_name() -> std::borrow::Cow<'static, str> {
            "Dangling".into()
        }

        fn json_schema(_: &mut SchemaGenerator) -> Schema {
            json_schema!({"$ref": "#/$defs/absent"})
        }
    }

    let error = Conversation::new(&Parser::<Dangling>::new(), "x").unwrap_err();
    assert_eq!(error.kind(), AskErrorKind::Schema);
}
