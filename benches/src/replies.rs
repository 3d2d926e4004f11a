//! Our own time on replies as models write them, as a multiple of `serde_json::from_str` on the clean value.

use std::fmt::Debug;
use std::hint::black_box;

use replyform::{Parser, Structured};
use replyform_benches::timing::{Job, interleaved, table};
use replyform_benches::workloads::{Invoice, actions, invoice, reasoned, shuffled, styles};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// The file of logged replies: a JSON object a line, with `id`, `schema`, `reply` and `expect.value`.
const LOGGED: &str = "REPLYFORM_REPLIES";

/// Each frame has the answer in place of its `@`.
const FRAMES: [(&str, &str); 3] = [
    (
        "chatty",
        "Sure! I went through the document (all 3 pages) and here's what I found:\n\n```json\n@\n```\n\n\
         The vendor calls itself \"Harbour Timber\" in the footer [1], and the total includes VAT. \
         Let me know if you'd like anything changed!",
    ),
    ("`js` fence", "```js\nconst answer = @;\n```"),
    (
        "reasoning first",
        "<think>\nThe user wants {the fields}. Let me read the \"lines\" one by one.\n</think>\n\n@",
    ),
];

fn ratios<T: DeserializeOwned>(clean: &str, jobs: Vec<Job<'_>>) -> Vec<f64> {
    let reference: Job<'_> =
        Box::new(|| drop(black_box(serde_json::from_str::<T>(black_box(clean)))));
    let mut all = vec![reference];
    for job in jobs {
        all.push(job);
    }
    let times = interleaved(&all);
    times[1..].iter().map(|time| time / times[0]).collect()
}

fn parsing<'a, T: DeserializeOwned>(parser: &'a Parser<T>, reply: &'a str) -> Job<'a> {
    Box::new(move || drop(black_box(parser.parse(black_box(reply)))))
}

fn shown(ratios: &[f64]) -> String {
    Vec::from_iter(ratios.iter().map(|ratio| format!("{ratio:.2}"))).join(" | ")
}

pub fn framed() {
    let names = styles(&Value::Null).map(|(name, _)| name).into_iter().chain(FRAMES.map(|it| it.0));
    table(
        "`parse`, as a multiple of serde_json",
        &Vec::from_iter(["Workload"].into_iter().chain(names)),
    );
    for (size, bytes) in [("300 B", 300), ("3 KB", 3_000), ("300 KB", 300_000)] {
        row(&format!("Invoice, {size}"), &invoice(bytes), Value::clone);
    }
    row("Long string, 3 KB", &reasoned(3_000), Value::clone);
    row("Tagged unions, 3 KB", &actions(3_000), Value::clone);
    row("Shuffled keys, 3 KB", &invoice(3_000), |json| shuffled(json, &mut 1));
}

fn row<T: Structured + Serialize + PartialEq + Debug>(
    workload: &str,
    expected: &T,
    arrange: fn(&Value) -> Value,
) {
    let (parser, styles) = (Parser::<T>::new(), styles(&arrange(&json!(expected))));
    let clean = styles[0].1.clone();
    let framed = FRAMES.map(|(_, frame)| frame.replace('@', &clean));
    let replies = Vec::from_iter(styles.map(|(_, reply)| reply).into_iter().chain(framed));
    for reply in &replies {
        assert_eq!(parser.parse(reply).as_ref(), Ok(expected), "{workload}");
    }
    let jobs = replies.iter().map(|reply| parsing(&parser, reply)).collect();
    println!("| {workload} | {} |", shown(&ratios::<T>(&clean, jobs)));
}

pub fn reports() {
    let columns = ["Style", "`parse`", "With one check", "`report`", "`report` and its repairs"];
    table("The 3 KB invoice, as a multiple of serde_json", &columns);
    let (parser, styles) = (Parser::<Invoice>::new(), styles(&json!(invoice(3_000))));
    let checked = parser.clone().check(|invoice, findings| {
        if invoice.total > 1e6 {
            findings.error("total", "too large");
        }
    });
    for (style, reply) in &styles {
        assert_eq!(checked.parse(reply), Ok(invoice(3_000)));
        let report = || parser.report(black_box(reply)).expect("the invoice is read");
        let jobs = vec![
            parsing(&parser, reply),
            parsing(&checked, reply),
            Box::new(move || drop(black_box(report()))),
            Box::new(move || _ = black_box(report().repairs().len())),
        ];
        println!("| {style} | {} |", shown(&ratios::<Invoice>(&styles[0].1, jobs)));
    }
}

/// The replies that state a value which is at least half their length, each read into a `Value`.
pub fn logged() {
    let Some(path) = std::env::var_os(LOGGED) else {
        return println!("\nTo time logged replies, set {LOGGED} to a file of them.");
    };
    let lines = std::fs::read_to_string(path).expect("the file of replies is readable");
    let mut timed = Vec::new();
    for line in lines.lines() {
        let case: Value = serde_json::from_str(line).expect("each line is JSON");
        let (Some(reply), Some(value)) = (case["reply"].as_str(), case["expect"].get("value"))
        else {
            continue;
        };
        let (parser, clean) =
            (Parser::from_schema(&case["schema"]).expect("the schema is valid"), value.to_string());
        if 2 * clean.len() >= reply.len() {
            assert!(parser.parse(reply).is_ok(), "{} is refused", case["id"]);
            timed.push((
                ratios::<Value>(&clean, vec![parsing(&parser, reply)])[0],
                case["id"].clone(),
            ));
        }
    }
    timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    table(
        "Logged replies, as a multiple of serde_json",
        &["Replies", "Median", "90th percentile", "Slowest"],
    );
    let at = |percent: usize| timed[(timed.len() * percent).div_ceil(100) - 1].0;
    println!("| {} | {} |\n", timed.len(), shown(&[at(50), at(90), at(100)]));
    for (ratio, id) in timed.iter().rev() {
        eprintln!("{ratio:.2} {id}");
    }
}

pub fn setup() {
    let times = interleaved(&[Box::new(|| {
        drop(black_box(Parser::<Invoice>::try_new().expect("the invoice is usable")))
    })]);
    println!("\nBuilding the invoice's parser, its schema included: {:.0} µs", times[0] * 1e6);
}
