//! The counts behind a score, as a table and as JSON.

use std::fmt;

use indexmap::{IndexMap, IndexSet};
use replyform_core::Usage;
use replyform_core::text::printable;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::share::Share;
use super::trial::Trial;
use super::verdict::Verdict;

pub(super) const LONGEST_NAME: usize = 100;

/// How a flow or a type did on its cases. `Display` is a table, to which `{:#}` adds intervals,
/// lists, confusions and doubt. It serializes with all of that, and with every miss and failure.
///
/// A field of a step that failed, or was not reached, counts as wrong. An
/// [`Evaluation`](super::Evaluation) leaves out the fields of cases lost to technical failures.
/// Shares are from 0 to 1.
///
/// - A field that the model left out is null. Of a list's item, only the expected fields count.
/// - Where the model rightly says that a required field is not stated, the case's other fields are
///   not counted.
/// - Intervals are Wilson's at 95%. That of all fields together takes each case as one observation,
///   since its fields fail together.
/// - Text and booleans get a confusion table, if each expected value occurs twice on average and
///   there are at most 200.
/// - A field's doubt is that of its most doubted leaf.
#[derive(Clone, Debug, Default)]
pub struct Score {
    pub(super) fields: IndexMap<String, Share>,
    pub(super) trials: Vec<Trial>,
    /// What the model was told, and the schema of its answers. A results file holds neither.
    pub(super) prompt: Option<String>,
    pub(super) schema: Option<Value>,
    /// The accuracy for which a threshold of doubt is wanted.
    pub(super) target: Option<f64>,
}

impl Score {
    pub(super) fn new(trials: Vec<Trial>) -> Self {
        let mut fields = IndexMap::<_, Share>::new();
        for verdict in trials.iter().flat_map(|trial| &trial.fields) {
            fields.entry(verdict.field.clone()).or_default().add(verdict.right);
        }
        Self { fields, trials, ..Self::default() }
    }

    /// Each field, such as `classify.queue`, with its accuracy over the cases that expect a value for it.
    pub fn fields(&self) -> impl Iterator<Item = (&str, f64)> {
        self.fields.iter().map(|(name, right)| (name.as_str(), right.ratio()))
    }

    /// The 95% interval of a field's accuracy, by Wilson's method.
    pub fn interval(&self, field: &str) -> Option<[f64; 2]> {
        Some(self.fields.get(field)?.interval(self.measured()))
    }

    /// The share of all expected values that were right.
    pub fn accuracy(&self) -> f64 {
        self.all_fields().ratio()
    }

    /// The share of cases in which a step failed with `invalid_output`.
    pub fn invalid(&self) -> f64 {
        self.cases_where(Trial::is_invalid).ratio()
    }

    /// The share of cases in which the model could not assess a step's input.
    pub fn unassessed(&self) -> f64 {
        self.cases_where(|trial| trial.outcome.unassessed).ratio()
    }

    /// The share of cases in which a step failed with any other code, such as `timeout`.
    pub fn other_failures(&self) -> f64 {
        self.cases_where(Trial::is_lost).ratio()
    }

    /// The share of cases that have an answer, but lost a further [sample](super::Evaluation::doubt)
    /// to a technical failure. They count toward accuracy, and not toward a threshold.
    pub fn lost_samples(&self) -> f64 {
        self.cases_where(|trial| trial.outcome.has_lost_samples()).ratio()
    }

    /// The step, code and message of each case that gave no answer. Only a flow has steps.
    pub fn failures(&self) -> impl Iterator<Item = (Option<&str>, &str, &str)> {
        let failures = self.trials.iter().filter_map(|trial| trial.failure());
        failures.map(|it| (it.step.as_deref(), it.code.as_str(), it.message.as_str()))
    }

    /// The tokens of all runs together, as far as the provider reported them.
    pub fn usage(&self) -> Usage {
        self.trials.iter().fold(Usage::default(), |sum, trial| sum + trial.outcome.usage)
    }

    pub(super) fn models(&self) -> Vec<&str> {
        let models = self
            .trials
            .iter()
            .map(|it| &**it.outcome.fallback.as_ref().unwrap_or(&it.outcome.model));
        IndexSet::<_>::from_iter(models.filter(|name| !name.is_empty())).into_iter().collect()
    }

    pub(super) fn turns(&self) -> usize {
        self.trials.iter().fold(0, |sum, trial| sum.saturating_add(trial.outcome.turns))
    }

    /// How many cases count toward accuracy.
    pub(super) fn measured(&self) -> usize {
        self.cases_where(|trial| !trial.fields.is_empty()).count
    }

    pub(super) fn verdicts(&self) -> impl Iterator<Item = (&Trial, &Verdict)> {
        self.trials.iter().flat_map(|trial| trial.fields.iter().map(move |it| (trial, it)))
    }

    pub(super) fn all_fields(&self) -> Share {
        self.verdicts().map(|(_, verdict)| verdict.right).collect()
    }

    fn cases_where(&self, holds: fn(&Trial) -> bool) -> Share {
        self.trials.iter().map(holds).collect()
    }

    /// Each field, and then all of them together.
    pub(super) fn rows(&self) -> impl Iterator<Item = (String, Share)> {
        let fields = self.fields.iter().map(|(name, it)| (printable(name, LONGEST_NAME), *it));
        fields.chain([("all fields".to_owned(), self.all_fields())])
    }

    /// The last three are shown only if there are any.
    fn all_mishaps(&self) -> [(&'static str, Share); 6] {
        [
            ("invalid", self.cases_where(Trial::is_invalid)),
            ("unassessed", self.cases_where(|trial| trial.outcome.unassessed)),
            ("other failures", self.cases_where(Trial::is_lost)),
            ("not stated", self.cases_where(|trial| !trial.outcome.not_stated.is_empty())),
            ("lost a sample", self.cases_where(|trial| trial.outcome.has_lost_samples())),
            ("by a fallback", self.cases_where(|trial| trial.outcome.fallback.is_some())),
        ]
    }

    pub(super) fn mishaps(&self) -> impl Iterator<Item = (&'static str, Share)> {
        let all = self.all_mishaps().into_iter().enumerate();
        all.filter(|(at, (_, share))| *at < 3 || share.count > 0).map(|(_, mishap)| mishap)
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (is_detailed, cases) = (f.alternate(), self.measured());
        let width = self.rows().map(|(name, _)| name.chars().count()).fold(14, usize::max);
        let row = |name: &str, share: Share| {
            let counts = format!("{}/{}", share.count, share.total);
            format!("{name:width$}  {counts:>11}  {:>7.1}%", 100.0 * share.ratio())
        };
        let detail = |text: &str| if is_detailed { format!("  {text:>15}") } else { String::new() };
        let interval = detail("95% interval");
        writeln!(f, "{:width$}  {:>11}  {:>8}{interval}", "field", "right", "accuracy")?;
        for (name, right) in self.rows() {
            writeln!(f, "{}{}", row(&name, right), detail(&right.shown_interval(cases)))?;
        }
        writeln!(f)?;
        for (name, share) in self.mishaps() {
            writeln!(f, "{}", row(name, share))?;
        }
        let usage = self.usage();
        write!(f, "\ntokens: {} in, {} out", usage.input_tokens(), usage.output_tokens())?;
        if is_detailed {
            write!(f, "\nturns: {}", self.turns())?;
            self.write_kinds(f)?;
            if let Some(point) = self.curve().iter().find(|point| point.coverage == 70) {
                let interval = point.right.shown_interval(cases);
                write!(f, "\nthe 70% least doubted: {} right, {interval}", point.right)?;
                write!(f, "\nsignals of doubt: {}", self.signals_in_words())?;
            }
            self.threshold_in_words().iter().try_for_each(|words| write!(f, "\n{words}"))?;
        }
        Ok(())
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let misses = self.verdicts().filter(|(_, it)| !it.right).map(|(trial, it)| {
            let mut miss = json!({
                "line": trial.line, "id": trial.id, "field": it.field,
                "status": it.status, "expected": it.expected, "found": it.found,
            });
            if let Some(doubt) = it.doubt {
                (miss["doubt"], miss["reasons"]) = (doubt.into(), json!(it.reasons));
            }
            if let Some(items) = &it.items {
                miss["items"] = json!(items);
            }
            miss
        });
        let failures = self.trials.iter().filter_map(|trial| {
            let (line, id, it) = (trial.line, &trial.id, trial.failure()?);
            Some(json!({"line": line, "id": id, "step": it.step, "code": it.code, "message": it.message}))
        });
        let cases = self.measured();
        let intervals = self.fields.iter().map(|(name, it)| (name, json!(it.interval(cases))));
        let curve = self.curve().into_iter().map(|it| {
            let coverage = it.coverage as f64 / 100.0;
            json!({"coverage": coverage, "right": it.right, "interval": it.right.interval(cases)})
        });
        let [invalid, unassessed, other_failures, not_stated, lost_samples, fell_back] =
            self.all_mishaps().map(|(_, share)| share);
        let mut score = json!({
            "cases": self.trials.len(), "fields": self.fields, "accuracy": self.all_fields(),
            "invalid": invalid, "unassessed": unassessed, "other_failures": other_failures,
            "usage": self.usage(), "turns": self.turns(), "intervals": Value::from_iter(intervals),
            "accuracy_interval": self.all_fields().interval(cases), "lists": self.lists(),
            "confusion": self.confusion(), "curve": Value::from_iter(curve),
            "misses": Value::from_iter(misses), "failures": Value::from_iter(failures),
            "not_stated": not_stated, "lost_samples": lost_samples, "models": self.models(),
            "signals": self.signals(), "fallback": fell_back,
        });
        if let Some(accuracy) = self.target {
            score["threshold"] = json!(self.threshold(accuracy));
        }
        score.serialize(serializer)
    }
}
