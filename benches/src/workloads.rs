//! The answers that are timed, and the three ways in which each is written.

use replyform::Structured;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, PartialEq, Serialize, Deserialize, Structured)]
pub struct Invoice {
    #[structured(length(min = 1, max = 200))]
    vendor: String,
    reference: Option<String>,
    currency: Currency,
    paid: bool,
    items: Vec<Line>,
    #[structured(range(min = 0.0))]
    pub total: f64,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, Structured)]
#[serde(rename_all = "UPPERCASE")]
enum Currency {
    Usd,
    Eur,
    Gbp,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, Structured)]
struct Line {
    #[structured(length(max = 200))]
    description: String,
    #[structured(range(min = 1, max = 10_000))]
    quantity: u32,
    #[structured(range(min = 0.0, max = 1e6))]
    unit_price: f64,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, Structured)]
pub struct Reasoned {
    reasoning: String,
    answer: i64,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, Structured)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Action {
    Refund { order_id: String, amount: f64 },
    Escalate { team: String, note: String },
    Close,
}

/// An invoice whose compact JSON is about `bytes` long.
pub fn invoice(bytes: usize) -> Invoice {
    const GOODS: [&str; 5] = [
        "Oak shelf, 80 cm",
        "Brass hinge",
        "Wood glue, waterproof, 500 ml",
        "Delivery",
        "Sandpaper, fine grain",
    ];
    let line = |index: usize| Line {
        description: format!("{} no. {}", GOODS[index % GOODS.len()], index % 90 + 10),
        quantity: (index * 7 % 40 + 1) as u32,
        unit_price: (index * 137 % 9000 + 125) as f64 / 100.0,
    };
    let items = (0..(bytes - 80) / 74).map(line).collect();
    Invoice {
        vendor: "Harbour Timber Ltd".into(),
        reference: Some("HT-20418".into()),
        currency: Currency::Eur,
        paid: false,
        items,
        total: 1204.75,
    }
}

/// One long string, with a line break or a pair of quotes about every 50 bytes.
pub fn reasoned(bytes: usize) -> Reasoned {
    let step = |index: usize| {
        format!(
            "Step {}: the ledger lists \"item {}\" twice, so one of the two entries is taken off the running total, which leaves the sum as it was in the order.\n",
            index % 90 + 10,
            index % 9
        )
    };
    Reasoned { reasoning: (0..bytes / 150).map(step).collect(), answer: 42 }
}

pub fn actions(bytes: usize) -> Vec<Action> {
    let action = |index: usize| match index % 3 {
        0 => Action::Refund {
            order_id: format!("ord_{}", 1000 + index % 9000),
            amount: (index % 500) as f64 + 0.25,
        },
        1 => Action::Escalate {
            team: "billing".into(),
            note: "The customer was charged twice".into(),
        },
        _ => Action::Close,
    };
    (0..bytes / 50).map(action).collect()
}

/// `value` with the keys of each object in another order, which differs from one to the next.
pub fn shuffled(value: &Value, turn: &mut usize) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| shuffled(item, turn)).collect(),
        Value::Object(members) => {
            let mut members: Vec<_> =
                members.iter().map(|(key, inner)| (key.clone(), shuffled(inner, turn))).collect();
            for last in (1..members.len()).rev() {
                *turn = turn
                    .wrapping_mul(6_364_136_223_846_793_005)
                    .wrapping_add(1_442_695_040_888_963_407);
                members.swap(last, (*turn >> 33) % (last + 1));
            }
            Value::Object(members.into_iter().collect())
        }
        scalar => scalar.clone(),
    }
}

/// The reply as clean, fenced and messy text. The clean form is compact JSON.
pub fn styles(value: &Value) -> [(&'static str, String); 3] {
    let fenced = format!(
        "Here is what I found in the document:\n\n```json\n{value}\n```\n\nTell me if you need anything else."
    );
    [("clean", value.to_string()), ("fenced", fenced), ("messy", messy(value))]
}

/// Single quotes, bare keys, trailing commas and quoted integers throughout, and a comment on each
/// member of the outermost container's first eight.
fn messy(value: &Value) -> String {
    fn write(value: &Value, is_outermost: bool) -> String {
        let ended = |(index, member): (usize, String)| {
            member + if is_outermost && index < 8 { ", // as stated\n" } else { "," }
        };
        match value {
            Value::Object(members) => {
                let members =
                    members.iter().map(|(key, inner)| format!("{key}:{}", write(inner, false)));
                format!("{{{}}}", members.enumerate().map(ended).collect::<String>())
            }
            Value::Array(items) => format!(
                "[{}]",
                items
                    .iter()
                    .map(|item| write(item, false))
                    .enumerate()
                    .map(ended)
                    .collect::<String>()
            ),
            Value::String(text) => format!("'{}'", text.replace('\n', "\\n")),
            Value::Number(number) if number.is_i64() => format!("'{number}'"),
            other => other.to_string(),
        }
    }
    write(value, true)
}
