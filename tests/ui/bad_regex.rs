use replyform::Structured;
use serde::Deserialize;

#[derive(Deserialize, Structured)]
struct Unclosed {
    #[structured(pattern = "^(a|b$")]
    value: String,
}

#[derive(Deserialize, Structured)]
struct AfterLookAhead {
    #[structured(pattern = "^(?!x)[a-")]
    value: String,
}

fn main() {
    replyform::schemars::schema_for!(Unclosed);
    replyform::schemars::schema_for!(AfterLookAhead);
}
