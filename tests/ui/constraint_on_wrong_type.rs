use replyform::Structured;
use serde::Deserialize;

#[derive(Deserialize, Structured)]
struct RangeOfText {
    #[structured(range(min = 1))]
    value: Option<String>,
}

#[derive(Deserialize, Structured)]
struct LengthOfNumber {
    #[structured(length(max = 5))]
    value: u32,
}

#[derive(Deserialize, Structured)]
struct PatternOfNumbers {
    #[structured(pattern = "^1")]
    value: Vec<f64>,
}

#[derive(Deserialize, Structured)]
struct FormatOfBool {
    #[structured(format = "date")]
    value: bool,
}

fn main() {
    replyform::schemars::schema_for!(RangeOfText);
    replyform::schemars::schema_for!(LengthOfNumber);
    replyform::schemars::schema_for!(PatternOfNumbers);
    replyform::schemars::schema_for!(FormatOfBool);
}
