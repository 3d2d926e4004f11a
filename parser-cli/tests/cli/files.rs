//! Files as people save them.

use serde_json::json;

use crate::support::{Folder, INVOICE, assert_has};

/// `text` with each line ending, byte order mark and encoding, and with no final newline.
fn savings(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    vec![utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), windows.into(), text.trim_end().into()]
}

#[test]
fn every_way_of_saving_gives_the_same_output() {
    let reply = "{\"vendor\": \"Café\n😀\",\n\"total\": 12}\n";
    let line = json!({"id": "é", "reply": reply});
    let body = format!(
        "{:#}\n",
        json!({"message": {"content": reply}, "done": true, "done_reason": "stop"})
    );
    for (command, text) in [
        ("parse --schema invoice.yaml file", reply),
        ("parse --schema invoice.yaml --stream file", reply),
        ("parse --schema invoice.yaml --jsonl file", &format!("{line}\n\n{line}\n")),
        ("parse --schema invoice.yaml --envelope ollama file", &body),
        ("parse --schema evidence.yaml --source file", "Lease\nThe café is let.\n"),
        ("prompt --schema file", INVOICE),
        ("extract file", reply),
    ] {
        let run = |bytes| {
            Folder::new().with("file", bytes).run(command, r#"{"evidence": "café is let"}"#)
        };
        let clean = run(Vec::from(text));
        assert_eq!(clean.code, 0, "{clean:?}");
        for saved in savings(text) {
            assert_eq!(run(saved), clean, "{command}");
        }
    }
}

#[test]
fn a_lone_return_ends_a_json_line() {
    let ran =
        Folder::new().run("parse --jsonl --schema numbers.json", "{\"reply\": \"[]\"}\r".repeat(2));
    assert_eq!((ran.code, ran.lines().len()), (0, 2));
}

#[test]
fn joined_files_may_each_have_a_byte_order_mark() {
    let ran = Folder::new()
        .run("parse --jsonl --schema numbers.json", "\u{feff}{\"reply\": \"[]\"}\n".repeat(2));
    assert_eq!((ran.code, ran.lines().len()), (0, 2));
}

#[test]
fn other_bytes_get_a_message_with_their_place() {
    let folder = Folder::new().with("latin1", b"{\"vendor\":\n\"Caf\xe9\"}");
    for command in [
        "parse --schema invoice.yaml latin1",
        "parse --schema invoice.yaml --envelope ollama latin1",
        "parse --schema invoice.yaml --source latin1",
        "extract latin1",
    ] {
        let message = "latin1: line 2, column 5: the text is not valid UTF-8";
        assert_has(folder.run(command, "").failure(2, "input"), message);
    }
}
