//! What answers a request: a server, a script, or the user's own code.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;

use replyform_core::{AskError, Reply};

use crate::{Request, Sink};

/// What [`Backend::turn`] returns: `Box::pin(async move { .. })`.
pub type BackendFuture<'a> =
    Pin<Box<dyn Future<Output = Result<Reply<'static>, AskError>> + Send + 'a>>;

/// Your own way to reach a model, such as a gateway, Bedrock or a model in this process. Given to
/// [`ClientBuilder::backend`](crate::ClientBuilder::backend), it gets the client's asking again,
/// retries, deadline, limits, streaming and recording. Waits and the deadline need Tokio or
/// `into_blocking`. The `timeout` and `max_response_bytes` apply to HTTP alone.
///
/// To pass on a provider's format, send [`Request::body`] and read with [`Request::reader`]. For a
/// format of your own, take the request's messages, schema and tools, and build a [`Reply`].
///
/// ```
/// # use replyform_client::{Backend, BackendFuture, Client, Provider, Request, Sink};
/// # use replyform_core::Envelope;
/// # async fn post(_: String) -> Result<&'static str, replyform_core::AskError> {
/// #     Ok(r#"{"content": [{"type": "text", "text": "Hello"}], "stop_reason": "end_turn"}"#)
/// # }
/// struct Gateway;
///
/// impl Backend for Gateway {
///     fn turn<'a>(&'a self, request: &'a Request, _: &'a Sink) -> BackendFuture<'a> {
///         Box::pin(async move {
///             let body = post(request.body().to_string()).await?;
///             Ok(Envelope::Anthropic.read(body)?)
///         })
///     }
/// }
///
/// let client = Client::builder(Provider::Anthropic, "claude-sonnet-5-5").backend(Gateway).build()?;
/// assert_eq!(client.into_blocking()?.ask_text("Hi")?.value(), "Hello");
/// # Ok::<(), replyform_core::AskError>(())
/// ```
pub trait Backend: Send + Sync + 'static {
    /// Sends `request` once, and gives the model's reply with its finish reason.
    ///
    /// The request is sent again after an error that [is transient](AskError::is_transient), and
    /// after a reply that is interrupted or holds a passing failure of the provider. What arrives
    /// early may go to `sink`; if nothing does, a stream shows the reply when it is whole.
    fn turn<'a>(&'a self, request: &'a Request, sink: &'a Sink) -> BackendFuture<'a>;
}

impl<B: Backend + ?Sized> Backend for Arc<B> {
    fn turn<'a>(&'a self, request: &'a Request, sink: &'a Sink) -> BackendFuture<'a> {
        B::turn(self, request, sink)
    }
}

impl fmt::Debug for dyn Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Backend")
    }
}
