//! Asking a model that has tools.

use replyform_core::{Answer, AskError, Mode, Question, ReplyEvent, Tools, Turn};
use serde::de::DeserializeOwned;

use crate::follow::Calls;
use crate::{AnswerStream, Client, Sink};

impl Client {
    /// Offers `tools`, and gives the model's turn: its checked calls, or its answer in words. A
    /// turn with a faulty call is asked again. Nothing is run; the loop is yours.
    ///
    /// With `max_iterations(1)` you get the sound calls at once, and `with_results` sends the faults
    /// of the others. The model is free to call no tool, unless you send the field `tool_choice`.
    ///
    /// ```
    /// # use replyform_client::{Client, ScriptedModel};
    /// # use replyform_core::{Reply, ToolCall, Tools};
    /// # pollster::block_on(async {
    /// # let call = Reply::new("").tool_call(ToolCall::new("Add", r#"{"a": 2, "b": 3}"#));
    /// # let client = Client::builder(replyform_client::Provider::Gemini, "m")
    /// #     .script(&ScriptedModel::new([call, "It is 5.".into()])).build()?;
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// enum Action {
    ///     /// Adds two numbers.
    ///     Add { a: i64, b: i64 },
    /// }
    ///
    /// let tools = Tools::<Action>::new()?;
    /// let mut turn = client.ask_tools(&tools, "What is 2 + 3?").await?.into_value();
    /// while !turn.calls().is_empty() {
    ///     let results = turn.values().map(|Action::Add { a, b }| a.checked_add(*b).ok_or("too large"));
    ///     turn = client.ask_tools(&tools, turn.with_results(results)?).await?.into_value();
    /// }
    /// assert_eq!(turn.text(), "It is 5.");
    /// # Ok::<(), replyform_core::AskError>(())
    /// # }).unwrap();
    /// ```
    ///
    /// # Errors
    /// As for [`ask`](Self::ask). The output is invalid if the last turn has calls and none is sound.
    pub async fn ask_tools<T: DeserializeOwned + 'static>(
        &self,
        tools: &Tools<T>,
        question: impl Into<Question>,
    ) -> Result<Answer<Turn<T>>, AskError> {
        let question = question.into();
        self.ask_models(|model| model.open_tools(tools, question.clone()), Sink::closed()).await
    }

    /// The streamed form of [`ask_tools`](Self::ask_tools). Nothing is sent until it is polled.
    /// Calls that a model writes in its text give the same events as a provider's own.
    ///
    /// # Errors
    /// [`Config`](replyform_core::AskErrorKind::Config) if an example does not fit. Every other
    /// error comes from [`AnswerStream::finish`].
    pub fn stream_tools<T: DeserializeOwned + Send + 'static>(
        &self,
        tools: &Tools<T>,
        question: impl Into<Question>,
    ) -> Result<AnswerStream<Turn<T>, ReplyEvent>, AskError> {
        let question = question.into();
        AnswerStream::new(self, |model| {
            let follower = Calls::new(tools, model.mode == Mode::Prompt);
            Ok((model.open_tools(tools, question.clone())?, follower))
        })
    }
}
