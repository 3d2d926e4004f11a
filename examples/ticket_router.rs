//! Routes support tickets over an enum with data, so that each route has just the fields it needs.

use replyform::Structured;
use serde::Deserialize;

/// What to do with a support ticket.
#[derive(Deserialize, Structured)]
struct Routing {
    /// What in the ticket decides the route, in a few words.
    evidence: String,
    route: Route,
}

/// Where the ticket goes.
#[derive(Deserialize, Structured)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Route {
    /// The customer wants money back.
    Refund {
        /// The order to refund.
        #[structured(pattern = r"^ord_\d+$", example = "ord_1042")]
        order_id: String,
    },
    /// A person must take over.
    Escalate {
        /// What that person should know first.
        note: String,
    },
    /// There is nothing to do.
    Close,
}

fn main() {
    println!("{}\n", replyform::instructions::<Routing>());
    let replies = [
        r#"{"evidence": "asks for their money", "route": {"kind": "Refund", "orderId": "ord_8821"}}"#,
        "{evidence: 'threatens to sue', route: {kind: escalate, note: 'Mentions a lawyer'}}",
        r#"Done: {"evidence": "says thanks", "route": {"kind": "close"}}"#,
        r#"{"evidence": "wants a refund", "route": {"kind": "refund"}}"#,
    ];
    for reply in replies {
        match replyform::parse(reply) {
            Ok(Routing { evidence, route }) => match route {
                Route::Refund { order_id } => println!("refund {order_id} ({evidence})"),
                Route::Escalate { note } => println!("escalate: {note} ({evidence})"),
                Route::Close => println!("close ({evidence})"),
            },
            Err(error) => println!("ask again, {error}"),
        }
    }
}

#[test]
fn the_type_lints_clean() {
    assert_eq!(replyform::Parser::<Routing>::new().lint().warnings(), Ok(vec![]));
}
