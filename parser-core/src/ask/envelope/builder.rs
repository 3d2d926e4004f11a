//! A reply while its body is being read, and the one place that decides how it ended.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::calls::Calls;
use super::logprobs::{self, Token};
use crate::outcome::reply::{Served, cut_short};
use crate::{Finish, Issue, Reply, ReplyEvent, ToolCall, Usage};

#[derive(Debug, Default)]
pub(super) struct ReplyBuilder {
    text: String,
    pub(super) tokens: Vec<Token>,
    pub(super) caveats: Vec<Issue>,
    pub(super) calls: Calls,
    /// What has changed since the reader last cleared this.
    pub(super) events: Vec<ReplyEvent>,
    pub(super) served: Served,
    error: Option<Value>,
    pub(super) refusal: String,
    pub(super) stop: Option<Stop>,
    pub(super) usage: Option<Usage>,
    /// The streamed items whose text is not the answer.
    pub(super) asides: BTreeSet<u64>,
    /// The blocks, parts or items that go back to the provider, by their place in the turn.
    pub(super) originals: BTreeMap<u64, Value>,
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
    /// The same as data.
    account: Value,
}

impl Stop {
    /// Only a reason in `complete` is complete: the providers' lists grow.
    pub(super) fn new(reason: &str, complete: &[&str]) -> Self {
        let other = || cut_short(reason).unwrap_or(Finish::Error);
        Self::of(if complete.contains(&reason) { Finish::Complete } else { other() }, reason)
    }

    pub(super) fn of(finish: Finish, reason: &str) -> Self {
        Self { finish, words: reason.to_owned(), account: json!({"finish_reason": reason}) }
    }

    pub(super) fn failed(words: impl Into<String>, account: Value) -> Self {
        Self { finish: Finish::Error, words: words.into(), account }
    }

    pub(super) fn explained(mut self, explanation: Option<&str>) -> Self {
        if let Some(explanation) = explanation {
            self.words = format!("{}: {explanation}", self.words);
        }
        self
    }
}

/// Tool arguments as written: the contents of a string, or the very bytes of an object, whose
/// long numbers and repeated keys would not survive a `Value`.
fn arguments(raw: Option<&RawValue>) -> serde_json::Result<Cow<'_, str>> {
    match raw.map(RawValue::get) {
        Some(json) if json.starts_with('"') => serde_json::from_str(json).map(Cow::Owned),
        json => Ok(json.unwrap_or_default().into()),
    }
}

/// A call from the fields of a body, any of which may be absent.
pub(super) fn call(
    name: Option<&str>,
    id: Option<&str>,
    raw: Option<&RawValue>,
) -> serde_json::Result<ToolCall> {
    let call = ToolCall::new(name.unwrap_or_default(), arguments(raw)?);
    Ok(ToolCall { id: id.map(str::to_owned), ..call })
}

/// The total of the counts that a provider gave.
pub(super) fn total(counts: &[Option<u64>]) -> u64 {
    counts.iter().flatten().fold(0, |sum, count| sum.saturating_add(*count))
}

/// A piece of a body, to be sent back. What a `Value` cannot hold becomes `{}`, at most `levels`
/// down: only a call's arguments are ever such, and the call is then at fault anyway.
pub(super) fn original(raw: &RawValue, levels: usize) -> Value {
    serde_json::from_str(raw.get()).unwrap_or_else(|_| {
        let members = serde_json::from_str::<BTreeMap<String, &RawValue>>(raw.get());
        let members = members.into_iter().flatten().filter(|_| levels > 0);
        members.map(|(key, member)| (key, original(member, levels - 1))).collect()
    })
}

/// Adds a streamed fragment to the text under `key`.
pub(super) fn append(object: &mut Value, key: &str, fragment: &str) {
    match object.as_object_mut().map(|object| object.entry(key).or_insert(Value::Null)) {
        Some(Value::String(text)) => text.push_str(fragment),
        Some(other) => *other = fragment.into(),
        None => {}
    }
}

/// A provider's error in words, as `code: message`.
fn describe(error: &Value) -> String {
    let codes = ["/details/error_code", "/code", "/status", "/type"];
    let code = codes.iter().find_map(|code| error.pointer(code)?.as_str());
    let code = code.map(str::to_owned).or_else(|| Some(error["code"].as_u64()?.to_string()));
    // OpenRouter's own message is generic, and the cause is what the server behind it said.
    let behind = |key: &str| match &error["metadata"][key] {
        Value::Null => String::new(),
        Value::String(text) => format!(": {text}"),
        other => format!(": {other}"),
    };
    let message = error["message"].as_str();
    match (code, message.map(|it| it.to_owned() + &behind("provider_name") + &behind("raw"))) {
        (Some(code), Some(message)) => format!("{code}: {message}"),
        (None, Some(message)) => message,
        (_, None) => error.as_str().map_or_else(|| error.to_string(), str::to_owned),
    }
}

impl ReplyBuilder {
    pub(super) fn add_text(&mut self, text: &str) {
        if !text.is_empty() {
            self.text.push_str(text);
            self.events.push(ReplyEvent::Text { text: text.to_owned() });
        }
    }

    /// Only shows it, since the blocks that are kept hold all of it.
    pub(super) fn show_reasoning(&mut self, text: &str) {
        if !text.is_empty() {
            self.events.push(ReplyEvent::Reasoning { text: text.to_owned() });
        }
    }

    /// Starts a call, which the provider streams under `index`, and gives its position.
    pub(super) fn open_call(&mut self, index: Option<u64>, call: ToolCall) -> usize {
        let ToolCall { name, id, arguments } = call;
        let id = id.filter(|id| !id.is_empty());
        let at = self.calls.open(index, name.clone(), id.clone());
        self.events.push(ReplyEvent::Call { index: at, name, id });
        self.add_arguments(at, &arguments);
        at
    }

    /// Adds to the arguments of the call at position `at`.
    pub(super) fn add_arguments(&mut self, at: usize, fragment: &str) {
        if !fragment.is_empty() {
            self.calls.extend(at, fragment);
            self.events.push(ReplyEvent::Arguments { index: at, text: fragment.to_owned() });
        }
    }

    /// Keeps a block, part or item after those so far.
    pub(super) fn keep(&mut self, original: Value) {
        let last = self.originals.last_key_value();
        self.originals.insert(last.map_or(0, |(last, _)| last.saturating_add(1)), original);
    }

    /// The one object in which a chat message's reasoning is gathered.
    pub(super) fn kept_fields(&mut self) -> &mut Value {
        self.originals.entry(0).or_insert_with(|| json!({}))
    }

    /// Takes the answer of `whole` in place of the one pieced together so far.
    pub(super) fn replace_answer(&mut self, whole: Self) {
        let (shown, all) = (self.calls.all(), whole.calls.all());
        let is_start = |(shown, all): (&ToolCall, &ToolCall)| {
            (&shown.name, &shown.id) == (&all.name, &all.id)
                && all.arguments.starts_with(&shown.arguments)
        };
        if !whole.text.starts_with(&self.text)
            || shown.len() > all.len()
            || !shown.iter().zip(all).all(is_start)
        {
            (self.text, self.calls) = Default::default();
            self.events.push(ReplyEvent::Reset);
        }
        self.add_text(&whole.text[self.text.len()..]);
        for (at, call) in all.iter().enumerate() {
            match self.calls.all().get(at).map(|shown| shown.arguments.len()) {
                Some(shown) => self.add_arguments(at, &call.arguments[shown..]),
                None => drop(self.open_call(None, call.clone())),
            }
        }
        (self.refusal, self.originals) = (whole.refusal, whole.originals);
        if !whole.tokens.is_empty() {
            self.tokens = whole.tokens;
        }
    }

    /// Records a provider's error. The first one is the cause.
    pub(super) fn fail(&mut self, error: &Value) {
        self.error.get_or_insert_with(|| error.clone());
    }

    pub(super) fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    pub(super) fn into_reply(self, envelope: &str) -> Reply<'static> {
        let stop = match (self.error, self.stop) {
            // Azure filters a prompt with an error.
            (Some(error), _) if error["code"] == "content_filter" => {
                Some(Stop::of(Finish::Filtered, &describe(&error)))
            }
            (Some(error), _) => Some(Stop::failed(describe(&error), error)),
            _ if !self.refusal.is_empty() => Some(Stop::of(Finish::Refused, &self.refusal)),
            (_, Some(stop)) if self.ended || stop.finish != Finish::Complete => Some(stop),
            _ if self.ended => Some(Stop::failed(
                "the body gives no finish reason",
                json!({"finish_reason": null}),
            )),
            _ => None,
        };
        let complete = stop.as_ref().is_some_and(|stop| stop.finish == Finish::Complete);
        let json = self.originals.into_values().collect();
        let (logprobs, mut caveats) = logprobs::placed(self.tokens, &self.text);
        caveats.extend(self.caveats);
        let reply = Reply::new(self.text)
            .with_logprobs(logprobs, caveats)
            .with_served(self.served)
            .with_original(envelope, json);
        let mut reply = self.calls.finish(complete).fold(reply, Reply::tool_call);
        if let Some(usage) = self.usage {
            reply = reply.usage(usage);
        }
        match stop {
            Some(_) if complete => reply.finish(Finish::Complete),
            Some(Stop { finish: Finish::Error, words, account }) => {
                reply.failure(account).detail(words)
            }
            Some(stop) => reply.finish(stop.finish).detail(stop.words),
            None => reply.interrupted(),
        }
    }
}
