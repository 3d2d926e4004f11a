//! The events of one chunk.

use std::ops::Deref;
use std::{slice, vec};

use super::Event;

/// The events that one chunk decided, lent by the [`Stream`](crate::Stream) until its next call.
///
/// Loop over it as over a `Vec`: by value to own the events, or by reference to look at them.
/// Looking is quicker, since the stream then writes the next text where the last one was.
///
/// ```
/// # use replyform_core::{Event, Parser};
/// let mut stream = Parser::<Vec<String>>::new().stream();
/// let mut shown = String::new();
/// for chunk in ["[\"Leave it", " at the", " door"] {
///     for event in &stream.push(chunk) {
///         if let Event::Text { text, .. } = event {
///             shown += text;
///         }
///     }
/// }
/// assert_eq!(shown, "Leave it at the door");
/// ```
#[derive(Debug)]
pub struct Batch<'a, I = ()>(pub(super) &'a mut Vec<Event<I>>);

impl<I> Deref for Batch<'_, I> {
    type Target = [Event<I>];

    fn deref(&self) -> &[Event<I>] {
        self.0
    }
}

impl<'a, I> IntoIterator for Batch<'a, I> {
    type Item = Event<I>;
    type IntoIter = vec::Drain<'a, Event<I>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.drain(..)
    }
}

impl<'a, I> IntoIterator for &'a Batch<'_, I> {
    type Item = &'a Event<I>;
    type IntoIter = slice::Iter<'a, Event<I>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
