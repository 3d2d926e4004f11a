use replyform::Structured;
use serde::Deserialize;

#[derive(Deserialize, Structured)]
struct Typo {
    #[structured(descripton = "A name")]
    value: String,
}

#[derive(Deserialize, Structured)]
struct Unheard {
    #[structured(optional)]
    value: String,
}

fn main() {
    replyform::schemars::schema_for!(Typo);
    replyform::schemars::schema_for!(Unheard);
}
