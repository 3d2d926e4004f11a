//! The loop that asks again, over a provider's request and response bodies.

use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use replyform::{Answer, AskError, Attachment, Envelope, Error, Findings, Message, Question};
use serde::Deserialize;

use crate::convert::{Faults, JsonBytes, add_faults, bad_input, json_from, named};
use crate::convert::{raised, text_of, to_python};
use crate::parser::Parser;
use crate::report::{Report, doubt_to_python};

#[pyclass(frozen, module = "replyform._native")]
pub struct Conversation {
    api: Envelope,
    mode: Mode,
    /// None once it has ended, and while a reply is being read.
    open: Mutex<Option<replyform::Conversation<JsonBytes>>>,
    ended: OnceLock<Result<Answer<JsonBytes>, AskError>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Native,
    Tool,
    Prompt,
}

/// What to ask, as the keys of a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Asked<'py> {
    input: Bound<'py, PyString>,
    instructions: Bound<'py, PyString>,
    source: Option<Bound<'py, PyString>>,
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
    fn new(py: Python<'_>, parser: &Parser, api: &str, mode: &str, asked: Asked<'_>) -> PyResult<Self> {
        let mode = Mode::deserialize(serde_json::Value::from(mode));
        let mode = mode.map_err(|error| bad_input(py, format_args!("mode: {error}")))?;
        let open = replyform::Conversation::new(&parser.0, asked.question(py)?);
        let open = Some(open.map_err(|error| failure(py, &error))?).into();
        Ok(Self { api: named(py, api)?, mode, open, ended: OnceLock::new() })
    }

    fn is_done(&self) -> bool {
        self.ended.get().is_some()
    }

    /// The fields of the next request, but for the model and its settings.
    fn request<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let fields = self.open().as_ref().map(|open| {
            let mut fields = self.api.messages(open.messages())?;
            fields.extend(open.constraint().into_iter().flat_map(|parser| match self.mode {
                Mode::Native => self.api.output_format(parser),
                Mode::Tool => self.api.tool_call(parser),
                Mode::Prompt => Default::default(),
            }));
            Ok(fields)
        });
        let fields: Result<_, AskError> = fields.ok_or_else(|| has_ended(py))?;
        to_python(py, &fields.map_err(|error| failure(py, &error))?)
    }

    /// Takes a response body. `validate` is given the JSON of a value that fits, with the reply's
    /// text, and returns its faults.
    fn receive(&self, body: &Bound<'_, PyString>, validate: Py<PyAny>) -> PyResult<()> {
        let (py, body) = (body.py(), text_of(body)?);
        let reply = py.detach(|| self.api.read(body)).map_err(|error| raised(py, &error, ""))?;
        let open = self.open().take().ok_or_else(|| has_ended(py))?;
        // An exception that is no validation error is a bug, for the caller and not for the model.
        let bug = OnceLock::new();
        let check = async |json: &JsonBytes, findings: &mut Findings| {
            let faults = Python::attach(|py| {
                validate.bind(py).call1((PyBytes::new(py, &json.0), reply.text()))?.extract::<Faults>()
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

    fn doubt<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let answer = self.answer(py)?;
        py.detach(|| answer.doubt()).map_or(Ok(Vec::new()), |doubt| doubt_to_python(py, &doubt))
    }
}

impl Conversation {
    fn open(&self) -> MutexGuard<'_, Option<replyform::Conversation<JsonBytes>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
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
