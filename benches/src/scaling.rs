//! What ten times the input costs.

use std::hint::black_box;

use replyform::{Parser, Structured};
use replyform_benches::hostile;
use replyform_benches::timing::{Job, interleaved, table};
use replyform_benches::workloads::{actions, invoice, reasoned, styles};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

fn growth<T: DeserializeOwned>(parser: &Parser<T>, replies: [&String; 2]) -> (f64, f64) {
    let times =
        interleaved(&replies.map(|reply| {
            Box::new(move || drop(black_box(parser.parse(black_box(reply))))) as Job<'_>
        }));
    (times[0], times[1] / times[0])
}

pub fn workloads() {
    fn row<T: Structured + Serialize>(name: &str, make: fn(usize) -> T) {
        let (parser, [small, large]) =
            (Parser::<T>::new(), [30_000, 300_000].map(|bytes| styles(&json!(make(bytes)))));
        let cells = small
            .iter()
            .zip(&large)
            .map(|((_, small), (_, large))| format!("{:.1}", growth(&parser, [small, large]).1));
        println!("| {name} | {} |", cells.collect::<Vec<_>>().join(" | "));
    }
    table(
        "Time for 300 KB, as a multiple of the time for 30 KB.",
        &["Workload", "Clean", "Fenced", "Messy"],
    );
    row("Invoice", invoice);
    row("Long string", reasoned);
    row("Tagged unions", actions);
}

pub fn hostile() {
    table("Hostile replies.", &["Reply", "Outcome", "Time", "For 10x the reply"]);
    for case in hostile::all() {
        let outcomes = case.replies.each_ref().map(|reply| {
            case.parser
                .parse(reply)
                .map_or_else(|error| format!("`{}`", error.kind()), |_| "value".to_owned())
        });
        assert_eq!(outcomes[0], outcomes[1], "{}", case.name);
        let (time, growth) = growth(&case.parser, case.replies.each_ref());
        println!("| {} | {} | {:.3} ms | {growth:.1}x |", case.name, outcomes[0], time * 1e3);
    }
}
