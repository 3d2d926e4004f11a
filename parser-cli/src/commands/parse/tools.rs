//! One reply, read as calls of a set of tools.

use replyform::{Call, Error, Reply, ReplyEvent, Tools};
use serde_json::{Value, json};

use super::args::Args;
use super::record::last_line;
use super::single::{finished, sourced};
use crate::exit::{Exit, Failure, Outcome};
use crate::{diagnostic, output};

pub(super) fn run(args: &Args, tools: &Tools<Value>, source: Option<&str>) -> Outcome {
    let reply = match args.stream {
        true => follow(args, tools).transpose(),
        false => Some(Ok(super::single::read(args)?)),
    };
    let (reply, turn) = match reply {
        None => return Ok(Exit::Done),
        Some(Err(error)) => (Reply::new(""), Err(error)),
        Some(Ok(reply)) => {
            let turn = tools.read(sourced(&reply, source));
            (reply, turn)
        }
    };
    if args.stream {
        output::send(&last_line(&turn)?)?;
    }
    let turn = turn.map_err(|error| Failure::in_reply(&error, &args.input.name(), reply.text()))?;
    if args.explain {
        explain(turn.calls());
    }
    if !args.stream {
        output::print_json(&turn)?;
    }
    Ok(Exit::failed_if(turn.values().count() < turn.calls().len()))
}

/// Prints the events, and gives the whole reply; `None` if no one is reading any more.
fn follow(args: &Args, tools: &Tools<Value>) -> Result<Option<Reply<'static>>, Error> {
    if let Some(envelope) = args.envelope {
        let mut body = envelope.reader();
        let ended = args.input.feed(args.max_input_bytes, |it| print(body.push(it).events()))?;
        return ended.then(|| body.finish()).transpose();
    }
    let mut text = tools.reader();
    let ended = args.input.feed(args.rules.max_bytes, |piece| print(&text.push(piece)))?
        && print(&text.end_input())?;
    ended.then(|| Ok(finished(args, text.finish()?))).transpose()
}

/// Says whether anyone is still reading.
fn print(events: &[ReplyEvent]) -> Result<bool, Error> {
    let lines = events.iter().filter_map(|event| {
        Some(match event {
            ReplyEvent::Text { text } => json!({"event": "text", "text": text}),
            ReplyEvent::Reasoning { text } => json!({"event": "reasoning", "text": text}),
            ReplyEvent::Call { index, name, id } => {
                json!({"event": "call", "index": index, "name": name, "id": id})
            }
            ReplyEvent::Arguments { index, text } => {
                json!({"event": "arguments", "index": index, "text": text})
            }
            ReplyEvent::Reset => json!({"event": "reset"}),
            _ => return None,
        })
    });
    output::send(&lines.map(|line| output::json_line(&line)).collect::<Result<String, _>>()?)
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
