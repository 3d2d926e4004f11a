//! A second turn is no licence to bend a fact.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{Attempt, Error, ErrorKind, Issue, IssueCode, Reply, Report, Source, extract};

/// Refuses a number in `report` that broke a bound `earlier`, and has now moved onto that bound,
/// or from a number that `input` has to one that it has not. Only the second holds for the faults
/// of `others`, which this model has not seen.
pub(super) fn ensure_unbent<T>(
    input: &str,
    (earlier, others): (&[Attempt], &[Issue]),
    reply: &Reply<'_>,
    report: &Report<T>,
) -> Result<(), Error> {
    let faults = earlier.iter().filter_map(Attempt::error).flat_map(Error::issues);
    let faults = faults.map(|issue| (issue, true)).chain(others.iter().map(|issue| (issue, false)));
    let broken = Vec::from_iter(faults.filter_map(|(it, is_own)| Some((it, is_own, it.bound.0?))));
    if broken.is_empty() {
        return Ok(());
    }
    let (forms, input) = (forms(reply, report.json()), Source::new(input));
    let bent = broken.into_iter().filter_map(|(issue, is_own, (before, bound))| {
        let pointer = issue.path().to_pointer();
        let mut numbers = forms.iter().filter_map(|form| number(form.pointer(&pointer)?));
        let change = numbers.find_map(|now| match now {
            _ if is_own && now == bound => Some(format!("only moved it onto the bound, {bound}")),
            _ if input.states(before) && !input.states(now) => {
                Some(format!("changed it to {now}, but the input says {before}"))
            }
            _ => None,
        })?;
        let message = format!("{}; the next reply {change}", issue.message());
        Some(Issue::new(IssueCode::Range, issue.path().clone(), None, &message))
    });
    let mut paths = HashSet::new();
    let bent = Vec::from_iter(bent.filter(|issue| paths.insert(issue.path().clone())));
    if bent.is_empty() { Ok(()) } else { Err(Error::of_issues(ErrorKind::Invalid, bent, 0)) }
}

/// The answer in each form that the path of a fault can have: clean, with a dialect's stand-ins
/// as written, and under the name of each tool that it calls.
fn forms(reply: &Reply<'_>, clean: &Value) -> Vec<Value> {
    let written = |text: &str| extract(text).map(|found| found.into_value()).unwrap_or_default();
    let native = reply.tool_calls().iter().map(|call| (call.name(), written(call.arguments())));
    let checked = clean["calls"].as_array().into_iter().flatten();
    let checked = checked.filter_map(|it| Some((it["name"].as_str()?, it["arguments"].clone())));
    let calls = native.chain(checked).flat_map(|(name, it)| [json!({name: it}), it]);
    calls.chain([clean.clone(), written(reply.text())]).collect()
}

/// A decimal is a string in clean JSON.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}
