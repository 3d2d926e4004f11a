//! Questions about one member, asked by those who must know before a whole value is aligned.

use serde_json::Value;

use super::cells::Cells;
use super::{Aligner, Context};
use crate::Path;
use crate::base::json::same_json;
use crate::read::tape::{Lexeme, Tape};
use crate::schema::shape::{Field, Object};

impl Context<'_> {
    /// The field of `object` that the key at `key` names.
    pub(crate) fn field_at<'o>(
        self,
        tape: Tape<'_>,
        key: usize,
        object: &'o Object,
    ) -> Option<&'o Field> {
        object.names.find(&tape.text_of(key)?).index().map(|index| &object.fields[index])
    }

    /// Whether `object` keeps the key at `key`, as a field or as an entry of a map.
    pub(crate) fn keeps_key(self, tape: Tape<'_>, key: usize, object: &Object) -> bool {
        object.rest.values().is_some() || self.field_at(tape, key, object).is_some()
    }

    /// The cells of the tape's first value, if it fits the root and has no undeclared key.
    pub(crate) fn declared_cells(self, tape: Tape<'_>) -> Option<Cells> {
        let fit = self.fit(tape, 0, self.shape.root, &Path::root())?;
        (fit.log.undeclared == 0).then_some(fit.aligned)
    }

    /// What the flag whose value is at `at` says.
    pub(crate) fn flag(self, tape: Tape<'_>, at: usize) -> Option<bool> {
        Aligner::new(self, tape).spelt_boolean(at)
    }

    /// Whether the member at `key` gives a field of one of `objects` another value than `stated` has.
    pub(crate) fn contradicts(
        self,
        tape: Tape<'_>,
        key: usize,
        objects: &[&Object],
        stated: &Value,
    ) -> bool {
        let mut fields =
            objects.iter().filter_map(|object| self.field_at(tape, key, object)).peekable();
        let is_whole = tape.tokens.get(key + 1).is_some_and(|value| !value.kind.is_open());
        let agrees = |field: &Field| {
            let is_null = tape.tokens[key + 1].kind == Lexeme::Null;
            let given = if is_null {
                Some(Value::Null)
            } else {
                self.clean_json(tape, key + 1, field.node)
            };
            given.is_some_and(|given| same_json(&given, &stated[field.name.as_str()]))
        };
        fields.peek().is_some() && !(is_whole && fields.any(agrees))
    }
}
