//! Two runs on the same cases.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::fmt;

use indexmap::IndexMap;
use replyform_core::text::printable;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::cases::Expected;
use super::share::{Share, sign_test};
use super::tally::LONGEST_NAME;
use super::trial::Trial;
use super::values::{agrees, comparable};
use super::verdict::{COMPLETED, Verdict};
use super::{Outline, Score};

/// The characters of an input that a results file of version 1 holds.
const OLD_INPUT: usize = 500;
const MOST_NAMED: usize = 10;
const SIGNIFICANCE: f64 = 0.05;

/// How a run differs from an earlier one, case by case, from [`Score::compare`]. `Display` says so
/// in words, and it serializes with the counts for each field. Each field gets the same sign test
/// as the whole, with no correction for their number.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Comparison {
    paired: usize,
    /// Of the fields of the shared cases.
    accuracy: Share,
    baseline_accuracy: Share,
    cases: Changes,
    fields: IndexMap<String, Changes>,
    /// For each list, its expected items that were found.
    items: IndexMap<String, Recall>,
    /// The cases of this run that the baseline lacks, or that either run lost.
    unpaired: usize,
    pub(super) worse: Vec<ChangedCase>,
    pub(super) better: Vec<ChangedCase>,
    pub(super) baseline_models: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
struct Recall {
    before: Share,
    now: Share,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct ChangedCase {
    #[serde(skip)]
    pub(super) name: String,
    line: usize,
    id: Value,
    pub(super) fields: Vec<ChangedField>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct ChangedField {
    pub(super) field: String,
    pub(super) expected: Value,
    pub(super) before: Value,
    pub(super) now: Value,
}

#[derive(Clone, Copy, Debug, Default)]
struct Changes {
    better: usize,
    worse: usize,
}

impl Score {
    /// Compares this run with `baseline` on the inputs that both ran to an end, and on the fields of
    /// which both expected the same.
    pub fn compare(&self, baseline: &Self) -> Comparison {
        let baseline_models = baseline.models().into_iter().map(str::to_owned).collect();
        let mut comparison = Comparison { baseline_models, ..Comparison::default() };
        let outline = self.schema.as_ref().map(Outline::of_clean_json);
        for (now, before) in paired(&self.trials, &baseline.trials) {
            comparison.add(now, &shared_fields(now, before, outline.as_ref()));
        }
        Comparison { unpaired: self.trials.len() - comparison.paired, ..comparison }
    }
}

/// The trials that both runs ended, each in one pair at most. Results of version 1 have no subject,
/// so they are known by their case, or else by a short input.
fn paired<'a>(now: &'a [Trial], before: &'a [Trial]) -> Vec<(&'a Trial, &'a Trial)> {
    type Name = fn(&Trial) -> Option<String>;
    let short = |it: &Trial| {
        Some(printable(&it.input, OLD_INPUT)).filter(|it| it.chars().count() < OLD_INPUT)
    };
    let names: &[Name] = match now.iter().chain(before).all(|it| !it.subject.is_empty()) {
        true => &[|it| Some(it.subject.clone())],
        false => &[|it| Some(it.case.clone()), short],
    };
    let mut pairs = Vec::from_iter(now.iter().filter(|it| !it.is_lost()).map(|it| (it, None)));
    let mut free = Vec::from_iter(before.iter().map(|it| Some(it).filter(|it| !it.is_lost())));
    for name in names {
        let mut named = HashMap::<_, Vec<usize>>::new();
        for (at, trial) in free.iter().enumerate().rev() {
            trial.and_then(name).into_iter().for_each(|it| named.entry(it).or_default().push(at));
        }
        for (trial, partner) in pairs.iter_mut().filter(|(_, partner)| partner.is_none()) {
            *partner = name(trial).and_then(|it| free[named.get_mut(&it)?.pop()?].take());
        }
    }
    pairs.into_iter().filter_map(|(now, before)| Some((now, before?))).collect()
}

/// Each verdict of `now` beside the earlier one. That is judged again by today's schema, so that a
/// change in the rules of scoring cannot pass for a change in the answers.
fn shared_fields<'a>(
    now: &'a Trial,
    before: &Trial,
    outline: Option<&Outline<'_>>,
) -> Vec<(&'a Verdict, Verdict)> {
    let earlier = HashMap::<_, _>::from_iter(before.fields.iter().map(|it| (&it.field, it)));
    let pair = |now: &'a Verdict| {
        let mut before = (*earlier.get(&now.field)?).clone();
        if let Some(outline) = outline.and_then(|it| it.at(&now.keys).ok()) {
            let [value, found] =
                [&before.expected, &before.found].map(|it| comparable(&outline, it));
            let expected = Expected { step: None, keys: now.keys.clone(), value };
            before = match before.status == COMPLETED {
                true => Verdict::new(&expected, COMPLETED, Some(&found), outline.is_set()),
                false => Verdict { expected: expected.value, ..before },
            };
        }
        let is_same =
            agrees(&now.expected, &before.expected) && agrees(&before.expected, &now.expected);
        is_same.then_some((now, before))
    };
    now.fields.iter().filter_map(pair).collect()
}

impl Comparison {
    fn add(&mut self, trial: &Trial, fields: &[(&Verdict, Verdict)]) {
        let (mut gain, mut changed) = (0, Vec::new());
        for (now, before) in fields {
            self.accuracy.add(now.right);
            self.baseline_accuracy.add(before.right);
            let own = now.merit() - before.merit();
            self.fields.entry(now.field.clone()).or_default().add(own.cmp(&0));
            if let (Some(items), Some(earlier)) = (&now.items, &before.items) {
                let recall = self.items.entry(now.field.clone()).or_default();
                recall.now += items.recall;
                recall.before += earlier.recall;
            }
            gain += own;
            changed.extend((own != 0).then(|| ChangedField {
                field: now.field.clone(),
                expected: now.expected.clone(),
                before: before.found.clone(),
                now: now.found.clone(),
            }));
        }
        self.paired += usize::from(!fields.is_empty());
        self.cases.add(gain.cmp(&0));
        let case = ChangedCase {
            name: trial.name(),
            line: trial.line,
            id: trial.id.clone(),
            fields: changed,
        };
        match gain {
            ..0 => self.worse.push(case),
            1.. => self.better.push(case),
            0 => {}
        }
    }

    /// How many cases the runs share.
    pub fn paired(&self) -> usize {
        self.paired
    }

    /// Whether more cases gained right fields or items than lost some, beyond noise: by a two-sided sign
    /// test at 5%.
    pub fn is_better(&self) -> bool {
        self.cases.is_beyond_noise() && self.cases.better > self.cases.worse
    }

    /// The same for a loss.
    pub fn is_worse(&self) -> bool {
        self.cases.is_beyond_noise() && !self.is_better()
    }
}

impl Changes {
    fn add(&mut self, change: Ordering) {
        self.better += usize::from(change.is_gt());
        self.worse += usize::from(change.is_lt());
    }

    fn p_value(self) -> f64 {
        sign_test(self.better, self.worse)
    }

    fn is_beyond_noise(self) -> bool {
        self.p_value() < SIGNIFICANCE
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.is_beyond_noise() { "more than noise" } else { "could be noise" };
        let p = match self.p_value() {
            ..0.001 => "< 0.001".to_owned(),
            p => format!("= {p:.3}"),
        };
        write!(f, "{} better, {} worse: {verdict} (p {p})", self.better, self.worse)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.paired == 0 {
            return f.write_str("the baseline has no case with the same input and expected values");
        }
        write!(f, "against the baseline, on {} shared cases: {}", self.paired, self.cases)?;
        write!(f, "\n  right: {} before, {} now", self.baseline_accuracy, self.accuracy)?;
        for (name, changes) in self.fields.iter().filter(|_| self.fields.len() > 1) {
            write!(f, "\n  {}: {changes}", printable(name, LONGEST_NAME))?;
        }
        for (name, Recall { before, now }) in &self.items {
            let name = printable(name, LONGEST_NAME);
            write!(f, "\n  items of {name} found: {before} before, {now} now")?;
        }
        if !self.worse.is_empty() {
            let names = Vec::from_iter(self.worse.iter().take(MOST_NAMED).map(|it| &*it.name));
            let more = if self.worse.len() > MOST_NAMED { ", and more" } else { "" };
            write!(f, "\n  worse: {}{more}", names.join(", "))?;
        }
        match self.unpaired {
            0 => Ok(()),
            count => write!(f, "\n  not compared, being new or lost: {count}"),
        }
    }
}

impl Serialize for Changes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (p, beyond_noise) = (self.p_value(), self.is_beyond_noise());
        json!({"better": self.better, "worse": self.worse, "p": p, "beyond_noise": beyond_noise})
            .serialize(serializer)
    }
}
