//! Runs a type over a CSV file, makes cases of the doubtful rows, and compares two versions of the
//! type on them: `cargo run --example orders --features eval`. A script stands in for the model.

use replyform::client::{Client, ScriptedModel};
use replyform::eval::{Case, Evaluation};
use replyform::rows::{Rows, Table};
use replyform::{Parser, Structured};
use serde::Deserialize;
use serde_json::json;

const ORDERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/orders.csv");

#[derive(Deserialize, Structured)]
struct Order {
    count: u32,
}

#[derive(Deserialize, Structured)]
#[expect(dead_code, reason = "it is only measured here")]
struct ClearerOrder {
    /// Single items, so multiply the boxes or packs by their size.
    count: u32,
}

/// Gives these counts in turn. For a real model, write `Client::builder(provider, name).build()?`.
fn model(counts: &[u32]) -> Client {
    Client::scripted(&ScriptedModel::new(counts.iter().map(|it| json!({"count": it}).to_string())))
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (first, second) = (Parser::<Order>::new(), Parser::<ClearerOrder>::new());

    // Each row is asked twice, and is doubted where the replies differ.
    let rows = Rows::new(&model(&[3, 3, 2, 24, 5, 5, 4, 10, 1, 1, 6, 12]), &first).doubt(2);
    let mut cases = Vec::new();
    rows.run(
        Table::open(ORDERS, &["text"], None)?,
        |_| {},
        |row| {
            let input = row.input();
            println!("{:?}: {}", row.value().map(|order| order.count), input.text());
            if row.doubt().is_none_or(|doubt| doubt.is_doubtful()) {
                // This is where a person would check the row. The file already has the right count.
                let count =
                    input.cell("checked_count").and_then(|it| it.as_str()?.parse::<u32>().ok());
                cases.push(Case::new(input.text(), &json!({"count": count}))?);
            }
            Ok(())
        },
    )
    .await?;

    let before = Evaluation::new(&model(&[2, 4, 6]), &first).run(&cases, |_| {}).await?;
    let after = Evaluation::new(&model(&[24, 40, 6]), &second).run(&cases, |_| {}).await?;
    println!("{}", after.compare(&before));
    Ok(())
}
