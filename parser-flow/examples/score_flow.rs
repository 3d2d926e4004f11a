//! Scores the support-triage flow on a scripted model that sends every email to sales: the
//! baseline that a real model has to beat.

use replyform_client::ScriptedModel;
use replyform_flow::Flow;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/support-triage");
    let flow = Flow::load(folder)?;
    let cases = flow.read_cases(format!("{folder}/cases.jsonl"))?;
    let model = ScriptedModel::from_fn(|_| Ok(r#"{"evidence": "none", "queue": "sales"}"#.into()));
    let runner = flow.connect(|_, client| client.script(&model))?;

    println!("{}", runner.score(&cases, 4.try_into()?, |_| {}).await);
    Ok(())
}
