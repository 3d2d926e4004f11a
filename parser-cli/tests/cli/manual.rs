//! Runs every `console` block of the manual in a shell, and compares what it prints.
//!
//! Each page gets an empty folder and a model of its own, in place of `127.0.0.1:8080`. Comments
//! on the page, which a reader does not see, set them up:
//!
//! - `<!-- file: NAME -->` saves the next block under that name.
//! - `<!-- model: TEXT -->` is the model's next reply.
//! - `<!-- folder: PATH -->` copies in a folder of the repository.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TextMergeStream};
use tempfile::TempDir;

use crate::released::lost_from;
use crate::server::{Response, Server};

const SHOWN_URL: &str = "http://127.0.0.1:8080/v1";

enum Step {
    File { name: String, text: String },
    Folder(PathBuf),
    Command { line: String, output: String },
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// A page's steps, and its model's replies.
fn read(markdown: &str) -> (Vec<Step>, Vec<Response>) {
    let (mut steps, mut replies, mut file) = (Vec::new(), Vec::new(), None);
    let mut events = TextMergeStream::new(Parser::new(markdown));
    while let Some(event) = events.next() {
        match event {
            Event::Html(html) => {
                let comment = html.trim().strip_prefix("<!-- ");
                match comment.and_then(|it| it.strip_suffix(" -->")?.split_once(": ")) {
                    Some(("file", name)) => file = Some(name.to_owned()),
                    Some(("folder", path)) => steps.push(Step::Folder(root().join(path))),
                    Some(("model", text)) => replies.push(Response::Says(text.to_owned().leak())),
                    _ => {}
                }
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let Some(Event::Text(text)) = events.next() else { panic!("an empty block") };
                match file.take() {
                    Some(name) => steps.push(Step::File { name, text: text.into_string() }),
                    None if &*info == "console" => steps.extend(commands(&text)),
                    None => {}
                }
            }
            _ => {}
        }
    }
    (steps, replies)
}

/// A command follows `$ `, and goes on past a `\` at the end of a line.
fn commands(block: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    for text in block.lines() {
        match (text.strip_prefix("$ "), steps.last_mut()) {
            (Some(line), _) => steps.push(Step::Command { line: line.into(), output: "".into() }),
            (None, Some(Step::Command { line, .. })) if line.ends_with('\\') => {
                *line += &format!("\n{text}");
            }
            (None, Some(Step::Command { output, .. })) => *output += &format!("{text}\n"),
            (None, _) => panic!("no command comes before {text:?}"),
        }
    }
    steps
}

/// Whether a command that printed the last text still does what a page shows for it.
type Agrees = fn(command: &str, shown: &str, printed: &str) -> bool;

fn exactly(_: &str, shown: &str, printed: &str) -> bool {
    printed.lines().map(str::trim_end).eq(shown.lines())
}

/// Wording, and the form in which a provider is asked, may change between releases.
fn in_substance(command: &str, shown: &str, printed: &str) -> bool {
    let is_request = command.contains("replyform schema") && command.contains("--dialect");
    is_request || lost_from(shown, printed).is_empty()
}

/// What differs from the page.
fn faults(markdown: &str, agrees: Agrees) -> Vec<String> {
    let (steps, replies) = read(markdown);
    let (folder, turns, server) = (TempDir::new().unwrap(), replies.len(), Server::start(replies));
    let local = |text: &str| {
        let rest = text.replace(SHOWN_URL, "");
        let names_a_server = rest.contains("base-url http") || rest.contains("127.0.0.1");
        assert!(!names_a_server, "only {SHOWN_URL} is the test's own server:\n{text}");
        text.replace(SHOWN_URL, &server.url)
    };
    let (mut faults, mut status) = (Vec::new(), 0);
    for (at, step) in steps.iter().enumerate() {
        match step {
            Step::File { name, text } => fs::write(folder.path().join(name), local(text)).unwrap(),
            Step::Folder(from) => {
                let to = folder.path().join(from.file_name().unwrap());
                fs::create_dir(&to).unwrap();
                for file in fs::read_dir(from).unwrap().map(Result::unwrap) {
                    let text = fs::read_to_string(file.path()).unwrap();
                    fs::write(to.join(file.file_name()), local(&text)).unwrap();
                }
            }
            Step::Command { line, output } => {
                let printed;
                (status, printed) = shell(folder.path(), status, &local(line));
                let shows_failure = output.starts_with("error[")
                    || matches!(steps.get(at + 1), Some(Step::Command { line, .. }) if line == "echo $?");
                if !agrees(line, output, &printed) || output.starts_with("error[") && status == 0 {
                    faults.push(format!("$ {line}\n{printed}--- but the page has:\n{output}"));
                } else if status != 0 && !shows_failure {
                    faults.push(format!("$ {line}\nexits with {status}; show that by `echo $?`"));
                }
            }
        }
    }
    let asked = server.requests().len();
    faults.extend((asked != turns).then(|| format!("{asked} requests for {turns} replies")));
    faults
}

/// Runs `line` with no key or proxy, as if the command before it had ended with `status`.
fn shell(folder: &Path, status: i32, line: &str) -> (i32, String) {
    let binaries = Path::new(env!("CARGO_BIN_EXE_replyform")).parent().unwrap();
    let output = Command::new("/bin/sh")
        .args(["-c", &format!("exec 2>&1; (exit {status}); {line}")])
        .current_dir(folder)
        .env_clear()
        .env("PATH", format!("{}:/usr/bin:/bin", binaries.display()))
        .stdin(Stdio::null())
        .output()
        .unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[track_caller]
fn assert_pages_hold(folder: &str, more: Option<&str>, agrees: Agrees) {
    let files = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let pages = files.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let mut report = String::new();
    for page in pages.chain(more.map(|page| root().join(page))) {
        for fault in faults(&fs::read_to_string(&page).unwrap(), agrees) {
            report += &format!("\n=== {}\n{fault}", page.file_name().unwrap().display());
        }
    }
    assert!(report.is_empty(), "{report}");
}

#[test]
fn every_console_block_prints_what_it_shows() {
    assert_pages_hold("docs", Some("README.md"), exactly);
}

#[test]
fn the_commands_of_the_last_release_still_work() {
    assert_pages_hold("manual/released", None, in_substance);
    assert!(!in_substance("replyform parse", r#"{"value": 1}"#, r#"{"value": 2}"#));
    assert!(!in_substance("echo $?", "1", "0"));
}

#[test]
fn a_wrong_output_a_hidden_failure_and_an_unused_reply_are_found() {
    let page = |session: &str| faults(&format!("```console\n{session}\n```"), exactly);
    assert_eq!(page("$ echo '[1]' | replyform extract --path 0\n1").len(), 0);
    assert_eq!(page("$ echo '[1]' | replyform extract --path 0\n2").len(), 1);
    assert_eq!(page("$ false").len(), 1);
    assert_eq!(page("$ false\n$ echo $?\n1").len(), 0);
    assert_eq!(faults("<!-- model: Hello -->", exactly).len(), 1);
}
