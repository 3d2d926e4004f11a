//! A value whose faults are delivered in its place, and do not fail the whole answer.

use serde_json::json;

use super::{Aligner, Trail};
use crate::read::align::cells::CellKind;
use crate::schema::shape::NodeId;

impl Aligner<'_> {
    /// Writes the object that [`crate::Fallible`] deserializes from.
    pub(super) fn fallible(&mut self, at: usize, inner: NodeId, trail: &Trail<'_>) {
        let start = self.open(at);
        self.push_owned("value".to_owned(), at);
        let (extent, repairs) = (self.out.aligned.extent(), self.out.repairs.len());
        let outer = std::mem::take(&mut self.out.log);
        self.value(at, inner, trail);
        let own = std::mem::replace(&mut self.out.log, outer);
        let failed = own.faults > 0;
        self.out.log.conversions += own.conversions + usize::from(failed);
        self.out.log.undeclared += own.undeclared;
        self.out.log.dropped.extend(own.dropped.iter().filter(|_| !failed).cloned());
        if failed || self.out.log.quiet {
            self.out.repairs.truncate(repairs);
        }
        let mut context = Vec::new();
        if failed {
            // The clean JSON keeps the item as it was stated.
            self.out.aligned.rewind(extent);
            let outer = std::mem::take(&mut self.out.log);
            self.value(at, NodeId::ANY, trail);
            self.out.repairs.truncate(repairs);
            self.out.log = outer;
            context.push(("error", json!(own.into_error())));
        } else if self.context.shape.typed {
            // The type's own `Deserialize` may yet refuse the value, and must say where it is.
            context.push(("place", json!([trail.path(), self.span(at)])));
        }
        if !context.is_empty() {
            context.push(("raw", self.tape.text[self.tape.span(at)].into()));
        }
        let count = 1 + context.len();
        for (key, value) in context {
            self.push_owned(key.to_owned(), at);
            self.out.aligned.push_json(value, self.start(at));
        }
        self.out.aligned.close(
            start,
            if failed { CellKind::Failure } else { CellKind::Context },
            count,
        );
    }
}
