//! One invoice in each notation, beside a serde crate that reads the same text where there is one.

use std::hint::black_box;

use replyform::Parser;
use replyform_benches::timing::{Job, interleaved, table};
use replyform_benches::workloads::{Invoice, invoice};
use serde_json::{Value, json};

type Peer = (&'static str, fn(&str) -> Option<Invoice>);

pub fn compare() {
    table(
        "Other notations. Time for a 3 KB invoice, as a multiple of serde_json on its JSON.",
        &["Notation", "replyform", "Peer", "Its time", "replyform / peer"],
    );
    let (expected, parser) = (invoice(3_000), Parser::<Invoice>::new());
    let value = json!(expected);
    let (clean, yaml, xml) = (value.to_string(), yaml(&value, ""), element("invoice", &value));
    let saphyr: Peer = ("serde-saphyr", |text| serde_saphyr::from_str(text).ok());
    let quick_xml: Peer = ("quick-xml", |text| quick_xml::de::from_str(text).ok());
    let qwen = |key: &str, text: String| format!("<parameter={key}>\n{text}\n</parameter>\n");
    let rows = [
        ("YAML", format!("```yaml\n{yaml}```"), Some((saphyr, &yaml))),
        ("XML", xml.clone(), Some((quick_xml, &xml))),
        (
            "Call in tags",
            format!("<function=Invoice>\n{}</function>", arguments(&value, qwen)),
            None,
        ),
        ("Python", python(&value), None),
        ("Wrapper", json!({"result": value}).to_string(), None),
        ("Full-width", clean.replace("\":", "\"：").replace(",\"", "，\""), None),
    ];
    for (name, reply, peer) in rows {
        assert_eq!(parser.parse(&reply).as_ref(), Ok(&expected), "{name}");
        let mut jobs: Vec<Job<'_>> = vec![
            Box::new(|| drop(black_box(serde_json::from_str::<Invoice>(black_box(&clean))))),
            Box::new(|| drop(black_box(parser.parse(black_box(&reply))))),
        ];
        if let Some(((peer, read), text)) = peer {
            assert_eq!(read(text).as_ref(), Some(&expected), "{peer}");
            jobs.push(Box::new(move || drop(black_box(read(black_box(text))))));
        }
        let times = interleaved(&jobs);
        let beside = peer.zip(times.get(2)).map_or("| |".to_owned(), |(((peer, _), _), time)| {
            format!("{peer} | {:.1} | {:.2}", time / times[0], times[1] / time)
        });
        println!("| {name} | {:.1} | {beside} |", times[1] / times[0]);
    }
    marked();
}

fn marked() {
    let parser = Parser::<u8>::new();
    let reply =
        "The summary keeps the date, and drops two of the names.\n".repeat(54) + "\nVerdict: 6";
    assert_eq!(parser.parse(&reply), Ok(6));
    let times = interleaved(&[Box::new(|| drop(black_box(parser.parse(black_box(&reply)))))]);
    println!("\nA marked number after 3 KB of prose: {:.0} µs", times[0] * 1e6);
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn arguments(value: &Value, write: impl Fn(&str, String) -> String) -> String {
    members(value).map(|(key, inner)| write(key, plain(inner))).collect()
}

fn yaml(value: &Value, indent: &str) -> String {
    let member = |(key, inner): (&String, &Value)| match inner {
        Value::Array(items) => {
            let item = |item| format!("  - {}", yaml(item, "    ").trim_start());
            format!("{key}:\n{}", items.iter().map(item).collect::<String>())
        }
        scalar => format!("{indent}{key}: {}\n", plain(scalar)),
    };
    members(value).map(member).collect()
}

fn element(name: &str, value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(|item| element(name, item)).collect(),
        Value::Object(_) => {
            let inside: String = members(value).map(|(key, inner)| element(key, inner)).collect();
            format!("<{name}>{inside}</{name}>\n")
        }
        scalar => format!("<{name}>{}</{name}>", plain(scalar)),
    }
}

fn python(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(python).collect::<Vec<_>>().join(", "))
        }
        Value::Object(_) => {
            let keywords = members(value).map(|(key, inner)| format!("{key}={}", python(inner)));
            format!("Invoice({})", keywords.collect::<Vec<_>>().join(", "))
        }
        Value::Bool(stated) => if *stated { "True" } else { "False" }.to_owned(),
        scalar => scalar.to_string(),
    }
}
