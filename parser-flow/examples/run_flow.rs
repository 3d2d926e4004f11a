//! Runs the support-triage flow on a scripted model, and prints the record.

use replyform_client::ScriptedModel;
use replyform_flow::Flow;
use serde_json::json;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let flow = Flow::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/support-triage"))?;
    let model = ScriptedModel::new([
        r#"{"evidence": "a refund of a double charge", "queue": "billing"}"#,
        r#"{"invoice_reference": "INV-2041"}"#,
        "We are checking invoice INV-2041.",
    ]);
    // With `|_, client| client`, the server in flow.yaml answers instead.
    let runner = flow.connect(|_, client| client.script(&model))?;

    let record = runner.run(&json!({"message": "I was charged twice for INV-2041."})).await;
    println!("{}", serde_json::to_string_pretty(&record)?);
    Ok(())
}
