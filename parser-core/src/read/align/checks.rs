//! The keywords that the `jsonschema` crate checks once a value is aligned.

use super::{Aligner, Trail};
use crate::Issue;
use crate::schema::shape::{Kind, Node, NodeId};

impl<'a> Aligner<'a> {
    pub(super) fn checked(&mut self, at: usize, id: NodeId, node: &'a Node, trail: &Trail<'_>) {
        let (start, faults) = (self.out.aligned.cells.len(), self.out.log.faults);
        if node.unconstrained.meets(self.lexeme(at).types()) {
            self.any(at, trail);
        } else {
            self.by_kind(at, id, node, trail);
        }
        if self.out.log.faults == faults
            && !node.checks.is_empty()
            && !self.passed.contains(&(at, id))
        {
            self.run_checks(at, id, start, trail);
        }
    }

    /// Apart from `checked`, so that its large frame is not on the stack at every level.
    fn run_checks(&mut self, at: usize, id: NodeId, start: usize, trail: &Trail<'_>) {
        let (node, faults) = (&self.context.shape[id], self.out.log.faults);
        let mut value = self.view().json(start);
        // A decimal, or an integer beyond 64 bits, travels as a string; `multipleOf` needs a number.
        if let (Kind::Number(_), Some(digits)) = (&node.kind, value.as_str()) {
            value = digits.parse().unwrap_or(value);
        }
        for check in node.checks.iter().filter(|check| !check.passes(&value)) {
            let room = self.context.options.max_issues.saturating_sub(self.out.log.issues.len());
            if self.out.log.quiet || room == 0 {
                self.out.log.faults += 1;
                continue;
            }
            for unmet in check.unmet(&value, room) {
                let (mut path, mut cell) = (trail.path(), start);
                for name in unmet.pointer.split('/').skip(1) {
                    let Some((segment, inner)) =
                        self.view().step(cell, &crate::base::path::pointer_key(name))
                    else {
                        break;
                    };
                    (path, cell) = (path.join(segment), inner);
                }
                let span = if cell == start || self.host.is_some() {
                    self.span(at)
                } else {
                    self.view().span(cell)
                };
                self.report(|aligner| {
                    Issue::mismatch(
                        unmet.code,
                        path,
                        span.clone(),
                        &unmet.expected,
                        &aligner.reply()[span],
                    )
                });
            }
        }
        if self.out.log.quiet && self.out.log.faults == faults && self.lexeme(at).is_container() {
            self.passed.insert((at, id));
        }
    }
}
