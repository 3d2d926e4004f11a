//! A reply while its body is being read, and the one place that decides how it ended.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use serde_json::value::RawValue;

use crate::{Finish, Reply, Usage};

#[derive(Debug, Default)]
pub(super) struct Draft {
    text: String,
    /// The arguments of each tool call, by the provider's index.
    calls: BTreeMap<u64, String>,
    restarted: bool,
    error: Option<String>,
    pub(super) refusal: String,
    pub(super) stop: Option<Stop>,
    pub(super) usage: Option<Usage>,
    /// The streamed items whose text is not the answer.
    pub(super) asides: BTreeSet<u64>,
    /// Whether the body's end marker was seen.
    pub(super) ended: bool,
    /// Whether anything in the body belongs to the format it is read as.
    pub(super) recognised: bool,
}

/// A finish reason, classed, with the provider's words.
#[derive(Debug)]
pub(super) struct Stop {
    pub(super) finish: Finish,
    words: String,
}

impl Stop {
    /// Only a reason in `complete` is complete: the providers' lists grow.
    pub(super) fn new(reason: &str, complete: &[&str]) -> Self {
        let other = || cut_short(reason).unwrap_or(Finish::Error);
        Self::of(if complete.contains(&reason) { Finish::Complete } else { other() }, reason)
    }

    pub(super) fn of(finish: Finish, reason: &str) -> Self {
        Self { finish, words: reason.to_owned() }
    }

    pub(super) fn explained(mut self, explanation: Option<&str>) -> Self {
        if let Some(explanation) = explanation {
            self.words = format!("{}: {explanation}", self.words);
        }
        self
    }
}

/// The reasons known to mean that an answer was cut short. One list serves every format, because
/// gateways pass on the reasons of the provider behind them.
pub fn cut_short(reason: &str) -> Option<Finish> {
    Some(match reason.to_ascii_lowercase().as_str() {
        "length" | "model_length" | "repetition" | "max_tokens" | "max_output_tokens" => {
            Finish::Truncated
        }
        "model_context_window_exceeded" | "server_timeout" | "continuation" | "incomplete" => {
            Finish::Truncated
        }
        "refusal" => Finish::Refused,
        "content_filter" | "safety" | "recitation" | "language" | "blocklist" | "spii" => {
            Finish::Filtered
        }
        "prohibited_content" | "escalation" | "model_armor" => Finish::Filtered,
        "image_safety" | "image_prohibited_content" | "image_recitation" => Finish::Filtered,
        "error" | "malformed_function_call" | "schema_enforcement_failed" | "pause_turn" => {
            Finish::Error
        }
        _ => return None,
    })
}

/// Tool arguments as written: the contents of a string, or the very bytes of an object, whose
/// long numbers and repeated keys would not survive a `Value`.
pub(super) fn arguments(raw: Option<&RawValue>) -> serde_json::Result<Cow<'_, str>> {
    match raw.map(RawValue::get) {
        Some(json) if json.starts_with('"') => serde_json::from_str(json).map(Cow::Owned),
        json => Ok(json.unwrap_or_default().into()),
    }
}

/// The total of the counts that a provider gave.
pub(super) fn total(counts: &[Option<u64>]) -> u64 {
    counts.iter().flatten().fold(0, |sum, count| sum.saturating_add(*count))
}

impl Draft {
    pub(super) fn add_text(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Adds to the arguments of the call at `index`, and opens that call if it is new.
    pub(super) fn add_arguments(&mut self, index: u64, fragment: &str) {
        self.restarted |= self.calls.first_key_value().is_none_or(|(first, _)| index < *first);
        self.calls.entry(index).or_default().push_str(fragment);
    }

    /// Adds a call that arrives whole.
    pub(super) fn add_call(&mut self, arguments: &str) {
        let index = self.last_call().map_or(0, |last| last.saturating_add(1));
        self.add_arguments(index, arguments);
    }

    pub(super) fn last_call(&self) -> Option<u64> {
        self.calls.last_key_value().map(|(index, _)| *index)
    }

    pub(super) fn has_call(&self, index: u64) -> bool {
        self.calls.contains_key(&index)
    }

    /// Takes the answer of `whole` in place of the one pieced together so far.
    pub(super) fn replace_answer(&mut self, whole: Self) {
        self.restarted |= !whole.answer_so_far().starts_with(self.answer_so_far());
        (self.text, self.calls, self.refusal) = (whole.text, whole.calls, whole.refusal);
    }

    /// Later calls are held back, since their fragments may alternate with those of the first.
    pub(super) fn answer_so_far(&self) -> &str {
        self.calls.values().next().unwrap_or(&self.text)
    }

    pub(super) fn take_restart(&mut self) -> bool {
        std::mem::take(&mut self.restarted)
    }

    /// Records a provider's error as `code: message`. The first one is the cause.
    pub(super) fn fail(&mut self, error: &Value) {
        let codes = ["/details/error_code", "/code", "/status", "/type"];
        let code = codes.iter().find_map(|code| error.pointer(code)?.as_str());
        let code = code.map(str::to_owned).or_else(|| Some(error["code"].as_u64()?.to_string()));
        self.error.get_or_insert_with(|| match (code, error["message"].as_str()) {
            (Some(code), Some(message)) => format!("{code}: {message}"),
            (None, Some(message)) => message.to_owned(),
            (_, None) => error.as_str().map_or_else(|| error.to_string(), str::to_owned),
        });
    }

    pub(super) fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    pub(super) fn into_reply(self) -> Reply<'static> {
        let stop = match (self.error, self.stop) {
            (Some(error), _) => Some(Stop::of(Finish::Error, &error)),
            _ if !self.refusal.is_empty() => Some(Stop::of(Finish::Refused, &self.refusal)),
            (_, Some(stop)) if self.ended || stop.finish != Finish::Complete => Some(stop),
            _ if self.ended => Some(Stop::of(Finish::Error, "the body gives no finish reason")),
            _ => None,
        };
        let complete = stop.as_ref().is_some_and(|stop| stop.finish == Finish::Complete);
        // A finished call without arguments streams as no text at all.
        let calls = self.calls.values().map(|call| match call.as_str() {
            "" if complete => "{}",
            call => call,
        });
        let calls: Vec<&str> = calls.collect();
        let mut reply = Reply::new(if calls.is_empty() { self.text } else { calls.join("\n") });
        if let Some(usage) = self.usage {
            reply = reply.usage(usage);
        }
        match stop {
            Some(_) if complete => reply.finish(Finish::Complete),
            Some(stop) => reply.finish(stop.finish).detail(stop.words),
            None => reply.interrupted(),
        }
    }
}
