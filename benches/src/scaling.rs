//! What ten times the input costs.

use std::hint::black_box;

use replyform::{Parser, Reply, Structured};
use replyform_benches::timing::{Job, interleaved, table};
use replyform_benches::workloads::{actions, invoice, reasoned, styles};
use replyform_benches::{documents, hostile};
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

pub fn documents() {
    table("Long documents.", &["Work", "1 MB", "For 10 MB"]);
    let texts = [1_000_000, 10_000_000].map(documents::contract);
    for (name, work) in documents::WORK {
        let jobs =
            texts.each_ref().map(|text| Box::new(move || _ = black_box(work(text))) as Job<'_>);
        let times = interleaved(&jobs);
        println!("| {name} | {:.0} ms | {:.1}x |", times[0] * 1e3, times[1] / times[0]);
    }
}

/// The other reply is reversed, and differs in every item, so that none is paired by equality.
pub fn doubt() {
    type Item = fn(usize, usize) -> serde_json::Value;
    let lists: [(&str, Item); 2] = [
        ("Distinct items", |at, qty| json!({"name": format!("part {at}"), "qty": at % 7 + qty})),
        ("Items all alike", |_, qty| json!({"name": "part", "qty": qty})),
    ];
    table("Doubt with two replies.", &["List", "1,000 items", "For 10,000"]);
    let parser = Parser::from_schema(&json!({"type": "array"})).expect("the schema is valid");
    for (name, item) in lists {
        let job = |items: usize| {
            let first = json!(Vec::from_iter((0..items).map(|at| item(at, 1)))).to_string();
            let other = json!(Vec::from_iter((0..items).rev().map(|at| item(at, 2)))).to_string();
            let parser = &parser;
            Box::new(move || {
                let doubt = parser.doubt(Reply::new(&first).source(&first), &[Reply::new(&other)]);
                black_box(doubt.expect("the reply fits"));
            }) as Job<'_>
        };
        let times = interleaved(&[job(1_000), job(10_000)]);
        println!("| {name} | {:.1} ms | {:.1}x |", times[0] * 1e3, times[1] / times[0]);
    }
}
