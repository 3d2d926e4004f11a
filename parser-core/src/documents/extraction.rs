//! The result of asking about every part of a document.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::conflict::{Conflict, Unread};
use super::doubts::{Doubted, carried};
use super::merge::{Notes, Said, has_looked, merged, reason};
use super::role::Role;
use super::stated::Stated;
use crate::doubt::signals::weigh;
use crate::outcome::quotes::{Quoted, Quotes};
use crate::outcome::report::Account;
use crate::parser::evidence::Evidence;
use crate::{
    AskError, AskErrorKind, Doubt, Error, ErrorKind, Issue, IssueCode, Parser, Path, Place, Reply,
    Report, Source,
};

/// The most places of one passage that the JSON lists.
const LISTED_PLACES: usize = 100;

/// What the parts of a document state together, with all that keeps it from being one value.
///
/// It serializes as `{"value", "quotes", "starts"}`, or as
/// `{"error", "partial", "quotes", "starts", "conflicts", "unread"}`, without `starts` if there are
/// none. Only the first quote of a passage lists its further places; the others have `"more": true`.
#[derive(Clone, Debug)]
pub struct Extraction<T> {
    /// Its JSON and its quotes are there whether or not there is a value.
    pub(super) report: Report<Result<T, Error>>,
    pub(super) parser: Parser<IgnoredAny>,
    pub(super) source: Source,
    pub(super) starts: Vec<(Path, Range<usize>)>,
    conflicts: Vec<Conflict>,
    unread: Vec<Unread>,
    is_any_read: bool,
    /// What each part was doubted for, by the paths of the combined answer.
    doubts: Vec<Doubt>,
    passed_over: Vec<String>,
    partial: OnceLock<Value>,
}

impl<T: DeserializeOwned> Extraction<T> {
    pub(super) fn new(
        parser: &Parser<T>,
        source: Source,
        read: Said,
        mut unread: Vec<Unread>,
        doubted: Vec<Doubted>,
    ) -> Self {
        let is_any_read = !read.is_empty();
        let (stated, notes) =
            parser.plain.shape().map_or((Stated::NULL, Notes::default()), |shape| {
                if matches!(Role::of(shape, shape.root, true), Role::Assessed(_)) {
                    unread.extend(unassessed(&read));
                    unread.sort_by_key(|unread| unread.range.start);
                }
                merged(shape, &source, read)
            });
        let (json, mut all) = (stated.clean(), Vec::new());
        stated.quotes(&Path::root(), &mut all);
        drop(stated);
        let most = parser.options.max_issues;
        let whole = match obstacle(&source, &unread, &notes, most) {
            Some(error) => Err(error),
            None => whole(parser, &source, &json, &all),
        };
        let Notes { conflicts, further, starts, origins, passed_over, .. } = notes;
        let doubts = carried(doubted, &origins, &json);
        all.extend(further);
        let warnings = whole.as_ref().map(|it| it.warnings().iter().map(unplaced).collect());
        let warnings: Vec<_> = warnings.unwrap_or_default();
        let quotes = Some(Quotes { source: source.clone(), all });
        let account = || Account { json, quotes, ..Account::default() };
        let report = Report::new(whole.map(Report::into_value), most, account).warning(warnings);
        let (parser, partial) = (parser.without_value(), OnceLock::new());
        Self {
            report,
            parser,
            source,
            starts,
            conflicts,
            unread,
            is_any_read,
            doubts,
            passed_over,
            partial,
        }
    }
}

impl<T> Extraction<T> {
    /// The value, if every part was read and all agree.
    ///
    /// # Errors
    /// [`Incomplete`](ErrorKind::Incomplete) if a part is unread, else [`Ambiguous`](ErrorKind::Ambiguous)
    /// if there is a conflict, or an item that one part lists and its owner does not, else [`Invalid`](ErrorKind::Invalid) if no part states a required
    /// value or the whole fails a check.
    pub fn value(&self) -> Result<&T, &Error> {
        self.report.value().as_ref()
    }

    /// The value, without the rest.
    ///
    /// # Errors
    /// The same as [`value`](Self::value).
    pub fn into_value(self) -> Result<T, Error> {
        self.report.into_value()
    }

    /// What the parts that were read agree on, as [clean JSON](Report::json). A value that is in
    /// conflict, or required and missing, is null.
    pub fn json(&self) -> &Value {
        self.report.json()
    }

    /// The same as [`json`](Self::json), with each quote as `{"text", "start", "end"}`.
    pub fn partial(&self) -> &Value {
        self.partial.get_or_init(|| {
            let mut partial = self.json().clone();
            for Quoted { path, text, range } in self.quoted() {
                // Further evidence for a value comes after its own.
                if let Some(quote @ Value::String(_)) = partial.pointer_mut(&path.to_pointer()) {
                    *quote = json!({"text": text, "start": range.start, "end": range.end});
                }
            }
            partial
        })
    }

    /// The single values that parts state differently.
    pub fn conflicts(&self) -> &[Conflict] {
        &self.conflicts
    }

    /// The parts that gave no answer, in order.
    pub fn unread(&self) -> &[Unread] {
        &self.unread
    }

    /// The path of each item of an outermost list, with the line or sentence at which it starts. The
    /// path of a sum comes once for each of its amounts. An item that came without `starts` has none.
    ///
    /// Where those words stand more often than the model lists them, this is the first place that
    /// the order of the list allows.
    pub fn starts(&self) -> impl Iterator<Item = (&Path, Place)> {
        self.starts.iter().map(|(path, range)| (path, self.source.place(range.clone())))
    }

    /// The path of each quote, with its own place and then every other where its words stand. A
    /// path comes again for each further passage that another part gives for the same value.
    pub fn quotes(&self) -> impl Iterator<Item = (&Path, impl Iterator<Item = Place>)> {
        self.report.quotes()
    }

    /// What the parser's checks warned of, if there is a value.
    pub fn warnings(&self) -> &[Issue] {
        self.report.warnings()
    }

    /// Works out which fields of the [JSON](Self::json) to doubt, by the document, the warnings and
    /// [the doubt of each part](super::Parts::add_doubt). There is none only if no part was read.
    pub fn doubt(&self) -> Option<Doubt> {
        let reply = Reply::new("").source(self.source.text());
        let evidence = || Evidence::new(&self.parser, &reply, &self.report.holding(IgnoredAny));
        self.is_any_read.then(|| {
            weigh(&evidence(), &[])
                .informed_by(&self.doubts, self.warnings())
                .noting(&self.passed_over)
        })
    }

    pub(super) fn quoted(&self) -> &[Quoted] {
        self.report.quoted().map_or(&[], |quotes| &quotes.all)
    }
}

/// The parts at which the model could not look, unless that is all of them, which is an answer.
fn unassessed(read: &Said) -> Vec<Unread> {
    let unable = read.iter().filter(|(_, it)| !has_looked(it)).map(|(part, it)| {
        let why = format!("the model could not look: {}", reason(it));
        Unread { range: part.seen.clone(), error: AskError::new(AskErrorKind::InvalidOutput, why) }
    });
    Some(Vec::from_iter(unable)).filter(|it| it.len() < read.len()).unwrap_or_default()
}

/// Why the combined answer cannot be a value, whatever it holds.
fn obstacle(source: &Source, unread: &[Unread], notes: &Notes, most: usize) -> Option<Error> {
    let kind = match (unread, &notes.conflicts[..], &notes.faults[..]) {
        ([], ..) if !notes.passed_over.is_empty() => ErrorKind::Ambiguous,
        ([], [], []) => return None,
        ([], [], _) => ErrorKind::Invalid,
        ([], ..) => ErrorKind::Ambiguous,
        _ => ErrorKind::Incomplete,
    };
    let unread = unread.iter().map(|it| it.issue(source));
    let disputed = |note: &String| Issue::new(IssueCode::Conflict, Path::root(), None, note);
    let conflicts = notes.conflicts.iter().map(Conflict::issue);
    let conflicts = conflicts.chain(notes.passed_over.iter().map(disputed));
    let mut issues = unread.chain(conflicts).chain(notes.faults.clone());
    Some(Error::of_issues(kind, issues.by_ref().take(most).collect(), issues.count()))
}

/// Reads `clean` as any reply is read, checks and all, with each quote at the place given for it.
fn whole<T: DeserializeOwned>(
    parser: &Parser<T>,
    source: &Source,
    clean: &Value,
    quotes: &[Quoted],
) -> Result<Report<T>, Error> {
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
    read().map_err(|error| {
        let unlisted = error.unlisted();
        Error::of_issues(error.kind(), error.issues().iter().map(unplaced).collect(), unlisted)
    })
}

/// Its span is in a text that the caller never sees.
fn unplaced(issue: &Issue) -> Issue {
    Issue::new(issue.code(), issue.path().clone(), None, issue.message())
}

#[derive(Serialize)]
struct Start<'a> {
    path: &'a Path,
    #[serde(flatten)]
    place: Place,
}

#[derive(Serialize)]
struct Places<'a> {
    path: &'a Path,
    places: Vec<Place>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    more: bool,
}

impl<T> Serialize for Extraction<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        if let Err(error) = self.value() {
            map.serialize_entry("error", error)?;
        }
        map.serialize_entry(
            if self.value().is_ok() { "value" } else { "partial" },
            self.partial(),
        )?;
        let mut is_repeated = HashMap::new();
        let quotes = self.quoted().iter().zip(self.quotes()).map(|(quote, (path, mut all))| {
            if let Some(more) = is_repeated.get(&quote.text) {
                return Places { path, places: all.take(1).collect(), more: *more };
            }
            let places = Vec::from_iter(all.by_ref().take(LISTED_PLACES));
            is_repeated.insert(&quote.text, places.len() > 1);
            Places { path, places, more: all.next().is_some() }
        });
        map.serialize_entry("quotes", &Vec::from_iter(quotes))?;
        if !self.starts.is_empty() {
            let starts = self.starts().map(|(path, place)| Start { path, place });
            map.serialize_entry("starts", &Vec::from_iter(starts))?;
        }
        if self.value().is_err() {
            map.serialize_entry("conflicts", &self.conflicts)?;
            map.serialize_entry("unread", &self.unread)?;
        }
        map.end()
    }
}
