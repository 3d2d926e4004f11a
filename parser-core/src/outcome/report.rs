//! A value with the account of how it was read.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use serde_json::Value;

use super::quotes::Quotes;
use crate::{Error, Findings, Issue, Path, Place, Repair, Segment};

/// A value, with the account of how it was read. See [`Parser::report`](crate::Parser::report).
///
/// The account costs nothing until it is looked at: the first call of [`json`](Self::json),
/// [`repairs`](Self::repairs), [`span`](Self::span) or [`quotes`](Self::quotes) reads the reply
/// once more. Checks and `Deserialize` do not run again.
#[derive(Clone)]
pub struct Report<T> {
    value: T,
    warnings: Vec<Issue>,
    /// The most issues that the error of a check lists.
    max_issues: usize,
    account: Arc<LazyAccount>,
}

type LazyAccount = LazyLock<Account, Box<dyn FnOnce() -> Account + Send>>;

/// How a value was read.
#[derive(Debug, Default)]
pub(crate) struct Account {
    pub json: Value,
    pub repairs: Vec<Repair>,
    pub spans: Spans,
    pub quotes: Option<Quotes>,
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

impl<T> Report<T> {
    pub(crate) fn new(
        value: T,
        max_issues: usize,
        account: impl FnOnce() -> Account + Send + 'static,
    ) -> Self {
        let account: Arc<LazyAccount> = Arc::new(LazyLock::new(Box::new(account)));
        Self { value, warnings: Vec::new(), max_issues, account }
    }

    /// For a value that no parser read, such as plain text.
    pub(crate) fn plain(value: T, json: Value) -> Self {
        Self::new(value, usize::MAX, || Account { json, ..Account::default() })
    }

    pub(crate) fn warning(mut self, warnings: impl IntoIterator<Item = Issue>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    /// Runs a [check](crate::Parser::check) on the value after the fact, such as one that needs
    /// what the parser cannot hold. Its findings get their spans and feedback as any others do.
    ///
    /// ```
    /// let report = replyform_core::Parser::<Vec<u8>>::new().report("[38, 41]")?;
    /// let error = report.check(|_, findings| findings.error("[1]", "sold out")).unwrap_err();
    /// assert_eq!(error.issues()[0].span(), Some(5..7));
    /// # Ok::<(), replyform_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Invalid`](crate::ErrorKind::Invalid) if the check finds an error.
    pub fn check(self, check: impl FnOnce(&T, &mut Findings)) -> Result<Self, Error> {
        let mut findings = Findings::new();
        check(&self.value, &mut findings);
        let warnings = findings.into_warnings(self.max_issues, |path| self.nearest_span(path))?;
        Ok(self.warning(warnings))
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
        self.account.quotes.iter().flat_map(|quotes| quotes.places())
    }

    pub(crate) fn quoted(&self) -> Option<&Quotes> {
        self.account.quotes.as_ref()
    }

    /// The same account with another value.
    pub(crate) fn holding<U>(&self, value: U) -> Report<U> {
        let (warnings, account) = (self.warnings.clone(), Arc::clone(&self.account));
        Report { value, warnings, max_issues: self.max_issues, account }
    }

    /// The same account, with the value made into another.
    pub fn map<U>(self, make: impl FnOnce(T) -> U) -> Report<U> {
        let Self { value, warnings, max_issues, account } = self;
        Report { value: make(value), warnings, max_issues, account }
    }

    pub(crate) fn spans(&self) -> &Spans {
        &self.account.spans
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
        let path = path.into();
        self.spans_along(&path).nth(path.segments().len())?.own()
    }

    /// The span of the value at `path`, or else of the innermost one around it that has a span.
    fn nearest_span(&self, path: &Path) -> Option<Range<usize>> {
        self.spans_along(path).filter_map(Spans::own).last()
    }

    /// The spans of the whole value, and of each step of `path` for as long as it leads to one.
    fn spans_along(&self, path: &Path) -> impl Iterator<Item = &Spans> {
        let mut segments = path.segments();
        let steps =
            std::iter::successors(Some((self.json(), self.spans())), move |(json, spans)| {
                let (at, member) = match segments.next()? {
                    Segment::Index(at) => (*at, json.get(at)?),
                    Segment::Key(key) => {
                        (json.as_object()?.keys().position(|it| it == key)?, &json[key])
                    }
                };
                Some((member, spans.member(at)?))
            });
        steps.map(|(_, spans)| spans)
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
        &self.account.json
    }

    /// What [custom checks](crate::Parser::check) warned of.
    pub fn warnings(&self) -> &[Issue] {
        &self.warnings
    }

    /// Every repair, in the order of the text. There are none for plain JSON that fits.
    pub fn repairs(&self) -> &[Repair] {
        &self.account.repairs
    }
}

/// The reports of two replies that differ only in their spacing are equal.
impl<T: PartialEq> PartialEq for Report<T> {
    fn eq(&self, other: &Self) -> bool {
        (&self.value, self.json(), self.quoted()) == (&other.value, other.json(), other.quoted())
            && (self.warnings(), self.repairs()) == (other.warnings(), other.repairs())
    }
}

impl<T: fmt::Debug> fmt::Debug for Report<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Report")
            .field("value", &self.value)
            .field("warnings", &self.warnings)
            .field("repairs", &self.repairs())
            .finish_non_exhaustive()
    }
}
