//! A tool call that is read from a model's text as it arrives.

use std::hint::black_box;

use replyform::Tools;
use replyform_benches::timing::{Job, interleaved, table};
use serde_json::{Value, json};

/// About one token.
const PIECE: usize = 4;
const LINE: &str = "if (a < b && items[0]) { print(\"<li>it's here</li>\"); }\n";

type Write = fn(&str) -> String;

const FORMATS: [(&str, Write); 3] = [
    ("JSON", |file| {
        let call = format!(r#"{{"name": "write", "arguments": {}}}"#, json!({"content": file}));
        format!("<tool_call>{call}</tool_call>")
    }),
    ("Tags", |file| {
        format!("<function=write>\n<parameter=content>\n{file}\n</parameter>\n</function>")
    }),
    ("Python", |file| format!("[write(content={})]", json!(file))),
];

/// Takes every event, and then the checked call.
fn stream(tools: &Tools<Value>, reply: &str) -> Value {
    let mut reader = tools.reader();
    reply.as_bytes().chunks(PIECE).for_each(|piece| drop(black_box(reader.push(piece))));
    black_box(reader.end_input());
    let calls = reader.finish().and_then(|reply| tools.parse(reply));
    calls.and_then(|mut calls| calls.remove(0).into_value()).expect("the call is sound")
}

pub fn streamed() {
    let definitions = json!({"write": {"properties": {"content": {"type": "string"}}}});
    let tools = &Tools::from_definitions(&definitions).expect("the tool is valid");
    table(
        "A call with a file in it, streamed from text in pieces of 4 bytes.",
        &["Format", "100 KB", "Against reading it whole", "For 1 MB"],
    );
    for (name, write) in FORMATS {
        let files = [100_000, 1_000_000].map(|bytes| LINE.repeat(bytes / LINE.len()));
        let [small, large] = &files.each_ref().map(|file| write(file));
        assert_eq!(stream(tools, small)["content"], files[0], "{name}");
        let jobs: [Job<'_>; 3] = [
            Box::new(|| drop(black_box(stream(tools, small)))),
            Box::new(|| drop(black_box(tools.parse(small)))),
            Box::new(|| drop(black_box(stream(tools, large)))),
        ];
        let times = interleaved(&jobs);
        let (whole, growth) = (times[0] / times[1], times[2] / times[0]);
        println!("| {name} | {:.1} ms | {whole:.1}x | {growth:.1}x |", times[0] * 1e3);
    }
}
