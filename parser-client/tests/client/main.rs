//! The client against servers on loopback.

mod backends;
#[cfg(feature = "decisions")]
mod decisions;
#[cfg(feature = "eval")]
mod evaluating;
#[cfg(feature = "extractor")]
mod extracting;
mod failures;
mod fallback;
mod hosts;
#[cfg(feature = "eval")]
mod judging;
mod keys;
mod live;
mod providers;
#[cfg(feature = "decisions")]
mod recorded_decisions;
#[cfg(feature = "eval")]
mod rows;
mod scripted;
mod server;
mod streaming;
#[cfg(feature = "eval")]
mod tables;
mod tls;
mod tools;
mod way_out;

use schemars::JsonSchema;
use serde::Deserialize;

/// What a customer ordered.
#[derive(Debug, Deserialize, JsonSchema, PartialEq)]
struct Order {
    /// The product, in one word.
    product: String,
    /// How many of it.
    count: u32,
}

const GOOD: &str = r#"{"product": "pen", "count": 3}"#;
const BAD: &str = r#"{"product": "ink", "count": 3.7}"#;

fn three_pens() -> Order {
    Order { product: "pen".into(), count: 3 }
}
