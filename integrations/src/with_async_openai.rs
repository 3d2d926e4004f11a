//! OpenAI's strict mode through async-openai.

use std::error::Error;
use std::ops::ControlFlow;

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use replyform::serde_json::{self, Value};
use replyform::{Answer, Conversation, Dialect, Envelope, Parser, Structured};

/// Asks `model` for a `T`, as in `ask::<Invoice>(&Client::new(), "gpt-5.2", email).await?`.
pub async fn ask<T: Structured>(
    client: &Client<OpenAIConfig>,
    model: &str,
    input: &str,
) -> Result<Answer<T>, Box<dyn Error>> {
    let parser = Parser::<T>::new().dialect(Dialect::OpenAi)?;
    let mut conversation = Conversation::new(&parser, input)?;
    loop {
        let mut request = Value::from(Envelope::OpenAiChat.output_format(&parser));
        request["model"] = model.into();
        request["messages"] = serde_json::to_value(conversation.messages())?;
        let response = client.chat().create(serde_json::from_value(request)?).await?;

        // The envelope finds a refusal or a cut, which the text alone would not show.
        let reply = Envelope::OpenAiChat.read(serde_json::to_vec(&response)?)?;
        match conversation.reply(reply) {
            ControlFlow::Continue(next) => conversation = next,
            ControlFlow::Break(result) => return Ok(result?),
        }
    }
}
