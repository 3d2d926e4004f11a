//! Walks an answer beside the other replies, and weighs what speaks against each leaf.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::changes::Changes;
use super::remarks::{Remark, Remarks};
use super::slots::{Slot, Slots};
use super::tokens::Written;
use super::weights::{
    CHANGED, EMPTY, IMPROBABLE, Leaf, NOT_IN_SOURCE, SLIGHT, Votes, WORDS_NOT_IN_SOURCE, scored,
};
use super::words::{self, Source, Word};
use super::{Doubt, FieldDoubt, SIGNALS, likeness};
use crate::base::text::printable;
use crate::outcome::report::Spans;
use crate::parser::evidence::Evidence;
use crate::schema::shape::Shape;
use crate::{Attempt, ErrorKind, Path};

const LONGEST_SHOWN: usize = 80;

/// What another reply has in the place of a value, if it has the item around it at all.
type Counterpart<'a> = Option<&'a Value>;

/// What an answer is held against.
pub(crate) struct Basis<'a> {
    pub shape: Option<&'a Shape>,
    pub source: Option<&'a str>,
    /// The keys of an item and of the quote beside it, if the reply wraps items and the shape does not.
    pub wrapper: Option<[&'a str; 2]>,
}

struct Walk<'a> {
    evidence: &'a Evidence,
    wrapper: Option<[&'a str; 2]>,
    changes: Changes,
    source: Option<Source>,
    /// The quotes, which reading has already found in the source.
    verified: HashSet<&'a Path>,
    /// The number of each other reply that gave a value; the first reply is 1.
    numbers: Vec<usize>,
    remarks: Remarks<'a>,
    /// The warnings about the value in hand, and about those that it is within.
    warnings: Vec<Remark>,
    slots: Slots<'a>,
    leaves: Vec<Leaf>,
    parents: usize,
    notes: Vec<String>,
}

#[derive(Clone, Copy)]
struct Position<'a, 's> {
    path: &'a Path,
    slot: &'a Slot<'s>,
    spans: Option<&'a Spans>,
    parent: usize,
    /// From 0 to 1, how far down a list it is, if it is in one.
    lateness: Option<f64>,
}

pub(crate) fn weigh(evidence: &Evidence, attempts: &[Attempt]) -> Doubt {
    let basis =
        Basis { shape: evidence.shape(), source: evidence.source.as_deref(), wrapper: None };
    weigh_on(basis, evidence, attempts)
}

pub(crate) fn weigh_on<'a>(
    basis: Basis<'a>,
    evidence: &'a Evidence,
    attempts: &'a [Attempt],
) -> Doubt {
    let mut walk = Walk {
        evidence,
        wrapper: basis.wrapper,
        changes: Changes::new(evidence.report.json(), attempts),
        source: basis.source.map(Source::new),
        verified: evidence.report.quotes().map(|(path, _)| path).collect(),
        numbers: Vec::new(),
        remarks: Remarks::new(evidence, attempts),
        warnings: Vec::new(),
        slots: Slots::new(basis.shape),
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
    let (spans, slot) = (Some(evidence.report.spans()), &walk.slots.root());
    let root = Position { path: &Path::root(), slot, spans, parent: 0, lateness: None };
    walk.visit(evidence.report.json(), &others, root);
    // What is left is about a field that the reply does not have.
    let unplaced = evidence.report.warnings().iter();
    let unplaced = unplaced.filter(|it| walk.remarks.warnings.contains_key(it.path()));
    walk.notes.extend(unplaced.map(ToString::to_string));
    walk.notes.extend(evidence.reply.caveats().iter().map(ToString::to_string));
    walk.notes.extend(walk.changes.dropped.iter().map(|(list, item)| {
        let pointer = printable(&list.to_pointer(), LONGEST_SHOWN);
        format!("before the feedback, \"{pointer}\" also had {}", shown(item))
    }));
    let are_had =
        [walk.source.is_some(), !others.is_empty(), !evidence.reply.logprobs().is_empty()];
    let signals = SIGNALS.into_iter().zip(are_had).filter(|(_, is_had)| *is_had);
    let faults = evidence.others.iter().filter_map(|other| other.as_ref().err());
    Doubt {
        fields: scored(walk.leaves, walk.parents),
        notes: walk.notes,
        signals: signals.map(|(name, _)| name.to_owned()).collect(),
        lost_samples: faults.filter(|error| error.kind() == ErrorKind::Provider).count(),
    }
}

impl<'s> Walk<'s> {
    fn visit(&mut self, value: &Value, others: &[Counterpart<'_>], place: Position<'_, 's>) {
        let parent = self.parents + 1;
        let spans = |at| place.spans.and_then(|spans| spans.member(at));
        let inherited = self.warnings.len();
        self.warnings.extend(self.remarks.warnings.remove(place.path).into_iter().flatten());
        let wrapped = self.wrapper.and_then(|[item, quote]| {
            let members = value.as_object().filter(|it| it.len() == 2)?;
            let at = members.keys().position(|key| key == item)?;
            self.verified.contains(&place.path.key(quote)).then_some((at, item))
        });
        match (value, wrapped) {
            (_, Some((at, key))) => {
                let others =
                    Vec::from_iter(others.iter().map(|it| it.map(|it| it.get(key).unwrap_or(it))));
                let path = &place.path.key(key);
                self.visit(&value[key], &others, Position { path, spans: spans(at), ..place });
            }
            (Value::Object(members), _) if !members.is_empty() => {
                self.parents = parent;
                for (at, (key, member)) in members.iter().enumerate() {
                    let objects = others.iter().map(|other| other.and_then(Value::as_object));
                    let others = objects.map(|it| Some(it?.get(key).unwrap_or(&Value::Null)));
                    let (path, slot) = (&place.path.key(key), &*self.slots.member(place.slot, key));
                    let place = Position { path, slot, spans: spans(at), parent, ..place };
                    self.visit(member, &Vec::from_iter(others), place);
                }
                self.note_other_members(members, others, place.path);
            }
            (Value::Array(items), _) if !items.is_empty() => {
                self.parents = parent;
                let lists = others.iter().enumerate();
                let lists = lists.map(|(nth, other)| self.paired(items, nth, *other, place.path));
                let lists = Vec::from_iter(lists);
                for (at, item) in items.iter().enumerate() {
                    let lateness =
                        Some(place.lateness.unwrap_or(0.0).max(at as f64 / (at + 4) as f64));
                    let (path, slot) = (&place.path.index(at), &*self.slots.item(place.slot, at));
                    let others = Vec::from_iter(lists.iter().map(|list| list[at]));
                    self.visit(
                        item,
                        &others,
                        Position { path, slot, spans: spans(at), parent, lateness },
                    );
                }
            }
            (leaf, _) => self.add_leaf(leaf, others, place),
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
        let partners = likeness::pair_items(items, theirs);
        let mut surplus = Vec::from_iter(theirs.iter().map(Some));
        partners.iter().flatten().for_each(|at| surplus[*at] = None);
        let (number, pointer) = (self.numbers[nth], printable(&path.to_pointer(), LONGEST_SHOWN));
        self.notes.extend(surplus.into_iter().flatten().map(|item| {
            format!("reply {number} has another item in \"{pointer}\": {}", shown(item))
        }));
        partners.into_iter().map(|at| Some(&theirs[at?])).collect()
    }

    fn add_leaf(&mut self, value: &Value, others: &[Counterpart<'_>], place: Position<'_, 's>) {
        let words = words::of_leaf(value);
        let labels = value.as_str().and_then(|text| place.slot.labels_around(text));
        // A choice is the model's judgement, so the source need not hold its name.
        let is_choice = labels.is_some() || value.is_boolean();
        let is_exempt = is_choice || place.slot.is_composed || self.verified.contains(place.path);
        let source = self.source.as_ref().filter(|_| !is_exempt);
        // A description may offer values, as in "EUR unless another currency is named".
        let is_offered = || !place.slot.description().absence(value, &words).is_any();
        let absence = source.map(|source| source.absence(value, &words));
        let absence = absence.filter(|it| it.is_any() && !is_offered()).unwrap_or_default();
        let mut reasons = Vec::new();
        let length = words.len() as f64 / (words.len() + 8) as f64;
        let mut indirect =
            SLIGHT * (place.lateness.unwrap_or(0.0) + if is_choice { 1.0 } else { length });
        if words.is_empty() && !is_choice {
            indirect += EMPTY;
        } else if absence.is_any() {
            indirect += NOT_IN_SOURCE + WORDS_NOT_IN_SOURCE * absence.words;
            reasons.push(String::from(match absence.words {
                1.0 => "not in the source",
                0.0 => "its words are in the source, but not together",
                _ => "partly not in the source",
            }));
        }

        let votes = self.votes(value, &words, is_choice, place.slot, others, &mut reasons);
        let mut direct = 0.0;
        let remarks = self.remarks.of_leaves.get(place.path).into_iter().flatten();
        for (weight, remark) in remarks.chain(&self.warnings) {
            direct += weight;
            reasons.push(remark.clone());
        }
        // A quote that was mended is in the source, and composed text is worded anew each time.
        let is_free = place.slot.is_composed || self.verified.contains(place.path);
        if let Some(earlier) = self.changes.replaced.get(place.path).filter(|_| !is_free) {
            direct += CHANGED;
            reasons.push(format!("it was {} before the feedback", shown(earlier)));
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
        let stands_alone = place.slot.is_composed || is_choice && place.lateness.is_none();
        let parent = place.parent;
        self.leaves.push(Leaf { field, parent, absence, stands_alone, indirect, direct, votes });
    }

    /// Adds a reason for each other reply that does not say the very same.
    fn votes(
        &self,
        value: &Value,
        words: &[Word],
        is_choice: bool,
        slot: &Slot<'_>,
        others: &[Counterpart<'_>],
        reasons: &mut Vec<String>,
    ) -> Option<Votes> {
        let is_wording =
            |it: &Value| it.as_str().is_some_and(|text| text.contains(char::is_alphabetic));
        let (mut votes, one) = (Votes::default(), 1.0 / others.len() as f64);
        for (number, other) in self.numbers.iter().zip(others) {
            let distance = other.map_or(1.0, |other| match is_choice {
                // Labels that share words, such as `urgent` and `not_urgent`, are not nearly the same.
                true => f64::from(value != other),
                false if slot.has_same_decimal(value, other) => 0.0,
                // No two replies word a summary alike.
                false if slot.is_composed && is_wording(value) && is_wording(other) => {
                    SLIGHT * (1.0 - likeness::of_leaves(value, words, other))
                }
                false => 1.0 - likeness::of_leaves(value, words, other),
            });
            if distance > 0.0 {
                votes = Votes {
                    against: votes.against + one,
                    distance: votes.distance + distance * one,
                };
                reasons.push(match other {
                    Some(other) => format!("reply {number} says {}", shown(other)),
                    None => format!("reply {number} has nothing like it"),
                });
            }
        }
        (!others.is_empty()).then_some(votes)
    }
}

fn shown(value: &Value) -> String {
    printable(&value.to_string(), LONGEST_SHOWN)
}
