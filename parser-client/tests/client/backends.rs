//! The user's own backend or HTTP client, limits on requests, and recordings.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use replyform_client::{
    Backend, BackendFuture, Client, ClientBuilder, Provider, Request, ScriptedModel, Sink,
};
use replyform_core::{
    AskError, AskErrorKind, Attachment, Envelope, Event, Parser, Question, Reply, ReplyEvent, Tools,
};
use serde_json::json;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use crate::server::{Response, Server, blocking};
use crate::{BAD, GOOD, Order, three_pens};

fn with(backend: impl Backend) -> ClientBuilder {
    Client::builder(Provider::Anthropic, "m").backend(backend)
}

/// Takes ten seconds of the test's paused clock for each reply, and notes when it was asked.
#[derive(Default)]
struct Slow {
    under_way: AtomicUsize,
    most: AtomicUsize,
    starts: Mutex<Vec<Instant>>,
}

impl Backend for Slow {
    fn turn<'a>(&'a self, _: &'a Request, _: &'a Sink) -> BackendFuture<'a> {
        Box::pin(async move {
            self.starts.lock().unwrap().push(Instant::now());
            self.most.fetch_max(self.under_way.fetch_add(1, SeqCst) + 1, SeqCst);
            sleep(Duration::from_secs(10)).await;
            self.under_way.fetch_sub(1, SeqCst);
            Ok(Reply::new(GOOD))
        })
    }
}

async fn ask_at_once(builder: ClientBuilder, questions: usize) {
    let client = builder.deadline(Duration::from_secs(15)).build().unwrap();
    let ask = |client: Client| async move { client.ask::<Order>("x").await.unwrap() };
    assert_eq!(
        JoinSet::from_iter(vec![client; questions].into_iter().map(ask)).join_all().await.len(),
        questions
    );
}

#[tokio::test(start_paused = true)]
async fn clones_share_the_limits_and_the_queue_is_outside_the_deadline() {
    let slow = Arc::new(Slow::default());
    ask_at_once(with(Arc::clone(&slow)).max_concurrent_requests(3), 10).await;
    assert_eq!(slow.most.load(SeqCst), 3);

    let slow = Arc::new(Slow::default());
    ask_at_once(with(Arc::clone(&slow)).requests_per_minute(30), 10).await;
    let starts = slow.starts.lock().unwrap();
    assert!(starts.windows(2).all(|pair| (pair[1] - pair[0]).as_secs() == 2), "{starts:?}");
    assert!(with(Slow::default()).requests_per_minute(0).build().is_err());
    assert!(with(Slow::default()).max_concurrent_requests(0).build().is_err());
}

#[tokio::test(start_paused = true)]
async fn a_backend_gets_the_retries_the_asking_again_and_the_deadline() {
    let busy = r#"{"error": {"type": "overloaded_error"}}"#;
    let turns = Mutex::new(vec![
        Ok(Reply::new(GOOD)),
        Ok(Reply::new(BAD)),
        Ok(Envelope::Anthropic.read(busy).unwrap()),
        Err(AskError::new(AskErrorKind::Http, "slow down").with_status(429)),
    ]);
    let model = ScriptedModel::from_fn(move |_| turns.lock().unwrap().pop().unwrap());
    let answer = with(model.clone()).build().unwrap().ask::<Order>("x").await.unwrap();
    assert_eq!((answer.attempts().len(), model.requests().len()), (2, 4));
    assert_eq!(model.requests()[0].schema().unwrap()["required"], json!(["product", "count"]));

    let client = with(Slow::default()).deadline(Duration::from_secs(5)).build().unwrap();
    assert_eq!(client.ask::<Order>("x").await.unwrap_err().kind(), AskErrorKind::Deadline);
}

#[test]
fn a_backend_streams_from_a_thread_of_its_own() {
    /// Writes a start, and the rest only once that has been shown.
    struct InProcess(Mutex<Option<tokio::sync::oneshot::Receiver<()>>>);

    impl Backend for InProcess {
        fn turn<'a>(&'a self, _: &'a Request, sink: &'a Sink) -> BackendFuture<'a> {
            let (shown, theirs) = (self.0.lock().unwrap().take().unwrap(), sink.clone());
            std::thread::spawn(move || theirs.send(ReplyEvent::Text { text: GOOD[..15].into() }));
            Box::pin(async move {
                shown.await.unwrap();
                sink.send(ReplyEvent::Text { text: GOOD[15..].into() });
                Ok(Reply::new(GOOD))
            })
        }
    }

    let (go_on, shown) = tokio::sync::oneshot::channel();
    let client = blocking(with(InProcess(Some(shown).into())));
    let mut stream = client.stream(&Parser::<Order>::new(), "x").unwrap();
    assert!(matches!(stream.next(), Some(Event::Text { .. })));
    go_on.send(()).unwrap();
    assert_eq!(stream.finish().unwrap().value(), &three_pens());
}

#[test]
fn a_recording_replays_without_a_server_and_holds_no_secret() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pens.jsonl");
    let server =
        Server::start([BAD, GOOD, r#"{"product": "pen", "count": 4}"#].map(Response::chat));
    let builder = || server.chat().field("user", "made-up-user");
    let question =
        || Question::new("3 pens").attach(Attachment::from_bytes(*b"\x89PNG made up").unwrap());
    let recorder = blocking(builder().api_key("made-up-key").record(&path));
    let counts = |client: &replyform_client::BlockingClient| {
        [(); 2].map(|()| client.ask::<Order>(question()).unwrap().value().count)
    };
    assert_eq!(counts(&recorder), [3, 4]);
    let text = fs::read_to_string(&path).unwrap();
    assert!(!text.contains("made-up") && !text.contains("iVBOR"), "{text}");

    let replay = || blocking(builder().api_key_env("REPLYFORM_UNSET").replay(&path));
    let spent = replay();
    assert_eq!((counts(&spent), counts(&blocking(builder().record(&path)))), ([3, 4], [3, 4]));
    assert_eq!(
        replay().stream(&Parser::<Order>::new(), question()).unwrap().finish().unwrap().value(),
        &three_pens()
    );
    for (client, question) in [(spent, question()), (replay(), "3 pens".into())] {
        let error = client.ask::<Order>(question).unwrap_err();
        assert!(
            error.kind() == AskErrorKind::Config && error.message().contains("no reply is left"),
            "{error}"
        );
    }
    assert_eq!((server.received().len(), fs::read_to_string(&path).unwrap()), (3, text));
}

#[test]
fn a_recording_of_version_1_replays_with_its_signature() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/client/recording-1.jsonl");
    let client = blocking(Client::builder(Provider::Gemini, "m").replay(path));
    let tools = Tools::from_definitions(&json!({"now": {}})).unwrap();
    let turn = client.ask_tools(&tools, "What time is it?").unwrap().into_value();
    assert!(
        json!(Envelope::Gemini.messages(turn.history()).unwrap()).to_string().contains("\"S1\"")
    );
    let turn = client.ask_tools(&tools, turn.with_results([Ok::<_, String>("noon")]).unwrap());
    assert_eq!(turn.unwrap().value().text(), "It is noon.");
}

#[test]
fn a_file_that_is_no_recording_of_this_version_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("other.jsonl");
    assert!(
        with(Slow::default()).replay(&path).build().unwrap_err().message().contains("other.jsonl")
    );
    for (text, cause) in [
        ("\n{\"version\": 2}", "line 2 has version 2"),
        ("notes", "line 1 is not JSON"),
        ("{}", "no recorded reply"),
    ] {
        fs::write(&path, text).unwrap();
        for builder in [with(Slow::default()).record(&path), with(Slow::default()).replay(&path)] {
            assert!(builder.build().unwrap_err().message().contains(cause), "{cause}");
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}
