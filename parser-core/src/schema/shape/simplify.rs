//! Finds what each union really is: an option, a set of labels, or branches told apart by a tag.

use std::collections::HashSet;

use serde_json::Value;

use super::{Kind, Label, Labels, Names, Node, NodeId, Object, Rest, Shape, Tag, Types, Union};

/// Above this many branches, comparing each pair costs more than a check does.
const MOST_COMPARED: usize = 512;

struct Simplifier<'a> {
    shape: &'a mut Shape,
    exclusive: &'a HashSet<NodeId>,
    /// The members of `exclusive` in which one value could fit two branches.
    overlapping: HashSet<NodeId>,
    done: HashSet<NodeId>,
}

impl Shape {
    /// Returns those of the `exclusive` unions whose branches are not known to exclude each other.
    pub(super) fn simplify(&mut self, exclusive: &HashSet<NodeId>) -> HashSet<NodeId> {
        let ids = self.ids();
        let mut simplifier = Simplifier {
            shape: self,
            exclusive,
            overlapping: HashSet::new(),
            done: HashSet::new(),
        };
        ids.for_each(|id| simplifier.union(id));
        let overlapping = simplifier.overlapping;
        for id in self.ids() {
            self.find_tag(id);
        }
        overlapping
    }

    /// Gives the union at `id` its tag, if it has one, and shows that field first in each branch.
    pub(crate) fn find_tag(&mut self, id: NodeId) {
        let Kind::Union(union) = self.kind(id) else { return };
        let tag = self.tag_of(&union.branches);
        for branch in tag.iter().flat_map(|tag| &tag.branches) {
            if let (Kind::Object(object), Some(tag)) = (&mut self[*branch].kind, &tag)
                && let Some(index @ 1..) =
                    object.fields.iter().position(|field| field.name == tag.key)
            {
                object.fields[..=index].rotate_right(1);
                object.index_names();
            }
        }
        if let Kind::Union(union) = &mut self[id].kind {
            union.tag = tag.map(Box::new);
        }
    }

    fn tag_of(&self, branches: &[NodeId]) -> Option<Tag> {
        let takes_objects =
            |id: &&NodeId| (self.types(**id) | self[**id].unconstrained).meets(Types::OBJECT);
        let objects =
            branches.iter().filter(takes_objects).map(|id| Some((*id, self.object(*id)?)));
        let objects: Vec<(NodeId, &Object)> = objects.collect::<Option<_>>()?;
        let tags = objects.first().filter(|_| objects.len() > 1)?.1.fields.iter().filter_map(
            |candidate| {
                let (mut all, mut branches, mut required, mut seen) =
                    (Vec::new(), Vec::new(), true, HashSet::new());
                for (id, object) in &objects {
                    let field = object.field(&candidate.name)?;
                    let (labels, nullable) = self.labels_in(field.node)?;
                    required &= field.required && !nullable;
                    for label in labels {
                        seen.insert(identity(&label.value)).then_some(())?;
                        all.push(label.clone());
                        branches.push(*id);
                    }
                }
                let names = Names::new(
                    [(0, candidate.name.as_str(), candidate.aliases.as_slice())].into_iter(),
                );
                Some(Tag {
                    key: candidate.name.clone(),
                    names,
                    labels: Labels::new(all),
                    branches,
                    required,
                })
            },
        );
        tags.min_by_key(|tag| !tag.required)
    }

    pub(crate) fn object(&self, id: NodeId) -> Option<&Object> {
        match self.kind(id) {
            Kind::Object(object) => Some(object),
            _ => None,
        }
    }

    /// The labels at `id`, and whether `null` is allowed too, if nothing else is.
    fn labels_in(&self, id: NodeId) -> Option<(Vec<&Label>, bool)> {
        let (mut all, mut nullable) = (Vec::new(), false);
        for leaf in self.alternatives(id) {
            match self.kind(leaf) {
                Kind::Null => nullable = true,
                Kind::Labels(labels) => all.extend(&labels.all),
                _ => return None,
            }
        }
        Some((all, nullable))
    }

    fn are_disjoint(&self, branches: &[NodeId]) -> bool {
        let open = |id: NodeId| {
            self[id].unconstrained != Types::NONE || matches!(self.kind(id), Kind::Fallible(_))
        };
        if branches.iter().any(|id| open(*id) || self.alternatives(*id).into_iter().any(open)) {
            return false;
        }
        let (labelled, mut others): (Vec<NodeId>, Vec<NodeId>) =
            branches.iter().partition(|id| matches!(self.kind(**id), Kind::Labels(_)));
        let mut seen = HashSet::new();
        let mut labels =
            labelled.iter().filter_map(|id| self.labels_in(*id)).flat_map(|(labels, _)| labels);
        if !labels.all(|label| seen.insert(identity(&label.value))) {
            return false;
        }
        let labelled_types = labelled.iter().fold(Types::NONE, |all, id| all | self.types(*id));
        let is_tagged = self.tag_of(&others).is_some_and(|tag| tag.required);
        // A tag tells all the objects apart, so one can stand for them.
        let first_object = others.iter().copied().find(|id| self.object(*id).is_some());
        others.retain(|id| !is_tagged || self.object(*id).is_none() || Some(*id) == first_object);
        let types: Vec<Types> = others.iter().map(|id| self.types(*id)).collect();
        let apart = |a: usize, b: usize| match (self.object(others[a]), self.object(others[b])) {
            (Some(a), Some(b)) => needs_a_key_refused_by(a, b) || needs_a_key_refused_by(b, a),
            _ => !types[a].meets(types[b]),
        };
        types.iter().all(|types| !types.meets(labelled_types))
            && others.len() <= MOST_COMPARED
            && (0..others.len()).all(|a| (0..a).all(|b| apart(a, b)))
    }
}

fn needs_a_key_refused_by(needing: &Object, refusing: &Object) -> bool {
    refusing.rest == Rest::Closed
        && needing
            .fields
            .iter()
            .any(|field| field.required && refusing.field(&field.name).is_none())
}

/// Equal for two labels that JSON Schema could hold equal.
fn identity(label: &Value) -> String {
    match label {
        Value::Number(number) => (number.as_f64().unwrap_or_default() + 0.0).to_string(),
        Value::Array(_) | Value::Object(_) => "container".to_owned(),
        other => other.to_string(),
    }
}

impl Simplifier<'_> {
    fn union(&mut self, id: NodeId) {
        let Kind::Union(union) = self.shape.kind(id) else { return };
        if !self.done.insert(id) {
            return;
        }
        let written = union.branches.clone();
        written.iter().for_each(|branch| self.union(*branch));
        if self.exclusive.contains(&id) && !self.shape.are_disjoint(&written) {
            self.overlapping.insert(id);
        }
        let (mut branches, mut nullable, mut seen) = (Vec::new(), false, HashSet::new());
        let is_option = written.len() == 2
            && written.iter().any(|branch| matches!(self.shape.kind(*branch), Kind::Null));
        let mut todo: Vec<NodeId> = written.into_iter().rev().collect();
        while let Some(branch) = todo.pop() {
            match self.shape.kind(branch) {
                _ if !seen.insert(branch) => {}
                Kind::Never => {}
                _ if !self.is_plain(branch) => branches.push(branch),
                Kind::Null => nullable = true,
                Kind::Nullable(inner) => {
                    nullable = true;
                    todo.push(*inner);
                }
                // In an option, a union keeps its node, and with it its name and description.
                Kind::Union(inner) if !is_option => todo.extend(inner.branches.iter().rev()),
                _ => branches.push(branch),
            }
        }
        let kind = match branches.as_slice() {
            [] if nullable => Kind::Null,
            [] => Kind::Never,
            [only] if nullable => Kind::Nullable(*only),
            _ => match (self.merged(branches), nullable) {
                (kind, true) => Kind::Nullable(self.shape.add(kind)),
                (kind, false) => kind,
            },
        };
        self.shape[id].kind = kind;
    }

    /// Whether the node's kind says all that holds of it.
    fn is_plain(&self, id: NodeId) -> bool {
        let Node { checks, unconstrained, .. } = &self.shape[id];
        checks.is_empty() && *unconstrained == Types::NONE && !self.overlapping.contains(&id)
    }

    /// The branches as one kind, with all their labels gathered where the first one stood.
    fn merged(&mut self, branches: Vec<NodeId>) -> Kind {
        let (mut labels, mut others, mut first, mut seen) =
            (Vec::new(), Vec::new(), None, HashSet::new());
        for id in branches {
            match self.shape.kind(id) {
                Kind::Labels(own) if self.is_plain(id) => {
                    first = first.or(Some(others.len()));
                    for mut label in
                        own.all.iter().filter(|label| seen.insert(label.value.to_string())).cloned()
                    {
                        if own.all.len() == 1 {
                            label.notes.fill(self.shape[id].notes.clone());
                        }
                        labels.push(label);
                    }
                }
                _ => others.push(id),
            }
        }
        if let Some(first) = first {
            let labels = Kind::Labels(Labels::new(labels));
            if others.is_empty() {
                return labels;
            }
            others.insert(first, self.shape.add(labels));
        }
        Kind::Union(Union { branches: others, tag: None })
    }
}
