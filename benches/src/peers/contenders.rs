//! The parsers that are compared, each with the way to check what it gave.

use std::hint::black_box;

use jiter::JsonValue;
use replyform::{Parser, Structured};
use serde_json::Value;

use super::baml::Baml;

pub const NAMES: [&str; 8] = [
    "replyform",
    "Value + jsonschema",
    "jiter",
    "sonic-rs",
    "llm_json",
    "jsonrepair",
    "tryparse",
    "psy-jsonish",
];

type Reader<R> = Box<dyn Fn(&str) -> R>;

pub struct Contender<T> {
    pub run: Reader<()>,
    pub result: Reader<Option<T>>,
    /// Whether it sets out to read what is not JSON, so that its time counts even where it fails.
    pub repairs: bool,
    /// The longest reply that it is given, in bytes.
    pub longest: usize,
}

/// `parse` is what is timed; `typed` turns its result into a `T` for the check alone.
fn contender<T, R>(
    repairs: bool,
    parse: impl Fn(&str) -> Option<R> + 'static,
    typed: impl Fn(R) -> Option<T> + 'static,
) -> Contender<T> {
    let parse = std::rc::Rc::new(parse);
    let checked = parse.clone();
    Contender {
        run: Box::new(move |reply| drop(black_box(parse(black_box(reply))))),
        result: Box::new(move |reply| typed(checked(reply)?)),
        repairs,
        longest: usize::MAX,
    }
}

/// In the order of [`NAMES`].
pub fn all<T: Structured>() -> [Contender<T>; 8] {
    let parser = Parser::<T>::new();
    let validator = jsonschema::validator_for(parser.schema()).expect("the schema is valid");
    let validated = move |reply: &str| {
        serde_json::from_value(
            serde_json::from_str(reply).ok().filter(|value| validator.is_valid(value))?,
        )
        .ok()
    };
    let baml = Baml::for_schema(parser.schema());
    let jiter = Contender {
        run: Box::new(|reply| {
            drop(black_box(JsonValue::parse(black_box(reply.as_bytes()), false)))
        }),
        result: Box::new(|reply| {
            serde_json::from_value(from_jiter(&JsonValue::parse(reply.as_bytes(), false).ok()?))
                .ok()
        }),
        repairs: false,
        longest: usize::MAX,
    };
    let jsonish = contender(
        true,
        move |reply| baml.parse(reply),
        |value| serde_json::from_value(serde_json::to_value(value).ok()?).ok(),
    );
    [
        contender(true, move |reply| parser.parse(reply).ok(), Some),
        contender(false, validated, Some),
        jiter,
        contender(false, |reply| sonic_rs::from_str(reply).ok(), Some),
        contender(
            true,
            |reply| {
                serde_json::from_str(&llm_json::repair_json(reply, &Default::default()).ok()?).ok()
            },
            Some,
        ),
        contender(
            true,
            |reply| {
                serde_json::from_str(
                    &jsonrepair::repair_to_string(reply, &Default::default()).ok()?,
                )
                .ok()
            },
            Some,
        ),
        contender(true, |reply| tryparse::parse(reply).ok(), Some),
        // Its time is quadratic: seconds for each parse of 300 KB.
        Contender { longest: 30_000, ..jsonish },
    ]
}

pub fn from_jiter(value: &JsonValue<'_>) -> Value {
    match value {
        JsonValue::Bool(stated) => (*stated).into(),
        JsonValue::Int(number) => (*number).into(),
        JsonValue::Float(number) => (*number).into(),
        JsonValue::Str(text) => text.as_ref().into(),
        JsonValue::Array(items) => items.iter().map(from_jiter).collect(),
        JsonValue::Object(members) => {
            members.iter().map(|(key, inner)| (key.to_string(), from_jiter(inner))).collect()
        }
        _ => Value::Null,
    }
}
