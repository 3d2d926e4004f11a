//! What accuracy hides in two kinds of field: lists and labels.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use indexmap::IndexMap;
use replyform_core::text::printable;
use serde::Serialize;
use serde_json::Value;

use super::Score;
use super::cases::plain;
use super::share::Share;
use super::tally::LONGEST_NAME;
use super::trial::NO_ANSWER;

const MOST_LABELS: usize = 200;
const MOST_CONFUSIONS_SHOWN: usize = 5;

#[derive(Default, Serialize)]
pub(super) struct Items {
    /// The found items that were expected.
    pub precision: Share,
    /// The expected items that were found.
    pub recall: Share,
}

/// By the expected label, how often each was found.
pub(super) type Confusion = BTreeMap<String, BTreeMap<String, usize>>;

impl Score {
    /// Items match if they are equal, in whatever order.
    pub(super) fn lists(&self) -> IndexMap<&str, Items> {
        let mut lists = IndexMap::<_, Items>::new();
        for (_, verdict) in self.verdicts() {
            let Some(expected) = verdict.expected.as_array() else { continue };
            let mut unmatched = HashMap::<_, usize>::new();
            expected.iter().for_each(|item| *unmatched.entry(canonical(item)).or_default() += 1);
            let Items { precision, recall } = lists.entry(verdict.field.as_str()).or_default();
            for item in verdict.found.as_array().into_iter().flatten() {
                let left = unmatched.get_mut(&canonical(item)).filter(|left| **left > 0);
                precision.add(left.map(|left| *left -= 1).is_some());
            }
            *recall = Share { count: precision.count, total: recall.total + expected.len() };
        }
        lists
    }

    /// A field is taken for a label if each expected value occurs twice on average.
    pub(super) fn confusion(&self) -> IndexMap<&str, Confusion> {
        let is_label = |value: &Value| value.is_string() || value.is_boolean();
        let labelled = self.verdicts().filter(|(_, it)| is_label(&it.expected));
        let labelled = HashSet::<_>::from_iter(labelled.map(|(_, it)| &it.field));
        let mut tables = IndexMap::<_, Confusion>::new();
        for (_, it) in self.verdicts() {
            if labelled.contains(&it.field) && (is_label(&it.expected) || it.expected.is_null()) {
                let row = tables.entry(it.field.as_str()).or_default().entry(plain(&it.expected));
                let found = it.answer().map_or_else(|| NO_ANSWER.to_owned(), plain);
                *row.or_default().entry(found).or_default() += 1;
            }
        }
        let count = |rows: &Confusion| rows.values().flat_map(BTreeMap::values).sum::<usize>();
        tables.retain(|_, rows| rows.len() <= MOST_LABELS.min(count(rows) / 2));
        tables
    }

    pub(super) fn write_kinds(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |text: &str| printable(text, LONGEST_NAME);
        for (name, Items { precision, recall }) in self.lists() {
            write!(f, "\nitems of {}: precision {precision}, recall {recall}", short(name))?;
        }
        for (name, rows) in self.confusion() {
            let cells = rows.iter().flat_map(|(row, cells)| cells.iter().map(move |it| (row, it)));
            let mut wrong =
                Vec::from_iter(cells.filter(|(expected, (found, _))| expected != found));
            wrong.sort_by_key(|(_, (_, count))| std::cmp::Reverse(**count));
            for (expected, (found, count)) in wrong.into_iter().take(MOST_CONFUSIONS_SHOWN) {
                let [name, expected, found] = [name, expected, found].map(short);
                write!(f, "\n{name}: expected {expected}, found {found}: {count}")?;
            }
        }
        Ok(())
    }
}

/// `value` such that `==` takes `1.0` for `1`, and a member that is null for one left out.
pub(super) fn canonical(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(canonical).collect(),
        Value::Object(members) => {
            let stated = members.iter().filter(|(_, it)| !it.is_null());
            stated.map(|(key, it)| (key, canonical(it))).collect()
        }
        _ => match value.as_f64().filter(|it| value.is_f64() && (*it as i64) as f64 == *it) {
            Some(whole) => (whole as i64).into(),
            None => value.clone(),
        },
    }
}
