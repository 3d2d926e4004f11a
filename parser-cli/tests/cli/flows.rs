//! `run` and `score`.

use serde_json::{Value, json};

use crate::server::{Response, Server};
use crate::support::{Folder, Ran, assert_has, finish};

const PAYLOAD: &str = r#"{"mail": "Acme bills 12"}"#;
const RUN: &str = "run . --payload -";
const ANSWERS: [Response; 2] = [Response::Says(crate::support::REPLY), Response::Says("Thanks")];

fn flow(server: &Server, settings: &str) -> Folder {
    let model = format!(
        "provider: openai-chat, name: n, base_url: '{}', json_schema: true, {settings}",
        server.url
    );
    let flow = format!(
        "steps: [read, thank]\nvariables: [who]\ndefaults: {{model: m}}\nmodels: {{m: {{{model}}}}}"
    );
    let read = "{type: llm, instructions: Read., input: {mail: {pointer: /payload/mail}}, max_iterations: 1, \
        output: {schema: invoice.yaml}, store: {who: {path: vendor}}}";
    let thank = "---\ntype: llm\ninput: {who: {pointer: /variables/who}}\n---\nThank them.";
    Folder::new().with("flow.yaml", flow).with("read.step.yaml", read).with("thank.step.md", thank)
}

fn record(ran: &Ran) -> Value {
    let printed: Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    printed["flows"].as_object().unwrap().values().next().unwrap().clone()
}

#[test]
fn run_prints_the_record_with_its_variables() {
    for (file, payload) in [("p.json", PAYLOAD), ("p.yaml", "mail: Acme bills 12")] {
        let server = Server::start(ANSWERS);
        let ran = flow(&server, "").with(file, payload).run(&format!("run . --payload {file}"), "");
        assert_eq!((ran.code, &record(&ran)["steps"]["thank"]["result"]), (0, &json!("Thanks")));
        assert_eq!(record(&ran)["variables"], json!({"who": "Acme"}));
        let requests = server.requests();
        assert_eq!(requests[0].body["messages"][1]["content"], r#"{"mail":"Acme bills 12"}"#);
        assert_eq!(requests[1].body["messages"][1]["content"], r#"{"who":"Acme"}"#);
    }
}

#[test]
fn a_failed_step_still_prints_the_record() {
    for (response, exit, code) in
        [(Response::Says("{}"), 1, "invalid_output"), (Response::Silence, 2, "timeout")]
    {
        let settings = if code == "timeout" { "timeout: 0.2, max_retries: 0" } else { "" };
        let ran = flow(&Server::start([response]), settings).run(RUN, PAYLOAD);
        assert_eq!(
            (ran.code, &record(&ran)["steps"]["read"]["error"]["code"]),
            (exit, &json!(code))
        );
        assert_has(&ran.stderr, &format!("error[{code}]: step `read`"));
    }
}

#[test]
fn no_model_is_called_by_a_check_or_for_a_faulty_flow_or_payload() {
    let server = Server::start([]);
    let folder = flow(&server, "");
    assert_eq!(folder.run("run . --check --payload -", PAYLOAD).code, 0);
    assert_has(folder.run(RUN, "{\"mail\": ").failure(2, "input"), "<stdin>: line 1");
    let long_id = "{\n\"mail\": 123456789012345678901234567890}";
    assert_has(
        folder.run(RUN, long_id).failure(2, "input"),
        "line 2: mail: expected an integer of at most 64 bits",
    );
    let folder = folder.with("thank.step.md", "---\ntype: llm\ninputs: {}\n---\nx");
    for command in [RUN, "run . --check"] {
        assert_has(folder.run(command, PAYLOAD).failure(2, "input"), "thank.step.md: inputs");
    }
    assert_eq!(server.requests().len(), 0);
}

#[test]
fn a_base_url_gets_a_key_only_when_the_user_names_it() {
    for (flag, is_sent) in [("", false), ("--api-key-env m=OPENAI_API_KEY", true)] {
        let server = Server::start(ANSWERS);
        let folder = flow(&server, "");
        finish(folder.command(&format!("{RUN} {flag}")).env("OPENAI_API_KEY", "made-up"), PAYLOAD)
            .text();
        assert_eq!(server.requests()[0].head.contains("made-up"), is_sent);
        folder.run(&format!("{RUN} --api-key-env other=KEY"), PAYLOAD).failure(2, "usage");
    }
}

fn score(script: impl IntoIterator<Item = Response>, flags: &str) -> Ran {
    let case = |total| json!({"payload": {"mail": "x"}, "expected": {"read": {"vendor": "Acme", "total": total}}});
    let folder =
        flow(&Server::start(script), "").with("cases.jsonl", format!("{}\n{}", case(12), case(13)));
    folder.run(&format!("score . cases.jsonl --jobs 1 {flags}"), "")
}

#[test]
fn score_reports_each_field_and_fails_under_the_minimum() {
    let answers = || ANSWERS.into_iter().chain(ANSWERS);
    assert_has(score(answers(), "--min 0.5").text(), "read.total              1/2     50.0%");
    assert_eq!(
        score(answers(), "--json").json()["usage"],
        json!({"input_tokens": 40, "output_tokens": 12})
    );

    let under = score(answers(), "--min 0.6");
    assert_eq!((under.code, under.stderr.trim()), (1, "error[score]: under 0.6: read.total"));
    assert_has(&under.stdout, "all fields");
    assert_eq!(score([], "--min 90").code, 2);
}

#[test]
fn a_score_that_measured_nothing_says_why() {
    let ran = score([], "--min 0.5");
    assert_eq!(ran.code, 2);
    assert_has(&ran.stderr, "the first `http`, in step `read`");
}
