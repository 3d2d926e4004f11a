//! Asking again for the faulty fields alone.

use replyform_core::{Answer, Conversation, ErrorKind, Finish, Parser, Question, Reply, Usage};
use serde_json::{Value, json};

const FAULTY: &str = r#"{"kind": "taxi", "code": 1.10, "total": 12}"#;

/// Every field is optional, so that a part of the answer could pass for the whole.
fn conversation(question: Question) -> Conversation<Value> {
    let schema = json!({"type": "object", "properties": {
        "code": {"type": "string"}, "total": {"type": "integer"}, "kind": {"enum": ["travel", "food"]},
    }});
    Conversation::new(&Parser::from_schema(&schema).unwrap(), question).unwrap()
}

fn after(replies: &[&str]) -> Conversation<Value> {
    let start = conversation(Question::new("A taxi.").patch(true));
    replies.iter().fold(start, |it, reply| it.reply(*reply).continue_value().unwrap())
}

fn answer<'a>(replies: &[&str], last: impl Into<Reply<'a>>) -> Answer<Value> {
    after(replies).reply(last).break_value().unwrap().unwrap()
}

fn wants_whole(conversation: &Conversation<Value>) -> bool {
    let feedback = conversation.messages().last().unwrap().content();
    !feedback.contains("only these fields") && conversation.constraint().is_some()
}

#[test]
fn the_faulty_fields_alone_are_asked_for_and_the_answer_names_them() {
    let asking = after(&[FAULTY]);
    let feedback = asking.messages().last().unwrap().content();
    assert!(feedback.contains(r#"found "taxi""#) && feedback.contains(r#""kind": one of"#));
    assert!(!feedback.contains("total") && asking.constraint().is_none(), "{feedback}");

    let second = Reply::new("```json\n{\"kind\": \"travel\"}\n```").usage(Usage::new(9, 4));
    let answer = answer(&[FAULTY], second);
    assert_eq!(answer.value(), &json!({"code": "1.10", "total": 12, "kind": "travel"}));
    assert_eq!((answer.patched(), answer.usage()), (&["kind".to_owned()][..], Usage::new(9, 4)));
    assert_eq!(json!(answer.attempts()[1])["patched"], json!(["kind"]));
    assert!(json!(answer.attempts()[0]).get("patched").is_none());
}

#[test]
fn what_the_second_reply_states_is_never_dropped() {
    let more = answer(&[FAULTY], r#"{"kind": "food", "total": 13}"#);
    assert_eq!((&more.value()["total"], more.patched().len()), (&json!(13), 2));
    let whole = answer(&[FAULTY], r#"{"kind": "food", "total": 13, "code": "x"}"#);
    assert_eq!((&whole.value()["code"], whole.patched().len()), (&json!("x"), 0));
}

#[test]
fn a_second_reply_that_does_not_mend_it_leads_back_to_the_whole_answer() {
    for second in [
        r#"{"kind": "cab"}"#,
        r#"{"total": 12}"#,
        r#"{"kind": "food", "kind": "travel"}"#,
        r#"{"kind": "food"} No, travel."#,
        r#"{"Kind": "food"}"#,
        "{}",
    ] {
        assert!(wants_whole(&after(&[FAULTY, second])), "{second}");
        assert!(answer(&[FAULTY, second], r#"{"kind": "food"}"#).patched().is_empty());
    }
    let cut = after(&[FAULTY]).reply(Reply::new(r#"{"kind": "food"}"#).finish(Finish::Truncated));
    let error = cut.break_value().unwrap().unwrap_err();
    assert_eq!(error.parse_error().unwrap().kind(), ErrorKind::Truncated);
}

#[test]
fn only_a_bare_object_with_a_field_to_keep_is_patched_and_only_on_request() {
    for first in [
        r#"{"kind": "taxi"}"#,
        r#"{"kind": "taxi", "total": 12} The total may be 13."#,
        r#"{"answer": {"kind": "taxi", "total": 12}, "total": "x"}"#,
        "Sorry.",
    ] {
        assert!(wants_whole(&after(&[first])), "{first}");
    }
    assert!(wants_whole(&conversation("A taxi.".into()).reply(FAULTY).continue_value().unwrap()));
}
