//! Output that no one reads, and input that never ends.

use std::io::{self, Write};
use std::process::Command;
use std::thread;

use serde_json::json;

use crate::support::{Folder, REPLY, Ran, closed_pipe, finish};

/// Writes `start`, and then `piece` for as long as the command reads.
fn endless(command: &mut Command, start: &'static str, piece: String) -> Ran {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    thread::spawn(move || -> io::Result<()> {
        stdin.write_all(start.as_bytes())?;
        loop {
            stdin.write_all(piece.as_bytes())?;
        }
    });
    child.wait_with_output().unwrap().into()
}

#[test]
fn a_closed_pipe_ends_any_command_quietly() {
    for command in [
        "parse --schema invoice.yaml",
        "schema --schema invoice.yaml",
        "prompt --schema invoice.yaml",
        "extract",
        "extract --field total --all",
        "--help",
    ] {
        let ran = finish(Folder::new().command(command).stdout(closed_pipe()), REPLY);
        assert_eq!(ran.text(), "", "{command}");
    }
}

#[test]
fn a_closed_pipe_stops_the_reading() {
    let line = format!("{}\n", json!({"reply": "[1]"}));
    for (flag, start, piece) in [("--jsonl", "", line), ("--stream", "[", "1, ".to_owned())] {
        let folder = Folder::new();
        let mut command = folder.command(&format!("parse --schema numbers.json {flag}"));
        assert_eq!(endless(command.stdout(closed_pipe()), start, piece).text(), "", "{flag}");
    }
}

#[test]
fn a_closed_standard_error_leaves_the_exit_status() {
    assert_eq!(finish(Folder::new().command("extract").stderr(closed_pipe()), "{").code, 1);
}

#[test]
fn input_past_the_limit_is_not_read_to_its_end() {
    for command in [
        "parse --schema any.json --max-bytes 100000",
        "parse --schema any.json --max-bytes 100000 --stream",
        "parse --schema any.json --max-input-bytes 100000 --envelope ollama",
        "extract",
    ] {
        let ran = endless(&mut Folder::new().command(command), "", "word ".repeat(4096));
        assert!(ran.code == 1 && ran.stderr.starts_with("error[limit]"), "{command}: {ran:?}");
    }
}
