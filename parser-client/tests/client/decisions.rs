//! Models that answer closed questions with probabilities.

use replyform_client::{Client, ClientBuilder, Mode, Provider, ScriptedModel};
use replyform_core::{
    Answer, AskError, AskErrorKind, Assessed, Attachment, ErrorKind, Event, IssueCode, Message,
    Parser, Question, Tools, Usage,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::server::{Response, Server, blocking};

#[derive(Debug, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Team {
    /// Charges and refunds.
    #[default]
    Billing,
    /// Signing in.
    Access,
}

/// Sort a support ticket.
#[derive(Debug, Deserialize, JsonSchema, PartialEq)]
struct Ticket {
    /// Who should answer?
    #[serde(default)]
    team: Team,
    copied: Vec<Team>,
    customer: Customer,
}

#[derive(Debug, Deserialize, JsonSchema, PartialEq)]
struct Customer {
    is_angry: bool,
    has_paid: Option<bool>,
    #[schemars(range(min = 1, max = 3))]
    stars: u8,
}

fn choice(chosen: &str, probabilities: Value) -> Value {
    json!({"type": "choice", "choice": chosen, "probabilities": probabilities})
}

fn team(chosen: &str, [billing, access, none]: [f64; 3]) -> Value {
    choice(chosen, json!({"billing": billing, "access": access, "none": none}))
}

fn yes(probability: f64) -> Value {
    json!({"type": "noul", "noul": probability})
}

fn ticket(team: Value) -> Value {
    json!({
        "team": team,
        "copied.billing": yes(0.4),
        "copied.access": yes(0.9),
        "customer.is_angry": yes(0.03),
        "customer.has_paid": choice("not stated", json!({"yes": 0.1, "no": 0.0, "not stated": 0.9})),
        "customer.stars": choice("3", json!({"1": 0.1, "2": 0.0, "3": 0.9, "not stated": 0.0})),
    })
}

fn answering(answers: Value) -> Server {
    let usage = json!({"input_tokens": 30, "output_tokens": 2});
    Server::start([Response::ok(json!({"model": "d-1", "answers": answers, "usage": usage}))])
}

fn ask<T: replyform_core::Structured>(answer: Value) -> Result<Answer<T>, AskError> {
    let server = answering(json!({"answer": answer.clone(), "value": answer}));
    let result = blocking(server.builder(Provider::SystemOne)).ask("x");
    assert_eq!(server.received().len(), 1);
    result
}

fn with_chat(first: &Server, chat: &ScriptedModel) -> ClientBuilder {
    let chat = Client::builder(Provider::Vllm, "chat").mode(Mode::Prompt).script(chat);
    first.builder(Provider::SystemOne).fallback(chat.build().unwrap())
}

#[test]
fn a_type_is_asked_as_questions_and_its_probabilities_reach_doubt() {
    let server = answering(ticket(team("access", [0.4, 0.6, 0.0])));
    let client = blocking(server.builder(Provider::SystemOne).max_tokens(9).field("keep_alive", 1));
    let answer = client
        .ask::<Ticket>(Question::new("Locked out").instructions("Be fair.").doubt(3).unwrap())
        .unwrap();
    let customer = Customer { is_angry: false, has_paid: None, stars: 3 };
    assert_eq!(
        answer.value(),
        &Ticket { team: Team::Access, copied: vec![Team::Access], customer }
    );
    assert_eq!(answer.usage(), Usage::new(30, 2));
    let places = ["team", "copied[0]", "customer.is_angry", "customer.stars"];
    assert_eq!(places.map(|it| answer.probability(it).unwrap()), [0.6, 0.9, 0.97, 0.9]);

    let doubt = answer.doubt().unwrap();
    let flags = Vec::from_iter(doubt.fields().iter().map(|it| it.is_doubtful()));
    assert_eq!(flags, [true, true, false, false, false]);
    assert_eq!(doubt.fields()[0].reasons(), ["the model gave it 60%, and \"billing\" 40%"]);
    assert_eq!(
        doubt.fields()[1].reasons()[0],
        "\"billing\" is left out, though the model gave it 40%"
    );

    let [sent] = &server.received()[..] else { panic!("not one request") };
    assert_eq!(sent.target, "POST /v1/systemone");
    let keys = Vec::from_iter(sent.body.as_object().unwrap().keys());
    assert_eq!(keys, ["model", "state", "questions", "keep_alive"]);
    let asked = &sent.body["questions"]["team"];
    assert_eq!(asked["instructions"], "Be fair.\nSort a support ticket.\nteam: Who should answer?");
    let unexplained = sent.body["questions"]["customer.is_angry"]["instructions"].as_str().unwrap();
    assert!(unexplained.ends_with("\ncustomer.is_angry\nIs this true of the input?"));
    assert_eq!(Vec::from_iter(doubt.fields()[0].alternatives()), [("billing", 0.4)]);
    assert_eq!(asked["criteria"]["access"], "Signing in.");
}

#[test]
fn openai_has_lists_and_takes_a_history() {
    let probabilities = json!([{"value": "billing", "probability": 1}, {"value": "access", "probability": 0}, {"value": "none", "probability": 0}]);
    let given = json!({"type": "choice", "name": "answer", "choice": "billing", "probabilities": probabilities});
    let question =
        || Question::new("Again!").history([Message::user("Charged"), Message::assistant("Sorry")]);
    let server = answering(json!([given]));
    let client = blocking(server.builder(Provider::OpenAiDecisions));
    let mut stream = client.stream(&Parser::<Team>::new(), question()).unwrap();
    assert!(stream.by_ref().any(|event| matches!(event, Event::Value { .. })));
    assert_eq!(stream.finish().unwrap().value(), &Team::Billing);
    let sent = &server.received()[0];
    assert_eq!((&*sent.target, sent.body.get("stream")), ("POST /v1/decisions", None));
    assert_eq!(sent.body["input"][1], json!({"role": "assistant", "content": "Sorry"}));
    assert_eq!(
        sent.body["questions"][0]["choices"][1],
        json!({"value": "access", "description": "Signing in."})
    );

    let twice = answering(json!([given, given]));
    let error = blocking(twice.builder(Provider::OpenAiDecisions)).ask::<Team>("x").unwrap_err();
    assert_eq!(error.kind(), AskErrorKind::Provider);
}

#[test]
fn a_tie_or_an_answer_that_contradicts_itself_gives_no_value() {
    for tie in
        [ask::<bool>(yes(0.5)).map(drop), ask::<Team>(team("access", [0.5, 0.5, 0.0])).map(drop)]
    {
        assert_eq!(tie.unwrap_err().parse_error().unwrap().kind(), ErrorKind::Ambiguous);
    }
    for (answer, why) in [
        (team("billing", [0.1, 0.9, 0.0]), "not the likeliest"),
        (team("sales", [0.1, 0.9, 0.0]), "was not offered"),
        (team("billing", [0.7, 0.1, 0.0]), "add up to 0.80"),
        (team("billing", [1.2, -0.2, 0.0]), "from 0 to 1"),
        (choice("billing", json!({"billing": 1.0})), "`access` does not have"),
        (
            choice("billing", json!({"billing": 1, "access": 0, "none": 0, "sales": 0})),
            "not offered",
        ),
        (yes(0.9), "\"noul\""),
    ] {
        let error = ask::<Team>(answer).unwrap_err();
        assert!(error.kind() == AskErrorKind::Provider && error.message().contains(why), "{error}");
        assert_eq!(error.usage(), Usage::new(30, 2));
    }
    assert!(ask::<bool>(yes(1.5)).is_err());
    assert_eq!(ask::<Team>(team("billing", [0.67, 0.23, 0.09])).unwrap().value(), &Team::Billing);
}

#[test]
fn the_way_out_is_an_answer_and_never_the_default_label() {
    let (server, chat) =
        (answering(ticket(team("none", [0.0, 0.0, 1.0]))), ScriptedModel::new([""; 0]));
    let error = blocking(with_chat(&server, &chat)).ask::<Ticket>("What a day").unwrap_err();
    let [issue] = error.parse_error().unwrap().issues() else { panic!("{error}") };
    assert_eq!((error.kind(), issue.code()), (AskErrorKind::InvalidOutput, IssueCode::NotStated));
    assert_eq!(issue.path(), &"team");
    assert_eq!((server.received().len(), chat.requests().len()), (1, 0));
    assert_eq!(ask::<Option<Team>>(team("none", [0.0, 0.1, 0.9])).unwrap().value(), &None);
}

#[test]
fn each_set_of_labels_has_the_way_out_that_its_type_calls_for() {
    let labels = |more: Value| json!({"enum": ["low", "none"], "x-replyform": more});
    let catch_all =
        json!({"anyOf": [{"const": "low"}, {"const": "rest", "x-replyform": {"other": true}}]});
    let properties = json!({"a": labels(json!({})), "b": labels(json!({"forced": true})), "c": catch_all, "d": {"enum": ["x", "y"]}});
    let parser = Parser::from_schema(
        &json!({"type": "object", "properties": properties, "required": ["a", "b", "c"]}),
    )
    .unwrap();
    let server = answering(json!({
        "a": choice("none", json!({"low": 0, "none": 1, "not stated": 0})),
        "b": choice("low", json!({"low": 1, "none": 0})),
        "c": choice("rest", json!({"low": 0, "rest": 1})),
        "d": choice("none", json!({"x": 0.45, "y": 0, "none": 0.55})),
    }));
    let question = Question::new("x").doubt(1).unwrap();
    let answer = blocking(server.builder(Provider::SystemOne)).ask_with(&parser, question).unwrap();
    assert!(answer.as_doubtful().unwrap().message().contains("\"d\" is left out"));
    assert_eq!(answer.value(), &json!({"a": "none", "b": "low", "c": "rest"}));
}

#[test]
fn a_refusal_is_unable_only_where_the_type_has_room_for_that() {
    let refusal = || json!({"type": "refusal"});
    assert_eq!(
        ask::<bool>(refusal()).unwrap_err().parse_error().unwrap().kind(),
        ErrorKind::Refused
    );
    let assessed = |answer| ask::<Assessed<bool>>(answer).map(|it| it.into_value().into_value());
    let among = |chosen, [yes, no, unable]: [f64; 3]| {
        choice(chosen, json!({"yes": yes, "no": no, "cannot tell": unable}))
    };
    assert_eq!(assessed(refusal()).unwrap(), None);
    assert_eq!(assessed(among("cannot tell", [0.1, 0.1, 0.8])).unwrap(), None);
    assert_eq!(assessed(among("no", [0.1, 0.8, 0.1])).unwrap(), Some(false));
    assert!(assessed(among("no", [0.5, 0.5, 0.0])).is_err());
}

#[test]
fn what_cannot_be_asked_is_named_and_nothing_is_sent() {
    let server = answering(json!({}));
    let client = blocking(server.builder(Provider::SystemOne));
    for (field, why) in [
        (json!({"type": "string"}), "a: a decision model cannot be asked for free text"),
        (json!({"type": "number", "minimum": 0, "maximum": 500}), "a fraction"),
        (json!({"type": "integer"}), "over 25 values"),
        (json!({"type": "array", "items": {"type": "boolean"}}), "anything but labels"),
        (json!({"enum": Vec::from_iter(0..255)}), "over 255 options"),
        (json!({"type": "array", "items": {"enum": Vec::from_iter(0..999)}}), "over 400 values"),
        (json!({"$ref": "#"}), "holds itself"),
    ] {
        let schema = json!({"type": "object", "properties": {"b": {"type": "boolean"}, "a": field}, "required": ["b"]});
        let error = client.ask_with(&Parser::from_schema(&schema).unwrap(), "x").unwrap_err();
        assert!(error.kind() == AskErrorKind::Schema && error.message().contains(why), "{error}");
    }
    let tools = Tools::from_definitions(&json!({"now": {}})).unwrap();
    for error in [
        client
            .ask::<bool>(Question::new("x").attach(Attachment::from_bytes("%PDF-1").unwrap()))
            .unwrap_err(),
        client.ask::<bool>(Question::new("x").example("y", &true).unwrap()).unwrap_err(),
        client.ask_text("x").unwrap_err(),
        client.ask_tools(&tools, "x").unwrap_err(),
    ] {
        assert_eq!(error.kind(), AskErrorKind::Schema, "{error}");
    }
    assert!(server.received().is_empty());
}

#[test]
fn the_fallback_takes_what_is_hard() {
    for (answer, model) in [
        (yes(0.98), "systemone/m-1"),
        (yes(0.6), "vllm/chat"),
        (yes(0.5), "vllm/chat"),
        (json!({"type": "refusal"}), "vllm/chat"),
    ] {
        let (server, chat) =
            (answering(json!({"answer": answer})), ScriptedModel::new(["true", "[7]"]));
        let client = blocking(with_chat(&server, &chat).fallback_on_doubt(true));
        assert_eq!(client.ask::<bool>("x").unwrap().model(), Some(model));
        assert_eq!(client.ask::<Value>("x").unwrap().model(), Some("vllm/chat"));
    }
}

#[test]
fn a_recording_keeps_the_probabilities_and_the_way_out() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("decisions.jsonl");
    let server = Server::answering(|_, body| {
        let answer = if body["state"] == "Locked out" {
            team("access", [0.2, 0.8, 0.0])
        } else {
            team("none", [0.0, 0.0, 1.0])
        };
        Response::ok(json!({"answers": {"answer": answer}}))
    });
    for keep in [ClientBuilder::record, ClientBuilder::replay] {
        let client = blocking(keep(server.builder(Provider::SystemOne), &file));
        assert_eq!(client.ask::<Team>("Locked out").unwrap().probability(""), Some(0.8));
        assert!(client.ask::<Team>("What a day").unwrap_err().is_not_stated());
    }
    assert_eq!(server.received().len(), 2);
}
