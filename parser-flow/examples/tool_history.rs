//! Keeps the ids from two tool responses, across messages, without the responses themselves.

use replyform_flow::{Rules, ToolHistory};
use serde_json::json;

const RULES: &str = "
createOrder:
  scalars: {orderId: data.id, orderStatus: data.status}
searchProducts:
  collections:
    - {path: data.items, keys: {productId: id, productName: name}, limit: 5}
";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rules: Rules = RULES.parse()?;
    let shirt = json!({"id": "prod_01", "name": "Blue T-Shirt", "sizes": ["S", "M", "L"]});
    let calls = [
        ("createOrder", json!({"data": {"id": "ord_8821", "status": "pending", "lines": []}})),
        ("searchProducts", json!({"data": {"items": [shirt]}})),
    ];

    // Between messages, the history is a string in the session's store.
    let mut saved = serde_json::to_string(&ToolHistory::new())?;
    for (action, response) in calls {
        let mut history: ToolHistory = serde_json::from_str(&saved)?;
        for unmatched in history.capture(&rules, action, &response) {
            eprintln!("{action}: {unmatched}");
        }
        saved = serde_json::to_string(&history)?;
    }
    println!("{}", serde_json::from_str::<ToolHistory>(&saved)?);
    Ok(())
}
