//! The tools of this crate, through their public API.

mod history;
mod loading;
mod running;
mod scoring;
mod storing;
mod support;
mod variables;

use std::fmt::{Debug, Display};

/// Asserts a failure whose message holds every one of `parts`.
#[track_caller]
fn assert_fails<T: Debug>(result: Result<T, impl Display>, parts: &[&str]) {
    let message = result.map_err(|error| error.to_string()).expect_err(&parts.join(" "));
    for part in parts {
        assert!(message.contains(part), "no {part:?} in: {message}");
    }
}
