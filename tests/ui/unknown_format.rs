use replyform::Structured;
use serde::Deserialize;

#[derive(Deserialize, Structured)]
struct Typo {
    #[structured(format = "emial")]
    value: String,
}

#[derive(Deserialize, Structured)]
struct Unheard {
    #[structured(format = "telephone")]
    value: String,
}

fn main() {
    replyform::schemars::schema_for!(Typo);
    replyform::schemars::schema_for!(Unheard);
}
