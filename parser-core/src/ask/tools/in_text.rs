//! Tools for a model that has only text: their description, and how calls and their results are written.
//!
//! What is written here is the Hermes form, which most open models know. Any format is read.

use serde_json::{Value, json};

use super::Tools;
use crate::ToolCall;

impl<T> Tools<T> {
    /// This set for a server that has no tools of its own. A [conversation](crate::Conversation::with_tools)
    /// then describes the tools in its instructions, and calls are read from the text of a
    /// response body too.
    #[must_use]
    pub fn in_prompt(&self) -> Self {
        Self { is_in_prompt: true, ..self.clone() }
    }

    pub(super) fn instructions(&self) -> String {
        if !self.is_in_prompt {
            return String::new();
        }
        let tools: Vec<_> =
            self.offers().map(|offer| inert(&offer.definition("parameters"))).collect();
        format!(
            "You can call these tools:\n<tools>\n{}\n</tools>\nFor each call write:\n<tool_call>\n\
             {{\"name\": the tool's name, \"arguments\": a JSON object}}\n</tool_call>\n\
             If you need no tool, answer in words.",
            tools.join("\n"),
        )
    }
}

pub(super) fn call(call: &ToolCall) -> String {
    let (name, arguments) = (json!(call.name()), call.arguments());
    format!("<tool_call>\n{{\"name\": {name}, \"arguments\": {arguments}}}\n</tool_call>")
}

pub(super) fn result(name: &str, result: Result<String, String>) -> String {
    let json = match result {
        Ok(output) => json!({"name": name, "output": output}),
        Err(error) => json!({"name": name, "error": error}),
    };
    format!("<tool_response>\n{}\n</tool_response>", inert(&json))
}

/// JSON in which no text can close the tag around it.
fn inert(json: &Value) -> String {
    json.to_string().replace('<', "\\u003c")
}
