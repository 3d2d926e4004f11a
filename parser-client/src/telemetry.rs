//! Spans and events for `tracing`, named by OpenTelemetry's conventions for generative AI.
//!
//! They hold names, kinds and counts. An error's message or a path can quote the reply, so neither
//! is here. Counts are `i64`, since tracing-opentelemetry exports a `u64` as text.

use replyform_core::{
    Answer, AskError, Attempt, Envelope, Finish, Message, Provider, Reply, Usage,
};
use serde_json::{Value, json};
use tracing::field::{Empty, debug as debugged, display};
use tracing::level_filters::LevelFilter;
use tracing::{Span, debug, info, info_span, warn};

use crate::client::Settings;
use crate::{Mode, Request, Sink};

fn count(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

/// One question, with all its models and turns. Its tokens have names of our own, so that a sum
/// over `gen_ai.usage.*` counts each token once. If it is dropped unclosed, it was cancelled.
pub(crate) struct AskSpan<'a> {
    span: Span,
    sink: &'a Sink,
    is_closed: bool,
}

impl<'a> AskSpan<'a> {
    pub(crate) fn open(Settings { model, .. }: &Settings, sink: &'a Sink) -> Self {
        let span = info_span!(
            "ask",
            provider = %model.provider,
            model = model.model,
            mode = ?model.mode,
            replyform.answered_by = Empty,
            replyform.input_tokens = Empty,
            replyform.output_tokens = Empty,
            "error.type" = Empty,
            otel.status_code = Empty,
        );
        Self { span, sink, is_closed: false }
    }

    pub(crate) fn handle(&self) -> Span {
        self.span.clone()
    }

    pub(crate) fn close<T>(mut self, outcome: &Result<Answer<T>, AskError>) {
        self.is_closed = true;
        let span = &self.span;
        match outcome {
            Ok(answer) => {
                span.record("replyform.answered_by", answer.model());
                debug!(parent: span, turns = count(answer.attempts().len()), "answered");
            }
            Err(error) => {
                fail(span, &error.kind().to_string());
                debug!(parent: span, turns = count(error.attempts().len()), kind = %error.kind(), "failed");
            }
        }
    }
}

impl Drop for AskSpan<'_> {
    fn drop(&mut self) {
        let usage = self.sink.meter().total();
        self.span.record("replyform.input_tokens", count(usage.input_tokens()));
        self.span.record("replyform.output_tokens", count(usage.output_tokens()));
        if !self.is_closed {
            fail(&self.span, "cancelled");
        }
    }
}

fn fail(span: &Span, kind: &str) {
    span.record("error.type", kind).record("otel.status_code", "ERROR");
}

/// One event for each turn, repair and fault. A `monotonic_counter.` field makes it a metric.
pub(crate) fn turns(model: &str, attempts: &[Attempt]) {
    // Finding the repairs reads a reply again. `enabled!` cannot be used: after it, a layer with a
    // filter of its own, such as the one for metrics, misses the next event.
    if LevelFilter::current() < LevelFilter::INFO {
        return;
    }
    for attempt in attempts {
        let outcome = attempt.error().map_or("value".to_owned(), |error| error.kind().to_string());
        info!(monotonic_counter.replyform.turns = 1_i64, model, outcome, "turn");
        for repair in attempt.repairs() {
            info!(monotonic_counter.replyform.repairs = 1_i64, model, kind = %repair.kind(), "repair");
        }
        for issue in attempt.error().into_iter().flat_map(|error| error.issues()) {
            info!(monotonic_counter.replyform.faults = 1_i64, model, code = %issue.code(), "fault");
        }
    }
}

pub(crate) fn retry(error: &AskError) {
    let status = error.status().map(i64::from);
    warn!(monotonic_counter.replyform.retries = 1_i64, kind = %error.kind(), status, "retrying");
}

pub(crate) fn fallback(error: &AskError, to: &str) {
    let (model, kind) = (error.model(), error.kind());
    warn!(monotonic_counter.replyform.fallbacks = 1_i64, model, to, %kind, "fallback");
}

/// One request with its retries. If it is dropped unclosed, it was cancelled.
pub(crate) struct TurnSpan<'a> {
    span: Span,
    sink: &'a Sink,
    has_text: bool,
    is_closed: bool,
}

impl<'a> TurnSpan<'a> {
    pub(crate) fn open(
        settings: &Settings,
        request: &Request,
        number: usize,
        sink: &'a Sink,
    ) -> Self {
        let (model, peer) = (&settings.model, settings.peer.as_ref());
        let operation = match model.provider.envelope() {
            Some(Envelope::Gemini) => "generate_content",
            Some(_) => "chat",
            None => "decide",
        };
        let is_json = request.schema().is_some() && request.mode() != Mode::Prompt;
        let span = info_span!(
            "turn",
            number = count(number),
            otel.name = format!("{operation} {}", model.model),
            otel.kind = "client",
            otel.status_code = Empty,
            gen_ai.operation.name = operation,
            gen_ai.provider.name = provider_name(model.provider),
            gen_ai.request.model = model.model,
            gen_ai.request.max_tokens = model.max_tokens.map(i64::from),
            gen_ai.request.temperature = model.temperature,
            gen_ai.request.stream = request.is_streamed().then_some(true),
            "gen_ai.output.type" = is_json.then_some("json"),
            server.address = peer.map(|(host, _)| host.as_str()),
            server.port = peer.map(|(_, port)| i64::from(*port)),
            gen_ai.response.model = Empty,
            gen_ai.response.id = Empty,
            gen_ai.response.finish_reasons = Empty,
            gen_ai.usage.input_tokens = Empty,
            gen_ai.usage.output_tokens = Empty,
            gen_ai.usage.cache_read.input_tokens = Empty,
            gen_ai.usage.cache_creation.input_tokens = Empty,
            gen_ai.usage.reasoning.output_tokens = Empty,
            gen_ai.input.messages = Empty,
            gen_ai.output.messages = Empty,
            "error.type" = Empty,
        );
        if settings.trace_text {
            let messages: Value = request.messages().iter().map(conventional).collect();
            span.record("gen_ai.input.messages", display(messages));
            debug!(parent: &span, messages = ?request.messages(), "request");
        }
        Self { span, sink, has_text: settings.trace_text, is_closed: false }
    }

    pub(crate) fn handle(&self) -> Span {
        self.span.clone()
    }

    pub(crate) fn close(mut self, result: &Result<Reply<'_>, AskError>) {
        self.is_closed = true;
        let (span, reply) = match result {
            Ok(reply) => (&self.span, reply),
            Err(error) => return fail(&self.span, &error.kind().to_string()),
        };
        let finish = finish_reason(reply);
        span.record("gen_ai.response.model", reply.model());
        span.record("gen_ai.response.id", reply.response_id());
        // `tracing` has no lists, so this is one in JSON.
        span.record("gen_ai.response.finish_reasons", finish.map(|it| display(json!([it]))));
        if reply.finish_reason() == Some(Finish::Error) {
            fail(span, "provider");
        }
        if self.has_text {
            let mut message = conventional(&Message::from(reply));
            message["finish_reason"] = finish.into();
            span.record("gen_ai.output.messages", display(json!([message])));
        }
        let text = self.has_text.then(|| debugged(reply.text()));
        debug!(parent: span, finish, text, "reply");
    }

    fn record_usage(&self, usage: Usage) {
        for (name, tokens) in [
            ("gen_ai.usage.input_tokens", Some(usage.input_tokens())),
            ("gen_ai.usage.output_tokens", Some(usage.output_tokens())),
            ("gen_ai.usage.cache_read.input_tokens", usage.cached_tokens()),
            ("gen_ai.usage.cache_creation.input_tokens", usage.cache_write_tokens()),
            ("gen_ai.usage.reasoning.output_tokens", usage.reasoning_tokens()),
        ] {
            self.span.record(name, tokens.map(count));
        }
    }
}

impl Drop for TurnSpan<'_> {
    fn drop(&mut self) {
        let usage = self.sink.meter().of_request();
        usage.into_iter().for_each(|usage| self.record_usage(usage));
        if !self.is_closed {
            fail(&self.span, "cancelled");
        }
    }
}

/// The conventions' name, where they have one that is not ours.
fn provider_name(provider: Provider) -> String {
    match provider {
        Provider::Azure => "azure.ai.openai".to_owned(),
        Provider::Gemini => "gcp.gemini".to_owned(),
        Provider::Mistral => "mistral_ai".to_owned(),
        other if other.to_string().starts_with("openai-") => "openai".to_owned(),
        other => other.to_string(),
    }
}

fn finish_reason(reply: &Reply<'_>) -> Option<&'static str> {
    Some(match reply.finish_reason()? {
        Finish::Complete if reply.tool_calls().is_empty() => "stop",
        Finish::Complete => "tool_call",
        Finish::Truncated => "length",
        Finish::Refused | Finish::Filtered => "content_filter",
        _ => "error",
    })
}

/// A message in the conventions' form, without its attachments and signatures.
fn conventional(message: &Message) -> Value {
    let results = message.tool_results().iter();
    let results = results
        .map(|it| json!({"type": "tool_call_response", "id": it.id(), "response": it.content()}));
    let text = Some(message.content()).filter(|text| !text.is_empty());
    let text = text.map(|text| json!({"type": "text", "content": text}));
    let calls = message.tool_calls().iter().map(|call| {
        json!({"type": "tool_call", "id": call.id(), "name": call.name(), "arguments": call.arguments()})
    });
    json!({"role": message.role(), "parts": results.chain(text).chain(calls).collect::<Value>()})
}
