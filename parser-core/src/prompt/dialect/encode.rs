//! Rewrites a shape into what a model writes in a dialect. Aligning turns that back.
//!
//! Nodes are rewritten in place, so their checks, and all that refers to them, stay as they are.

use std::collections::HashSet;

use super::keywords::is_plain_argument;
use super::obstacles::is_free_form;
use super::{Dialect, Plan};
use crate::prompt::sketch::Legend;
use crate::schema::shape::{
    Bound, Encoding, Field, Kind, List, NodeId, Number, Object, Repr, Rest, Shape, Signs, Text,
    Types,
};

const UNSTATED_NOTE: &str = "The path, such as a.b[0].c, of each value above that the input does \
    not state or that fits none of its labels. Empty if there is none";

pub(super) struct Wire {
    pub shape: Shape,
    /// The ids of the optional fields that the schema requires. A reply may still leave them out.
    pub asked: HashSet<u32>,
}

pub(super) fn is_map(object: &Object) -> bool {
    object.fields.is_empty() && object.rest.values().is_some()
}

/// Whether the list is its positions, and nothing further is asked for.
pub(super) fn is_tuple(list: &List) -> bool {
    !list.prefix.is_empty()
        && list.length.min == list.prefix.len()
        && matches!(list.item, NodeId::NEVER | NodeId::ANY)
}

pub(super) fn position_name(index: usize) -> String {
    format!("item{}", index + 1)
}

pub(super) fn encode(carried: &Shape, plain: &Shape, dialect: Dialect, plan: Plan) -> Wire {
    let mut nullable_tail = plan.nullable_tail;
    let mut wire = Wire { shape: carried.clone(), asked: HashSet::new() };
    // An assessed value is read by a node of its own, which the root may not lead to.
    let mut seen = HashSet::new();
    for id in carried.reachable().into_iter().chain(carried.ids()).filter(|id| seen.insert(*id)) {
        // The rendered schema names a type, and a stand-in must not pass as a value of another.
        wire.shape[id].unconstrained = Types::NONE;
        wire.shape[id].kind = match carried.kind(id) {
            Kind::Object(map) if is_map(map) && !dialect.has_maps() => wire.pairs(map),
            Kind::List(list) if is_tuple(list) && !dialect.has_tuples() => {
                let positions = list.prefix.iter().enumerate();
                let members = positions.map(|(index, node)| (position_name(index), *node));
                Kind::Encoded { form: Encoding::Positions, wire: wire.record(members) }
            }
            // Gemini keeps the order of optional fields, and needs them for recursion.
            Kind::Object(object) if dialect != Dialect::Gemini => {
                Kind::Object(wire.in_order(object.clone(), dialect, &mut nullable_tail))
            }
            _ => continue,
        };
    }
    // A tuple has become an object without the tag of the objects beside it.
    carried.ids().for_each(|id| wire.shape.find_tag(id));
    wire.encode_examples(plain);
    wire.explain_texts(plain);
    wire.wrap_root(dialect);
    if plan.lists_unstated {
        wire.list_unstated();
    }
    wire
}

impl Wire {
    /// The shape that reads replies. Inside a JSON text, values have their `plain` form.
    pub(super) fn readable(mut self, plain: &Shape) -> Shape {
        let is_text = |id: &NodeId| {
            matches!(self.shape.kind(*id), Kind::Encoded { form: Encoding::Text(_), .. })
        };
        let texts = Vec::from_iter(self.shape.ids().filter(is_text));
        let Some(moved) = (!texts.is_empty()).then(|| self.shape.append(plain)) else {
            return self.shape;
        };
        for id in texts {
            if let Kind::Encoded { form: Encoding::Text(inner), .. } = &mut self.shape[id].kind {
                *inner = moved(*inner);
            }
        }
        self.shape
    }

    /// Says at each JSON text what it holds.
    fn explain_texts(&mut self, plain: &Shape) {
        let mut legend = Legend::of(plain);
        for id in self.shape.reachable() {
            let Kind::Encoded { form: Encoding::Text(inner), wire } = *self.shape.kind(id) else {
                continue;
            };
            let held = match plain.kind(inner) {
                _ if !plain.constraints(inner).is_empty() => legend.name(inner),
                Kind::Any => "any value (a string in its own quotes)",
                _ if is_free_form(plain, inner) => "an object with any members",
                _ => legend.name(inner),
            };
            self.shape[wire].notes.description =
                Some(format!("a string that holds the JSON text of {held}"));
        }
        self.shape.legend = legend.finish();
    }

    /// A closed object, so that nothing which the model adds to a stand-in is lost unseen.
    /// Its members have the way out of the items that they stand for, and no `null` as fields do.
    fn record<N: AsRef<str>>(&mut self, members: impl IntoIterator<Item = (N, NodeId)>) -> NodeId {
        let field = |(name, node): (N, NodeId)| {
            let composed = self.shape.way_out_of_item(node).is_none();
            Field { composed, ..self.shape.field(name.as_ref(), node, true) }
        };
        let fields = members.into_iter().map(field).collect();
        self.shape.add(Kind::Object(Box::new(Object::new(fields, Rest::Closed))))
    }

    fn pairs(&mut self, map: &Object) -> Kind {
        let key = self.shape.add(map.integer_keys.map_or(Kind::Text(Text::default()), |signs| {
            let zero = Bound { value: 0.into(), exclusive: false };
            let min = (signs == Signs::NotNegative).then_some(zero);
            let repr = Repr::Integer { min: i128::MIN, max: u128::MAX };
            Kind::Number(Box::new(Number::new(repr, min, None)))
        }));
        let item = self.record([("key", key), ("value", map.rest.values().unwrap_or(NodeId::ANY))]);
        let list = List { prefix: Vec::new(), item, length: map.length, unique: false };
        let wire = self.shape.add(Kind::List(list));
        self.shape[wire].notes.description = Some("one entry for each key".to_owned());
        Kind::Encoded { form: Encoding::Pairs(map.integer_keys), wire }
    }

    /// Providers that allow optional fields write them after the required ones, or skip them. So one
    /// that stands before a required field is always asked for.
    fn in_order(
        &mut self,
        mut object: Box<Object>,
        dialect: Dialect,
        nullable_tail: &mut usize,
    ) -> Box<Object> {
        let last_required = object.fields.iter().rposition(|field| field.required);
        for (index, field) in object.fields.iter_mut().enumerate() {
            if field.required || matches!(self.shape.kind(field.node), Kind::Never) {
                continue;
            }
            if Some(index) < last_required {
                self.ask_for(field);
            } else if let Some(left) = nullable_tail.checked_sub(1) {
                *nullable_tail = left;
                self.ask_for(field);
            } else if dialect == Dialect::Anthropic && self.is_nullable(field) {
                let said = field.notes.missing.iter().map(|said| format!("{said}; "));
                field.notes.missing =
                    Some(said.collect::<String>() + "leave the key out in place of null");
            }
        }
        object
    }

    fn is_nullable(&self, field: &Field) -> bool {
        self.shape.types(field.node).meets(Types::NULL)
    }

    fn ask_for(&mut self, field: &mut Field) {
        self.asked.insert(field.id);
        if !self.is_nullable(field) {
            field.node = self.shape.add(Kind::Nullable(field.node));
            field.absent_if_null = !field.null_if_absent;
            field.notes.missing.get_or_insert_with(|| "null".to_owned());
        }
    }

    /// Adds the field that stands in for every way out.
    fn list_unstated(&mut self) {
        let root = self.shape.core(self.shape.root);
        let mut name = "not_stated".to_owned();
        while self.shape.declares(&name) {
            name += "_paths";
        }
        let item = self.shape.add(Kind::Text(Text::default()));
        let list = List { prefix: Vec::new(), item, length: Default::default(), unique: false };
        let node = self.shape.add(Kind::List(list));
        let mut field = Field { absent_if_null: true, ..self.shape.field(&name, node, false) };
        field.notes.description = Some(UNSTATED_NOTE.to_owned());
        self.shape.unstated_list = Some(field.id);
        self.asked.insert(field.id);
        if let Kind::Object(object) = &mut self.shape[root].kind {
            // Providers write optional fields after all the others.
            let is_asked = |field: &Field| field.required || self.asked.contains(&field.id);
            let last = object.fields.iter().rposition(is_asked);
            object.fields.insert(last.map_or(0, |last| last + 1), field);
            object.index_names();
        }
    }

    fn wrap_root(&mut self, dialect: Dialect) {
        let inner = self.shape.root;
        // Anthropic refuses a tool that has a key such as `due date` at its top level.
        let is_taken =
            |field: &Field| dialect != Dialect::Anthropic || is_plain_argument(&field.name);
        if self.shape.types(inner) == Types::OBJECT
            && self
                .shape
                .object(self.shape.core(inner))
                .is_some_and(|it| it.fields.iter().all(is_taken))
        {
            return;
        }
        let value = self.shape.field("value", inner, true);
        let wire = self.shape.add(Kind::Object(Object::new(vec![value], Rest::Closed).into()));
        let root = self.shape.add(Kind::Encoded { form: Encoding::Wrapped, wire });
        self.shape[root].notes.description = self.shape[inner].notes.description.take();
        self.shape.root = root;
    }
}
