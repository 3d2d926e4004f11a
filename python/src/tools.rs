//! A set of tools whose calls give their arguments as JSON text.

use std::sync::{Mutex, PoisonError};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use replyform::{Call, Conversation, Envelope, Reply, ReplyEvent};
use serde_json::Value;

use crate::convert::{JsonBytes, bad_input, json_from, provider_of, raised, reply_of};
use crate::convert::{text_of, to_python};
use crate::report::Report;

#[pyclass(frozen, module = "replyform._native")]
pub struct Tools {
    tools: replyform::Tools<Value>,
    /// That of the provider. Without one, calls are read from text.
    envelope: Option<Envelope>,
}

#[pymethods]
impl Tools {
    #[new]
    fn new(
        py: Python<'_>,
        definitions: &str,
        provider: Option<&str>,
        dialect: Option<&str>,
    ) -> PyResult<Self> {
        let tools = replyform::Tools::from_definitions(&json_from(py, definitions)?);
        let tools = tools.map_err(|error| raised(py, &error, ""))?;
        let Some(provider) = provider else { return Ok(Self { tools, envelope: None }) };
        let (settings, envelope) = provider_of(py, provider, dialect)?;
        Ok(Self { tools: tools.dialect(settings.dialect), envelope: Some(envelope) })
    }

    fn instructions(&self, py: Python<'_>) -> PyResult<String> {
        let conversation = Conversation::with_tools(&self.tools.in_prompt(), "");
        let conversation = conversation.map_err(|error| bad_input(py, error.message()))?;
        Ok(conversation.messages().first().map_or("", |it| it.content()).to_owned())
    }

    fn request<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let envelope =
            self.envelope.ok_or_else(|| bad_input(py, "give these tools a `provider`"))?;
        to_python(py, &envelope.tools(&self.tools))
    }

    /// The calls, the words and the reasoning. A call is its name, its id, and its `Report` or its
    /// `ReplyError`.
    fn read<'py>(
        &self,
        text: &Bound<'py, PyAny>,
        finish: Option<&str>,
        source: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<(Vec<Bound<'py, PyAny>>, String, String)> {
        let (py, written) = (text.py(), reply_of(text, finish, source)?);
        let source = source.map(text_of).transpose()?;
        let turn = py.detach(|| match self.envelope {
            Some(envelope) => {
                let reply = envelope.read(written.text())?;
                self.tools.read(source.into_iter().fold(reply, Reply::source))
            }
            None => self.tools.read(&written),
        });
        let turn = turn.map_err(|error| raised(py, &error, written.text()))?;
        let calls = turn.calls().iter().map(|call| call_to_python(py, call));
        Ok((calls.collect::<PyResult<_>>()?, turn.text().to_owned(), turn.reasoning().to_owned()))
    }

    fn reader(&self) -> TextReader {
        TextReader(self.tools.reader().into())
    }
}

#[pyclass(frozen, module = "replyform._native")]
pub struct TextReader(Mutex<replyform::TextReader>);

/// Its kind, its text, and its call's index, name and id.
type Event = (&'static str, String, Option<usize>, Option<String>, Option<String>);

#[pymethods]
impl TextReader {
    /// The events that `chunk` decides, or without one the end of the input.
    fn push(&self, py: Python<'_>, chunk: Option<&Bound<'_, PyAny>>) -> PyResult<Vec<Event>> {
        let chunk = chunk.map(text_of).transpose()?;
        let events = py.detach(|| {
            let mut reader = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            match chunk {
                Some(chunk) => reader.push(chunk),
                None => reader.end_input(),
            }
        });
        Ok(events.into_iter().filter_map(flattened).collect())
    }
}

fn flattened(event: ReplyEvent) -> Option<Event> {
    Some(match event {
        ReplyEvent::Text { text } => ("text", text, None, None, None),
        ReplyEvent::Reasoning { text } => ("reasoning", text, None, None, None),
        ReplyEvent::Call { index, name, id } => {
            ("call", String::new(), Some(index), Some(name), id)
        }
        ReplyEvent::Arguments { index, text } => ("arguments", text, Some(index), None, None),
        ReplyEvent::Reset => ("reset", String::new(), None, None, None),
        _ => return None,
    })
}

fn call_to_python<'py>(py: Python<'py>, call: &Call<Value>) -> PyResult<Bound<'py, PyAny>> {
    let report = call.report().cloned().map_err(Clone::clone);
    let report = report.map(|it| it.map(|value| JsonBytes(value.to_string().into())));
    match Report::new(py, report, call.arguments()) {
        Ok(report) => (call.name(), call.id(), report).into_bound_py_any(py),
        Err(error) => (call.name(), call.id(), error.into_value(py)).into_bound_py_any(py),
    }
}
