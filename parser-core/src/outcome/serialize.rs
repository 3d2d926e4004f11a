//! The JSON form of a report, which the command line prints too.

use serde::{Serialize, Serializer};

use crate::{Issue, Repair, Report};

/// A value that was read.
#[derive(Serialize)]
pub(crate) struct Read<'a, T> {
    pub value: &'a T,
    pub repairs: &'a [Repair],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub warnings: &'a [Issue],
}

/// As `{"value", "repairs"}`, and `"warnings"` if there are any.
impl<T: Serialize> Serialize for Report<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Read { value: self.value(), repairs: self.repairs(), warnings: self.warnings() }
            .serialize(serializer)
    }
}
