//! What keeps the parts of a document from giving one value.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::stated::Stated;
use crate::base::digits::Digits;
use crate::base::text::{EXCERPT, printable};
use crate::{AskError, Issue, IssueCode, Path, Place, Source};

/// The most places that are given for one value, and the most values that a message names.
const MOST_NAMED: usize = 8;

/// A single value that parts state differently. It serializes as `{"path", "statements"}`.
#[derive(Clone, Debug, Serialize)]
pub struct Conflict {
    pub(super) path: Path,
    pub(super) statements: Vec<Statement>,
}

/// One of the values in a conflict. It serializes as `{"value", "part", "evidence"}`.
#[derive(Clone, Debug, Serialize)]
pub struct Statement {
    value: Value,
    #[serde(skip)]
    pub(super) clean: Value,
    part: Range<usize>,
    evidence: Vec<Place>,
}

/// A part that gave no answer. It serializes as `{"start", "end", "error": {"kind", "message"}}`.
#[derive(Clone, Debug)]
pub struct Unread {
    pub(super) range: Range<usize>,
    pub(super) error: AskError,
}

impl Conflict {
    /// `said` has the bytes of each part, and its value.
    pub(super) fn new(
        path: &Path,
        source: &Source,
        said: impl Iterator<Item = (Range<usize>, Stated)>,
    ) -> Self {
        let (mut statements, mut numbers) = (Vec::<Statement>::new(), HashMap::new());
        for (part, stated) in said {
            let clean = stated.clean();
            let at = *numbers.entry(claimed(&stated)).or_insert(statements.len());
            if at == statements.len() {
                let (value, part) = (stated.with_ranges(), part.clone());
                statements.push(Statement { value, clean, part, evidence: Vec::new() });
            }
            let evidence = &mut statements[at].evidence;
            if evidence.len() < MOST_NAMED {
                evidence
                    .extend(passages(&stated, source, part).into_iter().map(|it| source.place(it)));
                evidence.sort_by_key(|it| (it.range().start, it.range().end));
                evidence.dedup();
                evidence.truncate(MOST_NAMED);
            }
        }
        Self { path: path.clone(), statements }
    }

    /// Where the value belongs in the answer.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Each value once, in the order in which the parts first state them.
    pub fn statements(&self) -> &[Statement] {
        &self.statements
    }

    pub(super) fn issue(&self) -> Issue {
        let shown = self.statements.iter().take(MOST_NAMED).map(|it| {
            let place = it.evidence.first().map(|place| format!(" ({place})")).unwrap_or_default();
            printable(&it.clean.to_string(), EXCERPT) + &place
        });
        let message = format!("the parts differ: {}", Vec::from_iter(shown).join(", "));
        Issue::new(IssueCode::Conflict, self.path.clone(), None, &message)
    }
}

/// What makes two values the same: `9` is `9.0`, and a quote beside other fields is only evidence.
fn claimed(stated: &Stated) -> Value {
    match stated {
        Stated::Object(members) => {
            let is_claimed = |it: &Stated| !it.is_null() && !matches!(it, Stated::Quote(..));
            let claims = members.iter().filter(|(_, it)| is_claimed(it));
            let claims = Value::from_iter(claims.map(|(key, it)| (key, claimed(it))));
            if stated.passages().count() == 1 && claims != json!({}) {
                claims
            } else {
                stated.clean()
            }
        }
        Stated::Plain(Value::Number(number)) => {
            let whole = Some(Digits::of(number)).filter(Digits::is_whole);
            let whole = whole.and_then(|it| Some((it.is_negative(), it.magnitude()?.to_string())));
            whole.map_or_else(|| stated.clean(), |it| json!(it))
        }
        _ => stated.clean(),
    }
}

/// Its quotes. With none, wherever its part has the value.
fn passages(stated: &Stated, source: &Source, part: Range<usize>) -> Vec<Range<usize>> {
    let quotes = Vec::from_iter(stated.passages().map(|(_, range)| range.clone()));
    if !quotes.is_empty() {
        return quotes;
    }
    let text = Source::new(&source.text()[part.clone()]);
    let found = stated.leaves().into_iter().flat_map(|leaf| leaf.places_in(&text));
    found.map(|it| part.start + it.start..part.start + it.end).collect()
}

impl Statement {
    /// The value, with each quote as `{"text", "start", "end"}`.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The bytes of the first part that states it.
    pub fn part(&self) -> Range<usize> {
        self.part.clone()
    }

    /// The places of its quotes, or else where the parts that state it have its words or its
    /// figure. There are at most eight, and none for a value that the text does not spell out.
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

    pub(super) fn issue(&self, source: &Source) -> Issue {
        let (Range { start, end }, place) = (&self.range, source.place(self.range()));
        let message =
            format!("bytes {start} to {end}, from {place}, were not read: {}", self.error);
        Issue::new(IssueCode::Reply, Path::root(), None, &message)
    }
}

impl Serialize for Unread {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let error = json!({"kind": self.error.kind(), "message": self.error.message()});
        json!({"start": self.range.start, "end": self.range.end, "error": error})
            .serialize(serializer)
    }
}
