//! Fills in an invoice while the reply arrives: text as it is written, each line as it closes.

use std::io::Write;
use std::time::Duration;

use replyform::{Event, Parser, Structured};
use serde::Deserialize;

#[derive(Deserialize, Structured)]
struct Invoice {
    /// Company that issued the invoice.
    vendor: String,
    /// What was charged for.
    #[structured(length(min = 1))]
    lines: Vec<Line>,
    /// Amount due.
    total: f64,
}

#[derive(Deserialize, Structured)]
struct Line {
    /// What was sold.
    description: String,
    /// The price of the whole line.
    amount: f64,
}

const REPLY: &str = r#"<think>Two lines, then the total.</think>
```json
{"vendor": "Harbour Timber & Façades",
 "lines": [{"description": "Oak shelves", "amount": 1200}, {"description": "Glue", "amount": "4.10"}],
 "total": 1204.1}
```"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut stream = Parser::<Invoice>::new().stream().items::<Line>("lines")?;
    for chunk in REPLY.as_bytes().chunks(3) {
        for event in stream.push(chunk) {
            match event {
                Event::Text { path, text } if path == "vendor" => print!("{text}"),
                Event::Item { result: Ok(line), .. } => {
                    print!("\n  {:>8.2}  {}", line.amount, line.description)
                }
                Event::Item { result: Err(error), .. } => print!("\n  unreadable line, {error}"),
                Event::Reset => println!("\n(that was a draft)"),
                _ => {}
            }
        }
        std::io::stdout().flush()?;
        std::thread::sleep(Duration::from_millis(25));
    }
    // Only now is all that was shown known to be the answer.
    let Invoice { vendor, lines, total } = stream.finish()?;
    println!("\n  {total:>8.2}  due to {vendor} for {} lines", lines.len());
    Ok(())
}

#[test]
fn the_type_lints_clean() {
    assert_eq!(Parser::<Invoice>::new().lint().warnings(), Ok(vec![]));
}
