//! A provider's own tool calls, where one type is asked for.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use crate::base::text::fold;
use crate::outcome::reply::not_offered;
use crate::{Error, ErrorKind, Parser, Reply, ToolCall};

impl<T> Parser<T> {
    /// What the tool that stands for the type is called.
    pub(crate) fn tool(&self) -> Option<&str> {
        self.allowed.tools.first().map(String::as_str).or(self.name())
    }
}

impl<T: DeserializeOwned> Parser<T> {
    /// The arguments of the calls that can be the answer. Those of other tools are blanked out, so
    /// that spans still point into the reply's text.
    #[cold]
    pub(super) fn own_calls<'a>(&self, reply: &'a Reply<'_>) -> Result<Reply<'a>, Error> {
        let calls = reply.tool_calls();
        let mut names = calls.iter().map(ToolCall::name).filter(|name| !name.is_empty());
        let is_types = |name: &&str| self.name().is_some_and(|title| fold(title) == fold(name));
        let given = self.allowed.tools.first().map(String::as_str);
        let (named, first) = (given.or(names.clone().find(is_types)), names.next());
        let own = named.or(first).unwrap_or_default();
        if named.is_none() && names.any(|name| name != own) {
            let message = "the reply calls several tools, and none is named for the answer";
            return Err(Error::new(ErrorKind::Ambiguous, message));
        }
        // A call that has no name is taken to be of the one tool that was asked for.
        let is_own = |call: &ToolCall| call.name() == own || call.name().is_empty();
        if !calls.iter().any(is_own) {
            return Err(not_offered(first.unwrap_or_default(), [own]));
        }
        // Two broken calls could otherwise read as one value.
        let is_cut = |call: &ToolCall| {
            let alone = self.parse(reply.with_text(call.arguments()));
            alone.is_err_and(|error| error.kind() == ErrorKind::Truncated)
        };
        if calls.len() > 1 && calls.iter().any(|call| is_own(call) && is_cut(call)) {
            let message = "one of the calls stops before its arguments end";
            return Err(Error::new(ErrorKind::Malformed, message));
        }
        let lines = calls.iter().map(|call| match is_own(call) {
            true => Cow::from(call.arguments()),
            false => " ".repeat(call.arguments().len()).into(),
        });
        Ok(reply.with_text(lines.collect::<Vec<_>>().join("\n")))
    }
}
