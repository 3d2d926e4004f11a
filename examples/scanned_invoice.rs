//! An invoice from an image: `cargo run --example scanned_invoice --features client`.
//!
//! It replays a recording, so it needs no key. The recorded reply is scripted: no model wrote it.
//! With `MODEL_URL` set, that server is asked for whatever the recording lacks.

use replyform::client::{Client, Provider};
use replyform::{AskError, Attachment, Question, Structured};
use serde::Deserialize;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/recordings");

#[derive(Debug, Deserialize, Structured)]
struct Invoice {
    /// The company's name.
    vendor: String,
    invoice_number: u32,
    total: u32,
}

fn main() -> Result<(), AskError> {
    let recording = format!("{FOLDER}/scanned_invoice.jsonl");
    let builder = Client::builder(Provider::OpenAiChat, "scripted").temperature(0.0);
    let builder = match std::env::var("MODEL_URL") {
        Ok(url) => builder.base_url(url).record(recording),
        Err(_) => builder.base_url("http://127.0.0.1:8080/v1").replay(recording),
    };
    let client = builder.max_tokens(80).build()?.into_blocking()?;

    let scan = Attachment::from_path(format!("{FOLDER}/invoice.png"))?;
    let question = Question::new("Read this invoice.").attach(scan);
    let Invoice { vendor, invoice_number, total } = client.ask(question)?.into_value();
    println!("Invoice {invoice_number} from {vendor:?}: {total} to pay");
    Ok(())
}
