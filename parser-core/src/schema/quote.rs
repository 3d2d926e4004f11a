//! Evidence that is checked against its source.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::schema::marker;
use crate::{Place, Source};

/// A passage that the model copied from the source, verified to be there.
///
/// The model writes a string. Parsing needs the [source](crate::Reply::source), and forgives only
/// white space, quote style, Unicode normalisation, and what extraction from a PDF does to text:
/// ligatures, invisible characters and words split over two lines. A hyphen at a line's end may be
/// kept or dropped, but beside a digit it must stay. Any other difference is `invalid`, and the
/// feedback has the closest passage.
///
/// So is a cut inside a word or number: `legal` from `non-legal`, or `10` from `10.50`, `10 000`,
/// `10:30` or `-10`. That also refuses either number of `12 300`, and a quote that starts or ends at
/// a spaced hyphen that ends a line before a lower-case word.
///
/// It serializes as `{"text", "start", "end"}`, in bytes of the source; the command line counts them
/// in UTF-8 with `\n` line ends. A passage that stands several times gets its first place, or in a
/// long document its first from the start of its item. [`Report::quotes`](crate::Report::quotes)
/// gives every place, with its line, and its page if the text has form feeds.
///
/// ```
/// # use replyform_core::{Quote, Reply, parse};
/// let lease = "Rent is due monthly. Pets are allowed.";
/// let quotes: Vec<Quote> = parse(Reply::new(r#"["Pets are allowed"]"#).source(lease))?;
/// assert_eq!(&lease[quotes[0].range()], "Pets are allowed");
/// assert!(parse::<Vec<Quote>>(Reply::new(r#"["Pets are not allowed"]"#).source(lease)).is_err());
/// # Ok::<(), replyform_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(expecting = "a quote with its place in the source, as a replyform parser gives it")]
pub struct Quote {
    text: String,
    start: usize,
    end: usize,
}

impl Quote {
    /// The passage as the model wrote it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes of the source at which the passage stands. Of several [places](Self::places),
    /// parsing gives the first.
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    /// That range in `source`, with its line and page.
    pub fn place(&self, source: &Source) -> Place {
        source.place(self.range())
    }

    /// Every place in `source` where the passage stands, in order. If there are several, the model
    /// could have meant any.
    ///
    /// ```
    /// # use replyform_core::{Parser, Quote, Source};
    /// let source = Source::new("Goods: Net 30.\n\x0cFreight: Net 30.");
    /// let quotes = Parser::<Vec<Quote>>::new().with_source(source.clone()).parse(r#"["Net 30"]"#)?;
    /// let places = Vec::from_iter(quotes[0].places(&source).map(|place| place.to_string()));
    /// assert_eq!(places, ["page 1, line 1", "page 2, line 2"]);
    /// # Ok::<(), replyform_core::Error>(())
    /// ```
    pub fn places<'a>(&'a self, source: &'a Source) -> impl Iterator<Item = Place> + 'a {
        source.find(&self.text).map(|range| source.place(range))
    }
}

impl fmt::Display for Quote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl JsonSchema for Quote {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Quote".into()
    }

    fn schema_id() -> Cow<'static, str> {
        "replyform::Quote".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", marker::KEYWORD: {marker::QUOTE: true}})
    }
}
