//! A real model. Start a server that speaks Chat Completions, such as llama-server, and run
//!
//! ```text
//! REPLYFORM_LIVE_URL=http://127.0.0.1:8080/v1 cargo test -p replyform-client live -- --ignored
//! ```
//!
//! `REPLYFORM_LIVE_MODEL` names the model, for a server that has several.

use replyform_client::{BlockingClient, Client, Mode, Provider};
use replyform_core::{Answer, Event, Parser, Question};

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
