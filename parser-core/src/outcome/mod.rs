//! A reply, and what reading one gives: an error, or a report with its repairs.

pub(crate) mod error;
pub(crate) mod findings;
pub(crate) mod quotes;
pub(crate) mod repair;
pub(crate) mod reply;
pub(crate) mod report;
pub(crate) mod serialize;
