//! How errors and repairs are shown.

use serde_json::json;

use crate::support::{Folder, REPLY, assert_has, finish, run};

const PARSE: &str = "parse --schema invoice.yaml";
/// Escape, bell, return, delete, a one-byte escape sequence, and a change of direction.
const CONTROLS: [char; 6] = ['\u{1b}', '\u{7}', '\r', '\u{7f}', '\u{9b}', '\u{202e}'];

#[test]
fn an_error_points_into_the_reply() {
    let folder = Folder::new().with("reply.txt", "Here:\n{\"vendor\": \"Café\", \"total\": 3.7}");
    let expected = r#"error[invalid]: total: expected an integer, found 3.7
 --> reply.txt:2:29
  |
2 | {"vendor": "Café", "total": 3.7}
  |                             ^^^
"#;
    assert_eq!(folder.run(&format!("{PARSE} reply.txt"), "").failure(1, "invalid"), expected);
}

#[test]
fn explain_points_at_each_repair() {
    let explain = format!("{PARSE} --explain");
    let ran = run(&explain, r#"{vendor: "Acme", "total": "12"}"#);
    let expected = r#"repair[bare_key]: vendor
 --> <stdin>:1:2
  |
1 | {vendor: "Acme", "total": "12"}
  |  ^^^^^^

repair[scalar_spelling]: total
 --> <stdin>:1:27
  |
1 | {vendor: "Acme", "total": "12"}
  |                           ^^^^
"#;
    assert_eq!((ran.code, ran.stderr.as_str()), (0, expected));
    assert_eq!(ran.stdout, run(PARSE, REPLY).stdout);
    assert_eq!(run(&explain, REPLY).stderr, "note: the reply needed no repair\n");
}

#[test]
fn a_long_line_is_cut_around_the_fault_and_keeps_its_column() {
    let long = "é".repeat(250_000);
    let ran = run(PARSE, format!(r#"{{"vendor": "{long}", "total": 3.7, "note": "{long}"}}"#));
    let lines = Vec::from_iter(ran.failure(1, "invalid").lines());
    assert_eq!(lines[1], " --> <stdin>:1:250025");
    let marked = lines[3].chars().zip(lines[4].chars()).filter(|(_, mark)| *mark == '^');
    assert_eq!(String::from_iter(marked.map(|(c, _)| c)), "3.7");
    assert!(ran.stderr.len() < 500, "{ran:?}");
}

#[test]
fn many_faults_and_repairs_are_bounded() {
    let list = |item: &str| format!("[{}]", vec![item; 5000].join(","));
    let repaired = run("parse --schema numbers.json --explain", list("\"1\""));
    let failed = run("parse --schema numbers.json", list("1.5"));
    for shown in [repaired.stderr, failed.stderr] {
        assert!(shown.ends_with("note: and 4900 more\n") && shown.len() < 40_000, "{shown}");
    }
}

#[test]
fn control_characters_are_never_printed_raw() {
    let text = format!("a{}z", String::from_iter(CONTROLS));
    let fits = format!(r#"{{"vendor": "{text}", "total": "1", "{text}": 1}}"#);
    let fails = format!(r#"{text} {{"vendor": 1, "total": "{text}"}}"#);
    for reply in [&fits, &fails] {
        let line = json!({"id": text, "reply": reply}).to_string();
        for (command, input) in [
            ("parse --schema invoice.yaml --explain", reply),
            ("parse --schema invoice.yaml --stream", reply),
            ("parse --schema invoice.yaml --jsonl", &line),
            ("extract", reply),
            ("extract --field total", reply),
        ] {
            // With colours on, nothing is stripped on the way out.
            let ran = finish(Folder::new().command(command).env("CLICOLOR_FORCE", "1"), input);
            let shown = ran.stdout + &without_colours(&ran.stderr);
            assert!(!shown.is_empty() && !shown.contains(CONTROLS), "{command}: {shown:?}");
        }
    }
    assert_eq!(run(PARSE, fits).json()["vendor"], text);
}

fn without_colours(text: &str) -> String {
    let mut parts = text.split("\u{1b}[");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |plain, part| {
        plain + part.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('m').unwrap()
    })
}

#[test]
fn no_color_turns_colours_off() {
    let folder = Folder::new();
    let mut command = folder.command(PARSE);
    assert_has(&finish(command.env("CLICOLOR_FORCE", "1"), "{").stderr, "\u{1b}[");
    let plain = finish(command.env("NO_COLOR", "1"), "{");
    assert!(!plain.failure(1, "truncated").contains('\u{1b}'));
}
