//! One call, once it has been read.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::{Error, Repair, Report, ToolCall};

/// The faults that the answer to one call names.
const FED_BACK: usize = 20;

/// What is asked about a call that may be words. It has nothing that JSON would escape.
pub(super) const IF_MEANT: &str =
    "If you meant to run it, make it again by itself. If not, give your answer again.";

/// One call of a tool, with its value or its own error. See [`Tools::parse`](crate::Tools::parse).
///
/// It serializes as `{"name", "id", "value"}` or `{"name", "id", "error"}`.
#[derive(Clone, Debug)]
pub struct Call<T> {
    pub(super) name: String,
    pub(super) written: ToolCall,
    pub(super) checked: Result<Report<T>, Error>,
    /// It is faulty, and may as well be words.
    pub(super) is_doubtful: bool,
}

impl<T> Call<T> {
    pub(super) fn new(name: String, written: ToolCall, checked: Result<Report<T>, Error>) -> Self {
        Self { name, written, checked, is_doubtful: false }
    }

    pub(super) fn fail(&mut self, error: Error) {
        (self.checked, self.is_doubtful) = (Err(error), false);
    }

    /// The tool's name. For one that was not offered, it is the name that the model wrote,
    /// and it is empty for a call in which none can be read.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The id that the provider gave the call, or that the model wrote in it.
    pub fn id(&self) -> Option<&str> {
        self.written.id()
    }

    /// The arguments as written, or the whole call where they are not JSON. Spans in this
    /// call's error and repairs point into that.
    pub fn arguments(&self) -> &str {
        self.written.arguments()
    }

    /// The value.
    ///
    /// # Errors
    /// If the tool was not offered, or the arguments do not fit or were cut off.
    pub fn value(&self) -> Result<&T, &Error> {
        self.checked.as_ref().map(Report::value)
    }

    /// The value, without the rest.
    ///
    /// # Errors
    /// As for [`value`](Self::value).
    pub fn into_value(self) -> Result<T, Error> {
        self.checked.map(Report::into_value)
    }

    /// The value, with the account of how the arguments were read.
    ///
    /// # Errors
    /// As for [`value`](Self::value).
    pub fn report(&self) -> Result<&Report<T>, &Error> {
        self.checked.as_ref()
    }

    /// The repairs made to read the arguments.
    pub fn repairs(&self) -> &[Repair] {
        self.checked.as_ref().map_or(&[], Report::repairs)
    }

    /// What the model is told in place of a faulty call's result.
    pub(super) fn feedback(&self) -> Option<String> {
        let issues = self.value().err()?.issues().iter().take(FED_BACK);
        let faults: String = issues.map(|issue| format!("- {issue}\n")).collect();
        let request = match self.value().is_err_and(Error::is_not_stated) {
            true => "Do not make up what is not stated. Find it out, or ask the user.",
            false if self.is_doubtful => IF_MEANT,
            false => "Make it again, corrected. Do not change a fact to make it fit.",
        };
        Some(format!("This call was not run:\n{faults}{request}"))
    }
}

impl<T: Serialize> Serialize for Call<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut call = serializer.serialize_struct("Call", 3)?;
        call.serialize_field("name", self.name())?;
        call.serialize_field("id", &self.id())?;
        match self.value() {
            Ok(value) => call.serialize_field("value", value)?,
            Err(error) => call.serialize_field("error", error)?,
        }
        call.end()
    }
}
