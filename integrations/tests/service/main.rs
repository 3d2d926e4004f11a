//! The client in a service: behind axum, and exported through OpenTelemetry. Every model is a
//! server on loopback.

#[expect(dead_code, reason = "its `main` asks real models")]
#[path = "../../examples/service.rs"]
mod example;
mod telemetry;

use axum::Router;
use axum::http::StatusCode;
use replyform::client::{Client, ClientBuilder, Provider};
use serde_json::{Value, json};

async fn serve(routes: Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, routes).into_future());
    url
}

/// A model whose server always gives this response.
async fn model(provider: Provider, status: u16, body: impl ToString) -> ClientBuilder {
    let response =
        (StatusCode::from_u16(status).unwrap(), [("retry-after", "0")], body.to_string());
    let url = serve(Router::new().fallback(async move || response)).await;
    Client::builder(provider, "m").base_url(url)
}

fn chunk(text: &str, finish: Option<&str>) -> String {
    format!(
        "data: {}\n\n",
        json!({"choices": [{"delta": {"content": text}, "finish_reason": finish}]})
    )
}

async fn events_from(client: ClientBuilder) -> Vec<Value> {
    let url = serve(example::routes(client.build().unwrap())).await;
    let post = reqwest::Client::builder().no_proxy().build().unwrap().post(url);
    let text = post.body("I was charged twice.").send().await.unwrap().text().await.unwrap();
    let data = text.lines().filter_map(|line| line.strip_prefix("data: "));
    data.map(|it| serde_json::from_str(it).unwrap()).collect()
}

#[tokio::test]
async fn the_example_streams_the_fallbacks_answer_after_the_first_model_breaks_off() {
    let broken =
        model(Provider::Groq, 200, chunk(r#"{"summary": "Lost"#, None)).await.max_retries(0);
    let whole = chunk(r#"{"summary": "Charged"#, None)
        + &chunk(r#" twice", "urgent": true}"#, Some("stop"));
    let sound = model(Provider::Ollama, 200, whole).await.build().unwrap();

    let events = events_from(broken.clone().fallback(sound)).await;
    let parts = Vec::from_iter(events.split(|it| it["event"] == "reset"));
    let texts = parts
        .iter()
        .map(|part| String::from_iter(part.iter().filter_map(|it| it["text"].as_str())));
    assert_eq!(Vec::from_iter(texts), ["Lost", "Charged twice"]);
    let value = json!({"summary": "Charged twice", "urgent": true});
    assert_eq!(
        events.last(),
        Some(&json!({"event": "answer", "value": value, "model": "ollama/m"}))
    );

    assert_eq!(
        events_from(broken).await.last(),
        Some(&json!({"event": "error", "code": "connection"}))
    );
}
