//! A set of tools whose calls give their arguments as JSON text.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyString;
use replyform::{Call, Conversation, Envelope};
use serde_json::Value;

use crate::convert::{JsonBytes, bad_input, json_from, named, raised, reply_of, text_of, to_python};
use crate::report::Report;

#[pyclass(frozen, module = "replyform._native")]
pub struct Tools {
    tools: replyform::Tools<Value>,
    /// Without one, calls are read from text.
    api: Option<Envelope>,
}

#[pymethods]
impl Tools {
    #[new]
    fn new(
        py: Python<'_>,
        definitions: &str,
        api: Option<&str>,
        dialect: Option<&str>,
    ) -> PyResult<Self> {
        let tools = replyform::Tools::from_definitions(&json_from(py, definitions)?);
        let tools = tools.map_err(|error| raised(py, &error, ""))?;
        let dialect = dialect.map(|it| named(py, it)).transpose()?;
        let tools = dialect.into_iter().fold(tools, |tools, dialect| tools.dialect(dialect));
        Ok(Self { tools, api: api.map(|it| named(py, it)).transpose()? })
    }

    fn instructions(&self, py: Python<'_>) -> PyResult<String> {
        let conversation = Conversation::with_tools(&self.tools.in_prompt(), "");
        let conversation = conversation.map_err(|error| bad_input(py, error.message()))?;
        Ok(conversation.messages().first().map_or("", |it| it.content()).to_owned())
    }

    fn request<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let api = self.api.ok_or_else(|| bad_input(py, "give these tools an `api`"))?;
        to_python(py, &api.tools(&self.tools))
    }

    /// Each call as its name, its id, and its `Report` or its `ReplyError`.
    fn parse<'py>(
        &self,
        text: &Bound<'py, PyString>,
        finish: Option<&str>,
        source: Option<&Bound<'py, PyString>>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (py, written) = (text.py(), reply_of(text, finish, source)?);
        let source = source.map(text_of).transpose()?;
        let calls = py.detach(|| match self.api {
            Some(api) => {
                let reply = api.read(written.text())?;
                self.tools.parse(source.into_iter().fold(reply, replyform::Reply::source))
            }
            None => self.tools.parse(&written),
        });
        let calls = calls.map_err(|error| raised(py, &error, written.text()))?;
        calls.iter().map(|call| call_to_python(py, call)).collect()
    }
}

fn call_to_python<'py>(py: Python<'py>, call: &Call<Value>) -> PyResult<Bound<'py, PyAny>> {
    let report = call.report().cloned().map_err(Clone::clone);
    let report = report.map(|it| it.map(|value| JsonBytes(value.to_string().into())));
    match Report::new(py, report, call.arguments()) {
        Ok(report) => (call.name(), call.id(), report).into_bound_py_any(py),
        Err(error) => (call.name(), call.id(), error.into_value(py)).into_bound_py_any(py),
    }
}
