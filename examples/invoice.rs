//! An invoice with a date and exact amounts: the repairs made, and the feedback for a faulty reply.
//!
//! Your crate needs replyform's `chrono` and `rust_decimal` features for these two types.

use chrono::NaiveDate;
use replyform::{Error, Parser, Structured};
use rust_decimal::Decimal;
use serde::Deserialize;

/// An invoice, as its text states it.
#[derive(Debug, Deserialize, Structured)]
struct Invoice {
    /// Company that issued the invoice.
    vendor: String,
    /// The day by which it must be paid.
    #[structured(missing = "Use null")]
    due_date: Option<NaiveDate>,
    /// What was charged for.
    #[structured(length(min = 1))]
    lines: Vec<Line>,
    /// Amount due.
    #[structured(range(min = 0))]
    total: Decimal,
}

#[derive(Debug, Deserialize, Structured)]
struct Line {
    /// What was sold.
    description: String,
    /// The price of the whole line.
    amount: Decimal,
}

const READABLE: &str = "{vendor: 'Harbour Timber', dueDate: '2027-03-01', total: '1,204.10',
  lines: [{description: Oak shelves, amount: 1200.00} {description: Glue, amount: 4.10}]}";

const FAULTY: &str =
    r#"{"vendor": "Harbour Timber", "due_date": "2027-02-30", "total": "1.204,10", "lines": []}"#;

fn main() -> Result<(), Error> {
    let parser = Parser::<Invoice>::new().check(|invoice, findings| {
        let sum: Decimal = invoice.lines.iter().map(|line| line.amount).sum();
        if sum != invoice.total {
            findings.error("total", format!("the lines add up to {sum}"));
        }
    });
    println!("{}\n", parser.instructions());

    let report = parser.report(READABLE)?;
    let Invoice { vendor, due_date, lines, total } = report.value();
    println!("{vendor} is owed {total}, due {due_date:?}");
    lines.iter().for_each(|line| println!("  {:>8}  {}", line.amount, line.description));
    for repair in report.repairs() {
        println!(
            "  repaired {:<16} at {:<22} {}",
            repair.kind(),
            repair.path(),
            &READABLE[repair.span()]
        );
    }

    if let Err(error) = parser.parse(FAULTY) {
        println!("\n{}", error.feedback());
    }
    Ok(())
}

#[test]
fn the_type_lints_clean() {
    assert_eq!(Parser::<Invoice>::new().lint().warnings(), Ok(vec![]));
}
