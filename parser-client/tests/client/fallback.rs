//! A second model, for when the first gives no answer.

use replyform_client::{Client, ClientBuilder, Mode, Provider, ScriptedModel};
use replyform_core::{
    AskErrorKind, Assessed, Attachment, Event, Finish, Parser, Question, Reply, Tools, Usage,
};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::server::{Response, Server, blocking, chat_start, chat_stream, events};
use crate::{BAD, GOOD, Order, three_pens};

fn scripted(name: &str, model: &ScriptedModel) -> ClientBuilder {
    Client::builder(Provider::Vllm, name).mode(Mode::Prompt).script(model)
}

fn says(texts: &[&'static str]) -> ScriptedModel {
    ScriptedModel::new(texts.iter().map(|text| Reply::new(*text).usage(Usage::new(10, 2))))
}

fn pair(first: &ScriptedModel, second: &ScriptedModel) -> ClientBuilder {
    scripted("first", first).fallback(scripted("second", second).build().unwrap())
}

fn down() -> Server {
    Server::start([Response::new(503, &["retry-after: 0"], "down")])
}

#[test]
fn the_fallback_starts_afresh_and_the_tokens_of_both_count() {
    let (first, second) = (says(&[BAD; 4]), says(&[GOOD]));
    let answer = blocking(pair(&first, &second)).ask::<Order>("3 pens").unwrap();
    assert_eq!((answer.value(), answer.model()), (&three_pens(), Some("vllm/second")));
    assert_eq!((answer.attempts().len(), answer.usage()), (1, Usage::new(50, 10)));
    let [passed] = answer.passed_over() else { panic!("not one") };
    assert_eq!((passed.model(), passed.kind()), (Some("vllm/first"), AskErrorKind::InvalidOutput));
    assert_eq!(second.requests()[0].messages(), first.requests()[0].messages());
}

#[test]
fn the_fallback_may_not_bend_a_number_of_the_input() {
    let seats = json!({"properties": {"seats": {"type": "integer", "maximum": 8}}});
    let ask = |input: &str| {
        let (first, second) = (says(&[r#"{"seats": 12}"#; 4]), says(&[r#"{"seats": 8}"#]));
        blocking(pair(&first, &second)).ask_with(&Parser::from_schema(&seats).unwrap(), input)
    };
    assert!(ask("12 seats").unwrap_err().to_string().contains("but the input says 12"));
    assert_eq!(ask("Two tables of four").unwrap().value()["seats"], 8);
}

#[test]
fn an_answer_or_the_callers_mistake_goes_no_further() {
    let second = says(&[]);
    let unable = says(&[r#"{"reason": "The page is blank", "assessed": false, "value": null}"#]);
    let client = blocking(pair(&unable, &second).fallback_on_doubt(true));
    assert_eq!(client.ask::<Assessed<bool>>("x").unwrap().value().value(), None);
    let misfit = Question::new("x").example("y", &1).unwrap();
    assert_eq!(client.ask::<Order>(misfit).unwrap_err().kind(), AskErrorKind::Config);
    assert!(second.requests().is_empty());
}

#[test]
fn a_question_that_the_first_cannot_take_goes_on() {
    let (unasked, second) = (says(&[]), says(&["[1]", GOOD]));
    let second = Client::builder(Provider::Gemini, "g").mode(Mode::Prompt).script(&second);
    let with = |first| {
        Client::builder(first, "m").script(&unasked).fallback(second.clone().build().unwrap())
    };
    let client = with(Provider::Anthropic).build().unwrap();
    assert_eq!(client.first_request(&Parser::<Value>::new(), "x").unwrap().model(), "g");
    assert_eq!(client.into_blocking().unwrap().ask::<Value>("x").unwrap().value(), &json!([1]));
    let pdf = Question::new("x").attach(Attachment::from_bytes("%PDF-1").unwrap());
    assert_eq!(
        blocking(with(Provider::Ollama)).ask::<Order>(pdf).unwrap().model(),
        Some("gemini/g")
    );
}

#[test]
fn when_all_fail_the_error_names_each() {
    let refuses =
        ScriptedModel::new([Reply::new("").finish(Finish::Refused).usage(Usage::new(7, 1))]);
    let last = Client::builder(Provider::Anthropic, "a").script(&says(&[])).build().unwrap();
    let middle = down().chat().mode(Mode::Prompt).fallback(last).build().unwrap();
    let error =
        blocking(scripted("first", &refuses).fallback(middle)).ask::<Value>("x").unwrap_err();
    assert_eq!(
        (error.kind(), error.model()),
        (AskErrorKind::RetriesExhausted, Some("openai-chat/m-1"))
    );
    assert_eq!((error.passed_over().len(), error.usage()), (2, Usage::new(7, 1)));
    for told in
        ["openai-chat/m-1: after 3 tries", "vllm/first: invalid_output", "anthropic/a: schema"]
    {
        assert!(error.message().contains(told), "{error}");
    }
}

#[test]
fn a_doubtful_answer_goes_on_only_if_wished_and_stands_if_the_fallback_fails() {
    const INVENTED: &str = r#"{"product": "pen", "count": 40}"#;
    let ask = |first, second: &ScriptedModel, on_doubt| {
        blocking(pair(&says(&[first]), second).fallback_on_doubt(on_doubt))
            .ask::<Order>("3 pens")
            .unwrap()
    };
    assert_eq!(ask(INVENTED, &says(&[GOOD]), false).model(), Some("vllm/first"));
    assert_eq!(ask(GOOD, &says(&[GOOD]), true).model(), Some("vllm/first"));
    let answer = ask(INVENTED, &says(&[GOOD]), true);
    assert_eq!((answer.value(), answer.usage()), (&three_pens(), Usage::new(20, 4)));
    assert_eq!(answer.passed_over()[0].to_string(), "doubtful: count: not in the source");

    let answer = ask(INVENTED, &says(&[BAD; 4]), true);
    assert_eq!((answer.value().count, answer.usage()), (40, Usage::new(50, 10)));
    assert!(answer.doubt().unwrap().fields()[1].is_doubtful());
    assert_eq!(answer.passed_over()[0].model(), Some("vllm/second"));
}

#[test]
fn a_stream_is_withdrawn_and_then_read_in_the_fallbacks_dialect() {
    let counted =
        events(&[json!({"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 4}})]);
    let first =
        Server::start([Response::dropped(&(chat_start(r#"{"value": ["old","#) + &counted))]);
    let second = Server::start([Response::ok(chat_stream(r#"["new"]"#))]);
    let fallback = second.chat().mode(Mode::Prompt).build().unwrap();
    let client = blocking(first.builder(Provider::Vllm).max_retries(0).fallback(fallback));
    let mut stream = client.stream(&Parser::<Vec<String>>::new(), "x").unwrap();
    let events = Vec::from_iter(stream.by_ref());
    let reset = events.iter().position(|event| matches!(event, Event::Reset)).unwrap();
    assert!(reset > 0 && !events[reset + 1..].iter().any(|event| matches!(event, Event::Reset)));
    assert_eq!(stream.snapshot::<Value>().unwrap(), json!(["new"]));
    let answer = stream.finish().unwrap();
    assert_eq!((answer.value()[0].as_str(), answer.usage()), ("new", Usage::new(9, 4)));
}

#[test]
fn a_stream_that_is_cancelled_tells_its_tokens() {
    let start = json!({"type": "message_start", "message": {"usage": {"input_tokens": 70, "output_tokens": 1}}});
    let text = json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": &GOOD[..15]}});
    let server = Server::start([Response::stalled_after(&events(&[start, text]))]);
    let fallback = server.builder(Provider::Anthropic).build().unwrap();
    let client = blocking(scripted("first", &says(&["?"; 4])).fallback(fallback));
    let mut stream = client.stream(&Parser::<Order>::new(), "x").unwrap();
    assert!(matches!(stream.next(), Some(Event::Text { .. })));
    assert_eq!(stream.usage(), Usage::new(110, 9));
}

#[test]
fn what_one_model_signed_goes_back_to_it_alone() {
    let call = json!({"id": "functions.now:0", "function": {"name": "now", "arguments": "{}"}});
    let signed = json!({"tool_calls": [call], "reasoning_details": [{"signature": "SIGNED"}]});
    let calls =
        Response::ok(json!({"choices": [{"message": signed, "finish_reason": "tool_calls"}]}));
    let first = Server::start([calls, Response::new(500, &[], "")]);
    let second = Server::start([Response::chat("It is noon.")]);
    let fallback = second.builder(Provider::DeepSeek).api_key("second-key").build().unwrap();
    let builder = first.builder(Provider::OpenRouter).api_key("first-key").header("x-first", "1");
    let client = blocking(builder.max_retries(0).fallback(fallback));
    let tools = Tools::from_definitions(&json!({"now": {}})).unwrap();
    let turn = client.ask_tools(&tools, "What time is it?").unwrap().into_value();
    let stored = json!(turn.history());
    let answer = client.ask_tools(&tools, turn.with_results([Ok::<_, String>("noon")]).unwrap());
    assert_eq!(answer.unwrap().value().text(), "It is noon.");

    assert!(first.received()[1].body.to_string().contains("SIGNED"));
    let sent = format!("{:?}", second.received());
    assert!(!["SIGNED", "functions.now", "first"].iter().any(|it| sent.contains(it)), "{sent}");
    let [.., asked, result] =
        &second.received()[0].body["messages"].as_array().unwrap().clone()[..]
    else {
        panic!("{sent}")
    };
    assert_eq!(
        (&asked["tool_calls"][0]["id"], &asked["reasoning_content"]),
        (&result["tool_call_id"], &json!(""))
    );

    // A history that was stored keeps to that too.
    let history = serde_json::from_value::<Vec<_>>(stored).unwrap();
    client.ask_text(Question::new("And now?").history(history)).unwrap();
    assert!(first.received()[2].body.to_string().contains("SIGNED"));
    assert!(!second.received()[1].body.to_string().contains("SIGNED"));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn five_hundred_questions_at_once_each_get_their_own_answer() {
    let number =
        |body: &Value| body["messages"][1]["content"].as_str().unwrap().parse::<u64>().unwrap();
    let reply = |text: String, tokens: u64| {
        let choice = json!({"message": {"content": text}, "finish_reason": "stop"});
        Response::ok(
            json!({"choices": [choice], "usage": {"prompt_tokens": tokens, "completion_tokens": 1}}),
        )
    };
    let first = Server::answering(move |_, body| match number(body) % 3 {
        0 => Response::new(503, &["retry-after: 0"], ""),
        1 => Response::dropped(&chat_start(r#"{"product": "wrong", "count": 0}"#)),
        _ => reply(BAD.to_owned(), 1000),
    });
    let second = Server::answering(move |_, body| {
        reply(json!({"product": "pen", "count": number(body)}).to_string(), number(body))
    });
    // The limits keep the sockets within what a process may have open by default.
    let fallback = second.builder(Provider::Ollama).max_concurrent_requests(100).build().unwrap();
    let client = first
        .chat()
        .max_retries(0)
        .max_concurrent_requests(100)
        .fallback(fallback)
        .build()
        .unwrap();
    let ask = |(number, client): (u32, Client)| async move {
        let question = Question::new(number.to_string()).max_iterations(2).unwrap();
        let answer = match number % 2 {
            0 => client.ask::<Order>(question).await,
            _ => client.stream(&Parser::<Order>::new(), question).unwrap().finish().await,
        };
        (number, answer.unwrap())
    };
    let answers = JoinSet::from_iter((0..).zip(vec![client; 500]).map(ask)).join_all().await;
    assert_eq!((answers.len(), second.received().len()), (500, 500));
    for (number, answer) in answers {
        assert_eq!((answer.value().count, answer.model()), (number, Some("ollama/m-1")));
        let (kind, spent) = match number % 3 {
            0 => (AskErrorKind::Http, Usage::default()),
            1 => (AskErrorKind::Connection, Usage::default()),
            _ => (AskErrorKind::InvalidOutput, Usage::new(2000, 2)),
        };
        assert_eq!(answer.passed_over()[0].kind(), kind);
        assert_eq!(answer.usage(), spent + Usage::new(number.into(), 1));
    }
}

/// The first model answers even numbers, and the second the rest, each in its own dialect.
#[cfg(feature = "eval")]
fn by_parity() -> (Client, [ScriptedModel; 2]) {
    let answer = |form: fn(u64) -> Option<String>| {
        ScriptedModel::from_fn(move |request| {
            let text = form(request.messages()[1].content().parse().unwrap());
            let down = replyform_core::AskError::new(AskErrorKind::Connection, "down");
            text.map(|text| Reply::new(text).usage(Usage::new(10, 2))).ok_or(down)
        })
    };
    let first = answer(|number| (number % 2 == 0).then(|| format!(r#"[{number}, "x"]"#)));
    let second =
        answer(|number| Some(format!(r#"{{"value": {{"item1": {number}, "item2": "x"}}}}"#)));
    let fallback = scripted("second", &second).mode(Mode::Native).build().unwrap();
    (scripted("first", &first).fallback(fallback).build().unwrap(), [first, second])
}

#[cfg(feature = "eval")]
#[tokio::test]
async fn rows_go_on_one_by_one_and_are_kept_with_the_model_that_answered() {
    let ((client, models), folder) = (by_parity(), tempfile::tempdir().unwrap());
    let parser = Parser::<(u8, replyform_core::Fallible<u8>)>::new();
    for _ in 0..2 {
        let rows =
            replyform_client::rows::Rows::new(&client, &parser).results(folder.path().join("r"));
        let mut all = Vec::new();
        let note = |row: replyform_client::rows::Row<(u8, _)>| {
            all.push(format!("{} {}", row.value().unwrap().0, row.fallback().unwrap_or("first")));
            Ok(())
        };
        rows.run(["1", "2", "3"], |_| {}, note).await.unwrap();
        assert_eq!(all, ["1 vllm/second", "2 first", "3 vllm/second"]);
        assert_eq!(models.each_ref().map(|it| it.requests().len()), [3, 2]);
    }
}

#[cfg(feature = "eval")]
#[tokio::test]
async fn an_evaluation_scores_whichever_model_answered() {
    use replyform_client::eval::{Case, Evaluation};
    let cases = [(1, 1), (2, 2), (3, 3), (5, 0)]
        .map(|(input, number)| Case::new(input.to_string(), &(number, "x")).unwrap());
    let evaluation = Evaluation::new(&by_parity().0, &Parser::<(u8, String)>::new());
    let score = evaluation.run(&cases, |_| {}).await.unwrap();
    assert_eq!((score.accuracy(), score.usage()), (0.75, Usage::new(40, 8)));
}
