//! A model writes fields in order, so a verdict can rest only on the evidence before it.

use std::collections::HashSet;

use super::fields::{SCORES, is_built_in, is_tag};
use super::{LintRule, LintWarning, wording};
use crate::schema::shape::{Field, Kind, NodeId, Object, Place, Shape, Types};

const VERDICTS: [&str; 8] = [
    "verdict",
    "decision",
    "judgement",
    "judgment",
    "conclusion",
    "classification",
    "assessment",
    "ruling",
];
/// These may as well be read off the input, so they count only where evidence is asked for.
const JUDGED: [&str; 9] =
    ["answer", "result", "outcome", "label", "category", "sentiment", "severity", "risk", "grade"];
const EVIDENCE: [&str; 11] = [
    "evidence",
    "reason",
    "reasoning",
    "rationale",
    "explanation",
    "justification",
    "analysis",
    "quote",
    "citation",
    "observation",
    "finding",
];

pub(super) fn review(shape: &Shape) -> Vec<LintWarning> {
    let (mut warnings, mut seen) = (Vec::new(), HashSet::new());
    // The walk stops at evidence, since that precedes all that follows it, however deep.
    let mut todo = vec![(shape.root, Place::default())];
    while let Some((id, place)) = todo.pop() {
        if !seen.insert(id) {
            continue;
        }
        let mut steps = shape.steps(id);
        if let Some(object) = shape.object(id) {
            let first = object.fields.iter().position(|field| is_evidence(shape, field));
            steps.truncate(first.map_or(steps.len(), |first| first + 1));
            warnings.extend(unsupported(shape, object, first, &place));
        }
        let inner = steps.into_iter().rev();
        todo.extend(inner.map(|(step, child)| (child, place.then(step))));
    }
    warnings
}

/// The verdicts before the field at `evidence`, the first of its kind.
fn unsupported(
    shape: &Shape,
    object: &Object,
    evidence: Option<usize>,
    place: &Place,
) -> Vec<LintWarning> {
    let (before, after) = object.fields.split_at(evidence.unwrap_or(object.fields.len()));
    let mut warnings = Vec::new();
    for field in before.iter().filter(|field| !is_built_in(object, field)) {
        let types = shape.types(field.node) & !Types::NULL;
        // A list of notes is evidence by any name, for the verdict after it.
        if after.is_empty() && is_list_of_text(shape, field.node) {
            break;
        }
        if types.meets(Types::CONTAINER) || is_tag(shape, field) {
            continue;
        }
        let is = |known: &[&str]| wording::names_a(&field.name, known);
        let place = place.key(&field.name);
        match after.first() {
            Some(later) if is(&VERDICTS) || is(&JUDGED) || is(&SCORES) || types == Types::BOOL => {
                let message =
                    format!("it is decided before its evidence, {:?}, is written", later.name);
                let remedy = "put the evidence first";
                warnings.push(LintRule::VerdictBeforeEvidence.at(&place, &message, remedy));
            }
            None if is(&VERDICTS) => {
                let remedy = "put a `reason` or a quote before it, or make the answer assessed";
                let message = "a verdict with no evidence";
                warnings.push(LintRule::VerdictWithoutEvidence.at(&place, message, remedy));
            }
            _ => {}
        }
    }
    warnings
}

fn is_evidence(shape: &Shape, field: &Field) -> bool {
    let is_quote = |id| matches!(shape.kind(shape.core(id)), Kind::Text(text) if text.quote);
    let core = shape.core(field.node);
    // A `reason_code` chosen from labels explains nothing.
    let can_explain = !matches!(shape.kind(core), Kind::Bool | Kind::Number(_) | Kind::Labels(_));
    is_quote(core)
        || matches!(shape.kind(core), Kind::List(list) if is_quote(list.item))
        || (can_explain && wording::mentions(&field.name, &EVIDENCE))
}

fn is_list_of_text(shape: &Shape, id: NodeId) -> bool {
    let Kind::List(list) = shape.kind(shape.core(id)) else { return false };
    matches!(shape.kind(shape.core(list.item)), Kind::Text(_))
}
