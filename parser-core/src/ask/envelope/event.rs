//! What a streamed reply has added.

/// A piece of a reply as it arrives, with prose and each tool call apart. Events are for display:
/// nothing in them has been checked, so run a call only once the whole reply is read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReplyEvent {
    /// More of what the model writes outside any call.
    Text {
        /// The new text.
        text: String,
    },
    /// More of the model's reasoning.
    Reasoning {
        /// The new text.
        text: String,
    },
    /// A call begins.
    Call {
        /// Its position among the reply's calls, from 0.
        index: usize,
        /// The tool's name.
        name: String,
        /// The provider's id for the call, if it gave one.
        id: Option<String>,
    },
    /// More of a call's arguments. The pieces of several calls may alternate.
    Arguments {
        /// The position of the call.
        index: usize,
        /// The new JSON text.
        text: String,
    },
    /// All events before this one are withdrawn.
    Reset,
}
