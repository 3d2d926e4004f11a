//! The asking loop, driven by hand.

use std::ops::ControlFlow;

use replyform_core::{
    Answer, AskError, AskErrorKind, Conversation, Envelope, ErrorKind, Finish, Message, Parser,
    Question, Reply, Role, Usage,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

#[derive(Debug, Deserialize, JsonSchema, PartialEq)]
struct Order {
    item: String,
    qty: u32,
}

const GOOD: &str = r#"{"item": "pen", "qty": 3}"#;
const BAD: &str = r#"{"item": "pen", "qty": 3.7}"#;
const PROSE: &str = "They want three pens.";

/// What was sent on one turn, and whether the provider was free to enforce the schema.
pub(crate) type Sent = (Vec<Message>, bool);

/// Runs to the end, which must come with the last reply.
pub(crate) fn run<'a, T>(
    mut conversation: Conversation<T>,
    replies: impl IntoIterator<Item = impl Into<Reply<'a>>>,
) -> (Result<Answer<T>, AskError>, Vec<Sent>) {
    let (mut sent, mut replies) = (Vec::new(), replies.into_iter());
    loop {
        sent.push((conversation.messages().to_vec(), conversation.constraint().is_some()));
        match conversation.reply(replies.next().expect("the model was asked once too often")) {
            ControlFlow::Continue(next) => conversation = next,
            ControlFlow::Break(result) => {
                assert_eq!(replies.count(), 0, "the asking ended early");
                return (result, sent);
            }
        }
    }
}

fn order(question: impl Into<Question>) -> Conversation<Order> {
    Conversation::new(&Parser::new(), question).unwrap()
}

#[test]
fn a_fault_goes_back_with_its_feedback_and_every_attempt_is_kept() {
    let replies = [BAD, "{item: 'pen', qty: 3}"].map(|it| Reply::new(it).usage(Usage::new(10, 2)));
    let (answer, sent) = run(order(Question::new("3 pens").instructions("Read it.")), replies);
    let answer = answer.unwrap();
    assert_eq!(answer.value(), &Order { item: "pen".into(), qty: 3 });
    assert_eq!(answer.json(), &json!({"item": "pen", "qty": 3}));
    assert_eq!(answer.usage(), Usage::new(20, 4));

    let [first, second] = answer.attempts() else { panic!("{answer:?}") };
    assert!(second.error().is_none() && !second.repairs().is_empty());
    let expected = json!([
        {"role": "system", "content": format!("Read it.\n\n{}", Parser::<Order>::new().instructions().trim())},
        {"role": "user", "content": "3 pens"},
        {"role": "assistant", "content": BAD},
        {"role": "user", "content": first.error().unwrap().feedback()},
    ]);
    assert_eq!(json!(sent[1].0), expected);
    assert_eq!(json!(first)["error"]["kind"], "invalid");
}

#[test]
fn max_iterations_counts_the_first_turn() {
    let limited = |turns| Question::new("x").max_iterations(turns);
    for (question, turns) in [(Question::new("x"), 4), (limited(1).unwrap(), 1)] {
        let error = run(order(question), vec![BAD; turns]).0.unwrap_err();
        assert_eq!((error.kind(), error.attempts().len()), (AskErrorKind::InvalidOutput, turns));
        assert!(error.to_string().starts_with("invalid_output: invalid: qty: "), "{error}");
    }
    assert!(limited(1024).is_ok());
    for turns in [0, 1025] {
        assert!(limited(turns).unwrap_err().to_string().contains("from 1 to 1024"));
    }
}

#[test]
fn a_reply_that_is_not_complete_is_not_asked_again() {
    for (reply, kind, cause) in [
        (Reply::new(GOOD).finish(Finish::Refused), AskErrorKind::InvalidOutput, ErrorKind::Refused),
        (
            Reply::new(GOOD).finish(Finish::Truncated),
            AskErrorKind::InvalidOutput,
            ErrorKind::Truncated,
        ),
        (Reply::new(&GOOD[..12]), AskErrorKind::InvalidOutput, ErrorKind::Truncated),
        (Reply::new(GOOD).finish(Finish::Error), AskErrorKind::Provider, ErrorKind::Provider),
    ] {
        let error = run(order(Question::new("x").restate(true)), [reply]).0.unwrap_err();
        assert_eq!((error.kind(), error.parse_error().unwrap().kind()), (kind, cause));
    }
}

#[test]
fn a_technical_failure_keeps_the_attempts_before_it() {
    let ControlFlow::Continue(conversation) = order("x").reply(BAD) else { panic!() };
    let error = conversation.fail(AskError::new(AskErrorKind::Timeout, "silent\nfor long"));
    assert_eq!(error.to_string(), "timeout: silent\\nfor long");
    assert_eq!(error.attempts()[0].reply().text(), BAD);
    assert!(error.parse_error().is_none());
}

#[test]
fn prose_is_restated_only_on_request() {
    let (_, sent) = run(order("3 pens"), [PROSE, GOOD]);
    assert_eq!((sent[1].0.len(), sent[1].1), (4, true));

    let question = Question::new("3 pens").instructions("Be brief.").restate(true);
    let (answer, sent) = run(order(question), [PROSE, BAD, GOOD]);
    assert_eq!(answer.unwrap().attempts().len(), 3);
    let ([system, text], false) = (&sent[1].0[..], sent[1].1) else { panic!("{sent:?}") };
    assert_eq!(text.content(), PROSE);
    assert!(system.content().contains("NO_ANSWER") && !system.content().contains("Be brief."));
    assert!(sent[2].0[3].content().contains("NO_ANSWER"));
}

#[test]
fn a_text_with_no_answer_ends_with_the_original_error() {
    let original = Parser::<Order>::new().parse("Who knows?").unwrap_err();
    for declined in ["NO_ANSWER", "**NO_ANSWER**.", r#"{"item": "NO_ANSWER", "qty": 0}"#] {
        let asked = run(order(Question::new("x").restate(true)), ["Who knows?", declined]);
        let alone = run(order(Question::restatement("Who knows?")), [declined]);
        for error in [asked.0.unwrap_err(), alone.0.unwrap_err()] {
            assert_eq!(error.parse_error(), Some(&original));
        }
    }
}

#[test]
fn a_text_can_be_restated_alone_even_if_it_holds_the_marker() {
    let reply = r#"{"item": "NO_ANSWER", "qty": 2}"#;
    let (answer, sent) = run(order(Question::restatement("Two NO_ANSWER stamps")), [reply]);
    assert_eq!(answer.unwrap().value().item, "NO_ANSWER");
    assert_eq!((sent[0].0[1].content(), sent[0].1), ("Two NO_ANSWER stamps", false));
}

#[test]
fn an_empty_reply_is_neither_restated_nor_sent_back_empty() {
    let (_, sent) = run(order(Question::new("x").restate(true)), [" ", GOOD]);
    assert_eq!((sent[1].0[2].role(), sent[1].0[2].content()), (Role::Assistant, "(no reply)"));
}

#[test]
fn plain_text_is_taken_as_it_stands_if_it_is_complete() {
    let (answer, sent) = run(Conversation::text("Say hi"), [" {hi\n"]);
    assert_eq!(answer.unwrap().into_value(), " {hi\n");
    assert_eq!(
        (json!(sent[0].0), sent[0].1),
        (json!([{"role": "user", "content": "Say hi"}]), false)
    );

    let cut = Reply::new("h").finish(Finish::Truncated);
    let error = run(Conversation::text("Say hi"), [cut]).0.unwrap_err();
    assert_eq!(error.kind(), AskErrorKind::InvalidOutput);
}

#[test]
fn text_comes_back_without_the_reasoning_before_it() {
    let said = |reply| run(Conversation::text("Say hi"), [reply]).0.map(Answer::into_value);
    assert_eq!(said("<think>Be brief.</think>\n\nHi").unwrap(), "Hi");
    assert_eq!(said("Write <think> first.").unwrap(), "Write <think> first.");
    assert_eq!(said("<think>Be").unwrap_err().kind(), AskErrorKind::InvalidOutput);
}

#[test]
fn a_closing_tag_with_no_opener_ends_reasoning_only_where_a_template_may_have_opened_it() {
    let said =
        |reply: Reply<'static>| run(Conversation::text("Say hi"), [reply]).0.unwrap().into_value();
    assert_eq!(said("Be brief.\n</think>\n\nHi".into()), "Hi");
    for text in ["Qwen ends its reasoning with </think> and answers.", "<tool_call> opens a call."]
    {
        assert_eq!(said(text.into()), text);
    }
    let text = "It ends with:\n</think>\nThen it answers.";
    let anthropic = json!({"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"});
    let message = json!({"content": text, "reasoning_content": "Hm."});
    let chat = json!({"choices": [{"message": message, "finish_reason": "stop"}]});
    for (envelope, body) in [(Envelope::Anthropic, anthropic), (Envelope::OpenAiChat, chat)] {
        assert_eq!(said(envelope.read(body.to_string()).unwrap()), text);
    }
}
