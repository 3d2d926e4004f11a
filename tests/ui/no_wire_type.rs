use replyform::Structured;
use serde::Deserialize;

#[derive(Deserialize, Structured)]
struct Function {
    #[serde(deserialize_with = "custom::deserialize")]
    value: u32,
}

#[derive(Deserialize, Structured)]
struct Module {
    #[serde(default, with = "custom")]
    value: u32,
}

#[derive(Deserialize, Structured)]
enum Variant {
    #[serde(with = "custom")]
    Count(u32),
}

mod custom {
    pub fn deserialize<'de, D: serde::Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
        serde::Deserialize::deserialize(input)
    }
}

fn main() {
    replyform::schemars::schema_for!(Function);
    replyform::schemars::schema_for!(Module);
    replyform::schemars::schema_for!(Variant);
}
