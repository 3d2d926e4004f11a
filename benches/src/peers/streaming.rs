//! A stream fed four bytes at a time, beside a parser that reads each prefix afresh.

use std::fmt::Debug;
use std::hint::black_box;

use jiter::{JsonValue, PartialMode};
use replyform::{Parser, Structured};
use replyform_benches::timing::{Job, interleaved, table};
use replyform_benches::workloads::{invoice, reasoned};
use serde::Serialize;
use serde_json::json;

use super::contenders::from_jiter;

const CHUNK: usize = 4;

pub fn compare() {
    table(
        "Streaming in 4-byte chunks.",
        &[
            "Workload",
            "30 KB / 3 KB",
            "300 KB / 30 KB",
            "jiter on each prefix / replyform, at 30 KB",
            "The same, taking each event by value",
        ],
    );
    row("Invoice", invoice);
    row("Long string", reasoned);
}

fn row<T: Structured + Serialize + PartialEq + Debug>(name: &str, make: fn(usize) -> T) {
    let parser = Parser::<T>::new();
    let streamed = |reply: &str| {
        let mut stream = parser.stream();
        for chunk in reply.as_bytes().chunks(CHUNK) {
            for event in &stream.push(chunk) {
                black_box(event);
            }
        }
        stream.finish()
    };
    let streamed_by_value = |reply: &str| {
        let mut stream = parser.stream();
        for chunk in reply.as_bytes().chunks(CHUNK) {
            for event in stream.push(chunk) {
                black_box(&event);
            }
        }
        stream.finish()
    };
    let values = [3_000, 30_000, 300_000].map(make);
    let replies = values.each_ref().map(|value| json!(value).to_string());
    for (reply, value) in replies.iter().zip(&values) {
        assert_eq!(streamed(reply).as_ref(), Ok(value));
        assert_eq!(streamed_by_value(reply).as_ref(), Ok(value));
    }
    let middle = replies[1].as_bytes();
    let prefix = |end: usize| {
        JsonValue::parse_with_config(
            &middle[..end.min(middle.len())],
            false,
            PartialMode::TrailingStrings,
        )
    };
    assert_eq!(
        from_jiter(&prefix(usize::MAX).expect("jiter reads the whole reply")),
        json!(values[1])
    );
    let mut jobs: Vec<Job<'_>> = replies
        .iter()
        .map(|reply| Box::new(|| drop(black_box(streamed(reply)))) as Job<'_>)
        .collect();
    jobs.push(Box::new(|| {
        (1..=middle.len().div_ceil(CHUNK))
            .for_each(|chunks| drop(black_box(prefix(chunks * CHUNK))))
    }));
    jobs.push(Box::new(|| drop(black_box(streamed_by_value(&replies[1])))));
    let times = interleaved(&jobs);
    println!(
        "| {name} | {:.1} | {:.1} | {:.0} | {:.0} |",
        times[1] / times[0],
        times[2] / times[1],
        times[3] / times[1],
        times[3] / times[4]
    );
}
