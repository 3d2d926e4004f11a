//! Small tools that carry what [replyform](https://docs.rs/replyform) parsed into the next call.
//!
//! - [`Variables`] hold a reply or one of its fields, and put it into a later prompt.
//! - [`ToolHistory`] keeps the ids in a tool's response, by [`Rules`], once the response is dropped.

mod error;
mod format;
mod history;
mod lookup;
mod template;
mod variables;

pub use error::Error;
pub use history::{Rules, ToolHistory, Unmatched};
pub use variables::Variables;
