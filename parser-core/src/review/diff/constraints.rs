//! Changes to the keywords that a shape does not take apart. They are compared as written, and any
//! difference but a plain removal counts as breaking.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::{Value, json};

use super::{ChangeKind, Differ, Side};
use crate::schema::shape::{Check, Kind, NodeId, Place, is_legacy, resolve, subschemas_mut};

/// Each of these holds by itself, whatever stands beside it.
const INDEPENDENT: [&str; 4] = ["pattern", "format", "multipleOf", "uniqueItems"];
const WORDING: [&str; 4] = ["title", "description", "examples", "$comment"];

/// Rules by all that decides what they allow, each with its name for a message.
type Rules = BTreeMap<String, String>;

impl Differ<'_> {
    pub(super) fn constraints(&mut self, old: NodeId, new: NodeId, place: &Place) {
        self.rules(&self.old.rules(old, |_| true), &self.new.rules(new, |_| true), place);
    }

    /// A value that is a branch by itself has its own rules compared as one.
    pub(super) fn constraints_around_branches(&mut self, old: NodeId, new: NodeId, place: &Place) {
        let around = |side: &Side<'_>, id| {
            let is_union = |id| matches!(side.shape.kind(id), Kind::Union(_));
            side.rules(id, |layer| is_union(layer) || layer != side.shape.core(id))
        };
        self.rules(&around(self.old, old), &around(self.new, new), place);
    }

    fn rules(&mut self, old: &Rules, new: &Rules, place: &Place) {
        let only_in = |own: &Rules, other: &Rules| -> BTreeSet<String> {
            let differing = own.iter().filter(|(key, _)| !other.contains_key(*key));
            differing.map(|(_, rule)| rule.clone()).collect()
        };
        let added = only_in(new, old);
        for rule in &added {
            self.note(ChangeKind::ConstraintAdded, place, format!("{rule} is new or different"));
        }
        for rule in only_in(old, new).difference(&added) {
            self.note(ChangeKind::ConstraintRemoved, place, format!("{rule} is gone"));
        }
    }
}

impl Side<'_> {
    fn rules(&self, id: NodeId, is_wanted: impl Fn(NodeId) -> bool) -> Rules {
        let mut rules = Rules::new();
        let mut add = |name: &str, content: &Value| {
            rules.insert(format!("{name} {content}"), format!("the rule `{name}`"));
        };
        for node in self.shape.layers(id).filter(|id| is_wanted(*id)).map(|id| &self.shape[id]) {
            // A format that is not checked here may be what the Rust type parses.
            if let Kind::Text(text) = &node.kind {
                text.format.iter().for_each(|format| add("format", &json!(format)));
            }
            for check in &node.checks {
                let names: Vec<&str> = check.keywords.keys().map(String::as_str).collect();
                if names.iter().all(|name| INDEPENDENT.contains(name)) {
                    check.keywords.iter().for_each(|(name, content)| add(name, content));
                } else {
                    let names = names.into_iter().filter(|name| !WORDING.contains(name));
                    add(&names.collect::<Vec<_>>().join("`, `"), &self.meaning(check));
                }
            }
        }
        rules
    }

    /// The check's keywords and all that they refer to, without their wording.
    fn meaning(&self, check: &Check) -> Value {
        let (mut parts, mut followed) = (vec![Value::from(check.keywords.clone())], HashSet::new());
        let mut next = 0;
        while let Some(part) = parts.get_mut(next) {
            let (mut todo, mut targets) = (vec![&mut *part], Vec::new());
            while let Some(schema) = todo.pop() {
                let Value::Object(schema) = schema else { continue };
                schema.retain(|keyword, _| !WORDING.contains(&keyword.as_str()));
                let reference = schema.get("$ref").and_then(Value::as_str);
                let unseen = reference.filter(|it| followed.insert((*it).to_owned()));
                targets.extend(unseen.and_then(|it| resolve(&self.document, it)).cloned());
                todo.extend(subschemas_mut(schema).into_iter().map(|(_, inner)| inner));
            }
            part.sort_all_objects();
            parts.extend(targets);
            next += 1;
        }
        json!([is_legacy(&self.document), parts])
    }
}
