//! Labels from a database, and worked examples: `cargo run --example classifier --features client`.
//!
//! It replays what SmolLM2-1.7B-Instruct answered on llama.cpp, so it needs no key. With
//! `MODEL_URL` set, that server is asked for whatever the recording lacks.

use replyform::client::{Client, Provider};
use replyform::{AskError, Parser, Question, Structured};
use serde::{Deserialize, Serialize};

const RECORDING: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/examples/recordings/classifier.jsonl");

#[derive(Serialize, Deserialize, Structured)]
struct Ticket {
    team: String,
}

/// Each team with what it handles, and a message that it once got.
const TEAMS: [(&str, &str, &str); 3] = [
    ("billing", "Charges, invoices and refunds", "I was charged twice."),
    ("access", "Passwords and signing in", "I cannot log in."),
    ("shipping", "Parcels and delivery", "Where is my parcel?"),
];

fn main() -> Result<(), AskError> {
    let builder = Client::builder(Provider::OpenAiChat, "SmolLM2-1.7B-Instruct").temperature(0.0);
    let builder = match std::env::var("MODEL_URL") {
        Ok(url) => builder.base_url(url).record(RECORDING),
        Err(_) => builder.base_url("http://127.0.0.1:8080/v1").replay(RECORDING),
    };
    let client = builder.max_tokens(30).build()?.into_blocking()?;

    let labels = TEAMS.map(|(team, handles, _)| (team, handles));
    let parser = Parser::<Ticket>::new().with_labels("team", labels)?;
    for message in
        ["Please refund my last invoice.", "I forgot my password.", "The delivery is late."]
    {
        let mut question = Question::new(message).instructions("Choose the team for the message.");
        for (team, _, earlier) in TEAMS {
            question = question.example(earlier, &Ticket { team: team.into() })?;
        }
        println!("{}: {message}", client.ask_with(&parser, question)?.value().team);
    }
    Ok(())
}
