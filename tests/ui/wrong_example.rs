use replyform::Structured;
use serde::Deserialize;

#[derive(Deserialize, Structured)]
struct Order {
    #[structured(example = "three")]
    count: u8,
    #[structured(example = 1042)]
    id: Option<String>,
    #[structured(example = "gift")]
    tags: Vec<String>,
}

fn main() {}
