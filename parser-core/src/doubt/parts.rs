//! The doubt about an answer that was combined from those of a document's parts.

use std::collections::{HashMap, HashSet};

use super::{Doubt, FieldDoubt, SIGNALS};
use crate::{Issue, Path};

impl Doubt {
    /// With each field at the path that `to` gives, or else left out, and `label` before each note.
    pub(crate) fn moved(self, to: impl Fn(&FieldDoubt) -> Option<Path>, label: &str) -> Self {
        let moved = |field| Some(FieldDoubt { path: to(&field)?, ..field });
        let fields = self.fields.into_iter().filter_map(moved).collect();
        let notes = self.notes.iter().map(|note| format!("{label}, {note}")).collect();
        Self { fields, notes, ..self }
    }

    pub(crate) fn noting(mut self, notes: &[String]) -> Self {
        self.notes.extend_from_slice(notes);
        self
    }

    /// A part was judged by all that its model saw and said, so the highest doubt of the parts that
    /// state a leaf takes the place of its own. Only the `warnings` on the whole are news to them.
    pub(crate) fn informed_by(mut self, parts: &[Self], warnings: &[Issue]) -> Self {
        let mut highest = HashMap::<&Path, &FieldDoubt>::new();
        for field in parts.iter().flat_map(|part| &part.fields) {
            let known = highest.entry(&field.path).or_insert(field);
            *known = if field.doubt > known.doubt { field } else { known };
        }
        let warned = HashSet::<_>::from_iter(warnings.iter().map(Issue::message));
        for own in &mut self.fields {
            let Some(&part) = highest.get(&own.path) else { continue };
            let mut field = part.clone();
            for warning in own.reasons.iter().filter(|it| warned.contains(it.as_str())) {
                field.doubt = field.doubt.max(own.doubt);
                field.reasons.push(warning.clone());
            }
            *own = field;
        }
        self.notes.extend(parts.iter().flat_map(|part| part.notes.iter().cloned()));
        self.lost_samples += parts.iter().map(|part| part.lost_samples).sum::<usize>();
        let is_had =
            |name: &&str| parts.iter().chain([&self]).any(|it| it.signals().any(|it| it == *name));
        let signals = SIGNALS.into_iter().filter(is_had).map(str::to_owned).collect();
        Self { signals, ..self }
    }
}
