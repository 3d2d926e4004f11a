//! Long documents of any size, with a quote for every 500 bytes.

use replyform::documents::Parts;
use replyform::{Parser, Quote, Reply};
use serde_json::json;

pub type Work = fn(&str) -> usize;

/// Each gives the length of what it made.
pub const WORK: [(&str, Work); 3] = [
    ("Check the quotes of one reply", |text| {
        let reply = Reply::new(quotes_of(text)).source(text);
        Parser::<Vec<Quote>>::new().parse(reply).expect("every quote is there").len()
    }),
    ("Split, read each part and combine", |text| {
        extract(text).into_value().expect("every part is read").len()
    }),
    ("The same, and write the review page", |text| extract(text).review_page(None).len()),
];

pub fn contract(bytes: usize) -> String {
    let filler = "Nothing in this agreement lim-\nits the ﬁnal sum of 10 000 euros. ".repeat(7);
    (0..bytes / 500)
        .map(|number| format!("Clause {number} binds both parties. {filler}\n\n"))
        .collect()
}

fn quotes_of(text: &str) -> String {
    let clauses = text.match_indices("Clause ").map(|(at, _)| &text[at..]);
    json!(Vec::from_iter(clauses.filter_map(|it| Some(it.split_once('.')?.0)))).to_string()
}

fn extract(text: &str) -> replyform::documents::Extraction<Vec<Quote>> {
    let mut parts = Parts::new(&Parser::new(), text, 8000, 1200).expect("the sizes go together");
    while let Some(part) = parts.next_part() {
        let reply = quotes_of(part.text());
        parts.reply(part, reply);
    }
    parts.finish()
}
