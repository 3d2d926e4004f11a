use replyform::Structured;
use serde::Deserialize;

#[derive(Deserialize, Structured)]
#[structured(literal)]
struct NotAnEnum {
    value: u8,
}

#[derive(Deserialize, Structured)]
#[structured(range(min = 1))]
struct NotANewtype {
    value: u8,
}

#[derive(Deserialize, Structured)]
enum OnVariant {
    #[structured(length(min = 1))]
    Text(String),
}

#[derive(Deserialize, Structured)]
struct NoKey(#[structured(missing = "Use 0")] u8);

#[derive(Deserialize, Structured)]
struct Flattened {
    #[serde(flatten)]
    #[structured(description = "More")]
    value: std::collections::BTreeMap<String, u8>,
}

#[derive(Deserialize, Structured)]
struct Skipped {
    #[serde(skip)]
    #[structured(range(max = 9))]
    value: u8,
}

fn main() {
    replyform::schemars::schema_for!(NotAnEnum);
    replyform::schemars::schema_for!(NotANewtype);
    replyform::schemars::schema_for!(OnVariant);
    replyform::schemars::schema_for!(NoKey);
    replyform::schemars::schema_for!(Flattened);
    replyform::schemars::schema_for!(Skipped);
}
