//! The extension module. It passes text to the library and JSON back, and holds no reading rule:
//! the Python package beside it makes schemas from types, and objects from that JSON.

mod conversation;
mod convert;
mod parser;
mod report;
mod stream;
mod tools;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::conversation::Conversation;
    #[pymodule_export]
    use crate::convert::steps;
    #[pymodule_export]
    use crate::parser::{Parser, assessed_schema};
    #[pymodule_export]
    use crate::report::Report;
    #[pymodule_export]
    use crate::stream::Stream;
    #[pymodule_export]
    use crate::tools::{TextReader, Tools};
}
