//! One HTML page that shows an answer beside its document, and needs nothing else.

mod fields;
mod text;

use std::fmt::{self, Display};

use serde_json::Value;

use super::{Conflict, Extraction, Unread};
use crate::outcome::quotes::{Quoted, Quotes};
use crate::{Answer, Doubt, Error, Report, Source};

/// Its security policy names the script by its hash, so no other script can run.
const HEAD: &str = include_str!("head.html");
const SCRIPT: &str = include_str!("review.js");

struct Page<'a> {
    source: Source,
    json: &'a Value,
    quotes: &'a [Quoted],
    doubt: Option<&'a Doubt>,
    conflicts: &'a [Conflict],
    unread: &'a [Unread],
    error: Option<&'a Error>,
}

impl<T> Report<T> {
    /// A page of HTML that shows the value beside `source`, with each quote highlighted and any
    /// `doubt` marked. It loads nothing.
    pub fn review_page(&self, source: &str, doubt: Option<&Doubt>) -> String {
        Page::new(source, self.json(), self.quoted(), doubt).html()
    }
}

impl<T> Answer<T> {
    /// The [review page](Report::review_page), with the [doubt](Self::doubt) if it was asked for.
    pub fn review_page(&self, source: &str) -> String {
        Page::new(source, self.json(), self.report().quoted(), self.doubt().as_ref()).html()
    }
}

impl<T> Extraction<T> {
    /// The [review page](Report::review_page), on which conflicts and unread parts stand out.
    pub fn review_page(&self, doubt: Option<&Doubt>) -> String {
        let page = Page::new("", &self.clean, Some(&self.quotes), doubt);
        let (conflicts, unread) = (self.conflicts(), self.unread());
        Page { conflicts, unread, error: self.value().err(), ..page }.html()
    }
}

impl<'a> Page<'a> {
    fn new(
        text: &str,
        json: &'a Value,
        quotes: Option<&'a Quotes>,
        doubt: Option<&'a Doubt>,
    ) -> Self {
        // The ranges hold only in the source that the quotes were checked against.
        let source = quotes.map_or_else(|| text.into(), |quotes| quotes.source.clone());
        let quotes = quotes.map_or(&[][..], |quotes| &quotes.all);
        Self { source, json, quotes, doubt, conflicts: &[], unread: &[], error: None }
    }

    fn html(&self) -> String {
        let (fields, marks) = fields::write(self);
        let doubts = self.doubt.iter().flat_map(|it| it.fields()).filter(|it| it.is_doubtful());
        let counts = [
            (self.quotes.len(), "quote", "quote"),
            (doubts.count(), "doubt", "doubtful field"),
            (self.conflicts.len(), "conflict", "conflict"),
            (self.unread.len(), "unread", "unread part"),
        ];
        let counts = counts.iter().filter(|(count, ..)| *count > 0).map(|(count, class, noun)| {
            format!("<b class=\"{class}\">{count} {noun}{}</b>", if *count == 1 { "" } else { "s" })
        });
        format!(
            r#"{HEAD}<header><h1>Review</h1>{}<p><kbd>Enter</kbd> goes between a field and its passage, <kbd>n</kbd> and <kbd>p</kbd> to what needs a look</p></header>
<main>
<section id="fields" aria-label="Fields" tabindex="0">{fields}</section>
<section id="document" aria-label="Document" tabindex="0">{}</section>
</main>
<script>{SCRIPT}</script>
"#,
            String::from_iter(counts),
            text::write(&self.source, &marks),
        )
    }
}

/// All text reaches the page through here, and only ever as an element's content.
struct Escaped<T>(T);

impl<T: Display> Display for Escaped<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for piece in self.0.to_string().split_inclusive(['&', '<', '>', '\r', '\0']) {
            let entity = match piece.as_bytes()[piece.len() - 1] {
                b'&' => "&amp;",
                b'<' => "&lt;",
                b'>' => "&gt;",
                // A browser would change the one and drop the other.
                b'\r' => "&#13;",
                0 => "␀",
                _ => return f.write_str(piece),
            };
            write!(f, "{}{entity}", &piece[..piece.len() - 1])?;
        }
        Ok(())
    }
}
