//! What answers a request: a server, or a script that stands in for one.

use std::time::Instant;

use replyform_core::{AskError, Reply};

use crate::http::Http;
use crate::listener::Listener;
use crate::request::Request;
use crate::scripted::ScriptedModel;

#[derive(Debug)]
pub(crate) enum Model {
    Http(Box<Http>),
    Scripted(ScriptedModel),
}

impl Model {
    /// One model turn of a question that was put at `asked`.
    pub(crate) async fn turn(
        &self,
        request: Request,
        asked: Instant,
        listener: &Listener,
    ) -> Result<Reply<'static>, AskError> {
        match self {
            Self::Http(http) => http.turn(&request, asked, listener).await,
            Self::Scripted(script) => {
                let reply = script.answer(request)?;
                listener.restart();
                listener.text(reply.text());
                Ok(reply)
            }
        }
    }
}
