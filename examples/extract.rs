//! Picks values out of mixed text, with no schema: `cargo run --example extract`.

use replyform::{Error, extract, extract_all};

const REPLY: &str = r#"I found two pages:
```json
{"query": {"id": 17}, "results": [{"url": "https://example.com/a"}, {url: 'https://example.com/b'},]}
```
Shall I look for more?"#;

fn main() -> Result<(), Error> {
    let found = extract(REPLY)?;
    println!("the document: {}", found.value());
    println!("query.id: {:?}", found.path("query.id").and_then(|id| id.as_u64()));
    println!("the first url: {:?}", found.field("url").and_then(|url| url.as_str()));
    println!("urls in all: {}", found.fields("url").count());
    println!("a field that is not there: {:?}", found.field("title"));

    // Asking for the one document fails where there are two, or where it is cut off.
    let two = r#"Yesterday it was {"price": 10}, and today {"price": 12}."#;
    for text in [two, r#"{"price": 1"#] {
        if let Err(error) = extract(text) {
            println!("{error}");
        }
    }
    for document in extract_all(two)? {
        println!("one of several: {}", document.value());
    }
    Ok(())
}
