use replyform::Structured;
use serde::Deserialize;

#[derive(Deserialize, Structured)]
struct Empty {
    #[structured(range())]
    value: u8,
}

#[derive(Deserialize, Structured)]
struct Unknown {
    #[structured(range(least = 1))]
    value: u8,
}

#[derive(Deserialize, Structured)]
struct Quoted {
    #[structured(range(min = "1"))]
    value: u8,
}

#[derive(Deserialize, Structured)]
struct Negative {
    #[structured(length(min = -1))]
    value: String,
}

#[derive(Deserialize, Structured)]
struct TooPrecise {
    #[structured(range(max = 0.12345678901234567890123))]
    value: f64,
}

#[derive(Deserialize, Structured)]
struct TooLarge {
    #[structured(range(max = 18446744073709551616))]
    value: u128,
}

fn main() {
    replyform::schemars::schema_for!(Empty);
    replyform::schemars::schema_for!(Unknown);
    replyform::schemars::schema_for!(Quoted);
    replyform::schemars::schema_for!(Negative);
    replyform::schemars::schema_for!(TooPrecise);
    replyform::schemars::schema_for!(TooLarge);
}
