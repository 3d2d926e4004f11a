//! An expected list beside the one that was found: items are paired by content, and then scored
//! field by field.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use replyform_core::text::pair_items;
use serde::Serialize;
use serde_json::Value;

use super::cases::Expected;
use super::share::Share;
use super::values::{agrees, canonical};

/// How one list differs. It serializes as what is missing, extra and wrong.
#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Items {
    /// The found items that are wholly right.
    #[serde(skip)]
    pub precision: Share,
    /// The expected items that were found wholly right.
    #[serde(skip)]
    pub recall: Share,
    /// For each field of an item, over the expected items. Those of a missing item are wrong.
    #[serde(skip)]
    pub fields: IndexMap<String, Share>,
    pub missing: Vec<Value>,
    pub extra: Vec<Value>,
    pub wrong: Vec<WrongField>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct WrongField {
    /// The place of the expected item, from 0.
    pub item: usize,
    pub field: String,
    pub expected: Value,
    pub found: Value,
}

impl Items {
    pub(super) fn new(expected: &[Value], found: &[Value]) -> Self {
        let (mut items, mut unpaired) = (Self::default(), Vec::from_iter(found.iter().map(Some)));
        for (at, (item, partner)) in expected.iter().zip(partners(expected, found)).enumerate() {
            let partner = partner.and_then(|at| unpaired[at].take());
            items.recall.add(partner.is_some_and(|partner| agrees(item, partner)));
            items.missing.extend(partner.is_none().then(|| item.clone()));
            let fields = if item.is_object() { Expected::all_in(item.clone()) } else { Vec::new() };
            for field in fields {
                let found = partner.map(|it| field.within(it).unwrap_or(&Value::Null));
                let is_right = found.is_some_and(|found| agrees(&field.value, found));
                items.fields.entry(field.name()).or_default().add(is_right);
                items.wrong.extend(found.filter(|_| !is_right).map(|found| WrongField {
                    item: at,
                    field: field.name(),
                    expected: field.value.clone(),
                    found: found.clone(),
                }));
            }
        }
        items.precision = Share { count: items.recall.count, total: found.len() };
        items.extra = unpaired.into_iter().flatten().cloned().collect();
        items
    }

    /// Whether the lists are equal, but for their order.
    pub(super) fn all_match(&self) -> bool {
        self.recall.count == self.recall.total && self.extra.is_empty()
    }

    /// Rises with each item or field that is gained, and falls with each extra item.
    pub(super) fn merit(&self) -> isize {
        let fields: usize = self.fields.values().map(|share| share.count).sum();
        (self.recall.count + fields).cast_signed() - self.extra.len().cast_signed()
    }
}

/// For each expected item, the place of its partner. Equal items are paired first, and then the
/// objects that are most alike. Only the keys that some expected item names play a part.
fn partners(expected: &[Value], found: &[Value]) -> Vec<Option<usize>> {
    let mut named = HashSet::new();
    expected.iter().for_each(|item| add_keys(item, &mut named));
    let [expected, found] = [expected, found]
        .map(|items| Vec::from_iter(items.iter().map(|it| canonical(&only(it, &named)))));
    let mut equal = HashMap::<_, Vec<_>>::new();
    found
        .iter()
        .enumerate()
        .rev()
        .for_each(|(at, it)| equal.entry(it.to_string()).or_default().push(at));
    let mut paired =
        Vec::from_iter(expected.iter().map(|it| equal.get_mut(&it.to_string())?.pop()));

    let is_open = |at: &usize| paired[*at].is_none() && expected[*at].is_object();
    let own = Vec::from_iter((0..expected.len()).filter(is_open));
    let mut theirs =
        Vec::from_iter(equal.into_values().flatten().filter(|at| found[*at].is_object()));
    theirs.sort_unstable();
    let picked =
        |items: &[Value], at: &[usize]| Vec::from_iter(at.iter().map(|at| items[*at].clone()));
    for (at, partner) in
        own.iter().zip(pair_items(&picked(&expected, &own), &picked(&found, &theirs)))
    {
        paired[*at] = partner.map(|partner| theirs[partner]);
    }
    paired
}

fn add_keys<'a>(value: &'a Value, keys: &mut HashSet<&'a str>) {
    value.as_array().into_iter().flatten().for_each(|item| add_keys(item, keys));
    for (key, member) in value.as_object().into_iter().flatten() {
        keys.insert(key);
        add_keys(member, keys);
    }
}

fn only(value: &Value, keys: &HashSet<&str>) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| only(item, keys)).collect(),
        Value::Object(members) => {
            let named = members.iter().filter(|(key, _)| keys.contains(key.as_str()));
            named.map(|(key, member)| (key, only(member, keys))).collect()
        }
        _ => value.clone(),
    }
}
