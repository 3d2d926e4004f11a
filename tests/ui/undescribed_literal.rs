use replyform::Structured;
use serde::Deserialize;

#[derive(Deserialize, Structured)]
#[structured(literal)]
enum Verdict {
    /// The same item.
    Same,
    Different,
    #[serde(skip)]
    Internal,
}

fn main() {
    replyform::schemars::schema_for!(Verdict);
}
