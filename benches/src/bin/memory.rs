//! Peak memory of a parse. A program of its own, since counting allocations distorts timings.

use peak_alloc::PeakAlloc;
use replyform::{Parser, Structured};
use replyform_benches::timing::table;
use replyform_benches::workloads::{actions, invoice, reasoned, styles};
use replyform_benches::{documents, hostile};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// The most bytes held during the parse, less those of its result, for each byte of the reply.
fn overhead<T: DeserializeOwned>(parser: &Parser<T>, reply: &str) -> String {
    HEAP.reset_peak_usage();
    let result = parser.parse(reply);
    let beyond = HEAP.peak_usage() - HEAP.current_usage();
    drop(result);
    format!("{:.1}", beyond as f64 / reply.len() as f64)
}

fn rows<T: Structured + Serialize>(name: &str, make: fn(usize) -> T) {
    let parser = Parser::<T>::new();
    for (size, bytes) in [("3 KB", 3_000), ("300 KB", 300_000)] {
        let cells = styles(&json!(make(bytes))).map(|(_, reply)| overhead(&parser, &reply));
        println!("| {name}, {size} | {} |", cells.join(" | "));
    }
}

fn main() {
    table(
        "Peak memory beyond the result, as a multiple of the reply.",
        &["Workload", "Clean", "Fenced", "Messy"],
    );
    rows("Invoice", invoice);
    rows("Long string", reasoned);
    rows("Tagged unions", actions);
    table("Peak memory, as a multiple of a long document.", &["Work", "1 MB", "10 MB"]);
    for (name, work) in documents::WORK {
        let peaks = [1_000_000, 10_000_000].map(documents::contract).map(|text| {
            let before = HEAP.current_usage();
            HEAP.reset_peak_usage();
            work(&text);
            format!("{:.1}", (HEAP.peak_usage() - before) as f64 / text.len() as f64)
        });
        println!("| {name} | {} |", peaks.join(" | "));
    }
    table("Peak memory beyond the result, for hostile replies.", &["Reply", "1x", "10x"]);
    for case in hostile::all() {
        println!(
            "| {} | {} |",
            case.name,
            case.replies.each_ref().map(|reply| overhead(&case.parser, reply)).join(" | ")
        );
    }
}
