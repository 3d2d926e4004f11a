//! Each parser's time, as a multiple of `serde_json::from_str` on the clean form.

use std::fmt::Debug;
use std::hint::black_box;

use replyform::Structured;
use replyform_benches::timing::{Job, interleaved, table};
use replyform_benches::workloads::{actions, invoice, reasoned, shuffled, styles};
use serde::Serialize;
use serde_json::{Value, json};

use super::contenders::{self, Contender, NAMES};

pub fn compare() {
    let columns: Vec<&str> = ["Workload", "Style"].into_iter().chain(NAMES).collect();
    table(
        "Time, as a multiple of serde_json. In brackets: it did not give the value. A dash: not timed.",
        &columns,
    );
    for (size, bytes) in [("300 B", 300), ("3 KB", 3_000), ("300 KB", 300_000)] {
        rows(&format!("Invoice, {size}"), &invoice(bytes), Value::clone);
    }
    for (size, bytes) in [("3 KB", 3_000), ("300 KB", 300_000)] {
        rows(&format!("Long string, {size}"), &reasoned(bytes), Value::clone);
    }
    rows("Tagged unions, 3 KB", &actions(3_000), Value::clone);
    rows("Shuffled keys, 3 KB", &invoice(3_000), |json| shuffled(json, &mut 1));
}

fn rows<T: Structured + Serialize + PartialEq + Debug>(
    workload: &str,
    expected: &T,
    arrange: impl Fn(&Value) -> Value,
) {
    let styles = styles(&arrange(&json!(expected)));
    let (clean, contenders) = (&styles[0].1, contenders::all::<T>());
    assert_eq!(
        &serde_json::from_str::<T>(clean).expect("the reference reads the clean form"),
        expected
    );
    for (style, reply) in &styles {
        let takes = |contender: &Contender<T>| reply.len() <= contender.longest;
        let is_right = contenders.each_ref().map(|contender| {
            takes(contender) && (contender.result)(reply).as_ref() == Some(expected)
        });
        assert!(is_right[0], "replyform misread {workload}, {style}");
        let timed: Vec<usize> = (0..contenders.len())
            .filter(|index| {
                is_right[*index] || (contenders[*index].repairs && takes(&contenders[*index]))
            })
            .collect();
        // Parsers a hundred times slower would otherwise leave the close ones few rounds and a cold cache.
        let mut cells = vec!["-".to_owned(); contenders.len()];
        for group in timed.chunk_by(|a, b| (*a < 4) == (*b < 4)) {
            let mut jobs: Vec<Job<'_>> =
                vec![Box::new(|| drop(black_box(serde_json::from_str::<T>(black_box(clean)))))];
            jobs.extend(
                group.iter().map(|index| Box::new(|| (contenders[*index].run)(reply)) as Job<'_>),
            );
            let times = interleaved(&jobs);
            for (index, time) in group.iter().zip(&times[1..]) {
                let ratio = time / times[0];
                let ratio = format!("{ratio:.*}", if ratio < 10.0 { 2 } else { 0 });
                cells[*index] = if is_right[*index] { ratio } else { format!("({ratio})") };
            }
        }
        println!("| {workload} | {style} | {} |", cells.join(" | "));
    }
}
