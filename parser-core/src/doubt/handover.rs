//! When doubt sends a question on to another model.

use super::FieldDoubt;
use crate::{Answer, AskError, AskErrorKind};

impl<T> Answer<T> {
    /// The error, of kind [`Doubtful`](AskErrorKind::Doubtful), that stands for this answer if it
    /// is passed over for its [doubt](Self::doubt). There is none if no field is doubtful.
    pub fn as_doubtful(&self) -> Option<AskError> {
        let doubt = self.doubt()?;
        // An `Unable` is final, and a reason is in the model's own words.
        let is_assessed = |parent: &str| {
            let object = self.json().pointer(parent).and_then(|it| it.as_object())?;
            let has_form = object.len() == 3 && object.contains_key("reason");
            object.get("assessed").filter(|_| has_form)?.as_bool()
        };
        let counts = |field: &&FieldDoubt| {
            let pointer = field.path().to_pointer();
            let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
            field.is_doubtful() && is_assessed(parent).is_none_or(|it| it && key == "value")
        };
        let field = doubt.fields().iter().find(counts)?;
        let place =
            if field.path().is_root() { "the answer".into() } else { field.path().to_string() };
        let message = format!("{place}: {}", field.reasons().join("; "));
        Some(self.set_aside(AskError::new(AskErrorKind::Doubtful, message)))
    }
}
