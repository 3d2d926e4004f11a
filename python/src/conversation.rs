//! The loop that asks again, over a provider's request and response bodies.

use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};
use replyform::{Answer, AskError, Attachment, Envelope, Error, Findings, Message, Mode};
use replyform::{Question, Request, RequestWriter};
use serde::Deserialize;
use serde_json::Value;

use crate::convert::{Faults, JsonBytes, add_faults, bad_input, json_from};
use crate::convert::{provider_of, raised, text_of, to_python, tuple_of};
use crate::parser::Parser;
use crate::report::{Report, doubt_to_python};

/// Fields of a body that the caller sets, or that an SDK does not take as keyword arguments.
const LEFT_OUT: [&str; 3] = ["model", "max_tokens", "provider"];

#[pyclass(frozen, module = "replyform._native")]
pub struct Conversation {
    envelope: Envelope,
    writer: RequestWriter,
    /// None once it has ended, and while a reply is being read.
    open: Mutex<Option<replyform::Conversation<JsonBytes>>>,
    ended: OnceLock<Result<Answer<JsonBytes>, AskError>>,
}

/// What to ask, as the keys of a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Asked<'py> {
    input: Bound<'py, PyAny>,
    instructions: Bound<'py, PyAny>,
    source: Option<Bound<'py, PyAny>>,
    /// A list of messages, as JSON.
    history: String,
    attachments: Vec<Vec<u8>>,
    max_iterations: usize,
}

impl Asked<'_> {
    fn question(self, py: Python<'_>) -> PyResult<Question> {
        let history = Vec::<Message>::deserialize(json_from(py, &self.history)?);
        let history = history.map_err(|error| bad_input(py, format_args!("history: {error}")))?;
        let question = Question::new(text_of(&self.input)?).history(history);
        let question = question.instructions(text_of(&self.instructions)?);
        let source = self.source.as_ref().map(text_of).transpose()?;
        let mut question = source.into_iter().fold(question, Question::source);
        let finished = || -> Result<_, Error> {
            for bytes in self.attachments {
                question = question.attach(Attachment::from_bytes(bytes)?);
            }
            question.max_iterations(self.max_iterations)?.doubt(1)
        };
        finished().map_err(|error| raised(py, &error, ""))
    }
}

#[pymethods]
impl Conversation {
    #[new]
    fn new(
        py: Python<'_>,
        parser: &Parser,
        provider: &str,
        mode: Option<&str>,
        dialect: Option<&str>,
        asked: Asked<'_>,
    ) -> PyResult<Self> {
        let (mut settings, envelope) = provider_of(py, provider, dialect)?;
        if let Some(mode) = mode {
            settings.mode = Mode::deserialize(Value::from(mode))
                .map_err(|error| bad_input(py, format_args!("mode: {error}")))?;
        }
        settings.fields.extend(LEFT_OUT.map(|key| (key.to_owned(), Value::Null)));
        let question = asked.question(py)?;
        let opened = py.detach(|| settings.open(&parser.0, question));
        let (open, writer) = opened.map_err(|error| failure(py, &error))?;
        Ok(Self { envelope, writer, open: Some(open).into(), ended: OnceLock::new() })
    }

    fn is_done(&self) -> bool {
        self.ended.get().is_some()
    }

    /// The fields of the next request, but for the model and its settings.
    fn request<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, self.next_request(py)?.body())
    }

    /// Takes a response body. `validate` is given the JSON of a value that fits, with the reply's
    /// text, and returns its faults.
    fn receive(&self, body: &Bound<'_, PyAny>, validate: Py<PyAny>) -> PyResult<()> {
        let (py, body) = (body.py(), text_of(body)?);
        let reply = py.detach(|| self.envelope.read(body));
        let reply = reply.map_err(|error| raised(py, &error, ""))?;
        let reply = self.next_request(py)?.accept(reply);
        let open = self.open().take().ok_or_else(|| has_ended(py))?;
        // An exception that is no validation error is a bug, for the caller and not for the model.
        let bug = OnceLock::new();
        let check = async |json: &JsonBytes, findings: &mut Findings| {
            let faults = Python::attach(|py| {
                validate
                    .bind(py)
                    .call1((PyBytes::new(py, &json.0), reply.text()))?
                    .extract::<Faults>()
            });
            match faults {
                Ok(faults) => add_faults(faults, findings),
                Err(error) => drop(bug.set(error)),
            }
        };
        let next = py.detach(|| pollster::block_on(open.reply_checked((&reply).into(), &check)));
        match (bug.into_inner(), next) {
            (Some(bug), _) => return Err(bug),
            (None, ControlFlow::Continue(next)) => *self.open() = Some(next),
            (None, ControlFlow::Break(ended)) => drop(self.ended.set(ended)),
        }
        Ok(())
    }

    /// The last reply's report, or the error that ended the asking.
    fn report(&self, py: Python<'_>) -> PyResult<Report> {
        let answer = self.answer(py)?;
        let text = answer.attempts().last().map_or("", |attempt| attempt.reply().text());
        Report::new(py, Ok(answer.report().clone()), text)
    }

    fn changed<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyTuple>>> {
        self.answer(py)?.changed().iter().map(|path| tuple_of(py, path)).collect()
    }

    fn doubt<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let answer = self.answer(py)?;
        py.detach(|| answer.doubt()).map_or(Ok(Vec::new()), |doubt| doubt_to_python(py, &doubt))
    }
}

impl Conversation {
    fn open(&self) -> MutexGuard<'_, Option<replyform::Conversation<JsonBytes>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_request(&self, py: Python<'_>) -> PyResult<Request> {
        let request = self.open().as_ref().map(|open| self.writer.request(open, false));
        request.ok_or_else(|| has_ended(py))?.map_err(|error| failure(py, &error))
    }

    fn answer(&self, py: Python<'_>) -> PyResult<&Answer<JsonBytes>> {
        let ended = self.ended.get().ok_or_else(|| bad_input(py, "there is no answer yet"))?;
        ended.as_ref().map_err(|error| failure(py, error))
    }
}

fn has_ended(py: Python<'_>) -> PyErr {
    bad_input(py, "the conversation has ended")
}

fn failure(py: Python<'_>, error: &AskError) -> PyErr {
    let text = error.attempts().last().map_or("", |attempt| attempt.reply().text());
    error.parse_error().map_or_else(|| bad_input(py, error.message()), |it| raised(py, it, text))
}
