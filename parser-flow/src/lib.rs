//! Small tools that carry what [replyform](https://docs.rs/replyform) parsed into the next call.
//!
//! - [`Variables`] hold a reply or one of its fields, and put it into a later prompt.
//! - [`ToolHistory`] keeps the ids in a tool's response, by [`Rules`], once the response is dropped.
//! - [`Flow`] reads a folder of steps, and its [`Runner`] runs and [scores](Runner::score) them.
//!
//! A flow's models are clients of `replyform::client`, which that crate's `client` feature provides.

mod error;
mod flow;
mod format;
mod history;
mod lookup;
mod template;
mod variables;

pub use error::Error;
pub use flow::{Flow, Record, Runner, Status, StepError, StepRecord};
pub use history::{Rules, ToolHistory, Unmatched, read_response};
pub use replyform_client::eval::{Case, Score};
pub use variables::Variables;
