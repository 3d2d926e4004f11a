//! Walks an answer beside the other replies, and weighs what speaks against each leaf.

use std::collections::HashMap;

use serde_json::Value;

use super::tokens::Written;
use super::words::{self, Absence, Source};
use super::{Doubt, FieldDoubt, likeness};
use crate::base::text::printable;
use crate::outcome::report::Spans;
use crate::parser::evidence::Evidence;
use crate::{Path, RepairKind};

// Round weights, in units of what raises the flag on its own.
const NOT_IN_SOURCE: f64 = 1.1;
const WORDS_NOT_IN_SOURCE: f64 = 0.5;
const SIBLINGS_NOT_IN_SOURCE: f64 = 1.5;
const EMPTY: f64 = 0.5;
/// For a choice, long text or a late item: no sign of a fault, but more room for one.
const SLIGHT: f64 = 0.3;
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
    remarks: HashMap<&'a Path, Vec<(f64, String)>>,
    /// The sorted labels of the first set that has this one.
    labels: HashMap<&'a str, &'a [String]>,
    leaves: Vec<Leaf>,
    parents: usize,
    notes: Vec<String>,
}

#[derive(Clone, Copy)]
struct Place<'a> {
    path: &'a Path,
    spans: Option<&'a Spans>,
    parent: usize,
    /// From 0 to 1, how far down a list it is.
    lateness: f64,
}

pub(super) fn weigh(evidence: &Evidence) -> Doubt {
    let sets = evidence.labels.iter().rev();
    let mut walk = Walk {
        evidence,
        source: evidence.source.as_deref().map(Source::new),
        numbers: Vec::new(),
        remarks: remarks(evidence),
        labels: sets.flat_map(|set| set.iter().map(move |it| (it.as_str(), &set[..]))).collect(),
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
    let spans = Some(evidence.report.spans());
    let root = Place { path: &Path::root(), spans, parent: 0, lateness: 0.0 };
    walk.visit(evidence.report.json(), &others, root);
    Doubt { fields: scored(walk.leaves, walk.parents), notes: walk.notes }
}

/// The repairs and the checks' warnings, by their place.
fn remarks(evidence: &Evidence) -> HashMap<&Path, Vec<(f64, String)>> {
    let mut remarks: HashMap<_, Vec<_>> = HashMap::new();
    for repair in evidence.report.repairs() {
        let weight = match repair.kind() {
            RepairKind::OtherLabel => 1.0,
            // These say how the reply is written, and nothing of one value.
            RepairKind::SurroundingText | RepairKind::BareKey | RepairKind::QuoteStyle => continue,
            _ => SLIGHT,
        };
        let remark = (weight, format!("needed the repair {}", repair.kind()));
        let known = remarks.entry(repair.path()).or_default();
        if !known.contains(&remark) {
            known.push(remark);
        }
    }
    for warning in evidence.report.warnings() {
        remarks.entry(warning.path()).or_default().push((1.0, warning.message().to_owned()));
    }
    remarks
}

impl Walk<'_> {
    fn visit(&mut self, value: &Value, others: &[Counterpart<'_>], place: Place<'_>) {
        let parent = self.parents + 1;
        let spans = |at| place.spans.and_then(|spans| spans.member(at));
        match value {
            Value::Object(members) if !members.is_empty() => {
                self.parents = parent;
                for (at, (key, member)) in members.iter().enumerate() {
                    let objects = others.iter().map(|other| other.and_then(Value::as_object));
                    let others = objects.map(|it| Some(it?.get(key).unwrap_or(&Value::Null)));
                    let path = &place.path.key(key);
                    let place = Place { path, spans: spans(at), parent, ..place };
                    self.visit(member, &Vec::from_iter(others), place);
                }
            }
            Value::Array(items) if !items.is_empty() => {
                self.parents = parent;
                let lists = others.iter().enumerate();
                let lists = lists.map(|(nth, other)| self.paired(items, nth, *other, place.path));
                let lists = Vec::from_iter(lists);
                for (at, item) in items.iter().enumerate() {
                    let lateness = place.lateness.max(at as f64 / (at + 4) as f64);
                    let path = &place.path.index(at);
                    let others = Vec::from_iter(lists.iter().map(|list| list[at]));
                    self.visit(item, &others, Place { path, spans: spans(at), parent, lateness });
                }
            }
            leaf => self.add_leaf(leaf, others, place),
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
        let labels = value.as_str().and_then(|text| self.labels.get(text).copied());
        // A choice is the model's judgement, so the source need not hold its name.
        let is_choice = labels.is_some() || value.is_boolean();
        let source = self.source.as_ref().filter(|_| !is_choice);
        let absence = source.map(|source| source.absence(value, &words)).unwrap_or_default();
        let mut reasons = Vec::new();
        let length = words.len() as f64 / (words.len() + 8) as f64;
        let mut indirect = SLIGHT * (place.lateness + length + f64::from(is_choice));
        if words.is_empty() {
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
            let likeness = other.map_or(0.0, |other| likeness::of_leaves(value, &words, other));
            if likeness < 1.0 {
                unlike += (1.0 - likeness) / others.len() as f64;
                direct += SLIGHT / others.len() as f64;
                reasons.push(match other {
                    Some(other) => format!("reply {number} says {}", shown(other)),
                    None => format!("reply {number} has nothing like it"),
                });
            }
        }
        for (weight, remark) in self.remarks.get(place.path).into_iter().flatten() {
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
                alternatives = written.rivals(labels, own);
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
        let parent = place.parent;
        self.leaves.push(Leaf { field, parent, absence, indirect, direct, disagreement });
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
    let score = |Leaf { mut field, parent, absence, indirect, direct, disagreement }| {
        let (count, absences, disagreements): (f64, f64, f64) = sums[parent];
        // One sibling alone says too little to raise the flag.
        let siblings = (count - 1.0).max(2.0);
        let of_siblings = |sum, own| if count > 1.0 { (sum - own) / siblings } else { own };
        let (own, absent) = (disagreement.unwrap_or(0.0), of_siblings(absences, absence.phrase));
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
