//! Two tools over three turns: `cargo run --example assistant --features client`.
//!
//! It replays a recording, so it needs no key. The recorded replies are scripted: no model wrote
//! them. With `MODEL_URL` set, that server is asked for whatever the recording lacks.

use replyform::client::{Client, Provider};
use replyform::{AskError, Question, Structured, Tools};
use serde::Deserialize;

const RECORDING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/recordings/assistant.jsonl");

#[derive(Debug, Deserialize, Structured)]
#[serde(rename_all = "snake_case")]
enum Library {
    /// Tells how many copies of a book a branch has.
    CountCopies { title: String, branch: String },
    /// Holds one copy for the reader.
    Reserve { title: String, branch: String },
}

fn run(call: &Library) -> Result<String, String> {
    println!("{call:?}");
    match call {
        Library::CountCopies { title, branch } => {
            Ok(if (&**title, &**branch) == ("Tide Tables", "Campus") { "2" } else { "0" }.into())
        }
        Library::Reserve { title, branch } if branch == "Campus" => Ok(format!("{title} is held")),
        Library::Reserve { branch, .. } => Err(format!("{branch} has no copy")),
    }
}

fn main() -> Result<(), AskError> {
    let builder = Client::builder(Provider::OpenAiChat, "scripted");
    let builder = match std::env::var("MODEL_URL") {
        Ok(url) => builder.base_url(url).record(RECORDING),
        Err(_) => builder.base_url("http://127.0.0.1:8080/v1").replay(RECORDING),
    };
    let (client, tools) = (builder.build()?.into_blocking()?, Tools::<Library>::new()?);

    let mut question = Question::new("Reserve Tide Tables at Harbour or Campus, wherever it is.");
    for number in 1..=5 {
        println!("Turn {number}");
        let turn = client.ask_tools(&tools, question)?.into_value();
        if turn.calls().is_empty() {
            println!("{:?}", turn.text());
            break;
        }
        question = turn.with_results(turn.values().map(run))?;
    }
    Ok(())
}
