use replyform::Structured;
use serde::Deserialize;

#[derive(Deserialize, Structured)]
#[serde(rename_all = "Loud")]
struct Shout {
    value: u8,
}

fn main() {
    replyform::schemars::schema_for!(Shout);
}
