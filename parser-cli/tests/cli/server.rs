//! A model on a loopback port, which answers from a script.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use serde_json::{Value, json};

pub(crate) enum Response {
    /// A Chat Completions body with this text.
    Says(&'static str),
    Body(u16, Value),
    Silence,
}

pub(crate) struct Request {
    /// The request line and the headers, in lower case.
    pub(crate) head: String,
    pub(crate) body: Value,
}

pub(crate) struct Server {
    pub(crate) url: String,
    requests: Receiver<Request>,
}

impl Server {
    pub(crate) fn start(script: impl IntoIterator<Item = Response>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let (script, (sender, requests)) = (Vec::from_iter(script), mpsc::channel());
        thread::spawn(move || {
            // Past its script it keeps the port, so that a request too many reaches no one else.
            let spent = std::iter::repeat_with(|| Response::Body(400, json!("script is spent")));
            for (stream, response) in listener.incoming().zip(script.into_iter().chain(spent)) {
                let stream = stream.unwrap();
                if let Some(request) = read(&stream) {
                    let _ = sender.send(request);
                    respond(stream, response);
                }
            }
        });
        Self { url, requests }
    }

    /// The requests since the last call.
    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.try_iter().collect()
    }
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head = Vec::from_iter(lines).join("\n").to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "))?;
    let body = serde_json::from_reader(reader.take(length.parse().ok()?)).ok()?;
    Some(Request { head, body })
}

fn respond(mut stream: TcpStream, response: Response) {
    let (status, body) = match response {
        Response::Says(text) => {
            let choice = json!({"message": {"content": text}, "finish_reason": "stop"});
            (
                200,
                json!({"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 3}}),
            )
        }
        Response::Body(status, body) => (status, body),
        Response::Silence => return drop(stream.read(&mut [0])),
    };
    let head =
        format!("HTTP/1.1 {status} X\r\ncontent-type: application/json\r\nconnection: close");
    let _ = write!(stream, "{head}\r\n\r\n{body}");
}
