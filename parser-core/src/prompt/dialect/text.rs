//! Chooses what travels as JSON text in a string, because the dialect has no other form for it.
//!
//! Never the whole answer: of that, a provider would enforce nothing.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet, VecDeque};

use super::Dialect;
use super::obstacles::{has_lookalikes, is_asked_for, is_free_form, structural};
use crate::schema::shape::{Encoding, Kind, NodeId, Rest, Shape, Step, Text, Types};

/// `plain` with a string in place of each part that `dialect` lacks, and of the objects in `cut`.
pub(super) fn carried<'a>(plain: &'a Shape, dialect: Dialect, cut: &[NodeId]) -> Cow<'a, Shape> {
    let top = at_one_place(plain, plain.root);
    let mut carrier = Carrier { shape: Cow::Borrowed(plain), strings: HashMap::new() };
    // Free-form at the top, it is a map, of which each value is text.
    for id in top.iter().filter(|id| !dialect.has_maps() && is_free_form(plain, **id)) {
        if let Kind::Object(object) = &mut carrier.shape.to_mut()[*id].kind {
            object.rest = Rest::Values(object.rest.values().unwrap_or(NodeId::ANY));
        }
    }
    let lacking = lacking(&carrier.shape, dialect, cut, &top);
    for id in plain.ids() {
        let is_text = |(step, child): &(Step<'_>, NodeId)| match step {
            Step::Within if top.contains(&id) => false,
            _ if matches!(plain.kind(*child), Kind::Any) => {
                lacking.contains(child) && is_asked_for(&carrier.shape, dialect, id, *step)
            }
            _ => lacking.contains(child),
        };
        let steps = carrier.shape.steps(id).into_iter().enumerate();
        let places = Vec::from_iter(steps.filter(|(_, it)| is_text(it)).map(|(place, _)| place));
        carrier.replace(id, &places);
        if plain.object(id).and_then(|it| it.assessed).is_some_and(|it| lacking.contains(&it)) {
            carrier.replace_assessed(id);
        }
    }
    for (id, places) in ways_back(&carrier.shape, dialect) {
        let object = carrier.shape.object(id).filter(|object| object.assessed.is_some());
        if object.is_some_and(|it| {
            places.iter().filter_map(|at| it.fields.get(*at)).any(|field| field.name == "value")
        }) {
            carrier.replace_assessed(id);
        }
        carrier.replace(id, &places);
    }
    carrier.shape
}

/// `id` with its branches, and what its wrappers hold.
fn at_one_place(shape: &Shape, id: NodeId) -> HashSet<NodeId> {
    let (mut found, mut todo) = (HashSet::new(), vec![id]);
    while let Some(id) = todo.pop() {
        if found.insert(id) && !matches!(shape.kind(id), Kind::Object(_) | Kind::List(_)) {
            todo.extend(shape.children(id));
        }
    }
    found
}

fn lacking(
    shape: &Shape,
    dialect: Dialect,
    cut: &[NodeId],
    top: &HashSet<NodeId>,
) -> HashSet<NodeId> {
    let is_lacking = |id: &NodeId| match shape.kind(*id) {
        Kind::Any => dialect != Dialect::LlamaCpp,
        _ if top.contains(id) => false,
        Kind::Union(_) => false,
        _ => {
            structural(shape, dialect, *id).is_some()
                || (!dialect.has_maps() && is_free_form(shape, *id))
        }
    };
    let mut lacking: HashSet<NodeId> =
        shape.ids().filter(is_lacking).chain(cut.iter().copied()).collect();
    // One string must not be open to two readings, so such a union is text as a whole.
    let is_unclear = |id: &NodeId| {
        let (texts, others): (Vec<NodeId>, Vec<NodeId>) =
            shape.alternatives(*id).into_iter().partition(|leaf| lacking.contains(leaf));
        let has_strings = others.iter().any(|leaf| shape.types(*leaf).meets(Types::TEXT));
        texts.len() + usize::from(has_strings) > 1 || has_lookalikes(shape, dialect, &others)
    };
    let is_union = |id: &NodeId| matches!(shape.kind(*id), Kind::Union(_)) && !top.contains(id);
    let unclear = Vec::from_iter(shape.ids().filter(is_union).filter(is_unclear));
    lacking.extend(unclear);
    lacking
}

/// For each object or list, those of its children that lead back to a type around it.
fn ways_back(shape: &Shape, dialect: Dialect) -> Vec<(NodeId, Vec<usize>)> {
    if matches!(dialect, Dialect::OpenAi | Dialect::LlamaCpp) {
        return Vec::new();
    }
    let (mut found, mut seen, mut open) = (Vec::new(), HashSet::new(), HashSet::new());
    let mut todo = Vec::from_iter(shape.reachable().into_iter().rev().map(|id| (id, false)));
    while let Some((id, is_leaving)) = todo.pop() {
        if is_leaving {
            open.remove(&id);
        } else if matches!(shape.kind(id), Kind::Object(_) | Kind::List(_)) && seen.insert(id) {
            open.insert(id);
            todo.push((id, true));
            let mut places = Vec::new();
            for (place, (step, child)) in shape.steps(id).into_iter().enumerate().rev() {
                // Gemini has recursion, as long as it passes through an optional field.
                if dialect == Dialect::Gemini && matches!(step, Step::Field(it) if !it.required) {
                    continue;
                }
                let leaves = shape.alternatives(child);
                if leaves.iter().any(|leaf| open.contains(leaf)) {
                    places.push(place);
                } else {
                    todo.extend(leaves.into_iter().rev().map(|leaf| (leaf, false)));
                }
            }
            found.push((id, places));
        }
    }
    found
}

/// The objects that could travel as text to bring a schema within the provider's limits, with the
/// one to give up last first.
pub(super) fn dispensable(shape: &Shape, dialect: Dialect) -> Vec<NodeId> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut todo = VecDeque::from([(shape.root, true)]);
    while let Some((id, is_whole_answer)) = todo.pop_front() {
        if !seen.insert(id) {
            continue;
        }
        let object = shape.object(id);
        found.extend(object.filter(|_| !is_whole_answer).map(|_| id));
        for (step, child) in shape.steps(id) {
            let is_all = match (step, object) {
                (Step::Field(field), Some(object)) => {
                    object.fields.len() == 1 || (object.assessed.is_some() && field.name == "value")
                }
                (Step::Within, _) => true,
                _ => false,
            };
            if is_whole_answer && is_all {
                todo.push_front((child, true))
            } else {
                todo.push_back((child, false))
            }
        }
    }
    if dialect == Dialect::Anthropic {
        found.retain(|id| choices(shape, *id) > 0);
        found.sort_by_cached_key(|id| choices(shape, *id));
    }
    found
}

/// How many of the object's own members are optional, nullable or a union, which Anthropic limits.
fn choices(shape: &Shape, id: NodeId) -> usize {
    let is_choice = |(step, child): &(Step<'_>, NodeId)| {
        let held = if let Kind::List(list) = shape.kind(*child) { list.item } else { *child };
        matches!(step, Step::Field(field) if !field.required)
            || matches!(shape.kind(held), Kind::Nullable(_) | Kind::Union(_))
    };
    shape.steps(id).into_iter().filter(is_choice).count()
}

struct Carrier<'a> {
    shape: Cow<'a, Shape>,
    /// The string that stands for each node.
    strings: HashMap<NodeId, NodeId>,
}

impl Carrier<'_> {
    /// Puts strings in place of the children of `id` at these `places` among them.
    fn replace(&mut self, id: NodeId, places: &[usize]) {
        if places.is_empty() {
            return;
        }
        let mut children = self.shape.children(id);
        places.iter().for_each(|place| children[*place] = self.string_for(children[*place]));
        let slots = self.shape.to_mut()[id].kind.children_mut();
        slots.into_iter().zip(children).for_each(|(slot, child)| *slot = child);
    }

    fn replace_assessed(&mut self, id: NodeId) {
        let string = self.shape.object(id).and_then(|it| it.assessed).map(|it| self.string_for(it));
        if let Kind::Object(object) = &mut self.shape.to_mut()[id].kind {
            object.assessed = string;
        }
    }

    fn string_for(&mut self, id: NodeId) -> NodeId {
        if let Some(known) = self.strings.get(&id) {
            return *known;
        }
        let kind = match *self.shape.kind(id) {
            Kind::Encoded { .. } => return id,
            Kind::Nullable(inner) if self.shape[id].checks.is_empty() => {
                Kind::Nullable(self.string_for(inner))
            }
            _ => {
                let wire = self.shape.to_mut().add(Kind::Text(Text::default()));
                Kind::Encoded { form: Encoding::Text(id), wire }
            }
        };
        let (notes, string) = (self.shape[id].notes.clone(), self.shape.to_mut().add(kind));
        self.shape.to_mut()[string].notes = notes;
        self.strings.insert(id, string);
        string
    }
}
