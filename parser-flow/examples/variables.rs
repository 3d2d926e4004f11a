//! Carries a reply, and one field of it, into the next prompt.

use replyform_core::extract;
use replyform_flow::Variables;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let reply = r#"I placed it: {"order": {"id": "ord_8821", "total": 42.5}}"#;

    let mut variables = Variables::new(["orderId", "confirmation"])?;
    variables.store_text("confirmation", reply)?;
    variables.store_field("orderId", extract(reply)?.value(), "order.id")?;
    println!("{}", variables.render("Track order {{ orderId }}. You said: {{ confirmation }}")?);

    if let Err(error) = variables.store_text("orderID", reply) {
        println!("{error}");
    }
    Ok(())
}
