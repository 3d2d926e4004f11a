use replyform::Partial;
use serde::Deserialize;

#[derive(Deserialize, Partial)]
#[serde(untagged)]
enum Untagged {
    Count(u8),
    Text(String),
}

#[derive(Partial)]
struct Misspelt {
    #[partial(skip)]
    value: String,
}

#[derive(Partial)]
struct Borrowed<'a> {
    value: &'a str,
}

fn main() {}
