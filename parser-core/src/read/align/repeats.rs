//! Keys that an object gives twice.

use std::collections::HashMap;

use super::{Aligner, Trail};
use crate::base::json::same_json;
use crate::{ErrorKind, Issue, IssueCode, Repair, RepairKind};

impl Aligner<'_> {
    /// Keeps one of each key in the object just closed at `start`. Two different values are a fault.
    pub(super) fn drop_repeats(&mut self, start: usize, trail: &Trail<'_>) {
        let view = self.view();
        let mut first_keys = HashMap::with_capacity(view.aligned.cells[start].count());
        let (mut first_values, mut repeats) = (HashMap::new(), Vec::new());
        for key in view.aligned.keys(start) {
            let first = *first_keys.entry(view.text(key)).or_insert(key);
            if first != key {
                let earlier = first_values.entry(first).or_insert_with(|| view.json(first + 1));
                let span =
                    self.host.as_ref().map_or_else(|| view.span(key + 1), |host| host.span.clone());
                repeats.push((
                    key,
                    view.text(key).into_owned(),
                    span,
                    same_json(earlier, &view.json(key + 1)),
                ));
            }
        }
        drop(first_keys);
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
