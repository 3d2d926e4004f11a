//! Doc comments that are for programmers only.
#![allow(dead_code)]

use replyform::{Structured, instructions, schema};
use serde::Deserialize;

/// An order.
#[derive(Deserialize, Structured)]
struct Order {
    /// SECRET: indexed in the orders table.
    #[structured(ignore_docs)]
    id: String,
    /// SECRET
    #[structured(ignore_docs, description = "How many were ordered")]
    count: u8,
    /// What the buyer wrote.
    note: String,
    row: Row,
    action: Action,
}

/// # SECRET heading
#[derive(Deserialize, Structured)]
#[structured(ignore_docs)]
struct Row {
    /// SECRET
    size: Size,
    #[doc = concat!("SECRET", " from a macro")]
    unit: Unit,
}

/// The size on the label.
#[derive(Deserialize, Structured)]
struct Size(u8);

/// SECRET
#[derive(Deserialize, Structured)]
#[structured(ignore_docs)]
enum Unit {
    /// SECRET
    Piece,
    Box,
}

#[derive(Deserialize, Structured)]
#[serde(tag = "kind")]
enum Action {
    /// Send it now.
    Ship,
    /// SECRET
    #[structured(ignore_docs)]
    Hold {
        /// SECRET
        days: u8,
    },
}

#[test]
fn ignored_comments_reach_neither_the_prompt_nor_the_schema_and_all_others_do() {
    for text in [instructions::<Order>(), schema::<Order>().to_string()] {
        assert!(!text.contains("SECRET"), "{text}");
        for kept in ["An order", "How many", "the buyer wrote", "on the label", "Send it now"] {
            assert!(text.contains(kept), "no {kept:?} in {text}");
        }
    }
    assert_eq!(schema::<Unit>()["enum"], serde_json::json!(["Piece", "Box"]));
}
