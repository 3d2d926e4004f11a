//! A real model. Start a server that speaks Chat Completions, such as llama-server, and run
//!
//! ```text
//! REPLYFORM_LIVE_URL=http://127.0.0.1:8080/v1 cargo test -p replyform-client live -- --ignored
//! ```
//!
//! `REPLYFORM_LIVE_MODEL` names the model, for a server that has several.

use replyform_client::{BlockingClient, Client, Mode, Provider};
use replyform_core::{
    Answer, Conversation, Event, Parser, Question, Reply, ReplyEvent, ToolCall, Tools,
};

use crate::Order;
use crate::server::blocking;

fn client(mode: Mode) -> BlockingClient {
    let url = std::env::var("REPLYFORM_LIVE_URL").expect("REPLYFORM_LIVE_URL");
    let model = std::env::var("REPLYFORM_LIVE_MODEL").unwrap_or_else(|_| "local".to_owned());
    let builder = Client::builder(Provider::OpenAiChat, model).base_url(url);
    blocking(builder.mode(mode).temperature(0.0).max_tokens(120))
}

fn question() -> Question {
    Question::new("Please send me 12 pencils.").instructions("Extract the customer's order.")
}

fn assert_right(answer: &Answer<Order>) {
    println!("{}", serde_json::json!(answer.attempts()));
    let Order { product, count } = answer.value();
    assert!(product.to_lowercase().contains("pencil") && *count == 12, "{answer:?}");
    assert!(answer.usage().output_tokens() > 0);
}

#[test]
#[ignore = "needs a model server at REPLYFORM_LIVE_URL"]
fn native() {
    assert_right(&client(Mode::Native).ask(question()).unwrap());
}

#[test]
#[ignore = "needs a model server at REPLYFORM_LIVE_URL"]
fn prompt_only() {
    assert_right(&client(Mode::Prompt).ask(question()).unwrap());
}

#[test]
#[ignore = "needs a model server at REPLYFORM_LIVE_URL"]
fn streamed() {
    let mut stream = client(Mode::Native).stream(&Parser::<Order>::new(), question()).unwrap();
    let mut product = String::new();
    for event in &mut stream {
        match event {
            Event::Text { text, .. } => product += &text,
            Event::Reset => product.clear(),
            _ => {}
        }
    }
    let answer = stream.finish().unwrap();
    assert_right(&answer);
    assert_eq!(product, answer.value().product);
}

#[test]
#[ignore = "needs a model server at REPLYFORM_LIVE_URL"]
fn a_tool_is_called_and_its_result_is_used() {
    #[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
    #[serde(rename_all = "snake_case")]
    enum Tool {
        /// Tells the temperature in a city.
        GetWeather { city: String },
    }
    let (client, tools) = (client(Mode::Native), Tools::<Tool>::new().unwrap());
    // A small model needs to see one whole exchange first.
    let scripted = |question: Question, reply: Reply<'static>| {
        let ended = Conversation::with_tools(&tools, question).unwrap().reply(reply).break_value();
        ended.unwrap().unwrap().into_value()
    };
    let call = Reply::new("").tool_call(ToolCall::new("get_weather", r#"{"city": "Oslo"}"#));
    let called = scripted("How warm is it in Oslo?".into(), call);
    let results = called.with_results([Ok::<_, String>("4 degrees")]).unwrap();
    let answered = scripted(results, "It is 4 degrees in Oslo.".into());

    let question = answered.follow_up("How warm is it in Lima?").unwrap();
    let mut stream = client.stream_tools(&tools, question).unwrap();
    assert!(stream.any(|event| matches!(event, ReplyEvent::Call { .. })));
    let turn = stream.finish().unwrap().into_value();
    assert_eq!(Vec::from_iter(turn.values()), [&Tool::GetWeather { city: "Lima".into() }]);

    let results = turn.with_results([Ok::<_, String>("23 degrees")]).unwrap();
    let turn = client.ask_tools(&tools, results).unwrap().into_value();
    assert!(turn.text().contains("23"), "{turn:?}");
}
