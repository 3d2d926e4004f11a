//! `extract`.

use crate::support::run;

const RESULTS: &str =
    r#"Found these: {"results":[{"url":"a"},{"url":"b"}],"order":{"id":7}} Enjoy!"#;

#[test]
fn prints_the_document_formatted() {
    assert_eq!(
        run("extract", "```json\n{b: [1], a: 2}\n```").text(),
        "{\n  \"b\": [\n    1\n  ],\n  \"a\": 2\n}\n"
    );
}

#[test]
fn picks_by_field_or_path() {
    for (flags, printed) in [
        ("--field url", "a\n"),
        ("--field url --all", "a\nb\n"),
        ("--field url --all --json", "\"a\"\n\"b\"\n"),
        ("--field order", "{\"id\":7}\n"),
        ("--path order.id", "7\n"),
        ("--path results.1.url", "b\n"),
        ("--path Order.id", "null\n"),
        ("--field title", "null\n"),
        ("--field title --all", "null\n"),
    ] {
        assert_eq!(run(&format!("extract {flags}"), RESULTS).text(), printed, "{flags}");
    }
}

#[test]
fn several_documents_are_ambiguous_except_with_all() {
    let two = r#"First {"url": "a"} and then {"url": "b"}"#;
    run("extract --field url", two).failure(1, "ambiguous");
    assert_eq!(run("extract --field url --all", two).text(), "a\nb\n");
}

#[test]
fn no_json_or_cut_off_json_is_an_error() {
    for command in ["extract", "extract --field url", "extract --field url --all"] {
        run(command, "Nothing here.").failure(1, "no_json");
        run(command, r#"{"url": "a", "more": ["#).failure(1, "truncated");
    }
    run("extract gone.txt", "").failure(2, "input");
}

#[test]
fn a_string_is_quoted_where_bare_it_could_mislead() {
    let lines = r#"{"note": "one\n\ttwo"}"#;
    assert_eq!(run("extract --field note", lines).text(), "one\n\ttwo\n");
    assert_eq!(run("extract --field note --all", lines).text(), "\"one\\n\\ttwo\"\n");
    let controls = r#"{"note": "\u001b[2J\u009b"}"#;
    assert_eq!(run("extract --field note", controls).text(), "\"\\u001b[2J\\u009b\"\n");
}

#[test]
fn first_gives_the_first_match_in_any_document() {
    let three = r#"Sent {"id": 1}, got {"hit": {"url": "a"}, "url": "b"} and then {"url": "c"}"#;
    assert_eq!(run("extract --field url --first", three).text(), "a\n");
    assert_eq!(run("extract --field url --first --json", three).text(), "\"a\"\n");
    assert_eq!(run("extract --field title --first", three).text(), "null\n");
    run("extract --field url --first", "Nothing here.").failure(1, "no_json");
    run("extract --field url --first", r#"{"url": "a"} {"url": "#).failure(1, "truncated");
    for flags in ["--first", "--first --path url", "--first --all --field url"] {
        let ran = run(&format!("extract {flags}"), three);
        assert_eq!((ran.code, ran.stdout.as_str()), (2, ""), "{flags}");
    }
}
