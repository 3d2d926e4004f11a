//! An answer's JSON, with the account of how it was read.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use replyform::{Doubt, Error};

use crate::convert::{Faults, JsonBytes, Step, add_faults, path_of, raised, to_python, tuple_of};

#[pyclass(frozen, module = "replyform._native")]
pub struct Report {
    report: replyform::Report<JsonBytes>,
    /// What its spans point into.
    #[pyo3(get)]
    text: String,
}

impl Report {
    pub fn new(
        py: Python<'_>,
        read: Result<replyform::Report<JsonBytes>, Error>,
        text: &str,
    ) -> PyResult<Self> {
        let report = read.map_err(|error| raised(py, &error, text))?;
        Ok(Self { report, text: text.to_owned() })
    }
}

#[pymethods]
impl Report {
    fn data(&self) -> &[u8] {
        &self.report.value().0
    }

    fn json<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, py.detach(|| self.report.json()))
    }

    fn repairs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &py.detach(|| self.report.repairs()))
    }

    fn span(&self, path: Vec<Step>) -> Option<(usize, usize)> {
        self.report.span(path_of(path)).map(|span| (span.start, span.end))
    }

    /// Raises the `ReplyError` for `faults`, with their spans and feedback.
    fn refuse(&self, py: Python<'_>, faults: Faults) -> PyResult<()> {
        let checked = self.report.clone().check(|_, findings| add_faults(faults, findings));
        checked.map(drop).map_err(|error| raised(py, &error, &self.text))
    }
}

/// For each field: its path, its doubt, whether that is doubtful, and the reasons.
pub fn doubt_to_python<'py>(py: Python<'py>, doubt: &Doubt) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let field = |it: &replyform::FieldDoubt| {
        (tuple_of(py, it.path())?, it.doubt(), it.is_doubtful(), it.reasons()).into_bound_py_any(py)
    };
    doubt.fields().iter().map(field).collect()
}
