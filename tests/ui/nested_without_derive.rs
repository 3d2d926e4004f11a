use replyform::Structured;
use serde::Deserialize;

#[derive(Deserialize, Structured)]
struct Invoice {
    vendor: Vendor,
    #[structured(length(max = 9))]
    lines: Vec<Line>,
}

#[derive(Deserialize)]
struct Vendor;

#[derive(Deserialize)]
struct Line;

fn main() {
    let _ = replyform::instructions::<Invoice>();
    let _ = replyform::instructions::<Line>();
}
