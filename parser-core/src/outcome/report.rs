//! A value with the account of how it was read.

use std::ops::Range;

use serde_json::Value;

use super::quotes::Quotes;
use crate::{Issue, Path, Place, Repair, Segment};

/// A value, with the account of how it was read. See [`Parser::report`](crate::Parser::report).
#[derive(Clone, Debug, PartialEq)]
pub struct Report<T> {
    value: T,
    json: Value,
    warnings: Vec<Issue>,
    repairs: Vec<Repair>,
    spans: Spans,
    pub(crate) quotes: Option<Box<Quotes>>,
}

/// Where a value and its members are in a reply, whose places fit in 32 bits.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spans {
    own: Range<u32>,
    members: Box<[Spans]>,
}

impl Spans {
    pub(crate) fn new(own: Range<usize>, members: Box<[Self]>) -> Self {
        Self { own: own.start as u32..own.end as u32, members }
    }

    pub(crate) fn own(&self) -> Option<Range<usize>> {
        (!self.own.is_empty()).then_some(self.own.start as usize..self.own.end as usize)
    }

    pub(crate) fn member(&self, at: usize) -> Option<&Self> {
        self.members.get(at)
    }
}

/// The reports of two replies that differ only in their spacing are equal.
impl PartialEq for Spans {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Report<T> {
    pub(crate) fn new(
        value: T,
        json: Value,
        warnings: Vec<Issue>,
        repairs: Vec<Repair>,
        spans: Spans,
    ) -> Self {
        Self { value, json, warnings, repairs, spans, quotes: None }
    }

    pub(crate) fn quoting(self, quotes: Option<Quotes>) -> Self {
        Self { quotes: quotes.map(Box::new), ..self }
    }

    /// Each [quote](crate::Quote)'s path in the [JSON](Self::json), with every place where its
    /// passage stands, in order. The places are looked for as you ask for them.
    ///
    /// ```
    /// # use replyform_core::{Parser, Quote, Reply};
    /// let reply = Reply::new(r#"["Net 30"]"#).source("Goods: Net 30.\nFreight: Net 30.");
    /// let report = Parser::<Vec<Quote>>::new().report(reply)?;
    /// for (path, places) in report.quotes() {
    ///     assert_eq!(path.to_string(), "[0]");
    ///     assert_eq!(Vec::from_iter(places.map(|place| place.line())), [1, 2]);
    /// }
    /// # Ok::<(), replyform_core::Error>(())
    /// ```
    pub fn quotes(&self) -> impl Iterator<Item = (&Path, impl Iterator<Item = Place>)> {
        self.quotes.iter().flat_map(|quotes| quotes.places())
    }

    /// The same account with another value.
    pub(crate) fn holding<U>(&self, value: U) -> Report<U> {
        let Self { json, warnings, repairs, spans, .. } = self;
        let report =
            Report::new(value, json.clone(), warnings.clone(), repairs.clone(), spans.clone());
        Report { quotes: self.quotes.clone(), ..report }
    }

    pub(crate) fn spans(&self) -> &Spans {
        &self.spans
    }

    /// The bytes of the reply's text that state the value at `path` in the [JSON](Self::json).
    /// There are none for a value that the model left out.
    ///
    /// ```
    /// let report = replyform_core::Parser::<Vec<u8>>::new().report("Sizes: [38, 40]")?;
    /// assert_eq!(report.span("[1]"), Some(12..14));
    /// # Ok::<(), replyform_core::Error>(())
    /// ```
    pub fn span(&self, path: impl Into<Path>) -> Option<Range<usize>> {
        let (mut json, mut spans) = (&self.json, &self.spans);
        for segment in path.into().segments() {
            let (at, member) = match segment {
                Segment::Index(at) => (*at, json.get(at)?),
                Segment::Key(key) => {
                    (json.as_object()?.keys().position(|it| it == key)?, &json[key])
                }
            };
            (json, spans) = (member, spans.member(at)?);
        }
        spans.own()
    }

    /// The value.
    pub fn value(&self) -> &T {
        &self.value
    }

    /// The value, without the rest.
    pub fn into_value(self) -> T {
        self.value
    }

    /// What the model stated, as the schema spells it. It parses again to the same value.
    ///
    /// A decimal, and an integer beyond 64 bits, is a string here, so that it keeps its digits.
    /// A quote is only its text, and a `Fallible` only its item.
    pub fn json(&self) -> &Value {
        &self.json
    }

    /// What [custom checks](crate::Parser::check) warned of.
    pub fn warnings(&self) -> &[Issue] {
        &self.warnings
    }

    /// Every repair, in the order of the text. There are none for plain JSON that fits.
    pub fn repairs(&self) -> &[Repair] {
        &self.repairs
    }
}
