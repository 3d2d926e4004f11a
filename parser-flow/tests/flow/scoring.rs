use std::io::{Read, Write};
use std::net::TcpListener;

use replyform_client::ScriptedModel;
use replyform_core::{AskError, AskErrorKind, Reply, Usage};
use replyform_flow::{Flow, Score};
use serde_json::{Value, json};

use crate::assert_fails;
use crate::support::{Folder, QUEUE, TRIAGE, scripted};

fn folder(cases: &str) -> Folder {
    let route = format!(
        "input: {{x: {{pointer: /payload}}}}, prompt: '{{{{ x }}}}', max_iterations: 1, output: {{schema: {QUEUE}, assessed: true}}"
    );
    let bill = "input: {}, when: {pointer: /steps/route/result/value/queue, equals: billing}";
    Folder::new(&[("route", &route), ("bill", bill)]).with("cases.jsonl", cases)
}

/// The model's reply is the payload itself, and null is a timeout.
fn score(cases: &[(Value, Value)]) -> Score {
    let lines = cases
        .iter()
        .map(|(reply, expected)| format!("{}\n", json!({"payload": reply, "expected": expected})));
    let folder = folder(&String::from_iter(lines));
    let model = ScriptedModel::from_fn(|request| match request.messages()[1].content() {
        "null" => Err(AskError::new(AskErrorKind::Timeout, "silent")),
        reply => Ok(Reply::new(reply.to_owned()).usage(Usage::new(10, 1))),
    });
    let flow = folder.load().unwrap();
    let cases = flow.read_cases(folder.path("cases.jsonl")).unwrap();
    let (runner, mut ended) = (scripted(&flow, &model), 0);
    let score = pollster::block_on(sendable(
        runner.score(&cases, 2.try_into().unwrap(), |it| ended = it.done()),
    ));
    assert_eq!(ended, cases.len());
    score
}

fn sendable<T: Send>(future: T) -> T {
    future
}

#[test]
fn a_score_counts_fields_failures_and_tokens() {
    let answer = |queue| json!({"reason": "r", "assessed": true, "value": {"queue": queue}});
    let sales = || json!({"route": {"value": {"queue": "sales"}}, "bill": null});
    let score = score(&[
        (answer("sales"), sales()),
        (answer("billing"), sales()),
        (answer("other"), sales()),
        (json!({"reason": "blank", "assessed": false}), sales()),
        (Value::Null, json!({"bill": null})),
    ]);
    let table = "\
field                    right  accuracy
route.value.queue          1/4     25.0%
bill                       2/5     40.0%
all fields                 3/9     33.3%

invalid                    1/5     20.0%
unassessed                 1/5     20.0%
other failures             1/5     20.0%

tokens: 50 in, 5 out";
    assert_eq!(score.to_string(), table);

    let json = json!(score);
    assert_eq!(json["fields"]["bill"], json!({"count": 2, "total": 5, "share": 0.4}));
    let miss = json!({"line": 2, "id": null, "field": "route.value.queue", "status": "completed", "expected": "sales", "found": "billing"});
    assert_eq!(json["misses"][0], miss);
    assert_eq!(
        (&json["failures"][0]["code"], &json["failures"][1]["code"]),
        (&json!("invalid_output"), &json!("timeout"))
    );
}

#[test]
fn a_skipped_step_does_not_give_a_null_field() {
    let flow = Flow::load(TRIAGE).unwrap();
    let cases = flow.read_cases(format!("{TRIAGE}/cases.jsonl")).unwrap();
    let model = ScriptedModel::from_fn(|_| Ok(r#"{"evidence": "x", "queue": "sales"}"#.into()));
    let score =
        pollster::block_on(scripted(&flow, &model).score(&cases, 1.try_into().unwrap(), |_| {}));
    let expected = [("classify.queue", 0.25), ("extract.invoice_reference", 0.0), ("extract", 1.0)];
    assert_eq!(Vec::from_iter(score.fields()), expected);
}

#[test]
fn faulty_cases_are_named_with_their_line_and_key() {
    let fails = |cases: &str, parts: &[&str]| {
        let folder = folder(cases);
        assert_fails(folder.load().unwrap().read_cases(folder.path("cases.jsonl")), parts);
    };
    fails("\n", &["cases.jsonl", "no cases"]);
    fails("\r\n\r{\"payload\": ", &["line 3, column", "one JSON object"]);
    fails(r#"{"payload": 1}"#, &["line 1", "missing field `expected`"]);
    for (expected, cause) in [
        (json!({}), "could not fail"),
        (json!({"rout": null}), "did you mean `route`?"),
        (json!({"route": {"queue": "sales"}}), "expected.route.queue: `queue` is not a field"),
        (json!({"route": {"value": {"queue": "Sales"}}}), "did you mean `\"sales\"`?"),
        (json!({"route": {"assessed": "true"}}), "boolean"),
    ] {
        fails(&json!({"payload": 1, "expected": expected}).to_string(), &["line 1", cause]);
    }
}

#[tokio::test]
async fn as_many_cases_run_at_once_as_there_are_jobs() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    // It answers only once two requests are open, and looks for a third before it does.
    let server = std::thread::spawn(move || {
        for _ in 0..3 {
            let mut open = [(); 2].map(|()| listener.accept().unwrap().0);
            open.iter_mut().for_each(|stream| stream.read_exact(&mut [0]).unwrap());
            listener.set_nonblocking(true).unwrap();
            assert!(listener.accept().is_err(), "a third request is open");
            listener.set_nonblocking(false).unwrap();
            for mut stream in open {
                stream
                    .write_all(b"HTTP/1.1 400 No\r\ncontent-length: 0\r\nconnection: close\r\n\r\n")
                    .unwrap();
                let _ = stream.read_to_end(&mut Vec::new());
            }
        }
    });
    let folder = folder(&"{\"payload\": 1, \"expected\": {\"bill\": null}}\n".repeat(6));
    let folder = folder.model("mode: prompt, timeout: 60, max_retries: 0");
    let (cases, flow) = (folder.path("cases.jsonl"), folder.load().unwrap());
    let runner = flow.connect(|_, client| client.base_url(&url)).unwrap();
    let score = runner.score(&flow.read_cases(cases).unwrap(), 2.try_into().unwrap(), |_| {}).await;
    let failures = json!(score)["failures"].take();
    assert_eq!(
        Vec::from_iter(failures.as_array().unwrap().iter().map(|it| &it["code"])),
        ["http"; 6]
    );
    tokio::task::spawn_blocking(|| server.join().unwrap()).await.unwrap();
}
