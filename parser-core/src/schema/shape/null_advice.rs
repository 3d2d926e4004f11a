//! Whether a field tells the model to write a `null` that would then be refused, as far as its
//! English words tell.

use super::{Field, Kind, NodeId, Shape, Types};

/// What follows a `null` that is asked for, as in "null if absent".
const CONDITIONS: [&str; 8] =
    ["if", "when", "whenever", "where", "unless", "otherwise", "means", "only"];
/// These may follow it too, once a word before it asks for it.
const TAILS: [&str; 7] = ["for", "in", "instead", "rather", "here", "and", "as"];
const ASKING: [&str; 22] = [
    "using",
    "returning",
    "writing",
    "use",
    "return",
    "returns",
    "write",
    "give",
    "put",
    "output",
    "answer",
    "respond",
    "reply",
    "set",
    "leave",
    "default",
    "defaults",
    "be",
    "is",
    "or",
    "otherwise",
    "else",
];
const FILLERS: [&str; 12] =
    ["to", "with", "as", "it", "this", "the", "a", "field", "value", "json", "just", "ever"];
const NEGATIONS: [&str; 12] = [
    "never", "not", "no", "non", "nor", "cannot", "avoid", "without", "than", "of", "dont",
    "neither",
];
/// After one of these, "is null" and "be null" speak of the input.
const QUESTIONS: [&str; 5] = ["whether", "if", "when", "that", "which"];
/// They make a clause about a list or an object speak of its members.
const MEMBERS: [&str; 7] = ["for", "fields", "values", "parts", "each", "any", "every"];

impl Shape {
    /// Whether `field` must have a value, although its description or its advice asks for `null`.
    /// An optional field is no such case: its `null` is read as leaving it out.
    pub(crate) fn refuses_asked_null(&self, field: &Field) -> bool {
        let takes_null = |id: NodeId| {
            self.alternatives(id).into_iter().any(|id| match self.kind(id) {
                Kind::Never => false,
                _ => (self.types(id) | self[id].unconstrained).meets(Types::NULL),
            })
        };
        if !field.required || takes_null(field.node) {
            return false;
        }
        let may_hold_null = match self.kind(self.core(field.node)) {
            // The `null` may be meant for an item.
            Kind::List(list) if takes_null(list.item) => return false,
            Kind::Object(object) if object.rest.values().is_some_and(takes_null) => return false,
            Kind::Object(object) => {
                object.fields.iter().any(|member| !member.required || takes_null(member.node))
            }
            Kind::Labels(labels) if labels.all.iter().any(|label| label.value == "null") => {
                return false;
            }
            kind => matches!(kind, Kind::List(_) | Kind::Union(_)),
        };
        let is_about_it =
            |clause: &[String]| !(may_hold_null && clause.iter().any(|it| is(it, &MEMBERS)));
        let mut notes = self.layers(field.node).map(|id| &self[id].notes).chain([&field.notes]);
        notes.any(|notes| {
            let mut advice = notes.missing.iter().flat_map(|advice| clauses(advice));
            advice.any(|clause| clause == ["null"] || asks_for_null(&clause))
                || notes.description.as_deref().is_some_and(|description| {
                    let clauses = clauses(description);
                    clauses.iter().any(|clause| is_about_it(clause) && asks_for_null(clause))
                        || clauses.windows(2).any(|pair| answers_a_condition(&pair[0], &pair[1]))
                })
        })
    }
}

/// The lower-case words of each clause. Quotes stay on a word, so that the text `"null"` is not `null`.
fn clauses(text: &str) -> Vec<Vec<String>> {
    let words = |clause: &str| {
        let is_gap = |c: char| !c.is_alphanumeric() && !matches!(c, '"' | '\'' | '’' | '_');
        clause.split(is_gap).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
    };
    text.split(['.', ',', ';', ':', '!', '?', '(', ')']).map(words).collect()
}

fn is(word: &str, known: &[&str]) -> bool {
    known.contains(&word)
}

fn asks_for_null(clause: &[String]) -> bool {
    (0..clause.len()).filter(|at| clause[*at] == "null").any(|at| {
        let lead = clause[..at].iter().rev().take_while(|it| is(it, &ASKING) || is(it, &FILLERS));
        let (before, lead) = clause[..at].split_at(at - lead.count());
        let negates =
            |word: &String| is(word, &NEGATIONS) || word.ends_with("n't") || word.ends_with("n’t");
        let describes_input = lead.iter().any(|word| is(word, &["is", "be"]))
            && before.iter().any(|word| is(word, &QUESTIONS));
        let is_asked = lead.iter().any(|word| is(word, &ASKING));
        let reads_as_advice = match clause.get(at + 1) {
            Some(next) => is(next, &CONDITIONS) || is_asked && is(next, &TAILS),
            None => is_asked,
        };
        reads_as_advice && !describes_input && !before.last().is_some_and(negates)
    })
}

/// As in "If absent, null".
fn answers_a_condition(first: &[String], second: &[String]) -> bool {
    second == ["null"] && first.first().is_some_and(|word| is(word, &CONDITIONS))
}
