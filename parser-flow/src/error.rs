//! Putting a file or a key in front of an error.

use std::fmt::Display;

pub use replyform_core::Error;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) trait At<T> {
    fn at(self, place: impl Display) -> Result<T>;
}

impl<T, E: Display> At<T> for Result<T, E> {
    fn at(self, place: impl Display) -> Result<T> {
        self.map_err(|error| Error::input(error).at(place))
    }
}
