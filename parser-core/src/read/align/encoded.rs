//! Turns a dialect's stand-ins back into the maps, tuples and absent fields that they stand for.

use super::{Aligner, Trail};
use crate::read::align::cells::{Cell, CellKind};
use crate::schema::shape::{Encoding, Kind, NodeId, Signs};

impl Aligner<'_> {
    pub(super) fn encoded(&mut self, at: usize, form: Encoding, wire: NodeId, trail: &Trail<'_>) {
        let (start, faults) = (self.out.aligned.cells.len(), self.out.log.faults);
        self.value(at, wire, trail);
        if self.out.log.faults > faults || self.has_given_up() {
            return;
        }
        match form {
            Encoding::Pairs(integer_keys) => self.pairs(at, start, wire, integer_keys, trail),
            Encoding::Positions | Encoding::Wrapped => {
                let values = self.field_values(start, wire);
                self.out.aligned.cells.truncate(start + usize::from(form == Encoding::Positions));
                self.out.aligned.cells.extend(values.iter().flatten());
                if form == Encoding::Positions {
                    self.out.aligned.close(start, CellKind::List, values.len());
                }
            }
        }
    }

    fn pairs(
        &mut self,
        at: usize,
        start: usize,
        wire: NodeId,
        integer_keys: Option<Signs>,
        trail: &Trail<'_>,
    ) {
        let Kind::List(list) = self.context.shape.kind(wire) else { return };
        let pairs: Vec<_> =
            self.out.aligned.inside(start).map(|pair| self.field_values(pair, list.item)).collect();
        self.out.aligned.cells.truncate(start + 1);
        for (index, pair) in pairs.iter().enumerate() {
            let key = self.out.aligned.cells.len();
            self.out.aligned.cells.extend(&pair[0]);
            if let Some(signs) = integer_keys {
                let name = self.view().text(key).into_owned();
                self.out.aligned.cells.truncate(key);
                self.integer_key(at, &name, signs, &trail.index(index));
                self.out.aligned.cells[key].at = pair[0][0].at;
            }
            self.out.aligned.cells.extend(&pair[1]);
        }
        self.out.aligned.close(start, CellKind::Object, pairs.len());
        self.drop_repeats(start, trail);
        let distinct = self.out.aligned.cells[start].count();
        self.check_length(at, list.length, distinct, "key", trail);
    }

    /// The cells of each field of the object at cell `index`, in the order of `node`'s fields.
    fn field_values(&self, index: usize, node: NodeId) -> Vec<Vec<Cell>> {
        let (view, cells) = (self.view(), &self.out.aligned.cells);
        let fields = self.context.shape.object(node).into_iter().flat_map(|object| &object.fields);
        let values = fields
            .filter_map(|field| view.aligned.keys(index).find(|key| view.text(*key) == field.name));
        values.map(|key| cells[key + 1..][..cells[key + 1].size()].to_vec()).collect()
    }

    /// Takes out of the object just closed at `start` each `null` that stands for a field left out.
    #[cold]
    pub(super) fn drop_absent(&mut self, start: usize) {
        let aligned = &self.out.aligned;
        let absent: Vec<usize> =
            aligned.keys(start).filter(|key| aligned.cells[key + 1].is_absent()).collect();
        if !absent.is_empty() {
            self.out.aligned.remove_members(start, &absent);
        }
    }
}
