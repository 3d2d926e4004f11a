//! What counts as right, and the table of counts.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::tasks::Task;
use crate::trial::Turn;

/// A line of a cases file.
#[derive(Deserialize, Serialize)]
pub(crate) struct Case {
    pub task: Task,
    pub input: String,
    expected: Value,
}

#[derive(Serialize)]
pub(crate) struct Outcome<'a> {
    #[serde(flatten)]
    pub case: &'a Case,
    pub turns: Vec<Turn>,
}

impl Outcome<'_> {
    /// Whether `turn` parsed, and whether it is right.
    fn marks(&self, turn: Option<&Turn>) -> [bool; 2] {
        let value = turn.and_then(|turn| turn.value.as_ref());
        [value.is_some(), value.is_some_and(|value| agrees(&self.case.expected, value))]
    }
}

/// Letter case is ignored, an absent key is null, and a key that is not expected, such as
/// `reason`, may hold anything.
fn agrees(expected: &Value, found: &Value) -> bool {
    match (expected, found) {
        (Value::Object(expected), Value::Object(_)) => {
            expected.iter().all(|(key, value)| agrees(value, &found[key]))
        }
        (Value::Array(expected), Value::Array(found)) => {
            expected.len() == found.len() && expected.iter().zip(found).all(|(a, b)| agrees(a, b))
        }
        (Value::String(expected), Value::String(found)) => expected.eq_ignore_ascii_case(found),
        _ => expected == found,
    }
}

pub(crate) fn table(outcomes: &[Outcome]) -> String {
    let row = |name: &str, task: Option<Task>| {
        let mut counts = [0; 7];
        for outcome in outcomes.iter().filter(|it| task.is_none_or(|task| task == it.case.task)) {
            let [parses, is_right] = outcome.marks(outcome.turns.first());
            let [ends_parsed, ends_right] = outcome.marks(outcome.turns.last());
            let [first_capped, last_capped] = [outcome.turns.first(), outcome.turns.last()]
                .map(|turn| turn.is_some_and(|turn| turn.hit_cap));
            let marks =
                [true, parses, is_right, first_capped, ends_parsed, ends_right, last_capped];
            for (count, mark) in counts.iter_mut().zip(marks) {
                *count += usize::from(mark);
            }
        }
        format!("| {name} | {} |\n", counts.map(|count| count.to_string()).join(" | "))
    };
    let rows = Task::ALL.map(|task| row(&format!("{task:?}"), Some(task))).concat();
    format!(
        "| Type | Inputs | First turn: parse | right | at the cap | Last turn: parse | right | at the cap |\n\
         |---|---|---|---|---|---|---|---|\n{rows}{}",
        row("All", None)
    )
}

#[test]
fn only_the_expected_value_agrees() {
    use serde_json::json;
    let expected = json!({"items": [{"product": "eggs", "quantity": 2}], "phone": null});
    let item = json!({"product": "Eggs", "quantity": 2});
    assert!(agrees(&expected, &json!({"items": [item], "reason": "any"})));
    for wrong in [
        json!({"items": [item], "phone": "1"}),
        json!({"items": [item, item]}),
        json!({"items": [{"product": "egg", "quantity": 2}]}),
        json!({"items": [{"product": "eggs", "quantity": 3}]}),
        json!(null),
    ] {
        assert!(!agrees(&expected, &wrong), "{wrong}");
    }
}
