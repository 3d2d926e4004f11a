//! `ask --chunk-size`, and the review page.

use std::fs;

use serde_json::json;

use crate::server::{Response, Server};
use crate::support::{Folder, assert_has};

const NONE: Response = Response::Says(r#"{"evidence": null}"#);
const PETS: Response = Response::Says(r#"{"evidence": "Pets are allowed"}"#);

/// Two parts at a size of 200, the second with the passage.
fn folder() -> Folder {
    let lease = "Rent is due.\n".repeat(17) + "\u{c}Pets are al-\nlowed. <b>\n";
    Folder::new().with("lease.txt", lease).with("short.txt", "Pets are allowed")
}

fn line(server: &Server, flags: &str) -> String {
    format!("ask --schema evidence.yaml --model openai-chat/m --base-url {} {flags}", server.url)
}

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.command("").get_current_dir().unwrap().join(name)).unwrap()
}

#[test]
fn each_file_gets_a_line_and_one_that_fails_does_not_stop_the_rest() {
    let server = Server::start([NONE, PETS, PETS]);
    let folder = folder().with("scan.pdf", b"%PDF-1.7\n\xe2\xe3").with("blank.txt", "\u{c}");
    let flags = "--chunk-size 200 --jobs 1 lease.txt scan.pdf blank.txt absent.txt short.txt";
    let ran = folder.run(&line(&server, flags), "");
    let lines = ran.lines();
    assert_eq!((ran.code, lines.len()), (1, 5), "{ran:?}");
    let place = json!({"start": 222, "end": 240, "line": 18, "page": 2});
    let evidence = json!({"text": "Pets are allowed", "start": 222, "end": 240});
    let quotes = json!([{"path": "evidence", "places": [place]}]);
    assert_eq!(
        lines[0],
        json!({"file": "lease.txt", "value": {"evidence": evidence}, "quotes": quotes})
    );
    for (line, cause) in lines[1..].iter().zip(["pdftotext", "no text", "cannot be read"]) {
        assert_has(line["error"]["message"].as_str().unwrap(), cause);
    }
    assert_eq!(lines[4]["value"]["evidence"]["end"], 16);
}

#[test]
fn an_unread_part_is_shown_and_is_all_that_the_next_run_asks() {
    let (folder, server) =
        (folder(), Server::start([Response::Body(400, json!("<down>")), PETS, NONE]));
    let line =
        line(&server, "--chunk-size 200 --jobs 1 --results kept.jsonl --html page.html lease.txt");
    let ran = folder.run(&line, "");
    let result = &ran.lines()[0];
    assert_eq!(
        (ran.code, &result["error"]["kind"], result.get("value")),
        (1, &json!("incomplete"), None)
    );
    assert_eq!(
        (&result["unread"][0]["start"], &result["partial"]["evidence"]["start"]),
        (&json!(0), &json!(222))
    );
    assert_has(&read(&folder, "page.html"), "1 unread part");

    assert_eq!(
        folder.run(&format!("{line} --doubt"), "").json()["fields"][0]["pointer"],
        "/evidence"
    );
    assert_eq!(server.requests().len(), 3);
    assert!(!read(&folder, "page.html").contains("unread part"));
}

#[test]
fn parse_and_a_plain_ask_write_the_page_too() {
    let (folder, server) = (folder(), Server::start([PETS]));
    let parse = "parse --schema evidence.yaml --source lease.txt --html parsed.html";
    folder.run(parse, r#"{"evidence": "Pets are allowed"}"#).json();
    folder.run(&line(&server, "--html asked.html lease.txt"), "").json();
    let page = read(&folder, "parsed.html");
    assert_has(&page, ">Pets are al-\nlowed</a>. &lt;b&gt;");
    assert_has(&page, "<h1>Review of lease.txt</h1><small id=\"date\"");
    let asked = read(&folder, "asked.html");
    assert_has(&asked, "<h1>Review of lease.txt</h1><small id=\"model\">m</small>");
    assert_eq!(page.split_once("<main>").unwrap().1, asked.split_once("<main>").unwrap().1);
}

#[cfg(unix)]
#[test]
fn a_page_is_replaced_whole_and_keeps_its_link_and_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (folder, parse) = (folder(), "parse --schema evidence.yaml --source lease.txt --html");
    let path = |name| folder.command("").get_current_dir().unwrap().join(name);
    folder.run(&format!("{parse} page.html"), r#"{"evidence": "Rent is due"}"#).json();
    let old = read(&folder, "page.html");
    fs::set_permissions(path("page.html"), fs::Permissions::from_mode(0o640)).unwrap();
    fs::hard_link(path("page.html"), path("old.html")).unwrap();
    symlink("page.html", path("link.html")).unwrap();
    folder.run(&format!("{parse} link.html"), r#"{"evidence": "Pets are allowed"}"#).json();
    // Not a byte of the old file was written over.
    assert_eq!(read(&folder, "old.html"), old);
    assert_has(&read(&folder, "page.html"), ">Pets are al-\nlowed</a>");
    assert_eq!(fs::metadata(path("page.html")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn the_page_never_replaces_the_results() {
    let (folder, server) = (folder(), Server::start([PETS]));
    let flags = "--chunk-size 9000 --results kept --html kept lease.txt";
    assert_has(&folder.run(&line(&server, flags), "").stderr, "is not a page");
    assert_has(&read(&folder, "kept"), r#""answer":{"evidence":"Pets are allowed"}"#);
}

#[test]
fn a_passage_that_stands_several_times_says_so() {
    let (folder, parse) = (folder(), "parse --schema evidence.yaml --source lease.txt");
    let reply = r#"{"evidence": "Rent is due"}"#;
    let explained = folder.run(&format!("{parse} --explain"), reply);
    assert_has(
        &explained.stderr,
        "evidence stands in 17 places, first at page 1, line 1; then page 1, line 2",
    );
    let result =
        folder.run(&format!("{parse} --jsonl"), json!({"reply": reply}).to_string()).lines();
    assert_eq!(result[0]["quotes"][0]["places"][16]["line"], 17);
}

#[test]
fn what_cannot_work_is_refused_before_any_request() {
    let page = "<!doctype html>\n<html lang=\"en\">\n<p>The only copy";
    let (folder, server) = (folder().with("lease.html", page), Server::start([]));
    for (flags, cause) in [
        ("--chunk-size 200 --overlap 190 lease.txt", "more than the overlap"),
        ("--chunk-size 200 --results lease.txt lease.txt", "line 1"),
        ("--html lease.txt short.txt", "is not a page"),
        ("--html lease.html short.txt", "is not a page that replyform wrote"),
        ("--html absent/page.html short.txt", "folder does not exist"),
        ("lease.txt short.txt", "--chunk-size"),
        ("--chunk-size 200 --html page.html lease.txt short.txt", "cannot be used with"),
    ] {
        let ran = folder.run(&line(&server, flags), "");
        assert_eq!((ran.code, ran.stdout.as_str()), (2, ""), "{flags}");
        assert_has(&ran.stderr, cause);
    }
    assert!(server.requests().is_empty() && read(&folder, "lease.txt").starts_with("Rent"));
}

#[cfg(unix)]
#[test]
fn a_results_file_that_cannot_grow_stops_the_files_and_resumes() {
    let names = Vec::from_iter((0..30).map(|at| format!("{at}.txt")));
    let folder = names.iter().fold(Folder::new(), |folder, name| folder.with(name, name));
    let server = Server::start((0..31).map(|_| NONE));
    let command =
        line(&server, &format!("--chunk-size 200 --jobs 1 --results r {}", names.join(" ")));
    let stopped = crate::rows::on_a_full_disk(&folder, &command);
    assert_has(&stopped.stderr, "r: cannot be written");
    let paid = server.requests().len();
    assert_eq!((stopped.code, stopped.lines().len() + 1), (2, paid));
    assert_eq!((folder.run(&command, "").lines().len(), paid + server.requests().len()), (30, 31));
}

#[test]
fn the_log_probabilities_of_a_part_reach_its_items() {
    let tokens = [(r#"[{"item": "#, 0.0), ("7", -2.0), (r#", "starts": "Fee 7"}]"#, 0.0)];
    let text = String::from_iter(tokens.map(|(token, _)| token));
    let tokens = tokens.map(|(token, logprob)| json!({"token": token, "logprob": logprob}));
    let choice = json!({"message": {"content": text}, "finish_reason": "stop", "logprobs": {"content": tokens}});
    let server = Server::start([Response::Body(200, json!({"choices": [choice]}))]);
    let command = line(&server, "--mode prompt --chunk-size 200 --doubt --logprobs");
    let result =
        Folder::new().run(&command.replace("evidence.yaml", "numbers.json"), "Fee 7").json();
    assert_eq!(result["fields"][0]["reasons"], json!(["the model gave one of its tokens 14%"]));
    assert_eq!(result["signals"], json!(["source", "logprobs"]));
}
