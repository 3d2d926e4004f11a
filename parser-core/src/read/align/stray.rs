//! A key that a Rust type does not declare is skipped, unless its value may be meant for a field
//! that the reply leaves out: in the same object, or in one a level away.

use super::{Aligner, Context, Options, Trail};
use crate::base::text::{nearest, quoted};
use crate::read::tape::Lexeme;
use crate::schema::shape::{Field, Kind, NodeId, Object, Rest, Types};
use crate::{IssueCode, Path};

/// What becomes of a key that a Rust type does not declare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StrayKeys {
    Skip,
    /// It is a fault if it may be meant for an absent field.
    Weigh,
    /// It is always a fault, as the arguments of a tool need.
    Refuse,
}

/// An absent field, and the field whose object it belongs to if that is not the one at hand.
type Vacancy<'a> = (Option<&'a Field>, &'a Field);

impl<'a> Aligner<'a> {
    /// Weighs the skipped keys of the object at `at`, and those of the objects directly in it.
    #[cold]
    pub(super) fn refuse_stray_keys(&mut self, at: usize, object: &Object, trail: &Trail<'_>) {
        let Context { shape, options, .. } = self.context;
        if !object.skips_undeclared || options.strict || options.stray_keys != StrayKeys::Weigh {
            return;
        }
        let (given, own) = (self.given(at, object), self.absent(Some(at), object));
        // Each field that holds an object, with that object's token unless the reply leaves it out.
        let inner = object.fields.iter().zip(&given).filter_map(|(field, value)| {
            let is_open = value.is_none_or(|value| self.lexeme(value) == Lexeme::Object);
            Some((field, shape.object(shape.core(field.node)).filter(|_| is_open)?, *value))
        });
        let inner: Vec<_> = inner.collect();
        let beside: Vec<Vacancy<'_>> = own.iter().map(|field| (None, *field)).collect();
        let mut near = beside.clone();
        for (holder, object, value) in &inner {
            near.extend(
                self.absent(*value, object).into_iter().map(|field| (Some(*holder), field)),
            );
        }
        let is_given = |aligner: &Self, key: usize| {
            let has_it = |object: &Object, given: &[Option<usize>]| {
                let name = aligner.tape.written(key);
                object.names.find(name).index().is_some_and(|index| given[index].is_some())
            };
            let mut present =
                inner.iter().filter_map(|(_, object, value)| Some((object, (*value)?)));
            has_it(object, &given)
                || present.any(|(object, at)| has_it(object, &aligner.given(at, object)))
        };
        for key in self.skipped(at, object).into_iter().filter(|_| !near.is_empty()) {
            if let Some(vacancy) = self.meant_for(key, &near, &|key| is_given(self, key), 2) {
                self.refuse_stray(key, vacancy, "", trail);
            }
        }
        for (holder, object, value) in inner.iter().filter(|_| !beside.is_empty()) {
            for key in value.map(|at| self.skipped(at, object)).unwrap_or_default() {
                if let Some(vacancy) = self.meant_for(key, &beside, &|key| is_given(self, key), 0) {
                    self.refuse_stray(key, vacancy, " one level up", &trail.key(&holder.name));
                }
            }
        }
    }

    /// The token of each field's value in the object at `at`.
    fn given(&self, at: usize, object: &Object) -> Vec<Option<usize>> {
        let mut given = vec![None; object.fields.len()];
        for key in self.tape.keys(at) {
            let field = self.tape.text_of(key).and_then(|name| object.names.find(&name).index());
            field.into_iter().for_each(|index| given[index] = Some(key + 1));
        }
        given
    }

    /// The fields that the object at `at` leaves out. With no token, that is all of them.
    fn absent<'o>(&self, at: Option<usize>, object: &'o Object) -> Vec<&'o Field> {
        let Some(at) = at else { return object.fields.iter().collect() };
        // A required field that is missing is a fault already.
        let fields = object.fields.iter().zip(self.given(at, object));
        fields.filter(|(field, value)| value.is_none() && !field.required).map(|it| it.0).collect()
    }

    fn skipped(&self, at: usize, object: &Object) -> Vec<usize> {
        let skips =
            object.skips_undeclared && object.rest == Rest::Unstated && !object.fields.is_empty();
        let is_skipped =
            |key: &usize| skips && self.context.field_at(self.tape, *key, object).is_none();
        self.tape.keys(at).filter(is_skipped).collect()
    }

    /// The vacancy that the member at `key`, or one up to `levels` within it, names or fits.
    fn meant_for<'v>(
        &self,
        key: usize,
        vacancies: &[Vacancy<'v>],
        is_given: &dyn Fn(usize) -> bool,
        levels: usize,
    ) -> Option<Vacancy<'v>> {
        let (tape, value) = (self.tape, key + 1);
        let is_empty = match self.lexeme(value) {
            kind if kind.is_container() => tape.items(value).next().is_none(),
            kind => kind == Lexeme::Null || tape.written(value).is_empty(),
        };
        if is_empty {
            return None;
        }
        let name =
            nearest(tape.written(key), vacancies.iter().map(|(_, field)| field.name.as_str()));
        let named = vacancies.iter().find(|(_, field)| Some(field.name.as_str()) == name);
        // A key that names a given field repeats it, or is about something else.
        let fitting = || vacancies.iter().find(|(_, field)| self.would_fit(value, field.node));
        let within = || {
            let mut keys =
                (levels > 0 && self.lexeme(value) == Lexeme::Object).then(|| tape.keys(value))?;
            keys.find_map(|inner| self.meant_for(inner, vacancies, is_given, levels - 1))
        };
        (!is_given(key)).then(|| named.or_else(fitting).copied().or_else(within))?
    }

    /// Whether the value at `at` fits the node `id`, or an item of it.
    fn would_fit(&self, at: usize, id: NodeId) -> bool {
        let shape = self.context.shape;
        // Weighing the keys within it too would take time that doubles with each level.
        let options = Options { stray_keys: StrayKeys::Skip, ..*self.context.options };
        let fits = |id| {
            // Anything fits where a fault is delivered in place of the value.
            let id = shape.core(id);
            // A number would pass for any text. Only a whole one is likely to be a code.
            let is_fraction =
                self.lexeme(at) == Lexeme::Float && !shape.types(id).meets(Types::NUMBER);
            !is_fraction
                && Context { options: &options, ..self.context }
                    .fit(self.tape, at, id, &Path::root())
                    .is_some()
        };
        fits(id) || matches!(shape.kind(shape.core(id)), Kind::List(list) if fits(list.item))
    }

    fn refuse_stray(
        &mut self,
        key: usize,
        (holder, field): Vacancy<'_>,
        level: &str,
        trail: &Trail<'_>,
    ) {
        let name = self.tape.written(key);
        self.fault(IssueCode::UnknownField, key, &trail.key(name), || {
            let within = holder.map(|it| format!(" inside {}", quoted(&it.name))).unwrap_or_default();
            let field = quoted(&field.name);
            format!("only the declared keys (if this is meant for {field}{within}{level}, put it there; if not, leave it out)")
        });
    }
}
