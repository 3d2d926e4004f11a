//! The tool calls that a reply's text holds, in any notation.

use serde_json::Value;

use crate::read::{Allowed, Chooser, Scope, WrittenCall};
use crate::{Error, Parser, Reply};

/// Each call, in order. Its span, parsed under [`Parser::tool_name`], gives its value or its own error.
pub(crate) fn written_calls(
    reply: &Reply<'_>,
    offered: &[(&str, &Parser<Value>)],
) -> Result<Vec<WrittenCall>, Error> {
    reply.ensure_complete()?;
    let allowed = Allowed {
        tools: offered.iter().map(|(name, _)| (*name).to_owned()).collect(),
        ..Allowed::default()
    };
    let mut any = Parser::<Value>::shared().clone();
    any.options = offered.first().map_or(any.options, |(_, parser)| parser.options);
    let chooser = any.chooser(reply.text(), None, false)?;
    let chooser = Chooser { scope: Scope { allowed: &allowed, ..chooser.scope }, ..chooser };
    chooser.written_calls(&chooser.laid_out())
}
