//! What accuracy hides in two kinds of field: lists and labels.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use indexmap::IndexMap;
use replyform_core::text::printable;
use serde::Serialize;
use serde_json::Value;

use super::Score;
use super::cases::plain;
use super::share::Share;
use super::tally::LONGEST_NAME;

const MOST_LABELS: usize = 200;
const MOST_CONFUSIONS_SHOWN: usize = 5;

#[derive(Default, Serialize)]
pub(super) struct ListScore {
    /// The found items that were expected.
    pub precision: Share,
    /// The expected items that were found.
    pub recall: Share,
    /// Each field of an item, over the expected items.
    pub fields: IndexMap<String, Share>,
    pub missing: usize,
    pub extra: usize,
}

/// By the expected label, how often each was found.
pub(super) type Confusion = BTreeMap<String, BTreeMap<String, usize>>;

impl Score {
    pub(super) fn lists(&self) -> IndexMap<&str, ListScore> {
        let mut lists = IndexMap::<_, ListScore>::new();
        for (_, verdict) in self.verdicts() {
            let Some(items) = &verdict.items else { continue };
            let list = lists.entry(verdict.field.as_str()).or_default();
            list.precision += items.precision;
            list.recall += items.recall;
            list.missing += items.missing.len();
            list.extra += items.extra.len();
            for (name, right) in &items.fields {
                *list.fields.entry(name.clone()).or_default() += *right;
            }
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
                let found = it.shown(plain);
                *row.or_default().entry(found).or_default() += 1;
            }
        }
        let count = |rows: &Confusion| rows.values().flat_map(BTreeMap::values).sum::<usize>();
        tables.retain(|_, rows| rows.len() <= MOST_LABELS.min(count(rows) / 2));
        tables
    }

    pub(super) fn write_kinds(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |text: &str| printable(text, LONGEST_NAME);
        for (name, ListScore { precision, recall, fields, missing, extra }) in self.lists() {
            let name = short(name);
            write!(f, "\nitems of {name}: precision {precision}, recall {recall}")?;
            write!(f, "; {missing} missing, {extra} extra")?;
            for (field, right) in fields {
                write!(f, "\n  {name}[].{}: {right}", short(&field))?;
            }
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
