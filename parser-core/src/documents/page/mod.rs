//! One HTML page on which a person checks an answer against its document, and corrects it.

mod editor;
mod fields;
mod shown;
mod text;
mod wording;

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::SystemTime;

use super::extraction::Extraction;
use crate::base::text::escape_html;
use crate::{Answer, Doubt, Parser, Report};
use shown::Shown;

/// Its security policy names the script by its hash, so no other script can run.
const HEAD: &str = include_str!("head.html");
const CONTROLS: &str = include_str!("controls.html");
const SCRIPT: &str = concat!(include_str!("moving.js"), include_str!("correcting.js"));

/// A page that shows an answer beside its document. `Display` writes the HTML, which loads nothing.
///
/// A person can accept or correct each field, choose a side of a conflict, and download the result
/// as clean JSON or as a case for an evaluation. The browser keeps that work over a reload.
///
/// ```
/// # use replyform_core::{Parser, Quote, Reply};
/// let (lease, parser) = ("Pets are allowed.", Parser::<Vec<Quote>>::new());
/// let report = parser.report(Reply::new(r#"["Pets are allowed"]"#).source(lease))?;
/// let page = report.review(lease).parser(&parser).file("lease.txt").to_string();
/// assert!(page.contains("lease.txt"));
/// # Ok::<(), replyform_core::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Review<'a> {
    shown: Shown<'a>,
    file: Option<&'a str>,
    model: Option<&'a str>,
    date: Option<SystemTime>,
}

impl<T> Report<T> {
    /// The review page of this value. If it has quotes, it is shown beside the source that they were
    /// checked against, whatever `source` is.
    pub fn review(&self, source: &str) -> Review<'_> {
        let source = self.quoted().map_or_else(|| source.into(), |quotes| quotes.source.clone());
        let quotes = self.quoted().map_or(&[][..], |quotes| &quotes.all);
        Review::new(Shown::new(source, self.json(), quotes))
    }

    /// The HTML of the [review page](Self::review), with any `doubt` marked.
    pub fn review_page(&self, source: &str, doubt: Option<&Doubt>) -> String {
        self.review(source).doubt(doubt).to_string()
    }
}

impl<T> Answer<T> {
    /// The HTML of the [review page](Report::review), with the [doubt](Self::doubt) if it was asked for.
    pub fn review_page(&self, source: &str) -> String {
        self.report().review_page(source, self.doubt().as_ref())
    }
}

impl<T> Extraction<T> {
    /// The review page, on which conflicts and unread parts stand out.
    pub fn review(&self) -> Review<'_> {
        let shown = Shown {
            starts: &self.starts,
            conflicts: self.conflicts(),
            unread: self.unread(),
            error: self.value().err(),
            ..Shown::new(self.source.clone(), self.json(), self.quoted())
        };
        Review::new(shown).parser(&self.parser)
    }

    /// The HTML of the [review page](Self::review), with any `doubt` marked.
    pub fn review_page(&self, doubt: Option<&Doubt>) -> String {
        self.review().doubt(doubt).to_string()
    }
}

impl<'a> Review<'a> {
    fn new(shown: Shown<'a>) -> Self {
        Self { shown, file: None, model: None, date: None }
    }

    /// Marks the doubtful fields.
    pub fn doubt(mut self, doubt: Option<&'a Doubt>) -> Self {
        self.shown.doubt = doubt;
        self
    }

    /// The parser that read the answer. With it, the page offers a field's labels, checks the type of
    /// a correction, and can add items to a list. The page of an [`Extraction`] has it already.
    pub fn parser<T>(mut self, parser: &'a Parser<T>) -> Self {
        self.shown.shape = parser.plain.shape().ok();
        self
    }

    /// The name of the document. It also names the downloads, and is the `id` of the case.
    pub fn file(self, name: &'a str) -> Self {
        Self { file: Some(name), ..self }
    }

    /// The name of the model that answered.
    pub fn model(self, name: &'a str) -> Self {
        Self { model: Some(name), ..self }
    }

    /// When the answer was made. It is shown in the reader's time zone.
    pub fn date(self, date: SystemTime) -> Self {
        Self { date: Some(date), ..self }
    }

    fn header(&self) -> String {
        let Shown { quotes, conflicts, unread, .. } = &self.shown;
        let counts = [
            (quotes.len(), "quote", "quote"),
            (self.shown.doubts().count(), "doubt", "doubtful field"),
            (conflicts.len(), "conflict", "conflict"),
            (unread.len(), "unread", "unread part"),
        ];
        let counts = counts.iter().filter(|(count, ..)| *count > 0).map(|(count, class, noun)| {
            format!("<b class=\"{class}\">{count} {noun}{}</b>", if *count == 1 { "" } else { "s" })
        });
        let model = self.model.map(|it| format!("<small id=\"model\">{}</small>", escape_html(it)));
        let date = self.date.and_then(|it| it.duration_since(SystemTime::UNIX_EPOCH).ok());
        let date =
            date.map(|it| format!("<small id=\"date\" data-seconds=\"{}\"></small>", it.as_secs()));
        String::from_iter(model.into_iter().chain(date).chain(counts))
    }
}

impl fmt::Display for Review<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (fields, marks) = fields::write(&self.shown);
        // The browser keeps work under this, so that none is applied to another answer or document.
        let mut identity = DefaultHasher::new();
        (&fields, self.shown.source.text()).hash(&mut identity);
        let file = escape_html(self.file.unwrap_or_default());
        let title =
            if self.file.is_some() { format!("Review of {file}") } else { "Review".to_owned() };
        write!(
            f,
            r#"{HEAD}<title>{title}</title>
<header data-file="{file}" data-identity="{:x}"><h1>{title}</h1>{}</header>
<main>
<section id="fields" aria-label="Fields" tabindex="0">{fields}</section>
<section id="document" aria-label="Document" tabindex="0">{}</section>
</main>
{CONTROLS}<script>{SCRIPT}</script>
"#,
            identity.finish(),
            self.header(),
            text::write(&self.shown.source, &marks),
        )
    }
}
