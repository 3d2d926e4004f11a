//! The model that stands in for a server.

use replyform_client::{Client, ScriptedModel};
use replyform_core::{AskError, AskErrorKind, Parser, Reply};
use serde_json::json;

use crate::{BAD, Order};

#[test]
fn a_script_that_runs_out_says_so() {
    let model = ScriptedModel::new([BAD]);
    let error = pollster::block_on(Client::scripted(&model).ask::<Order>("x")).unwrap_err();
    assert_eq!(error.to_string(), "config: the scripted model has given all 1 of its replies");
    assert_eq!((error.attempts().len(), model.requests().len()), (1, 2));
}

#[test]
fn a_function_answers_questions_from_many_threads_and_can_fail() {
    let model = ScriptedModel::from_fn(|request| match request.messages()[1].content() {
        "0" => Err(AskError::new(AskErrorKind::Timeout, "as planned")),
        input => Ok(Reply::new(format!("[{input}]"))),
    });
    let client = Client::scripted(&model).into_blocking().unwrap();
    let parser = Parser::from_schema(&json!({"type": "array"})).unwrap();
    std::thread::scope(|scope| {
        for number in 1..5 {
            let (client, parser) = (&client, &parser);
            scope.spawn(move || {
                let answer = client.ask_with(parser, number.to_string()).unwrap();
                assert_eq!(answer.value(), &json!([number]));
            });
        }
    });
    assert_eq!(client.ask_with(&parser, "0").unwrap_err().kind(), AskErrorKind::Timeout);
}

#[tokio::test]
async fn an_async_check_sends_its_errors_back_and_can_be_spawned() {
    let model = ScriptedModel::new(["[9]", "[7]"]);
    let client = Client::scripted(&model);
    let asking = tokio::spawn(async move {
        let known = async |ids: &Vec<u32>, findings: &mut replyform_core::Findings| {
            tokio::task::yield_now().await;
            match ids[0] {
                7 => findings.warn("[0]", "is overdue"),
                _ => findings.error("[0]", "there is no such customer"),
            }
        };
        client.ask_checked(&replyform_core::Parser::new(), "Who?", known).await
    });
    let answer = asking.await.unwrap().unwrap();
    assert_eq!((answer.value(), answer.warnings().len()), (&vec![7], 1));
    assert!(model.requests()[1].messages()[3].content().contains("[0]: there is no such customer"));
}

#[test]
fn a_check_that_waits_sees_a_patch_joined_to_the_rest() {
    let model =
        ScriptedModel::new([r#"{"id": 9, "n": 2}"#, r#"{"id": 8}"#, r#"{"id": 7, "n": 2}"#]);
    let schema = json!({"type": "object", "required": ["id", "n"], "properties": {
        "id": {"type": "integer"}, "n": {"type": "integer"},
    }});
    let (client, parser) = (Client::scripted(&model), Parser::from_schema(&schema).unwrap());
    let known = async |order: &serde_json::Value, findings: &mut replyform_core::Findings| {
        if order["id"] != 7 {
            findings.error("id", "there is no such customer");
        }
    };
    let question = replyform_core::Question::new("Who?").patch(true);
    let answer = pollster::block_on(client.ask_checked(&parser, question, known)).unwrap();
    assert_eq!(answer.attempts()[1].reply().text(), r#"{"id": 8, "n": 2}"#);
    assert_eq!((&answer.value()["id"], answer.patched().len()), (&json!(7), 0));
}
