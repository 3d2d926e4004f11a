//! Keys that an object gives twice.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::{Aligner, Trail};
use crate::json::same_json;
use crate::{ErrorKind, Issue, IssueCode, Repair, RepairKind};

impl Aligner<'_> {
    /// Keeps one of each key in the object just closed at `start`. Two different values are a fault.
    pub(super) fn drop_repeats(&mut self, start: usize, trail: &Trail<'_>) {
        let view = self.view();
        let mut first: HashMap<Cow<'_, str>, (usize, Option<serde_json::Value>)> =
            HashMap::with_capacity(view.aligned.cells[start].count());
        let mut repeats = Vec::new();
        for key in view.aligned.keys(start) {
            match first.entry(view.text(key)) {
                Entry::Vacant(vacant) => drop(vacant.insert((key, None))),
                Entry::Occupied(mut earlier) => {
                    let name = earlier.key().to_string();
                    let (earlier_key, earlier) = earlier.get_mut();
                    let earlier = earlier.get_or_insert_with(|| view.json(*earlier_key + 1));
                    let span = self
                        .host
                        .as_ref()
                        .map_or_else(|| view.span(key + 1), |host| host.span.clone());
                    repeats.push((key, name, span, same_json(earlier, &view.json(key + 1))));
                }
            }
        }
        drop(first);
        if repeats.is_empty() {
            return;
        }
        self.out
            .aligned
            .remove_members(start, &repeats.iter().map(|(key, ..)| *key).collect::<Vec<_>>());
        for (_, name, span, is_same) in repeats {
            if !is_same {
                self.escalate(ErrorKind::Ambiguous);
                self.report(|aligner| {
                    let expected = "one value for this key, which is given twice";
                    Issue::mismatch(
                        IssueCode::DuplicateField,
                        trail.key(&name).path(),
                        span.clone(),
                        expected,
                        &aligner.reply()[span],
                    )
                });
            } else if self.context.record_repairs && !self.out.log.quiet {
                self.out.repairs.push(Repair::new(
                    RepairKind::RepeatedKey,
                    trail.key(&name).path(),
                    span,
                ));
            }
        }
    }
}
