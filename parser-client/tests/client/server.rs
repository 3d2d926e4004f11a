//! An HTTP server on loopback that follows a script, and can misbehave.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use replyform_client::{BlockingClient, Client, ClientBuilder, Provider};
use serde_json::{Value, json};

#[derive(Clone)]
pub(crate) struct Response {
    pub(crate) bytes: String,
    /// Whether the connection stays open, in silence, until the client gives up.
    stalls: bool,
}

impl Response {
    pub(crate) fn new(status: u16, headers: &[&str], body: impl ToString) -> Self {
        let body = body.to_string();
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let head = format!("HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}");
        Self { bytes: format!("{head}content-length: {}\r\n\r\n{body}", body.len()), stalls: false }
    }

    pub(crate) fn ok(body: impl ToString) -> Self {
        Self::new(200, &[], body)
    }

    /// A whole Chat Completions reply.
    pub(crate) fn chat(text: &str) -> Self {
        Self::ok(json!({
            "choices": [{"message": {"content": text}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 10, "completion_tokens": 2},
        }))
    }

    /// A chunked body whose connection is lost after `start`.
    pub(crate) fn dropped(start: &str) -> Self {
        let head = "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n";
        Self { bytes: format!("{head}{:x}\r\n{start}\r\n", start.len()), stalls: false }
    }

    pub(crate) fn stalled_after(start: &str) -> Self {
        Self { stalls: true, ..Self::dropped(start) }
    }

    pub(crate) fn stalled() -> Self {
        Self { bytes: String::new(), stalls: true }
    }
}

pub(crate) fn events(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

/// The events of a Chat Completions stream that has written `text` so far.
pub(crate) fn chat_start(text: &str) -> String {
    let chunk = |c: char| json!({"choices": [{"delta": {"content": c}}]});
    events(&text.chars().map(chunk).collect::<Vec<_>>())
}

pub(crate) fn chat_stream(text: &str) -> String {
    let stop = json!({"choices": [{"delta": {}, "finish_reason": "stop"}]});
    chat_start(text) + &events(&[stop]) + "data: [DONE]\n\n"
}

#[derive(Clone, Debug)]
pub(crate) struct Received {
    pub(crate) target: String,
    pub(crate) headers: BTreeMap<String, String>,
    pub(crate) body: Value,
    pub(crate) at: Instant,
}

pub(crate) struct Server {
    pub(crate) url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Server {
    /// Gives the responses in order, and then the last one for ever.
    pub(crate) fn start(responses: impl Into<Vec<Response>>) -> Self {
        let responses = responses.into();
        Self::answering(move |index, _| responses[index.min(responses.len() - 1)].clone())
    }

    /// Gives what `respond` makes of each request's number and body.
    pub(crate) fn answering(
        respond: impl Fn(usize, &Value) -> Response + Send + Sync + 'static,
    ) -> Self {
        let respond = Arc::new(respond);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let received = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&received);
        std::thread::spawn(move || {
            for (index, connection) in listener.incoming().enumerate() {
                let (log, respond) = (Arc::clone(&log), Arc::clone(&respond));
                std::thread::spawn(move || serve(connection?, |body| respond(index, body), &log));
            }
        });
        Self { url, received }
    }

    pub(crate) fn builder(&self, provider: Provider) -> ClientBuilder {
        Client::builder(provider, "m-1").base_url(&self.url)
    }

    pub(crate) fn chat(&self) -> ClientBuilder {
        self.builder(Provider::OpenAiChat)
    }

    pub(crate) fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

pub(crate) fn blocking(builder: ClientBuilder) -> BlockingClient {
    builder.build().unwrap().into_blocking().unwrap()
}

fn serve(
    socket: TcpStream,
    respond: impl Fn(&Value) -> Response,
    log: &Mutex<Vec<Received>>,
) -> std::io::Result<()> {
    let mut reader = BufReader::new(&socket);
    let head: Vec<String> =
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let Some((first, headers)) = head.split_first() else { return Ok(()) };
    let headers: BTreeMap<String, String> = headers
        .iter()
        .filter_map(|line| line.split_once(": "))
        .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        .collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |it| it.parse().unwrap())];
    reader.read_exact(&mut body)?;
    let target = first.trim_end_matches(" HTTP/1.1").to_owned();
    let body = serde_json::from_slice(&body).unwrap_or_default();
    let response = respond(&body);
    log.lock().unwrap().push(Received { target, headers, body, at: Instant::now() });
    (&socket).write_all(response.bytes.as_bytes())?;
    if response.stalls {
        reader.read_to_end(&mut Vec::new())?;
    }
    Ok(())
}
