//! Any of rig's providers, with the schema in the instructions.

use std::error::Error;
use std::ops::ControlFlow;

use replyform::{Answer, Conversation, Finish, Parser, Reply, Role, Structured};
use rig_core::DynModel;
use rig_core::completion::{CompletionRequest, FinishReason, Message};
use rig_core::operation::Completion;

/// Asks `model` for a `T`, as in `ask::<Invoice>(&model, email).await?`.
pub async fn ask<T: Structured>(
    model: &DynModel<Completion>,
    input: &str,
) -> Result<Answer<T>, Box<dyn Error>> {
    let mut conversation = Conversation::new(&Parser::<T>::new(), input)?;
    loop {
        let history = conversation.messages().iter().map(|message| match message.role() {
            Role::System => Message::system(message.content()),
            Role::User => Message::user(message.content()),
            Role::Assistant => Message::assistant(message.content()),
        });
        let mut request = CompletionRequest::new(input);
        request.chat_history = history.collect();
        let response = model.call(request).await?;

        // A reply that was cut off can still hold a whole value, so the reason must go with it.
        let finish = match response.finish_reason() {
            Some(FinishReason::Stop) => Finish::Complete,
            Some(FinishReason::Length) => Finish::Truncated,
            Some(FinishReason::ContentFilter) => Finish::Filtered,
            _ => Finish::Error,
        };
        match conversation.reply(Reply::new(response.text()).finish(finish)) {
            ControlFlow::Continue(next) => conversation = next,
            ControlFlow::Break(result) => return Ok(result?),
        }
    }
}
