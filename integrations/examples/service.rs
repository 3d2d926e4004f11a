//! Serves a typed answer as server-sent events while it is written. If Groq fails, Ollama answers.
//! Run it with `GROQ_API_KEY` set, and then: `curl -N 127.0.0.1:3000 -d 'I was charged twice.'`

use axum::extract::State;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use axum::{Router, http::StatusCode, routing::post};
use replyform::client::{Client, Provider};
use replyform::{Parser, Structured};
use serde::{Deserialize, Serialize};
use serde_json::json;

/// A customer's message, made ready for the support desk.
#[derive(Deserialize, Serialize, Structured)]
struct Ticket {
    /// The problem, in one sentence.
    summary: String,
    /// Whether it needs an answer today.
    urgent: bool,
}

/// When the browser goes away, axum drops the stream, and that ends the request to the model.
async fn triage(State(client): State<Client>, message: String) -> Result<Response, StatusCode> {
    let stream = client.stream(&Parser::<Ticket>::new(), message);
    let mut stream = stream.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    let events = async_stream::stream! {
        // These are for display. A `reset` withdraws them, as when the fallback takes over.
        while let Some(event) = stream.next().await {
            yield Event::default().json_data(event);
        }
        yield Event::default().json_data(match stream.finish().await {
            Ok(answer) => json!({"event": "answer", "value": answer.value(), "model": answer.model()}),
            Err(error) => json!({"event": "error", "code": error.kind()}),
        });
    };
    Ok(Sse::new(events).into_response())
}

pub fn routes(client: Client) -> Router {
    Router::new().route("/", post(triage)).with_state(client)
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let local = Client::builder(Provider::Ollama, "qwen3:4b").build()?;
    let hosted = Client::builder(Provider::Groq, "openai/gpt-oss-20b").max_retries(0);
    let routes = routes(hosted.fallback(local).build()?);
    Ok(axum::serve(tokio::net::TcpListener::bind("127.0.0.1:3000").await?, routes).await?)
}
