//! Turns a JSON Schema into a [`Shape`].

use std::cmp::Ordering;
use std::collections::HashMap;

use serde_json::Value;

use super::cycles::CycleCheck;
use super::document::{Schema, is_legacy};
use super::keywords::{self, Check};
use super::parts::{Identity, Parts, Split};
use super::{
    Bound, Kind, Label, Labels, List, Node, NodeId, Number, Repr, Shape, Text, Types, Union,
};
use crate::Error;
use crate::schema::marker;

/// Unions within `allOf` multiply, so a small schema can ask for any number of nodes.
const MOST_NODES: usize = 20_000;
/// A schema that is simply large gets this many more for each of its objects.
const NODES_PER_OBJECT: usize = 4;

/// The fields that stand beside a union are repeated in each of its branches.
const MOST_FIELDS: usize = 1_000_000;

/// The pattern by which schemars tells a `Decimal`.
pub(crate) const DECIMAL_PATTERN: &str = r"^-?\d+(\.\d+)?([eE]\d+)?$";

pub(super) struct Compiler<'a> {
    pub shape: Shape,
    known: HashMap<(Vec<Identity>, bool), NodeId>,
    /// Whether the node that is being built is forced, as all within it then are.
    forced: bool,
    /// Nodes that have an id and no content yet. A queue in place of recursion bounds the stack.
    todo: Vec<(NodeId, Parts<'a>)>,
    /// Each `oneOf`, which needs a check unless its branches turn out to exclude each other.
    exclusive: Vec<(NodeId, &'a Schema)>,
}

impl Shape {
    /// `root` must hold only local pointer references, as [`super::localised`] leaves them.
    pub(crate) fn compile(root: &Value, typed: bool) -> Result<Self, Error> {
        let most_nodes = MOST_NODES + NODES_PER_OBJECT * CycleCheck::run(root)?;
        let title = root.get("title").and_then(Value::as_str).map(str::to_owned);
        let nodes = [Kind::Any, Kind::Never, Kind::Null].map(Node::new).into();
        let shape = Self {
            nodes,
            root: NodeId::ANY,
            title,
            typed,
            may_hide_options: false,
            keys: Vec::new(),
            legend: String::new(),
            unstated_list: None,
            folded_keys: Default::default(),
        };
        let (known, forced, todo, exclusive) = Default::default();
        let mut compiler = Compiler { shape, known, forced, todo, exclusive };
        let mut parts = Parts::new(root);
        parts.add(root, None)?;
        parts.name = parts.name.or(compiler.shape.title.clone());
        let context = Parts::new(root);
        compiler.shape.root = compiler.node(parts);
        while let Some((id, parts)) = compiler.todo.pop() {
            if compiler.shape.nodes.len() > most_nodes {
                return Err(Error::schema(format!(
                    "the schema expands to more than {most_nodes} parts; use fewer unions within `allOf`"
                )));
            }
            if compiler.shape.keys.len() > MOST_FIELDS + most_nodes {
                return Err(Error::schema(format!(
                    "the schema expands to more than {MOST_FIELDS} fields; each branch of a union repeats those beside it, so move them out"
                )));
            }
            compiler.forced = parts.forced;
            let node = compiler.build(id, &parts)?;
            let name = compiler.shape[id].name.take();
            compiler.shape[id] = Node {
                name,
                notes: parts.own_notes(),
                declared: parts.is_marked(marker::DECLARED),
                forced: parts.forced,
                ..node
            };
        }
        let Compiler { mut shape, exclusive, .. } = compiler;
        let overlapping = shape.simplify(&exclusive.iter().map(|(id, _)| *id).collect());
        for (id, schema) in exclusive.into_iter().filter(|(id, _)| overlapping.contains(id)) {
            let only = Schema::from_iter([("oneOf".to_owned(), schema["oneOf"].clone())]);
            shape[id].checks.push(Check::new(only, &context, schema)?);
        }
        shape.link(root)?;
        shape.check_combine_rules()?;
        shape.may_hide_options = typed && shape.ids().any(|id| shape.may_hide_an_option(id));
        Ok(shape)
    }

    fn may_hide_an_option(&self, id: NodeId) -> bool {
        let fields = self.object(id).into_iter().flat_map(|object| &object.fields);
        let mut optional = fields.filter(|field| !field.required);
        optional.clone().count() > 1
            && optional.any(|field| !self.types(field.node).meets(Types::NULL))
    }
}

impl<'a> Compiler<'a> {
    /// The node for `parts`, which is filled in later.
    pub(super) fn node(&mut self, mut parts: Parts<'a>) -> NodeId {
        if parts.never {
            return NodeId::NEVER;
        }
        if parts.all.is_empty() {
            return NodeId::ANY;
        }
        parts.drop_repeats();
        let name = parts.name.take();
        parts.forced |= self.forced;
        let id = *self.known.entry((parts.identity(), parts.forced)).or_insert_with(|| {
            let id = self.shape.add(Kind::Never);
            self.todo.push((id, parts));
            id
        });
        self.shape[id].name = self.shape[id].name.take().or(name);
        id
    }

    fn build(&mut self, id: NodeId, parts: &Parts<'a>) -> Result<Node, Error> {
        if let Some((schema, mut inner)) = parts.take(Split::Fallible) {
            inner.name =
                schema.get("$ref").and_then(Value::as_str).and_then(super::parts::definition_name);
            return Ok(Node::new(Kind::Fallible(self.node(inner))));
        }
        if let Some([mut plain, null]) = parts.split_null() {
            plain.name = self.shape[id].name.clone();
            let branches = vec![self.node(plain), self.node(null)];
            return Ok(Node::new(Kind::Union(Union { branches, tag: None })));
        }
        for (split, keyword) in [(Split::AnyOf, "anyOf"), (Split::OneOf, "oneOf")] {
            let Some((schema, shared)) = parts.take(split) else { continue };
            let mut branches = Vec::new();
            for branch in parts.list(schema, keyword)? {
                let mut both = shared.clone();
                both.add(branch, Some(schema))?;
                branches.push(self.node(both));
            }
            if keyword == "oneOf" {
                self.exclusive.push((id, schema));
            }
            return Ok(Node::new(Kind::Union(Union { branches, tag: None })));
        }
        let stated = parts.types()?;
        let mut node = match labels(parts, stated.unwrap_or(Types::ALL))? {
            Some(labels) => self.labelled(parts, labels)?,
            None => self.typed(parts, stated)?,
        };
        node.checks.extend(keywords::checks(parts, |keyword, _| {
            matches!(keyword, "not" | "if" | "then" | "else")
        })?);
        Ok(node)
    }

    fn labelled(&mut self, parts: &Parts<'a>, mut labels: Vec<Label>) -> Result<Node, Error> {
        let types = labels.iter().fold(Types::NONE, |all, label| all | Types::of(&label.value));
        let checks = keywords::checks(parts, |keyword, _| {
            keywords::subject(keyword).is_some_and(|subject| subject.meets(types))
        })?;
        let (checks, later): (Vec<_>, Vec<_>) = checks.into_iter().partition(Check::is_linked);
        labels.retain(|label| {
            !label.value.is_null() && checks.iter().all(|check| check.passes(&label.value))
        });
        let kind = match (labels.is_empty(), types.meets(Types::NULL)) {
            (true, true) => Kind::Null,
            (true, false) => Kind::Never,
            (false, true) => Kind::Nullable(self.shape.add(Kind::Labels(Labels::new(labels)))),
            (false, false) => Kind::Labels(Labels::new(labels)),
        };
        Ok(Node { checks: later, ..Node::new(kind) })
    }

    fn typed(&mut self, parts: &Parts<'a>, stated: Option<Types>) -> Result<Node, Error> {
        let spoken_of = || {
            let subjects = parts
                .schemas()
                .flat_map(Schema::keys)
                .filter_map(|keyword| keywords::subject(keyword));
            subjects.fold(Types::NONE, |all, subject| all | subject)
        };
        let types = stated.unwrap_or_else(spoken_of);
        if stated.is_none() && types == Types::NONE {
            return Ok(Node::new(Kind::Any));
        }
        let is_decimal = types & !Types::NULL == Types::NUMBER | Types::TEXT
            && parts.texts("pattern")? == [DECIMAL_PATTERN];
        let mut nodes = Vec::new();
        if types.meets(Types::OBJECT) {
            nodes.push(self.object(parts)?);
        }
        if types.meets(Types::LIST) {
            nodes.push(self.list(parts)?);
        }
        if types.meets(Types::NUMBER) {
            nodes.push(number(parts, types, is_decimal)?);
        }
        if types.meets(Types::TEXT) && !is_decimal {
            nodes.push(text(parts)?);
        }
        if types.meets(Types::BOOL) {
            nodes.push(Node::new(Kind::Bool));
        }
        if types.meets(Types::NULL) {
            nodes.push(Node::new(Kind::Null));
        }
        let mut node = match <[Node; 1]>::try_from(nodes) {
            Ok([only]) => only,
            Err(nodes) => {
                let declared = parts.is_marked(marker::DECLARED);
                let add = |node| {
                    let id = self.shape.add(Kind::Never);
                    self.shape[id] = Node { declared, forced: parts.forced, ..node };
                    id
                };
                Node::new(Kind::Union(Union {
                    branches: nodes.into_iter().map(add).collect(),
                    tag: None,
                }))
            }
        };
        if stated.is_none() {
            node.unconstrained = !types;
        }
        Ok(node)
    }

    fn list(&mut self, parts: &Parts<'a>) -> Result<Node, Error> {
        let mut layouts = Vec::new();
        for schema in parts.schemas() {
            let (positions, rest) = match schema.get("items") {
                Some(Value::Array(positions)) => {
                    (positions.as_slice(), schema.get("additionalItems"))
                }
                items if is_legacy(parts.root) => (&[][..], items),
                items => (parts.list(schema, "prefixItems")?, items),
            };
            layouts.push((schema, positions, rest));
        }
        let count = layouts.iter().map(|(_, positions, _)| positions.len()).max().unwrap_or(0);
        let mut prefix = Vec::new();
        for index in 0..=count {
            let mut item = Parts::new(parts.root);
            for (schema, positions, rest) in &layouts {
                positions
                    .get(index)
                    .or(*rest)
                    .map_or(Ok(()), |inner| item.add(inner, Some(schema)))?;
            }
            prefix.push(self.node(item));
        }
        let mut item = prefix.pop().unwrap_or(NodeId::ANY);
        let mut length = parts.length("minItems", "maxItems")?;
        if item == NodeId::NEVER || length.max.is_some_and(|max| max <= count) {
            (item, length.max) =
                (NodeId::NEVER, Some(length.max.map_or(count, |max| max.min(count))));
        }
        let unique =
            parts.schemas().any(|schema| schema.get("uniqueItems") == Some(&Value::Bool(true)));
        let checks = keywords::checks(parts, |keyword, value| match keyword {
            "uniqueItems" => *value != Value::Bool(false),
            keyword => {
                matches!(keyword, "contains" | "minContains" | "maxContains" | "unevaluatedItems")
            }
        })?;
        Ok(Node { checks, ..Node::new(Kind::List(List { prefix, item, length, unique })) })
    }
}

/// The values that every `enum` and `const` allows, if there is one.
fn labels(parts: &Parts<'_>, types: Types) -> Result<Option<Vec<Label>>, Error> {
    let mut lists: Vec<&[Value]> = Vec::new();
    for schema in parts.schemas() {
        lists.extend(schema.get("const").map(std::slice::from_ref));
        lists.extend(parts.read(schema, "enum", "a list", Value::as_array)?.map(Vec::as_slice));
    }
    lists.sort_by_key(|list| list.len());
    let Some((shortest, others)) = lists.split_first() else { return Ok(None) };
    let others: Vec<Labels> =
        others.iter().map(|list| Labels::new(list.iter().map(Label::of).collect())).collect();
    let allowed = |value: &&Value| {
        types.meets(Types::of(value)) && others.iter().all(|list| list.position(value).is_some())
    };
    let mut labels: Vec<Label> = shortest.iter().filter(allowed).map(Label::of).collect();
    if let [only] = labels.as_mut_slice() {
        only.aliases = parts
            .schemas()
            .flat_map(|schema| marker::texts(schema, marker::LABEL_ALIASES))
            .collect();
        only.other = parts.is_marked(marker::OTHER);
    }
    Ok(Some(labels))
}

fn number(parts: &Parts<'_>, types: Types, is_decimal: bool) -> Result<Node, Error> {
    let format = parts.texts("format")?.pop();
    let repr = match format {
        _ if is_decimal => Repr::Decimal,
        _ if types & Types::NUMBER == Types::INTEGER => Repr::integer(format),
        Some("float") => Repr::F32,
        _ => Repr::F64,
    };
    let min = bound(parts, "minimum", "exclusiveMinimum", Ordering::Greater)?;
    let max = bound(parts, "maximum", "exclusiveMaximum", Ordering::Less)?;
    let multiple_of =
        parts.schemas().find_map(|schema| schema.get("multipleOf")?.as_number().cloned());
    let checks = keywords::checks(parts, |keyword, _| keyword == "multipleOf")?;
    Ok(Node {
        checks,
        ..Node::new(Kind::Number(Box::new(Number { multiple_of, ..Number::new(repr, min, max) })))
    })
}

fn bound(
    parts: &Parts<'_>,
    closed: &str,
    open: &str,
    inside: Ordering,
) -> Result<Option<Bound>, Error> {
    let mut bounds = Vec::new();
    for schema in parts.schemas() {
        let read = |keyword, exclusive| {
            parts.read(schema, keyword, "a number", |value| {
                Some(Bound { value: value.as_number()?.clone(), exclusive })
            })
        };
        match schema.get(open) {
            // Draft 4 and OpenAPI 3.0 make the plain bound exclusive with a flag.
            Some(Value::Bool(exclusive)) => bounds.extend(read(closed, *exclusive)?),
            _ => bounds.extend(read(closed, false)?.into_iter().chain(read(open, true)?)),
        }
    }
    Ok(bounds.into_iter().reduce(|a, b| a.tighter(b, inside)))
}

fn text(parts: &Parts<'_>) -> Result<Node, Error> {
    let text = Text {
        length: parts.length("minLength", "maxLength")?,
        format: parts.texts("format")?.first().map(|format| (*format).to_owned()),
        patterns: parts.texts("pattern")?.into_iter().map(str::to_owned).collect(),
        quote: parts.is_marked(marker::QUOTE),
    };
    let checks = keywords::checks(parts, |keyword, value| match keyword {
        "format" => value.as_str().is_some_and(keywords::is_enforced_format),
        keyword => keyword == "pattern",
    })?;
    Ok(Node { checks, ..Node::new(Kind::Text(text)) })
}
