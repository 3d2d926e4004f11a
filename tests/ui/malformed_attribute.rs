use replyform::Structured;
use serde::Deserialize;

#[derive(Deserialize, Structured)]
struct NoValue {
    #[structured(description)]
    value: String,
}

#[derive(Deserialize, Structured)]
struct NotText {
    #[structured(missing = 0)]
    value: u8,
}

#[derive(Deserialize, Structured)]
struct NoList {
    #[structured(range = 3)]
    value: u8,
}

#[derive(Deserialize, Structured)]
struct NotAType {
    #[structured(with = String)]
    value: String,
}

#[derive(Deserialize, Structured)]
struct Twice {
    #[structured(format = "date", format = "time")]
    value: String,
}

#[derive(Deserialize, Structured)]
#[structured(literal = true)]
enum Flag {
    /// On.
    On,
}

fn main() {
    replyform::schemars::schema_for!(NoValue);
    replyform::schemars::schema_for!(NotText);
    replyform::schemars::schema_for!(NoList);
    replyform::schemars::schema_for!(NotAType);
    replyform::schemars::schema_for!(Twice);
    replyform::schemars::schema_for!(Flag);
}
