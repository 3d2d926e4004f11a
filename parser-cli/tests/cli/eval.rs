//! `eval`.

use std::{fs, thread};

use serde_json::json;

use crate::server::{Response, Server};
use crate::support::{Folder, REPLY, assert_has};

fn folder() -> Folder {
    let case = |total| {
        format!("{}\n", json!({"input": format!("Acme {total}"), "expected": {"total": total}}))
    };
    Folder::new().with("cases.jsonl", [12, 13, 12, 15].map(case).concat())
}

fn line(server: &Server, flags: &str) -> String {
    let eval = "eval cases.jsonl --schema invoice.yaml --model openai-chat/m --jobs 1";
    format!("{eval} --base-url {} {flags}", server.url)
}

#[test]
fn a_run_that_is_killed_and_resumed_equals_an_unbroken_one() {
    let says = |count| (0..count).map(|_| Response::Says(REPLY));
    let (folder, flags) = (folder(), "--doubt --accuracy 0.9 --json --results");
    let unbroken =
        folder.run(&line(&Server::start(says(4)), &format!("{flags} a.jsonl")), "").json();
    assert_eq!(unbroken["fields"]["total"]["count"], 2);

    let server = Server::start(says(2).chain([Response::Silence]).chain(says(2)));
    let command = line(&server, &format!("{flags} b.jsonl"));
    let (mut child, mut asked) = (folder.command(&command).spawn().unwrap(), 0);
    while asked < 3 && child.try_wait().unwrap().is_none() {
        asked += server.requests().len();
        thread::yield_now();
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(folder.run(&command, "").json(), unbroken);
    assert_eq!(server.requests().len(), 2);

    let compared = "--doubt --results b.jsonl --baseline a.jsonl --report r.html";
    let ran = folder.run(&line(&server, compared), "");
    assert_has(ran.text(), "on 4 shared cases: 0 better, 0 worse: could be noise");
    let report = folder.command("").get_current_dir().unwrap().join("r.html");
    assert_has(&fs::read_to_string(report).unwrap(), "<polyline");
    folder.run(&line(&server, "--results b.jsonl --report ./b.jsonl"), "").failure(2, "input");
}

#[test]
fn a_minimum_fails_on_lost_cases_unless_they_are_allowed() {
    let run = |flags| folder().run(&line(&Server::start([Response::Says(REPLY)]), flags), "");
    let (lenient, strict) = (run("--min 1 --max-failures 0.75"), run("--min 1"));
    assert_eq!([lenient.code, strict.code, run("--max-failures 0.5").code], [0, 1, 1]);
    assert_has(&strict.stderr, "75.0% of the cases were lost");
}

#[test]
fn a_report_replaces_only_a_report_and_is_refused_before_any_request() {
    let (folder, server) = (folder(), Server::start((0..8).map(|_| Response::Says(REPLY))));
    let run = |report| folder.run(&line(&server, &format!("--report {report}")), "");
    for (report, cause) in [
        ("cases.jsonl", "is not a page"),
        ("invoice.yaml", "is not a page"),
        ("nowhere/r.html", "folder"),
    ] {
        let ran = run(report);
        assert_eq!((ran.code, server.requests().len()), (2, 0));
        assert_has(&ran.stderr, cause);
    }
    assert_eq!([run("r.html").code, run("r.html").code], [0, 0]);
}

#[test]
fn a_lost_sample_fails_a_strict_run() {
    let folder = folder().with("cases.jsonl", r#"{"input": "Acme 12", "expected": {"total": 12}}"#);
    let server = Server::start([Response::Says(REPLY)]);
    let ran = folder.run(&line(&server, "--doubt --samples 2 --max-failures 0"), "");
    assert_eq!(ran.code, 1);
    assert_has(&ran.stderr, "100.0% of the cases lost a sample");
}

#[test]
fn the_results_of_another_server_or_setting_are_not_reused() {
    let (folder, server) = (folder(), Server::start((0..4).map(|_| Response::Says(REPLY))));
    folder.run(&line(&server, "--results r.jsonl"), "").text();
    for command in [line(&Server::start([]), ""), line(&server, "--max-iterations 1")] {
        let ran = folder.run(&format!("{command} --results r.jsonl"), "");
        assert_has(ran.failure(2, "input"), "another server");
    }
}
