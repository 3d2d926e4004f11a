//! Flows written for one test.

use std::fs;
use std::path::PathBuf;

use replyform_client::ScriptedModel;
use replyform_flow::{Error, Flow, Runner};
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const TRIAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/support-triage");
pub(crate) const QUEUE: &str =
    "{name: Answer, fields: [{name: queue, type: enum, values: [billing, sales]}]}";

/// A flow called `demo`, with the variable `v` and the model `m`, which `workflow.yaml` declares.
pub(crate) struct Folder(TempDir);

impl Folder {
    /// Each step is its id and its keys, to which the type and the instructions are added.
    pub(crate) fn new(steps: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::create_dir(folder.path("")).unwrap();
        let ids = Vec::from_iter(steps.iter().map(|(id, _)| id));
        let flow = json!({"steps": ids, "variables": ["v"]}).to_string();
        steps.iter().fold(
            folder.with("flow.yaml", &flow).model("mode: prompt"),
            |folder, (id, keys)| {
                folder.with(
                    &format!("{id}.step.yaml"),
                    &format!("{{type: llm, instructions: Do {id}., {keys}}}"),
                )
            },
        )
    }

    pub(crate) fn model(self, keys: &str) -> Self {
        let model = format!(
            "provider: openai-chat, name: shared, base_url: 'http://127.0.0.1:1/v1', {keys}"
        );
        self.with(
            "../workflow.yaml",
            &format!("defaults: {{model: m}}\nmodels: {{m: {{{model}}}}}"),
        )
    }

    pub(crate) fn with(self, file: &str, text: &str) -> Self {
        fs::write(self.path(file), text).unwrap();
        self
    }

    pub(crate) fn without(self, file: &str) -> Self {
        fs::remove_file(self.path(file)).unwrap();
        self
    }

    pub(crate) fn path(&self, file: &str) -> PathBuf {
        self.0.path().join("demo").join(file)
    }

    pub(crate) fn load(&self) -> Result<Flow, Error> {
        Flow::load(self.path(""))
    }

    /// The flow's part of the record.
    pub(crate) fn run(&self, model: &ScriptedModel, payload: Value) -> Value {
        let record = pollster::block_on(scripted(&self.load().unwrap(), model).run(&payload));
        json!(record)["flows"]["demo"].take()
    }
}

pub(crate) fn scripted(flow: &Flow, model: &ScriptedModel) -> Runner {
    flow.connect(|_, client| client.script(model)).unwrap()
}

/// The messages of the model's request number `turn`.
pub(crate) fn sent(model: &ScriptedModel, turn: usize) -> Vec<String> {
    model.requests()[turn].messages().iter().map(|message| message.content().to_owned()).collect()
}
