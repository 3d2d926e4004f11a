//! One reply, read as calls of a set of tools.

use replyform::{Call, Reply, Tools};
use serde_json::{Value, json};

use super::args::Args;
use crate::exit::{Exit, Failure, Outcome};
use crate::{diagnostic, output};

pub(super) fn run(args: &Args, tools: Tools<Value>, source: Option<&str>) -> Outcome {
    let tools = tools.map_parsers(|_, parser| args.rules.apply(parser));
    let tools = args.form.dialect().into_iter().fold(tools, |tools, it| tools.dialect(it));
    let reply = super::single::read(args)?;
    let calls = tools.parse(source.into_iter().fold(Reply::from(&reply), Reply::source));
    let calls =
        calls.map_err(|error| Failure::in_reply(&error, &args.input.name(), reply.text()))?;
    if args.explain {
        explain(&calls);
    }
    output::print_json(&json!({"calls": calls}))?;
    Ok(Exit::failed_if(calls.iter().any(|call| call.value().is_err())))
}

/// Points into each call's arguments at its faults or its repairs.
fn explain(calls: &[Call<Value>]) {
    for (index, call) in calls.iter().enumerate() {
        let origin = format!("<call {}>", index + 1);
        output::tell(&match call.value() {
            Ok(_) => diagnostic::repairs(call.repairs(), &origin, call.arguments()),
            Err(error) => diagnostic::issues(error, &origin, call.arguments()),
        });
    }
}
