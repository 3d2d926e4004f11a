//! A parser whose answer is JSON text.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use replyform::{Error, Reply};
use serde_json::Value;

use crate::convert::{JsonBytes, json_from, named, raised, reply_of, to_python};
use crate::report::{Report, doubt_to_python};

#[pyclass(frozen, module = "replyform._native")]
pub struct Parser(pub replyform::Parser<JsonBytes>);

#[pymethods]
impl Parser {
    #[new]
    fn new(
        py: Python<'_>,
        schema: &str,
        strict: bool,
        dialect: Option<&str>,
        tool_name: Option<&str>,
    ) -> PyResult<Self> {
        let (schema, dialect) = (json_from(py, schema)?, dialect.map(|it| named(py, it)));
        let dialect = dialect.transpose()?;
        let made = || -> Result<_, Error> {
            let parser = replyform::Parser::from_schema_as(&schema)?.strict(strict);
            let parser = tool_name.into_iter().fold(parser, replyform::Parser::tool_name);
            dialect.into_iter().try_fold(parser, |parser, dialect| parser.dialect(dialect))
        };
        py.detach(made).map(Self).map_err(|error| raised(py, &error, ""))
    }

    fn instructions(&self) -> &str {
        self.0.instructions()
    }

    fn schema<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, self.0.schema())
    }

    fn parse<'py>(
        &self,
        text: &Bound<'py, PyAny>,
        finish: Option<&str>,
        source: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let (py, reply) = (text.py(), reply_of(text, finish, source)?);
        match py.detach(|| self.0.parse(&reply)) {
            Ok(json) => Ok(PyBytes::new(py, &json.0)),
            Err(error) => Err(raised(py, &error, reply.text())),
        }
    }

    fn report(
        &self,
        text: &Bound<'_, PyAny>,
        finish: Option<&str>,
        source: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Report> {
        let (py, reply) = (text.py(), reply_of(text, finish, source)?);
        Report::new(py, py.detach(|| self.0.report(&reply)), reply.text())
    }

    fn doubt<'py>(
        &self,
        text: &Bound<'py, PyAny>,
        source: Option<&Bound<'py, PyAny>>,
        others: Vec<Bound<'py, PyAny>>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (py, reply) = (text.py(), reply_of(text, None, source)?);
        let others = others.iter().map(|other| reply_of(other, None, None));
        let others: Vec<Reply<'_>> = others.collect::<PyResult<_>>()?;
        match py.detach(|| self.0.doubt(&reply, &others)) {
            Ok((_, doubt)) => doubt_to_python(py, &doubt),
            Err(error) => Err(raised(py, &error, reply.text())),
        }
    }
}

/// The wire form of an assessed answer whose value may be anything.
#[pyfunction]
pub fn assessed_schema(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    let any = replyform::Parser::from_schema(&Value::Bool(true));
    to_python(py, any.map_err(|error| raised(py, &error, ""))?.assessed().schema())
}
