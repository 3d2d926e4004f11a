//! One answer from a document that is too long to ask about at once.
//!
//! The text is `split` into parts that overlap, and each stretch of it has one owner. A part is
//! asked about with a `relax`ed schema, in which every item of a list says where it `starts`. Its
//! `reading` keeps the items that it owns, and `merge` makes one value of all parts.

mod combine;
mod conflict;
mod context;
mod doubts;
mod examples;
mod extraction;
mod items;
mod merge;
mod page;
mod part;
mod parts;
mod reading;
mod relax;
mod role;
mod split;
mod stated;
mod unfinished;

pub use conflict::{Conflict, Statement, Unread};
pub use extraction::Extraction;
pub use page::Review;
pub use part::Part;
pub use parts::Parts;
