//! The tool calls of a reply so far, and which of them a streamed fragment belongs to.

use std::collections::{BTreeMap, BTreeSet};

use crate::ToolCall;

#[derive(Debug, Default)]
pub(super) struct Calls {
    all: Vec<ToolCall>,
    nesting: Vec<Nesting>,
    /// The position of the latest call under each of the provider's indexes.
    by_index: BTreeMap<u64, usize>,
    /// The positions of the calls whose arguments have not closed.
    unfinished: BTreeSet<usize>,
}

/// Where a fragment goes.
pub(super) enum Destination {
    New,
    Within(usize),
    Unknown,
}

/// Follows JSON text just far enough to tell when its outermost bracket has closed.
#[derive(Debug, Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    has_closed: bool,
}

impl Nesting {
    fn read(&mut self, byte: u8) {
        match byte {
            _ if std::mem::take(&mut self.is_escaped) => {}
            b'\\' => self.is_escaped = true,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => {}
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => {
                self.depth = self.depth.saturating_sub(1);
                self.has_closed |= self.depth == 0;
            }
            _ => {}
        }
    }
}

impl Calls {
    pub(super) fn all(&self) -> &[ToolCall] {
        &self.all
    }

    pub(super) fn at_index(&self, index: u64) -> Option<usize> {
        self.by_index.get(&index).copied()
    }

    /// Adds a call with no arguments yet, and gives its position.
    pub(super) fn open(&mut self, index: Option<u64>, name: String, id: Option<String>) -> usize {
        let at = self.all.len();
        self.all.push(ToolCall { name, id, arguments: String::new() });
        self.nesting.push(Nesting::default());
        self.by_index.extend(index.map(|index| (index, at)));
        self.unfinished.insert(at);
        at
    }

    pub(super) fn extend(&mut self, at: usize, fragment: &str) {
        self.all[at].arguments.push_str(fragment);
        fragment.bytes().for_each(|byte| self.nesting[at].read(byte));
        if self.nesting[at].has_closed {
            self.unfinished.remove(&at);
        }
    }

    /// Servers that copy Chat Completions give all calls one index, each fragment a new id, or each
    /// the name again. So only a name opens a call, and only if it is not the one under way.
    pub(super) fn destination(&self, index: Option<u64>, fragment: &ToolCall) -> Destination {
        let current = index.map_or(self.all.len().checked_sub(1), |index| self.at_index(index));
        let is_named = !fragment.name.is_empty();
        match current {
            Some(at) if !is_named || self.is_repeated(at, index, fragment) => {
                Destination::Within(at)
            }
            _ if is_named => Destination::New,
            // Where no call has a name, the index is all that tells them apart.
            _ if self.all.first().is_none_or(|first| first.name.is_empty()) => Destination::New,
            _ => match (self.unfinished.first(), self.unfinished.len()) {
                (Some(only), 1) => Destination::Within(*only),
                _ => Destination::Unknown,
            },
        }
    }

    /// Whether `fragment` names the call at `at` once more.
    fn is_repeated(&self, at: usize, index: Option<u64>, fragment: &ToolCall) -> bool {
        let call = &self.all[at];
        let is_more = self.unfinished.contains(&at)
            || index.is_some() && fragment.arguments.trim().is_empty();
        call.name == fragment.name
            && fragment.id.as_ref().map_or(is_more, |_| fragment.id == call.id)
    }

    /// The calls. A finished one without arguments comes as no text, or as `null`; in a reply that
    /// is not `complete`, the last may have been cut before them.
    pub(super) fn finish(self, complete: bool) -> impl Iterator<Item = ToolCall> {
        let finished = self.all.len().saturating_sub(usize::from(!complete));
        self.all.into_iter().enumerate().map(move |(at, call)| match call.arguments.trim() {
            "" | "null" if at < finished => ToolCall { arguments: "{}".to_owned(), ..call },
            _ => call,
        })
    }
}
