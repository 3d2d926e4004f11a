//! What a model sent, and what the caller knows about it.

mod call;
mod finish;
mod logprob;
mod served;
mod stored;
mod usage;

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

use crate::{Error, ErrorKind, Issue, IssueCode};
pub use call::ToolCall;
pub(crate) use call::not_offered;
pub use finish::Finish;
pub(crate) use finish::cut_short;
pub use logprob::Logprob;
pub(crate) use served::{Original, Served};
pub use usage::Usage;

/// A model's text, with what the caller knows about it. A `&str`, `&String` or `String` converts.
///
/// Give the finish reason when you have it: a reply that was cut off can still hold a whole value.
/// It serializes with all but its source, as a recording holds it.
#[derive(Clone, Debug, Eq)]
pub struct Reply<'a> {
    text: Cow<'a, str>,
    finish: Option<Finish>,
    detail: Option<String>,
    source: Option<Cow<'a, str>>,
    usage: Option<Usage>,
    interrupted: bool,
    /// Apart, so that a reply which is only text stays cheap to make.
    extras: Option<Arc<Extras>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Extras {
    calls: Vec<ToolCall>,
    /// What the model wrote beside its calls, whose arguments are the reply's text.
    prose: String,
    failure: Option<Value>,
    original: Option<Original>,
    served: Served,
    logprobs: Vec<Logprob>,
    /// What doubt should know of the probabilities, beyond those of the text.
    caveats: Vec<Issue>,
}

impl Original {
    pub(crate) fn is_empty(&self) -> bool {
        self.json.as_array().is_some_and(Vec::is_empty)
    }
}

impl<'a> Reply<'a> {
    /// A reply of which only the text is known.
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        let (finish, detail, source, usage, interrupted, extras) = Default::default();
        Self { text: text.into(), finish, detail, source, usage, interrupted, extras }
    }

    /// Says why the model stopped. Anything but [`Finish::Complete`] fails the parse.
    #[must_use]
    pub fn finish(mut self, finish: Finish) -> Self {
        self.finish = Some(finish);
        self
    }

    /// Gives the provider's own words on why the reply is not complete, for the error.
    #[must_use]
    pub fn detail(mut self, detail: impl Into<String>) -> Self {
        self.detail = Some(detail.into());
        self
    }

    /// Gives the document that every quote in the answer must come from.
    #[must_use]
    pub fn source(mut self, source: impl Into<Cow<'a, str>>) -> Self {
        self.source = Some(source.into());
        self
    }

    /// Records the tokens that the turn used.
    #[must_use]
    pub fn usage(mut self, usage: Usage) -> Self {
        self.usage = Some(usage);
        self
    }

    /// Adds a call that the model made. The arguments of the calls, one line each, become the
    /// [`text`](Self::text).
    #[must_use]
    pub fn tool_call(mut self, call: ToolCall) -> Self {
        if self.tool_calls().is_empty() {
            self.extras().prose = std::mem::take(&mut self.text).into_owned();
        } else {
            self.text.to_mut().push('\n');
        }
        self.text.to_mut().push_str(&call.arguments);
        self.extras().calls.push(call);
        self
    }

    /// Says that the provider failed, and gives its [account](Self::provider_failure) as data.
    #[must_use]
    pub fn failure(mut self, account: Value) -> Self {
        self.extras().failure = Some(account);
        self.finish(Finish::Error)
    }

    /// Takes a body that gives no finish reason as text whose end is not known, in place of the
    /// provider's failure. A cut then shows only where it leaves a bracket or a string open.
    #[must_use]
    pub fn allow_missing_finish(mut self) -> Self {
        if self.provider_failure().and_then(|it| it.get("finish_reason")) == Some(&Value::Null) {
            (self.finish, self.detail, self.extras().failure) = (None, None, None);
        }
        self
    }

    fn extras(&mut self) -> &mut Extras {
        Arc::make_mut(self.extras.get_or_insert_default())
    }

    /// The provider's own calls, in the order opened. Calls written in the text are not among them.
    pub fn tool_calls(&self) -> &[ToolCall] {
        self.extras.as_ref().map_or(&[], |extras| &extras.calls)
    }

    /// The part of the body that says that the provider failed: its error object,
    /// `{"finish_reason": ..}` with the reason or null, or `{"choices": null}`.
    pub fn provider_failure(&self) -> Option<&Value> {
        self.extras.as_ref()?.failure.as_ref()
    }

    /// The tokens of the text, in order, if the response body gave log-probabilities that spell
    /// it. No provider gives them for tool calls.
    pub fn logprobs(&self) -> &[Logprob] {
        let without_calls = self.extras.as_ref().filter(|extras| extras.calls.is_empty());
        without_calls.map_or(&[], |extras| &extras.logprobs)
    }

    pub(crate) fn with_logprobs(mut self, logprobs: Vec<Logprob>, caveats: Vec<Issue>) -> Self {
        (self.extras().logprobs, self.extras().caveats) = (logprobs, caveats);
        self
    }

    /// One of the code `Reply` is about the whole, and any other speaks against its place.
    pub(crate) fn caveats(&self) -> &[Issue] {
        self.extras.as_ref().map_or(&[], |extras| &extras.caveats)
    }

    /// What the model wrote that is no call's arguments.
    pub(crate) fn prose(&self) -> &str {
        let with_calls = self.extras.as_ref().filter(|extras| !extras.calls.is_empty());
        with_calls.map_or(&self.text, |extras| &extras.prose)
    }

    /// A part of this reply, to be read alone with the same finish and source.
    pub(crate) fn with_text<'b>(&'b self, text: impl Into<Cow<'b, str>>) -> Reply<'b> {
        let source = self.source_text().map(Cow::from);
        Reply { finish: self.finish, source, ..Reply::new(text) }
    }

    /// The answer text, or the arguments of a tool call. Spans in errors and repairs point into it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Why the model stopped, if known.
    pub fn finish_reason(&self) -> Option<Finish> {
        self.finish
    }

    /// The tokens that the turn used, if known.
    pub fn tokens_used(&self) -> Option<Usage> {
        self.usage
    }

    /// The provider's own words on why the reply is not complete, if it gave any.
    pub fn finish_detail(&self) -> Option<&str> {
        self.detail.as_deref()
    }

    /// Whether the response body stopped before its end marker. Such a reply is
    /// [`Finish::Truncated`], but by the connection, so the same request may yet succeed.
    pub fn is_interrupted(&self) -> bool {
        self.interrupted
    }

    pub(crate) fn interrupted(self) -> Self {
        Self { interrupted: true, ..self }
            .finish(Finish::Truncated)
            .detail("the response body stops before its end marker")
    }

    /// A copy to keep, without the source, which would otherwise be stored once for each turn.
    pub(crate) fn into_record(self) -> Reply<'static> {
        let Self { text, finish, detail, usage, interrupted, extras, source: _ } = self;
        let text = text.into_owned().into();
        Reply { text, finish, detail, usage, interrupted, extras, source: None }
    }

    pub(crate) fn source_text(&self) -> Option<&str> {
        self.source.as_deref()
    }

    /// Fails unless the reply is complete, or not known to be otherwise. Parsing does this first.
    ///
    /// # Errors
    /// [`ErrorKind::Truncated`], [`ErrorKind::Refused`] or [`ErrorKind::Provider`]. For a decision
    /// model also [`ErrorKind::Invalid`] if it chose no value, and [`ErrorKind::Ambiguous`] for a tie.
    pub fn ensure_complete(&self) -> Result<(), Error> {
        let (kind, what) = match self.finish {
            None | Some(Finish::Complete) if self.caveats().is_empty() => return Ok(()),
            None | Some(Finish::Complete) => return self.ensure_decided(),
            Some(Finish::Truncated) => {
                (ErrorKind::Truncated, "the reply was cut off before the model finished")
            }
            Some(Finish::Refused) => (ErrorKind::Refused, "the model refused to answer"),
            Some(Finish::Filtered) => (ErrorKind::Refused, "the provider filtered the answer"),
            Some(Finish::Error) => (ErrorKind::Provider, "the provider did not finish the answer"),
        };
        let detail = self.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
        Err(Error::new(kind, format!("{what}{detail}{}", self.cap_advice().unwrap_or_default())))
    }

    /// A decision model's text has no way to say that it chose no value, or two alike.
    fn ensure_decided(&self) -> Result<(), Error> {
        for (code, kind) in [
            (IssueCode::NotStated, ErrorKind::Invalid),
            (IssueCode::Conflict, ErrorKind::Ambiguous),
        ] {
            let issues =
                Vec::from_iter(self.caveats().iter().filter(|it| it.code() == code).cloned());
            if !issues.is_empty() {
                return Err(Error::of_issues(kind, issues, 0));
            }
        }
        Ok(())
    }

    /// Reasoning counts toward the cap unseen, so a cut can look as if it had no cause.
    fn cap_advice(&self) -> Option<String> {
        let is_cut = self.finish == Some(Finish::Truncated) && !self.interrupted;
        let usage = self.usage.filter(|_| is_cut)?;
        let (thinking, all) = (usage.reasoning_tokens().filter(|n| *n > 0)?, usage.output_tokens());
        Some(format!(" ({thinking} of its {all} tokens were thinking; raise max_tokens)"))
    }
}

impl<'a> From<&'a str> for Reply<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        Self::new(text)
    }
}

impl<'a> From<&'a String> for Reply<'a> {
    #[inline]
    fn from(text: &'a String) -> Self {
        Self::new(text)
    }
}

impl From<String> for Reply<'_> {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl<'a> From<&'a Reply<'_>> for Reply<'a> {
    fn from(reply: &'a Reply<'_>) -> Self {
        Self {
            text: reply.text().into(),
            source: reply.source_text().map(Cow::from),
            detail: reply.detail.clone(),
            finish: reply.finish,
            usage: reply.usage,
            interrupted: reply.interrupted,
            extras: reply.extras.clone(),
        }
    }
}

/// What a reply states decides, and not the JSON that it came in.
impl<'a> PartialEq for Reply<'a> {
    fn eq(&self, other: &Self) -> bool {
        (&self.text, &self.source, &self.detail) == (&other.text, &other.source, &other.detail)
            && (self.finish, self.usage) == (other.finish, other.usage)
            && self.interrupted == other.interrupted
            && self.tool_calls() == other.tool_calls()
            && self.logprobs() == other.logprobs()
    }
}
