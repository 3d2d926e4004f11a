//! Asks OpenAI, Anthropic, Gemini and compatible servers for typed answers. Use it as
//! `replyform::client`, with that crate's `client` feature.
//!
//! ```no_run
//! # use replyform_client::{Client, Provider};
//! # async fn run() -> Result<(), replyform_core::AskError> {
//! let client = Client::builder(Provider::OpenAiChat, "smollm2")
//!     .base_url("http://127.0.0.1:8080/v1")
//!     .build()?;
//! let cities = client.ask::<Vec<String>>("We flew from Oslo to Lima.").await?.into_value();
//! # Ok(())
//! # }
//! ```
//!
//! [`Client`] runs on Tokio, [`BlockingClient`] needs no runtime, and [`ScriptedModel`] gives
//! either kind for tests. A [`Backend`] reaches any other model.
//!
//! TLS is rustls with aws-lc-rs, and an untrusted certificate is not tried again. No process-wide
//! rustls provider is installed, so if your build also enables `ring`, install one before you call
//! `ClientConfig::builder()` yourself.

mod backend;
mod blocking;
mod builder;
mod client;
#[cfg(feature = "eval")]
pub mod eval;
#[cfg(feature = "extractor")]
mod extractor;
mod failure;
mod fallback;
mod follow;
mod http;
mod meter;
mod recording;
#[cfg(feature = "rows")]
pub mod rows;
mod runs;
mod scripted;
mod sender;
mod sink;
mod stream;
mod telemetry;
mod throttle;
mod tools;
mod turns;

pub use backend::{Backend, BackendFuture};
pub use blocking::{BlockingClient, BlockingStream};
pub use builder::ClientBuilder;
pub use client::Client;
#[cfg(feature = "extractor")]
pub use extractor::Extractor;
#[doc(inline)]
pub use replyform_core::{Effort, Mode, Provider, Request};
#[cfg(feature = "runs")]
pub use runs::Progress;
pub use scripted::ScriptedModel;
pub use sink::Sink;
pub use stream::AnswerStream;
