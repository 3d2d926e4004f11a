use replyform::Structured;
use serde::Deserialize;

#[derive(Deserialize, Structured)]
#[structured(literal, ignore_docs)]
enum Verdict {
    /// For programmers.
    Same,
}

#[derive(Deserialize, Structured)]
struct WithValue {
    #[structured(ignore_docs = false)]
    value: String,
}

fn main() {}
