//! Three turns of a chat that drops each tool response, and still knows the ids in them.
//!
//! The replies are scripted, so it needs no server: no model wrote them.

use replyform_client::{Client, ScriptedModel};
use replyform_core::{Message, Question};
use replyform_flow::{Rules, ToolHistory, read_response};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const RULES: &str = "
createOrder:
  scalars: {orderId: data.id, orderStatus: data.status}
  failed_when: {path: error}
searchProducts:
  collections:
    - {path: data.items, keys: {productId: id, productName: name}, limit: 5}
";

/// What the user says, the tool that the application calls for it, and that tool's response.
const TURNS: [(&str, &str, &str); 3] = [
    (
        "Find me a blue T-shirt.",
        "searchProducts",
        r#"{"data": {"items": [{"id": "prod_01", "name": "Blue T-Shirt", "sizes": ["S", "M"]}]}}"#,
    ),
    (
        "Order it.",
        "createOrder",
        r#"{"data": {"id": 88210000000000000000001, "status": "pending", "lines": []}}"#,
    ),
    ("Order another, and tell me my order number.", "createOrder", r#"{"error": "sold out"}"#),
];

fn model() -> ScriptedModel {
    ScriptedModel::new([
        "There is a Blue T-Shirt.",
        "It is ordered.",
        "It is now sold out. Your first order is 88210000000000000000001.",
    ])
}

fn chat(model: &ScriptedModel) -> Result<()> {
    let (client, rules) = (Client::scripted(model).into_blocking()?, RULES.parse::<Rules>()?);
    // Both serialize, so they can wait in a session's store between messages.
    let (mut kept, mut messages) = (ToolHistory::new(), Vec::new());

    for (said, action, response) in TURNS {
        for unmatched in kept.capture(&rules, action, &read_response(response)?) {
            eprintln!("{action}: {unmatched}");
        }
        // The block and the response are data, so they go in the user's message, for this turn only.
        let question = Question::new(format!("{kept}\n\n{action} gave: {response}\n\n{said}"))
            .instructions("You help the customers of a shop.")
            .history(messages.clone());
        let reply = client.ask_text(question)?.into_value();
        println!("> {said}\n{reply}\n");
        messages.extend([Message::user(said), Message::assistant(reply)]);
    }
    println!("{kept}");
    Ok(())
}

fn main() -> Result<()> {
    chat(&model())
}

#[test]
fn the_last_turn_has_the_history_and_the_ids_but_no_earlier_response() {
    let model = model();
    chat(&model).unwrap();
    let requests = model.requests();
    let sent = Vec::from_iter(requests[2].messages().iter().map(Message::content));
    assert_eq!(sent[1..5], [TURNS[0].0, "There is a Blue T-Shirt.", TURNS[1].0, "It is ordered."]);
    assert!(sent[5].contains("productId: prod_01"));
    assert!(sent[5].contains("orderId: 88210000000000000000001"));
    assert!(!sent.concat().contains("sizes"));
}
