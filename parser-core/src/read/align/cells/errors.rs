//! The errors that serde makes while it reads cells.

use std::cell::RefCell;
use std::fmt;

use serde::de;

/// The errors made during one reading, with those that serde swallowed in an untagged enum or a
/// flattened `Option`.
#[derive(Default)]
pub(super) struct Errors {
    pub count: usize,
    /// The fields that were missed.
    pub missing: Vec<&'static str>,
    pub lacks_wide_integers: bool,
}

thread_local! {
    /// serde makes an error without any context, so there is no other place to note one.
    pub(super) static ERRORS: RefCell<Option<Box<Errors>>> = const { RefCell::new(None) };
}

#[derive(Debug)]
pub(super) struct DeError(pub Box<Located>);

#[derive(Debug)]
pub(super) struct Located {
    pub message: String,
    /// The innermost cell that was being read.
    pub index: Option<usize>,
}

impl DeError {
    #[cold]
    pub(super) fn at(mut self, index: usize) -> Self {
        self.0.index.get_or_insert(index);
        self
    }
}

impl fmt::Display for DeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for DeError {}

impl de::Error for DeError {
    #[cold]
    fn custom<M: fmt::Display>(message: M) -> Self {
        let message = message.to_string();
        ERRORS.with_borrow_mut(|errors| {
            let errors = errors.get_or_insert_default();
            errors.count += 1;
            errors.lacks_wide_integers |= message.contains("128 is not supported");
        });
        Self(Box::new(Located { message, index: None }))
    }

    #[cold]
    fn missing_field(field: &'static str) -> Self {
        ERRORS.with_borrow_mut(|errors| {
            let errors = errors.get_or_insert_default();
            if !errors.missing.contains(&field) {
                errors.missing.push(field);
            }
        });
        Self::custom(format_args!("missing field `{field}`"))
    }
}
