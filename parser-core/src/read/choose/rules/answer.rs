//! The literals that an answer holds, which those of the prose are compared with.

use std::cell::OnceCell;
use std::collections::HashSet;

use serde_json::Value;

use crate::base::digits::Digits;
use crate::base::text::fold;
use crate::read::align::cells::{CellKind, View};
use crate::read::layout::{Amount, Literal};

/// Text up to this many bytes is a name, a date or a label. Longer text is the model's own prose.
const SHORT: usize = 60;

pub(super) struct Answer<'a> {
    pub view: View<'a>,
    /// Most prose has no literal and no cue, so these are gathered only when one is met.
    leaves: OnceCell<Leaves>,
}

#[derive(Default)]
pub(super) struct Leaves {
    /// Each number, or text that is one, as it is spelt.
    pub numbers: Vec<String>,
    /// All that those may mean, and the numbers within short text. Sorted.
    readings: Vec<Digits>,
    /// Short text and the dates and times in it, folded.
    pub texts: HashSet<String>,
    pub booleans: [bool; 2],
}

impl<'a> Answer<'a> {
    pub(super) fn new(view: View<'a>) -> Self {
        Self { view, leaves: OnceCell::new() }
    }

    pub(super) fn leaves(&self) -> &Leaves {
        self.leaves.get_or_init(|| {
            let mut leaves = Leaves::default();
            self.gather(0, &mut leaves);
            leaves.readings.sort_by(Digits::compare);
            leaves
        })
    }

    fn gather(&self, cell: usize, leaves: &mut Leaves) {
        let cells = self.view.aligned;
        match cells.cells[cell].tag {
            CellKind::List => cells.inside(cell).for_each(|item| self.gather(item, leaves)),
            CellKind::Object => cells.keys(cell).for_each(|key| self.gather(key + 1, leaves)),
            CellKind::Context | CellKind::Failure => self.gather(cell + 2, leaves),
            CellKind::Null => {}
            _ => match self.view.json(cell) {
                Value::Bool(stated) => leaves.booleans[usize::from(stated)] = true,
                scalar => leaves.add(spelling(scalar)),
            },
        }
    }

    /// A quick look, which does not count numbers that are text.
    pub(super) fn has_several_numbers(&self) -> bool {
        let is_number =
            |tag| matches!(tag, CellKind::Unsigned | CellKind::Signed | CellKind::Float);
        let cells = &self.view.aligned.cells;
        let stated = cells
            .iter()
            .take_while(|cell| !matches!(cell.tag, CellKind::Context | CellKind::Failure));
        stated.filter(|cell| is_number(cell.tag)).nth(1).is_some()
    }

    /// Whether the answer is or has a list.
    pub(super) fn has_list(&self) -> bool {
        self.view.aligned.cells.iter().any(|cell| cell.tag == CellKind::List)
    }

    /// The cell of the value that the object at `cell` has under `key`.
    pub(super) fn member(&self, cell: usize, key: &str) -> Option<usize> {
        let cells = self.view.aligned;
        let mut keys = (cells.cells[cell].tag == CellKind::Object).then(|| cells.keys(cell))?;
        keys.find(|at| self.view.text(*at) == key).map(|at| at + 1)
    }
}

impl Leaves {
    fn add(&mut self, text: String) {
        if text.len() > SHORT {
            return;
        }
        if let Some(readings) = Amount::of(&text).map(Amount::readings).filter(|it| !it.is_empty())
        {
            self.readings.extend(readings);
            return self.numbers.push(text);
        }
        for run in text.split(|c: char| !c.is_ascii_digit() && !".,-:/".contains(c)) {
            if let Some(amount) = Amount::of(run) {
                self.texts.insert(fold(amount.written));
                self.readings.extend(amount.readings());
                self.readings.extend(run.split(['-', ':', '/']).filter_map(Digits::parse));
            }
        }
        self.texts.insert(fold(&text));
    }

    pub(super) fn has(&self, literal: Literal<'_>) -> bool {
        let is_known =
            |number: &Digits| self.readings.binary_search_by(|it| it.compare(number)).is_ok();
        match literal {
            Literal::Number(amount) => {
                amount.readings().iter().any(is_known) || self.texts.contains(&fold(amount.written))
            }
            Literal::Label(label) => {
                self.texts.contains(&fold(label))
                    || Digits::parse(label).as_ref().is_some_and(is_known)
            }
            Literal::Bool(stated) => self.booleans[usize::from(stated)],
            Literal::Null => false,
        }
    }
}

/// A string's text, or the JSON of any other value. A float is written out, with no exponent.
pub(super) fn spelling(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}
