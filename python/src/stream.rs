//! A reply that arrives in chunks.

use std::sync::{Mutex, PoisonError};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use replyform::Event;

use crate::convert::{JsonBytes, raised, text_of, to_python, tuple_of};
use crate::parser::Parser;

type Items = replyform::Stream<JsonBytes, JsonBytes>;

/// The two differ in their type alone, since only a stream that names a list has a type of item.
enum Reader {
    Plain(replyform::Stream<JsonBytes>),
    Items(Items),
}

#[pyclass(frozen, module = "replyform._native")]
pub struct Stream(Mutex<Reader>);

#[pymethods]
impl Stream {
    #[new]
    fn new(
        py: Python<'_>,
        parser: &Parser,
        source: Option<&Bound<'_, PyAny>>,
        items: Option<&str>,
    ) -> PyResult<Self> {
        let source = source.map(text_of).transpose()?;
        let stream = source.into_iter().fold(parser.0.stream(), replyform::Stream::source);
        let reader = match items {
            Some(path) => Reader::Items(stream.items(path).map_err(|it| raised(py, &it, ""))?),
            None => Reader::Plain(stream),
        };
        Ok(Self(reader.into()))
    }

    /// The events that `chunk` decides, or without one the end of the input, each as `(kind, place, content)`.
    fn push<'py>(
        &self,
        py: Python<'py>,
        chunk: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let chunk = chunk.map(text_of).transpose()?;
        let events =
            py.detach(|| match &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner) {
                Reader::Items(stream) => advance(stream, chunk),
                Reader::Plain(stream) => advance(stream, chunk).into_iter().map(widened).collect(),
            });
        events.into_iter().map(|event| event_to_python(py, event)).collect()
    }
}

fn advance<I: serde::de::DeserializeOwned>(
    stream: &mut replyform::Stream<JsonBytes, I>,
    chunk: Option<&str>,
) -> Vec<Event<I>> {
    match chunk {
        Some(chunk) => Vec::from_iter(stream.push(chunk)),
        None => Vec::from_iter(stream.end_input()),
    }
}

fn widened(event: Event) -> Event<JsonBytes> {
    match event {
        Event::Text { path, text } => Event::Text { path, text },
        Event::Value { path, value } => Event::Value { path, value },
        _ => Event::Reset,
    }
}

fn event_to_python(py: Python<'_>, event: Event<JsonBytes>) -> PyResult<Bound<'_, PyAny>> {
    match event {
        Event::Text { path, text } => ("text", tuple_of(py, &path)?, text).into_bound_py_any(py),
        Event::Value { path, value } => {
            ("value", tuple_of(py, &path)?, to_python(py, &value)?).into_bound_py_any(py)
        }
        Event::Item { index, result: Ok(item) } => {
            ("item", index, PyBytes::new(py, &item.0)).into_bound_py_any(py)
        }
        Event::Item { index, result: Err(error) } => {
            ("fault", index, to_python(py, &error)?).into_bound_py_any(py)
        }
        _ => ("reset", py.None(), py.None()).into_bound_py_any(py),
    }
}
