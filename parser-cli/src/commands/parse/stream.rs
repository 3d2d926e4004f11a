//! One reply, with its events printed while it arrives.

use replyform::{Error, Event, Parser, Reply, ReplyEvent, Stream};
use serde_json::Value;

use super::args::Args;
use super::record::last_line;
use super::single::{explained, finished, report};
use crate::exit::{Exit, Outcome};
use crate::output;

/// Bytes of a reply, or of lines not yet printed, beyond which memory matters.
const LONG: usize = 16 << 10;

pub(super) fn run(args: &Args, parser: &Parser<Value>, source: Option<&str>) -> Outcome {
    let mut live = Live::new(parser, source);
    let Some(reply) = follow(args, &mut live).transpose() else { return Ok(Exit::Done) };
    // The stream's own ending gives the same value or error, but not the repairs.
    let (reply, result) = match reply {
        Ok(reply) => {
            drop(live);
            let result = report(parser, &reply, source);
            (reply, result)
        }
        Err(error) => (Reply::new(""), Err(error)),
    };
    output::send(&last_line(&result)?)?;
    explained(args, reply.text(), result)?;
    Ok(Exit::Done)
}

/// Prints the events, and gives the whole reply; `None` if no one is reading any more.
fn follow(args: &Args, live: &mut Live<'_>) -> Result<Option<Reply<'static>>, Error> {
    let mut body = args.envelope.map(|envelope| envelope.reader());
    let max_bytes = if body.is_some() { args.max_input_bytes } else { args.rules.max_bytes };
    let ended = args.input.feed(max_bytes, |piece| match &mut body {
        Some(body) => live.take(body.push(piece).events()),
        None => live.push(piece),
    })?;
    if !ended {
        return Ok(None);
    }
    let reply = match body {
        Some(body) => {
            let reply = body.finish()?;
            live.catch_up(reply.text().as_bytes())?;
            reply
        }
        None => finished(args, Reply::new(args.input.text(std::mem::take(&mut live.pushed))?)),
    };
    // The end decides a bare number, which in a cut-off reply may have had more digits.
    if reply.ensure_complete().is_ok() {
        print(&live.stream.end_input())?;
    }
    Ok(Some(reply))
}

/// A stream whose events are printed. Its methods say whether anyone is still reading.
struct Live<'a> {
    parser: &'a Parser<Value>,
    source: Option<&'a str>,
    stream: Stream<Value>,
    pushed: Vec<u8>,
    has_call: bool,
}

impl<'a> Live<'a> {
    fn new(parser: &'a Parser<Value>, source: Option<&'a str>) -> Self {
        let stream = source.into_iter().fold(parser.stream(), Stream::source);
        Self { parser, source, stream, pushed: Vec::new(), has_call: false }
    }

    fn push(&mut self, chunk: &[u8]) -> Result<bool, Error> {
        self.pushed.extend_from_slice(chunk);
        // The event for a container holds all that is in it, so in a long reply, those for nested
        // containers are not all made at once.
        let is_long = self.pushed.len() > LONG;
        let mut lines = String::new();
        for piece in chunk.split_inclusive(|byte| is_long && matches!(byte, b']' | b'}')) {
            lines += &written(&self.stream.push(piece))?;
            if lines.len() > LONG && !output::send(&std::mem::take(&mut lines))? {
                return Ok(false);
            }
        }
        output::send(&lines)
    }

    /// The answer is the text of a body, until a call takes its place. Later calls show at the end.
    fn take(&mut self, events: &[ReplyEvent]) -> Result<bool, Error> {
        let mut text = String::new();
        for event in events {
            match event {
                ReplyEvent::Text { text: more } if !self.has_call => text += more,
                ReplyEvent::Arguments { index: 0, text: more } => text += more,
                ReplyEvent::Reset | ReplyEvent::Call { index: 0, .. } => {
                    text.clear();
                    if !self.pushed.is_empty() && !self.restart()? {
                        return Ok(false);
                    }
                    self.has_call = *event != ReplyEvent::Reset;
                }
                _ => {}
            }
        }
        self.push(text.as_bytes())
    }

    fn restart(&mut self) -> Result<bool, Error> {
        *self = Self::new(self.parser, self.source);
        print(&[Event::Reset])
    }

    /// Some of a body's answer may show only at its end.
    fn catch_up(&mut self, answer: &[u8]) -> Result<bool, Error> {
        if !answer.starts_with(&self.pushed) {
            self.restart()?;
        }
        self.push(&answer[self.pushed.len()..])
    }
}

fn print(events: &[Event]) -> Result<bool, Error> {
    output::send(&written(events)?)
}

fn written(events: &[Event]) -> Result<String, Error> {
    events.iter().map(output::json_line).collect()
}
