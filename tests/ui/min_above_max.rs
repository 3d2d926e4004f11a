use replyform::Structured;
use serde::Deserialize;

#[derive(Deserialize, Structured)]
struct Range {
    #[structured(range(min = 10, max = -1.5))]
    value: f64,
}

#[derive(Deserialize, Structured)]
struct Length {
    #[structured(length(min = 3, max = 2))]
    value: String,
}

#[derive(Deserialize, Structured)]
struct Large {
    #[structured(range(min = 18446744073709551615, max = 18446744073709551614))]
    value: u64,
}

fn main() {
    replyform::schemars::schema_for!(Range);
    replyform::schemars::schema_for!(Length);
    replyform::schemars::schema_for!(Large);
}
