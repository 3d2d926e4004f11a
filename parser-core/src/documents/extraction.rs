//! The result of asking about every part of a document.

use std::collections::HashMap;
use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::merge::{Merging, Said, has_looked, reason};
use super::role::Role;
use crate::base::text::{EXCERPT, printable};
use crate::doubt::signals::weigh;
use crate::outcome::quotes::{Quoted, Quotes};
use crate::parser::evidence::Evidence;
use crate::{
    AskError, AskErrorKind, Doubt, Error, ErrorKind, Issue, IssueCode, Parser, Path, Place, Reply,
    Report, Source,
};

/// What the parts of a document state together, with all that keeps it from being one value.
///
/// It serializes as `{"value", "quotes"}`, or as `{"error", "partial", "quotes", "conflicts", "unread"}`.
#[derive(Clone, Debug)]
pub struct Extraction<T> {
    pub(super) value: Result<(T, Box<Evidence>), Error>,
    partial: Value,
    pub(super) clean: Value,
    pub(super) quotes: Quotes,
    conflicts: Vec<Conflict>,
    unread: Vec<Unread>,
}

/// A single value that parts state differently. It serializes as `{"path", "statements"}`.
#[derive(Clone, Debug, Serialize)]
pub struct Conflict {
    pub(super) path: Path,
    pub(super) statements: Vec<Statement>,
}

/// What one part states. It serializes as `{"value", "part", "evidence"}`.
#[derive(Clone, Debug, Serialize)]
pub struct Statement {
    pub(super) value: Value,
    #[serde(skip)]
    pub(super) clean: Value,
    pub(super) part: Range<usize>,
    pub(super) evidence: Vec<Place>,
}

/// A part that gave no answer. It serializes as `{"start", "end", "error": {"kind", "message"}}`.
#[derive(Clone, Debug)]
pub struct Unread {
    pub(super) range: Range<usize>,
    pub(super) error: AskError,
}

impl<T: DeserializeOwned> Extraction<T> {
    pub(super) fn new(
        parser: &Parser<T>,
        source: Source,
        read: Said,
        mut unread: Vec<Unread>,
    ) -> Self {
        let (mut conflicts, mut missing, mut further) = Default::default();
        let merged = parser.plain.shape().map_or(super::Stated::NULL, |shape| {
            let is_assessed = matches!(Role::of(shape, shape.root, true), Role::Assessed(_));
            if is_assessed && read.iter().any(|(_, stated)| has_looked(stated)) {
                unread.extend(read.iter().filter(|(_, it)| !has_looked(it)).map(|(range, it)| {
                    let why = format!("the model could not look: {}", reason(it));
                    Unread {
                        range: range.clone(),
                        error: AskError::new(AskErrorKind::InvalidOutput, why),
                    }
                }));
                unread.sort_by_key(|unread| unread.range.start);
            }
            let mut merging = Merging {
                shape,
                source: &source,
                conflicts: vec![],
                missing: vec![],
                further: vec![],
            };
            let merged = merging.required(shape.root, &Path::root(), true, read);
            Merging { conflicts, missing, further, .. } = merging;
            merged
        });
        let (clean, mut all) = (merged.clean(), Vec::new());
        merged.quotes(&Path::root(), &mut all);
        let value =
            match obstacle(&source, &unread, &conflicts, &missing, parser.options.max_issues) {
                Some(error) => Err(error),
                None => whole(parser, &source, &clean, &all),
            };
        all.extend(further);
        let (partial, quotes) = (merged.with_ranges(), Quotes { source, all });
        Self { value, partial, clean, quotes, conflicts, unread }
    }
}

impl<T> Extraction<T> {
    /// The value, if every part was read and all agree.
    ///
    /// # Errors
    /// [`Incomplete`](ErrorKind::Incomplete) if a part is unread, else [`Ambiguous`](ErrorKind::Ambiguous)
    /// if there is a conflict, else [`Invalid`](ErrorKind::Invalid) if no part states a required
    /// value or the whole fails a check.
    pub fn value(&self) -> Result<&T, &Error> {
        self.value.as_ref().map(|(value, _)| value)
    }

    /// The value, without the rest.
    ///
    /// # Errors
    /// The same as [`value`](Self::value).
    pub fn into_value(self) -> Result<T, Error> {
        self.value.map(|(value, _)| value)
    }

    /// What the parts that were read agree on, with each quote as `{"text", "start", "end"}`.
    /// A value that is in conflict, or required and missing, is null.
    pub fn partial(&self) -> &Value {
        &self.partial
    }

    /// The single values that parts state differently.
    pub fn conflicts(&self) -> &[Conflict] {
        &self.conflicts
    }

    /// The parts that gave no answer, in order.
    pub fn unread(&self) -> &[Unread] {
        &self.unread
    }

    /// The path of each quote, with its own place and then every other where its words stand. A
    /// path comes again for each further passage that another part gives for the same value.
    pub fn quotes(&self) -> impl Iterator<Item = (&Path, impl Iterator<Item = Place>)> {
        self.quotes.places()
    }

    /// What the parser's checks warned of, if there is a value.
    pub fn warnings(&self) -> &[Issue] {
        self.value.as_ref().map_or(&[], |(_, evidence)| evidence.report.warnings())
    }

    /// Works out which fields to doubt, by the document and the warnings, if there is a value.
    pub fn doubt(&self) -> Option<Doubt> {
        self.value.as_ref().ok().map(|(_, evidence)| weigh(evidence, &[]))
    }
}

/// Why the combined answer cannot be a value, whatever it holds.
fn obstacle(
    source: &Source,
    unread: &[Unread],
    conflicts: &[Conflict],
    missing: &[Path],
    most: usize,
) -> Option<Error> {
    let kind = match (unread, conflicts, missing) {
        ([], [], []) => return None,
        ([], [], _) => ErrorKind::Invalid,
        ([], ..) => ErrorKind::Ambiguous,
        _ => ErrorKind::Incomplete,
    };
    let issue = |code, path: &Path, message: &str| Issue::new(code, path.clone(), None, message);
    let unread = unread.iter().map(|Unread { range, error }| {
        let (Range { start, end }, place) = (range, source.place(range.clone()));
        let message = format!("bytes {start} to {end}, from {place}, were not read: {error}");
        issue(IssueCode::Reply, &Path::root(), &message)
    });
    let conflicts = conflicts.iter().map(|Conflict { path, statements }| {
        let shown = statements.iter().take(8).map(|it| {
            let place = it.evidence.first().map(|place| format!(" ({place})")).unwrap_or_default();
            printable(&it.clean.to_string(), EXCERPT) + &place
        });
        issue(
            IssueCode::Conflict,
            path,
            &format!("the parts differ: {}", Vec::from_iter(shown).join(", ")),
        )
    });
    let missing = missing.iter().map(|path| {
        let what = if *path == Path::root() { "an answer" } else { "it" };
        issue(IssueCode::MissingField, path, &format!("no part that was read states {what}"))
    });
    let mut issues = unread.chain(conflicts).chain(missing);
    Some(Error::of_issues(kind, issues.by_ref().take(most).collect(), issues.count()))
}

/// Reads `clean` as any reply is read, checks and all, with each quote at the place given for it.
fn whole<T: DeserializeOwned>(
    parser: &Parser<T>,
    source: &Source,
    clean: &Value,
    quotes: &[Quoted],
) -> Result<(T, Box<Evidence>), Error> {
    let (parser, text) = (parser.clone().strict(false).max_bytes(usize::MAX), clean.to_string());
    // The quotes were found in their parts, so the whole document need not be indexed for them.
    let passages = Source::new(String::from_iter(quotes.iter().flat_map(|it| [&it.text, "\n|\n"])));
    let ranges: HashMap<_, _> = quotes.iter().map(|it| (&it.path, it.range.clone())).collect();
    let read = || -> Result<Report<T>, Error> {
        let chooser = parser.chooser(&text, Some(&passages), false)?;
        let layout = chooser.laid_out();
        let mut answer = chooser.choose(&layout)?;
        let view = chooser.view(&answer);
        for (quote, (_, cell)) in view.quotes().into_iter().zip(view.quote_cells()) {
            // Only a `Fallible` item that failed in its own part has no place yet.
            let range =
                ranges.get(&quote.path).cloned().or_else(|| source.find(&quote.text).next());
            let issue =
                || Issue::new(IssueCode::Quote, quote.path, None, "it is not in the document");
            let range =
                range.ok_or_else(|| Error::of_issues(ErrorKind::Invalid, vec![issue()], 0))?;
            answer.alignment.aligned.move_quote(cell, &range);
        }
        parser.report_of(chooser, &answer, Vec::new(), None)
    };
    let report = read().map_err(|error| {
        // Their spans are in a text that the caller never sees.
        let unplaced = |it: &Issue| Issue::new(it.code(), it.path().clone(), None, it.message());
        let unlisted = error.unlisted();
        Error::of_issues(error.kind(), error.issues().iter().map(unplaced).collect(), unlisted)
    })?;
    let evidence = Evidence::new(&parser, &Reply::new("").source(source.text()), &report);
    Ok((report.into_value(), Box::new(evidence)))
}

impl Conflict {
    /// Where the value belongs in the answer.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What each part states, in the document's order.
    pub fn statements(&self) -> &[Statement] {
        &self.statements
    }
}

impl Statement {
    /// The value, with each quote as `{"text", "start", "end"}`.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The bytes of the part.
    pub fn part(&self) -> Range<usize> {
        self.part.clone()
    }

    /// The place of each of its quotes. With no quote, where the part has its words, if it does.
    pub fn evidence(&self) -> &[Place] {
        &self.evidence
    }
}

impl Unread {
    /// The bytes of the part. Its neighbours may have read its two ends.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Why it gave no answer.
    pub fn error(&self) -> &AskError {
        &self.error
    }
}

impl Serialize for Unread {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let error = json!({"kind": self.error.kind(), "message": self.error.message()});
        json!({"start": self.range.start, "end": self.range.end, "error": error})
            .serialize(serializer)
    }
}

impl<T> Serialize for Extraction<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        if let Err(error) = &self.value {
            map.serialize_entry("error", error)?;
        }
        map.serialize_entry(if self.value.is_ok() { "value" } else { "partial" }, &self.partial)?;
        map.serialize_entry("quotes", &self.quotes)?;
        if self.value.is_err() {
            map.serialize_entry("conflicts", &self.conflicts)?;
            map.serialize_entry("unread", &self.unread)?;
        }
        map.end()
    }
}
