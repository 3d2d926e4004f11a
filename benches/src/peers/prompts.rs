//! The size of the instructions for three types, in o200k tokens.

#![expect(dead_code, reason = "the types are only described, never read")]

use replyform::{Structured, instructions};
use replyform_benches::timing::table;
use serde::Deserialize;

#[derive(Deserialize, Structured)]
struct Invoice {
    /// Company that issued the invoice
    vendor: String,
    /// Null if the invoice has no due date
    due_date: Option<chrono::NaiveDate>,
    currency: Currency,
    items: Vec<Item>,
    /// Amount due, tax included
    total: f64,
}

#[derive(Deserialize, Structured)]
#[serde(rename_all = "UPPERCASE")]
enum Currency {
    Usd,
    Eur,
    Gbp,
}

#[derive(Deserialize, Structured)]
struct Item {
    /// What was sold
    description: String,
    quantity: i64,
    /// Price of one unit, before tax
    unit_price: f64,
}

#[derive(Deserialize, Structured)]
struct Judge {
    /// False if the inputs could not be examined
    assessed: bool,
    /// Why this verdict, or why none
    reason: String,
    verdict: Option<Verdict>,
}

#[derive(Deserialize, Structured)]
#[serde(rename_all = "UPPERCASE")]
enum Verdict {
    /// Both records describe one physical item
    Same,
    /// At least one identifying feature conflicts
    Different,
}

#[derive(Deserialize, Structured)]
struct Ticket {
    urgent: bool,
    route: Route,
}

#[derive(Deserialize, Structured)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Route {
    /// Customer wants money back
    Refund { order_id: String, amount: f64 },
    /// A person must take over
    Escalate { team: String, note: String },
    /// Nothing to do
    Close,
}

pub fn count() {
    let tokenizer = tiktoken_rs::o200k_base().expect("the tokenizer is built in");
    let texts = [instructions::<Invoice>(), instructions::<Judge>(), instructions::<Ticket>()];
    let [invoice, judge, ticket] =
        texts.each_ref().map(|text| tokenizer.encode_ordinary(text).len());
    table("Instructions, in o200k tokens.", &["Invoice", "Judge", "Ticket", "Total"]);
    println!("| {invoice} | {judge} | {ticket} | {} |", invoice + judge + ticket);
    println!("\n```text\n{}\n```", texts.join("\n\n"));
}
