//! From the text of a reply to a value that fits. Other layers use only what is exported here.

mod align;
mod choose;
mod fast;
mod follow;
mod layout;
mod notation;
mod tape;

pub(crate) use align::{Context, Options, Source};
pub(crate) use choose::{Answer, Search, Target};
pub use follow::Event;
pub(crate) use follow::{Follower, has_list_at};
pub(crate) use layout::{Layout, Step, after_reasoning};
