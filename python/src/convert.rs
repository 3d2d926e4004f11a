//! Values that cross between Rust and Python: JSON, text, paths, findings and errors.

use std::fmt::Display;
use std::str::FromStr;

use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use replyform::{Envelope, Error, Findings, Finish, ModelSettings, Path, Provider, Reply, Segment};
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

/// An answer as JSON text, written straight from the reply, for Pydantic to build an object from.
#[derive(Clone)]
pub struct JsonBytes(pub Vec<u8>);

impl<'de> Deserialize<'de> for JsonBytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut bytes = Vec::with_capacity(512);
        serde_transcode::transcode(deserializer, &mut serde_json::Serializer::new(&mut bytes))
            .map_err(de::Error::custom)?;
        Ok(Self(bytes))
    }
}

/// `error` as a `ReplyError`. Its spans point into `text`.
pub fn raised(py: Python<'_>, error: &Error, text: &str) -> PyErr {
    let made = || {
        let make = py.import("replyform._errors")?.getattr("from_json")?;
        make.call1((to_python(py, error)?, text))
    };
    made().map_or_else(|failure| failure, PyErr::from_value)
}

/// A `ReplyError` of the kind `input`.
pub fn bad_input(py: Python<'_>, cause: impl Display) -> PyErr {
    raised(py, &Error::input(cause), "")
}

pub fn to_python<'py>(py: Python<'py>, value: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    Ok(pythonize::pythonize(py, value)?)
}

pub fn json_from(py: Python<'_>, text: &str) -> PyResult<Value> {
    serde_json::from_str(text).map_err(|error| bad_input(py, error))
}

/// A name such as that of a dialect.
pub fn named<T: FromStr<Err: Display>>(py: Python<'_>, name: &str) -> PyResult<T> {
    name.parse().map_err(|error| bad_input(py, error))
}

/// The provider's defaults, and the form of its bodies. The caller's client names the model.
pub fn provider_of(
    py: Python<'_>,
    name: &str,
    dialect: Option<&str>,
) -> PyResult<(ModelSettings, Envelope)> {
    let provider = Provider::from_str(name).map_err(|error| bad_input(py, error.message()))?;
    let mut settings = ModelSettings::new(provider, "model");
    settings.dialect = dialect.map_or(Ok(settings.dialect), |it| named(py, it))?;
    let envelope = provider.envelope().ok_or_else(|| bad_input(py, "that model writes no text"))?;
    Ok((settings, envelope))
}

/// An SDK gives `None` for a reply with no text, and a string may hold half of a surrogate pair.
pub fn text_of<'a>(text: &'a Bound<'_, PyAny>) -> PyResult<&'a str> {
    let Ok(string) = text.cast::<PyString>() else {
        let found = text.get_type().name()?;
        return Err(bad_input(text.py(), format_args!("expected text, but found {found}")));
    };
    string.to_str().map_err(|_| bad_input(text.py(), "the text holds a lone surrogate"))
}

pub fn reply_of<'a>(
    text: &'a Bound<'_, PyAny>,
    finish: Option<&str>,
    source: Option<&'a Bound<'_, PyAny>>,
) -> PyResult<Reply<'a>> {
    let finish = finish.map(|word| named::<Finish>(text.py(), word)).transpose()?;
    let reply = finish.into_iter().fold(Reply::new(text_of(text)?), Reply::finish);
    Ok(source.map(text_of).transpose()?.into_iter().fold(reply, Reply::source))
}

#[derive(FromPyObject, IntoPyObject)]
pub enum Step {
    Index(usize),
    Key(String),
}

pub fn path_of(steps: Vec<Step>) -> Path {
    steps.into_iter().fold(Path::root(), |path, step| match step {
        Step::Index(index) => path.index(index),
        Step::Key(key) => path.key(key),
    })
}

pub fn tuple_of<'py>(py: Python<'py>, path: &Path) -> PyResult<Bound<'py, PyTuple>> {
    let step = |segment: &Segment| match segment {
        Segment::Index(index) => Step::Index(*index),
        Segment::Key(key) => Step::Key(key.clone()),
    };
    PyTuple::new(py, path.segments().map(step))
}

/// The steps of a path that is written as `items[2].qty`.
#[pyfunction]
pub fn steps<'py>(py: Python<'py>, path: &str) -> PyResult<Bound<'py, PyTuple>> {
    tuple_of(py, &path.into())
}

/// What Pydantic's validators found: each fault's path and message.
pub type Faults = Vec<(Vec<Step>, String)>;

pub fn add_faults(faults: Faults, findings: &mut Findings) {
    faults.into_iter().for_each(|(steps, message)| findings.error(path_of(steps), message));
}
