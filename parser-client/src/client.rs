//! The async client: it drives a conversation with a model.

use std::future::ready;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use replyform_core::{
    Answer, AskError, Conversation, Findings, Finish, Parser, Question, Reply, Structured,
};
use serde::de::DeserializeOwned;
use tracing::{Instrument, debug, info_span};

use crate::request::{Format, Request, Settings};
use crate::sender::Sender;
use crate::sink::Sink;

/// Asks one model for typed answers, and asks again with feedback when a reply does not fit.
/// It is cheap to clone, and clones share their connections and limits. Requests run on Tokio,
/// with its I/O and time drivers on.
///
/// ```
/// # use replyform_client::{Client, ScriptedModel};
/// # use replyform_core::{Parser, Question};
/// # pollster::block_on(async {
/// # let client = Client::scripted(&ScriptedModel::new([r#"["Oslo", "Lima"]"#]));
/// let parser = Parser::<Vec<String>>::new();
/// let question = Question::new("We flew from Oslo to Lima.").instructions("List the cities.");
/// let answer = client.ask_with(&parser, question).await?;
/// assert_eq!(answer.value(), &["Oslo", "Lima"]);
/// # Ok::<(), replyform_core::AskError>(())
/// # }).unwrap();
/// ```
#[derive(Clone, Debug)]
pub struct Client(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    settings: Settings,
    sender: Sender,
}

impl Client {
    pub(crate) fn assemble(settings: Settings, sender: Sender) -> Self {
        Self(Arc::new(Inner { settings, sender }))
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// Asks for a `T`. The question is the input text, or a [`Question`] with a task and options.
    ///
    /// # Errors
    /// [`InvalidOutput`](replyform_core::AskErrorKind::InvalidOutput) if the model's replies give
    /// no value, and another kind for a technical failure. Either carries every attempt.
    pub async fn ask<T: Structured>(
        &self,
        question: impl Into<Question>,
    ) -> Result<Answer<T>, AskError> {
        self.ask_with(Parser::shared(), question).await
    }

    /// Asks for what `parser` reads, with its schema, options and checks. The client puts the
    /// parser in the provider's dialect.
    ///
    /// # Errors
    /// As for [`ask`](Self::ask).
    pub async fn ask_with<T: DeserializeOwned>(
        &self,
        parser: &Parser<T>,
        question: impl Into<Question>,
    ) -> Result<Answer<T>, AskError> {
        let (parser, format) = Format::for_parser(self.settings(), parser)?;
        self.converse(Conversation::new(&parser, question)?, &format, &Sink::CLOSED).await
    }

    /// As [`ask_with`](Self::ask_with), with a [check](Parser::check) that may wait, as for a lookup
    /// in a database. Its errors go back to the model. Its time is outside the deadline.
    ///
    /// ```
    /// # use replyform_client::{Client, ScriptedModel};
    /// # use replyform_core::{Findings, Parser};
    /// # async fn is_customer(id: u32) -> bool { id == 7 }
    /// # pollster::block_on(async {
    /// # let client = Client::scripted(&ScriptedModel::new(["9", "7"]));
    /// let known = async |id: &u32, findings: &mut Findings| {
    ///     if !is_customer(*id).await {
    ///         findings.error("", "there is no such customer");
    ///     }
    /// };
    /// let answer = client.ask_checked(&Parser::new(), "Who wrote this?", known).await?;
    /// assert_eq!((*answer.value(), answer.attempts().len()), (7, 2));
    /// # Ok::<(), replyform_core::AskError>(())
    /// # }).unwrap();
    /// ```
    ///
    /// # Errors
    /// As for [`ask`](Self::ask).
    pub async fn ask_checked<T: DeserializeOwned>(
        &self,
        parser: &Parser<T>,
        question: impl Into<Question>,
        check: impl AsyncFn(&T, &mut Findings),
    ) -> Result<Answer<T>, AskError> {
        let (parser, format) = Format::for_parser(self.settings(), parser)?;
        let hear = |conversation: Conversation<T>, reply| conversation.reply_checked(reply, &check);
        self.converse_by(Conversation::new(&parser, question)?, &format, &Sink::CLOSED, hear).await
    }

    /// What [`ask_with`](Self::ask_with) would send first. Nothing is sent.
    ///
    /// # Errors
    /// If the schema or the question cannot be sent to this provider.
    pub fn first_request<T: DeserializeOwned>(
        &self,
        parser: &Parser<T>,
        question: impl Into<Question>,
    ) -> Result<Request, AskError> {
        let (parser, format) = Format::for_parser(self.settings(), parser)?;
        Request::new(self.settings(), &Conversation::new(&parser, question)?, &format, false)
    }

    /// Asks for plain text, with no schema.
    ///
    /// # Errors
    /// As for [`ask`](Self::ask). The output is invalid only if it is refused or cut off.
    pub async fn ask_text(
        &self,
        question: impl Into<Question>,
    ) -> Result<Answer<String>, AskError> {
        self.converse(Conversation::text(question), &Format::none(), &Sink::CLOSED).await
    }

    pub(crate) async fn converse<T>(
        &self,
        conversation: Conversation<T>,
        format: &Format,
        sink: &Sink,
    ) -> Result<Answer<T>, AskError> {
        let hear = |conversation: Conversation<T>, reply| ready(conversation.reply(reply));
        self.converse_by(conversation, format, sink, hear).await
    }

    /// The one loop that asks. `hear` gives each reply to the conversation.
    async fn converse_by<T, F>(
        &self,
        mut conversation: Conversation<T>,
        format: &Format,
        sink: &Sink,
        hear: impl Fn(Conversation<T>, Reply<'static>) -> F,
    ) -> Result<Answer<T>, AskError>
    where
        F: Future<Output = ControlFlow<Result<Answer<T>, AskError>, Conversation<T>>>,
    {
        let Settings { provider, model, mode, .. } = &self.0.settings;
        let span = info_span!("ask", %provider, ?model, ?mode);
        let turns = async move {
            let mut progress = Progress::default();
            loop {
                let reply = match self.turn(&mut conversation, format, sink, &mut progress).await {
                    Ok(reply) => reply,
                    Err(error) => return Err(conversation.fail(error)),
                };
                match hear(conversation, reply).await {
                    ControlFlow::Continue(next) => conversation = next,
                    ControlFlow::Break(result) => return result,
                }
            }
        };
        let result = turns.instrument(span.clone()).await;
        // Kinds only: an error's message can quote the reply.
        span.in_scope(|| match &result {
            Ok(answer) => debug!(turns = answer.attempts().len(), "answered"),
            Err(error) => debug!(turns = error.attempts().len(), kind = %error.kind(), "failed"),
        });
        result
    }

    /// The next reply. Further samples are taken with the first.
    async fn turn<T>(
        &self,
        conversation: &mut Conversation<T>,
        format: &Format,
        sink: &Sink,
        Progress { turns, spent }: &mut Progress,
    ) -> Result<Reply<'static>, AskError> {
        *turns += 1;
        let (settings, span) = (self.settings(), info_span!("turn", number = *turns));
        let request = Request::new(settings, conversation, format, sink.is_open());
        let reply = self.send(request, spent, sink).instrument(span.clone()).await?;
        if reply.ensure_complete().is_ok() {
            sink.end();
            while *turns == 1 && conversation.wants_sample() {
                let request = Request::new(settings, conversation, format, false);
                let sample =
                    self.send(request, spent, &Sink::CLOSED).instrument(span.clone()).await;
                // A sample that cannot be had is noted in the doubt, and does not cost the answer.
                let failed =
                    |it: AskError| Reply::new("").finish(Finish::Error).detail(it.message());
                conversation.sample(sample.unwrap_or_else(failed));
            }
        }
        Ok(reply)
    }

    async fn send(
        &self,
        request: Result<Request, AskError>,
        spent: &mut Duration,
        sink: &Sink,
    ) -> Result<Reply<'static>, AskError> {
        let (Inner { settings, sender }, request) = (&*self.0, request?);
        if settings.trace_text {
            debug!(messages = ?request.messages(), "request");
        }
        let reply = sender.turn(&request, spent, sink).await?;
        let reply =
            if settings.allow_missing_finish { reply.allow_missing_finish() } else { reply };
        let (finish, usage) = (reply.finish_reason(), reply.tokens_used());
        let text = settings.trace_text.then(|| tracing::field::debug(reply.text()));
        debug!(?finish, ?usage, text, "reply");
        Ok(reply)
    }
}

#[derive(Default)]
struct Progress {
    turns: usize,
    spent: Duration,
}
