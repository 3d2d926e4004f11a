//! Walks an answer beside the other replies, and weighs what speaks against each leaf.

use serde_json::{Map, Value};

use super::labels::Labels;
use super::remarks::{Remark, Remarks};
use super::tokens::Written;
use super::words::{self, Absence, Source};
use super::{Doubt, FieldDoubt, likeness};
use crate::base::text::printable;
use crate::outcome::report::Spans;
use crate::parser::evidence::Evidence;
use crate::schema::shape::NodeId;
use crate::{Attempt, Path};

// Round weights, in units of what raises the flag on its own.
const NOT_IN_SOURCE: f64 = 1.1;
const WORDS_NOT_IN_SOURCE: f64 = 0.5;
const SIBLINGS_NOT_IN_SOURCE: f64 = 1.5;
const EMPTY: f64 = 0.5;
/// For a choice, long text or a late item: no sign of a fault, but more room for one.
pub(super) const SLIGHT: f64 = 0.3;
/// The share of all the above that is forgiven when the other replies agree.
const CONFIRMED: f64 = 0.4;
const DISAGREEMENT: f64 = 1.7;
const IMPROBABLE: f64 = 2.0;

const LONGEST_SHOWN: usize = 80;

/// What another reply has in the place of a value, if it has the item around it at all.
type Counterpart<'a> = Option<&'a Value>;

struct Leaf {
    field: FieldDoubt,
    /// Which list or object it is in.
    parent: usize,
    absence: Absence,
    /// A verdict is not made up because the model gave its reasons in its own words.
    is_verdict: bool,
    /// The weight of what other replies can outweigh, and of what they cannot.
    indirect: f64,
    direct: f64,
    disagreement: Option<f64>,
}

struct Walk<'a> {
    evidence: &'a Evidence,
    source: Option<Source>,
    /// The number of each other reply that gave a value; the first reply is 1.
    numbers: Vec<usize>,
    remarks: Remarks<'a>,
    /// The warnings about the value in hand, and about those that it is within.
    warnings: Vec<Remark>,
    labels: Labels<'a>,
    leaves: Vec<Leaf>,
    parents: usize,
    notes: Vec<String>,
}

#[derive(Clone, Copy)]
struct Place<'a> {
    path: &'a Path,
    nodes: &'a [NodeId],
    spans: Option<&'a Spans>,
    parent: usize,
    /// From 0 to 1, how far down a list it is, if it is in one.
    lateness: Option<f64>,
}

pub(crate) fn weigh(evidence: &Evidence, attempts: &[Attempt]) -> Doubt {
    let mut walk = Walk {
        evidence,
        source: evidence.source.as_deref().map(Source::new),
        numbers: Vec::new(),
        remarks: Remarks::new(&evidence.report, attempts),
        warnings: Vec::new(),
        labels: Labels::new(evidence.shape()),
        leaves: Vec::new(),
        parents: 0,
        notes: Vec::new(),
    };
    let mut others = Vec::new();
    for (number, other) in (2..).zip(&evidence.others) {
        match other {
            Ok(value) => {
                walk.numbers.push(number);
                others.push(Some(value));
            }
            Err(error) => walk.notes.push(format!("reply {number} gives no value: {error}")),
        }
    }
    let (spans, nodes) = (Some(evidence.report.spans()), &walk.labels.root());
    let root = Place { path: &Path::root(), nodes, spans, parent: 0, lateness: None };
    walk.visit(evidence.report.json(), &others, root);
    // What is left is about a field that the reply does not have.
    let unplaced = evidence.report.warnings().iter();
    let unplaced = unplaced.filter(|it| walk.remarks.warnings.contains_key(it.path()));
    walk.notes.extend(unplaced.map(ToString::to_string));
    Doubt { fields: scored(walk.leaves, walk.parents), notes: walk.notes }
}

impl Walk<'_> {
    fn visit(&mut self, value: &Value, others: &[Counterpart<'_>], place: Place<'_>) {
        let parent = self.parents + 1;
        let spans = |at| place.spans.and_then(|spans| spans.member(at));
        let inherited = self.warnings.len();
        self.warnings.extend(self.remarks.warnings.remove(place.path).into_iter().flatten());
        match value {
            Value::Object(members) if !members.is_empty() => {
                self.parents = parent;
                for (at, (key, member)) in members.iter().enumerate() {
                    let objects = others.iter().map(|other| other.and_then(Value::as_object));
                    let others = objects.map(|it| Some(it?.get(key).unwrap_or(&Value::Null)));
                    let (path, nodes) =
                        (&place.path.key(key), &self.labels.member(place.nodes, key));
                    let place = Place { path, nodes, spans: spans(at), parent, ..place };
                    self.visit(member, &Vec::from_iter(others), place);
                }
                self.note_other_members(members, others, place.path);
            }
            Value::Array(items) if !items.is_empty() => {
                self.parents = parent;
                let lists = others.iter().enumerate();
                let lists = lists.map(|(nth, other)| self.paired(items, nth, *other, place.path));
                let lists = Vec::from_iter(lists);
                for (at, item) in items.iter().enumerate() {
                    let lateness =
                        Some(place.lateness.unwrap_or(0.0).max(at as f64 / (at + 4) as f64));
                    let (path, nodes) = (&place.path.index(at), &self.labels.item(place.nodes, at));
                    let others = Vec::from_iter(lists.iter().map(|list| list[at]));
                    self.visit(
                        item,
                        &others,
                        Place { path, nodes, spans: spans(at), parent, lateness },
                    );
                }
            }
            leaf => self.add_leaf(leaf, others, place),
        }
        self.warnings.truncate(inherited);
    }

    fn note_other_members(
        &mut self,
        own: &Map<String, Value>,
        others: &[Counterpart<'_>],
        path: &Path,
    ) {
        for (number, other) in self.numbers.iter().zip(others) {
            let theirs = other.and_then(Value::as_object).into_iter().flatten();
            for (key, member) in theirs.filter(|(key, it)| !it.is_null() && !own.contains_key(*key))
            {
                let pointer = printable(&path.key(key).to_pointer(), LONGEST_SHOWN);
                self.notes
                    .push(format!("reply {number} also has \"{pointer}\": {}", shown(member)));
            }
        }
    }

    /// The counterpart of each of `items` in one other reply. Items that only it has are noted.
    fn paired<'v>(
        &mut self,
        items: &[Value],
        nth: usize,
        other: Counterpart<'v>,
        path: &Path,
    ) -> Vec<Counterpart<'v>> {
        let theirs = other.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        let partners = likeness::partners(items, theirs);
        let mut surplus = Vec::from_iter(theirs.iter().map(Some));
        partners.iter().flatten().for_each(|at| surplus[*at] = None);
        let (number, pointer) = (self.numbers[nth], printable(&path.to_pointer(), LONGEST_SHOWN));
        self.notes.extend(surplus.into_iter().flatten().map(|item| {
            format!("reply {number} has another item in \"{pointer}\": {}", shown(item))
        }));
        partners.into_iter().map(|at| Some(&theirs[at?])).collect()
    }

    fn add_leaf(&mut self, value: &Value, others: &[Counterpart<'_>], place: Place<'_>) {
        let words = words::of_leaf(value);
        let labels = value.as_str().and_then(|text| self.labels.around(place.nodes, text));
        // A choice is the model's judgement, so the source need not hold its name.
        let is_choice = labels.is_some() || value.is_boolean();
        let source = self.source.as_ref().filter(|_| !is_choice);
        let absence = source.map(|source| source.absence(value, &words)).unwrap_or_default();
        let mut reasons = Vec::new();
        let length = words.len() as f64 / (words.len() + 8) as f64;
        let mut indirect =
            SLIGHT * (place.lateness.unwrap_or(0.0) + if is_choice { 1.0 } else { length });
        if words.is_empty() && !is_choice {
            indirect += EMPTY;
        } else if absence.words + absence.phrase > 0.0 {
            indirect += NOT_IN_SOURCE + WORDS_NOT_IN_SOURCE * absence.words;
            reasons.push(String::from(match absence.words {
                1.0 => "not in the source",
                0.0 => "its words are in the source, but not together",
                _ => "partly not in the source",
            }));
        }

        let (mut direct, mut unlike) = (0.0, 0.0);
        for (number, other) in self.numbers.iter().zip(others) {
            // Labels that share words, such as `urgent` and `not_urgent`, are not nearly the same.
            let likeness = other.map_or(0.0, |other| match is_choice {
                true => f64::from(value == other),
                false => likeness::of_leaves(value, &words, other),
            });
            if likeness < 1.0 {
                unlike += (1.0 - likeness) / others.len() as f64;
                direct += SLIGHT / others.len() as f64;
                reasons.push(match other {
                    Some(other) => format!("reply {number} says {}", shown(other)),
                    None => format!("reply {number} has nothing like it"),
                });
            }
        }
        let remarks = self.remarks.of_leaves.get(place.path).into_iter().flatten();
        for (weight, remark) in remarks.chain(&self.warnings) {
            direct += weight;
            reasons.push(remark.clone());
        }

        let span = place.spans.and_then(Spans::own);
        let written = span.and_then(|span| Written::at(&self.evidence.reply, span));
        let mut alternatives = Vec::new();
        if let Some(written) = written {
            let probability = if is_choice { written.probability() } else { written.weakest() };
            direct += IMPROBABLE * (1.0 - probability);
            if let Some((labels, own)) = labels.zip(value.as_str()) {
                alternatives = written.rivals(&labels, own);
            }
            if probability < 0.9 {
                let what = if is_choice { "it" } else { "one of its tokens" };
                let mut reason = format!("the model gave {what} {:.0}%", 100.0 * probability);
                if let Some((rival, share)) = alternatives.first() {
                    reason += &format!(", and {} {:.0}%", shown(&rival[..].into()), 100.0 * share);
                }
                reasons.push(reason);
            }
        }
        let field = FieldDoubt { path: place.path.clone(), doubt: 0.0, reasons, alternatives };
        let disagreement = (!others.is_empty()).then_some(unlike);
        let (parent, is_verdict) = (place.parent, is_choice && place.lateness.is_none());
        self.leaves.push(Leaf {
            field,
            parent,
            absence,
            is_verdict,
            indirect,
            direct,
            disagreement,
        });
    }
}

/// Adds what each leaf's siblings say of it: an item that was made up is wrong throughout.
fn scored(leaves: Vec<Leaf>, parents: usize) -> Vec<FieldDoubt> {
    let mut sums = vec![(0.0, 0.0, 0.0); parents + 1];
    for leaf in &leaves {
        let (count, absence, disagreement) = &mut sums[leaf.parent];
        *count += 1.0;
        *absence += leaf.absence.phrase;
        *disagreement += leaf.disagreement.unwrap_or(0.0);
    }
    let score =
        |Leaf { mut field, parent, absence, is_verdict, indirect, direct, disagreement }| {
            let (count, absences, disagreements): (f64, f64, f64) = sums[parent];
            // One sibling alone says too little to raise the flag.
            let siblings = (count - 1.0).max(2.0);
            let of_siblings = |sum, own| if count > 1.0 { (sum - own) / siblings } else { own };
            let own = disagreement.unwrap_or(0.0);
            let absent = if is_verdict { 0.0 } else { of_siblings(absences, absence.phrase) };
            let disputed = of_siblings(disagreements, own);
            let confirmed = disagreement.map_or(0.0, |share| CONFIRMED * (1.0 - share));
            let weight = (indirect + SIBLINGS_NOT_IN_SOURCE * absent) * (1.0 - confirmed)
                + (direct + DISAGREEMENT * own + SLIGHT * disputed);
            field.doubt = (1e4 * weight / (1.0 + weight)).round().max(0.0) / 1e4;
            let is_unexplained = field.is_doubtful() && field.reasons.is_empty();
            if count > 1.0 && (absent > 0.5 || is_unexplained && absent > 0.0) {
                field.reasons.push("values beside it are not in the source".to_owned());
            } else if is_unexplained {
                field.reasons.push("other replies differ on the values beside it".to_owned());
            }
            field
        };
    leaves.into_iter().map(score).collect()
}

fn shown(value: &Value) -> String {
    printable(&value.to_string(), LONGEST_SHOWN)
}
