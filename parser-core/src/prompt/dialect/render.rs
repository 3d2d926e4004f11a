//! Writes a provider's schema from an encoded shape.
//!
//! Bounds, lengths and counts are put into words, and never into keywords: a grammar that enforces
//! `maximum: 8` cuts a true 12 down to 1. They are checked on return.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};

use super::encode::Wire;
use super::{Dialect, keywords};
use crate::prompt::sketch::{meaning, remarks, when_taken};
use crate::schema::shape::{
    Field, Kind, Labels, List, NONE_OF_THESE, NodeId, Object, Rest, Shape, WayOut, format_hint,
};

/// Nodes and labels that inlining may write. Shared types can double the schema at each level.
const MOST_INLINED: usize = 5_000;
/// Below this depth a type becomes a definition, which bounds the stack.
const DEEPEST: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// Only recursive types are definitions, since some servers hide those from the model.
    Inline,
    /// So is every named or shared type.
    Definitions,
}

pub(super) fn render(wire: &Wire, dialect: Dialect, layout: Layout) -> Value {
    let shape = &wire.shape;
    let mut renderer = Renderer {
        wire,
        dialect,
        defined: defined(shape, layout),
        names: HashMap::new(),
        taken: HashSet::new(),
        pending: Vec::new(),
        room: if layout == Layout::Inline { MOST_INLINED } else { usize::MAX },
    };
    let mut root = renderer.body(shape.core(shape.root), 0);
    root.lines.extend(shape.legend.strip_prefix('\n').map(str::to_owned));
    let mut schema = renderer.finish(root.after(renderer.said(shape.root)));
    let mut definitions = Map::new();
    while let Some(id) = renderer.pending.get(definitions.len()).copied() {
        let body = renderer.body(id, 0);
        definitions.insert(renderer.names[&id].clone(), renderer.finish(body));
    }
    if renderer.room == 0 {
        return render(wire, dialect, Layout::Definitions);
    }
    if let (Some(title), Some(keywords)) = (&shape.title, schema.as_object_mut()) {
        keywords.shift_insert(0, "title".to_owned(), title.as_str().into());
    }
    if !definitions.is_empty() {
        schema["$defs"] = definitions.into();
    }
    schema
}

/// The nodes that are written once, under `$defs`.
fn defined(shape: &Shape, layout: Layout) -> HashSet<NodeId> {
    let recursive = shape.cycles().into_iter().map(|id| shape.core(id));
    let mut defined: HashSet<NodeId> = recursive.collect();
    if layout == Layout::Definitions {
        let holders = shape.reachable().into_iter().filter(|id| shape.core(*id) == *id);
        let mut seen = HashSet::new();
        for used in holders.flat_map(|id| shape.children(id)) {
            let id = shape.core(used);
            let is_named = shape.object(id).is_some() && shape[id].name.is_some();
            if is_compound(shape, id) && (!seen.insert(id) || is_named) {
                defined.insert(id);
            }
        }
    }
    defined
}

fn is_compound(shape: &Shape, id: NodeId) -> bool {
    matches!(shape.kind(id), Kind::Object(_) | Kind::List(_) | Kind::Union(_) | Kind::Labels(_))
}

struct Renderer<'a> {
    wire: &'a Wire,
    dialect: Dialect,
    defined: HashSet<NodeId>,
    names: HashMap<NodeId, String>,
    taken: HashSet<String>,
    /// The definitions, in the order first used.
    pending: Vec<NodeId>,
    room: usize,
}

/// A schema whose description is still open: the forms that it allows, and the lines about it.
struct Draft {
    forms: Vec<Value>,
    lines: Vec<String>,
}

impl Draft {
    fn of(form: Value) -> Self {
        Self { forms: vec![form], lines: Vec::new() }
    }

    fn after(mut self, lines: Vec<String>) -> Self {
        self.lines.splice(..0, lines);
        self
    }

    fn or(mut self, way_out: Option<WayOut>) -> Self {
        let Some(way_out) = way_out else { return self };
        let texts = self.forms.iter_mut().find(|form| form["type"] == "string");
        match (way_out, texts.map(|form| form.get_mut("enum").and_then(Value::as_array_mut))) {
            (WayOut::Null, _) => self.forms.push(null()),
            (_, Some(Some(labels))) => labels.push(NONE_OF_THESE.into()),
            (_, Some(None)) => {}
            (_, None) => self.forms.push(json!({"type": "string", "enum": [NONE_OF_THESE]})),
        }
        self.lines.push(when_taken(way_out));
        self
    }
}

impl Renderer<'_> {
    fn finish(&self, Draft { forms, mut lines }: Draft) -> Value {
        let mut seen = HashSet::new();
        lines.retain(|line| seen.insert(line.clone()));
        let stands_alone = matches!(self.dialect, Dialect::OpenAi | Dialect::Gemini);
        let mut schema = match <[Value; 1]>::try_from(forms) {
            Ok([only]) if stands_alone && only.get("$ref").is_some() && !lines.is_empty() => {
                json!({"anyOf": [only]})
            }
            Ok([only]) => only,
            Err(forms) => json!({"anyOf": forms}),
        };
        if let Some(keywords) = schema.as_object_mut().filter(|_| !lines.is_empty()) {
            let before = keywords.shift_remove("description");
            lines.extend(before.as_ref().and_then(Value::as_str).map(str::to_owned));
            keywords.shift_insert(0, "description".to_owned(), lines.join("\n").into());
        }
        schema
    }

    /// What the node and its wrappers say of the value.
    fn said(&self, id: NodeId) -> Vec<String> {
        let shape = &self.wire.shape;
        let notes = shape.layers(id).flat_map(|id| remarks(&shape[id].notes));
        notes.chain(shape.layers(id).flat_map(|id| shape.constraints(id))).collect()
    }

    fn draft(&mut self, id: NodeId, depth: usize) -> Draft {
        let shape = &self.wire.shape;
        let core = shape.core(id);
        let mut draft =
            if self.defined.contains(&core) || (depth > DEEPEST && is_compound(shape, core)) {
                Draft::of(json!({"$ref": format!("#/$defs/{}", self.name(core))}))
            } else {
                self.body(core, depth)
            };
        if shape.layers(id).any(|id| matches!(shape.kind(id), Kind::Nullable(_))) {
            draft.forms.push(null());
        }
        draft.after(self.said(id))
    }

    fn schema(&mut self, id: NodeId, way_out: Option<WayOut>, depth: usize) -> Value {
        let draft = self.draft(id, depth).or(way_out);
        self.finish(draft)
    }

    fn name(&mut self, id: NodeId) -> &str {
        self.names.entry(id).or_insert_with(|| {
            let mut name = self.wire.shape[id].name.clone().unwrap_or_default();
            name.retain(|c| c.is_ascii_alphanumeric());
            if name.is_empty() || !self.taken.insert(name.clone()) {
                name = format!("{name}_{}", self.pending.len() + 1);
            }
            self.pending.push(id);
            name
        })
    }

    fn body(&mut self, id: NodeId, depth: usize) -> Draft {
        self.room = self.room.saturating_sub(1);
        match self.wire.shape.kind(id) {
            _ if self.room == 0 => Draft::of(null()),
            // Spelt out, since some versions of llama.cpp read `{}` as any object.
            Kind::Any => Draft::of(
                json!({"type": ["object", "array", "string", "number", "boolean", "null"]}),
            ),
            Kind::Never | Kind::Null => Draft::of(null()),
            Kind::Bool => Draft::of(json!({"type": "boolean"})),
            Kind::Number(number) => {
                Draft::of(json!({"type": if number.is_integer() { "integer" } else { "number" }}))
            }
            Kind::Text(text) => {
                let format =
                    text.format.iter().map(|name| format!("Format: {}", format_hint(name)));
                Draft::of(keywords::text(text, self.dialect)).after(format.collect())
            }
            Kind::Labels(labels) => self.labels(labels),
            Kind::List(list) => Draft::of(self.list(list, depth + 1)),
            Kind::Object(object) => Draft::of(self.object(object, depth + 1)),
            Kind::Union(union) => {
                let forms =
                    union.branches.iter().map(|branch| self.schema(*branch, None, depth + 1));
                Draft { forms: forms.collect(), lines: Vec::new() }
            }
            Kind::Nullable(_) | Kind::Fallible(_) | Kind::Encoded { .. } => self.draft(id, depth),
        }
    }

    fn labels(&mut self, labels: &Labels) -> Draft {
        self.room = self.room.saturating_sub(labels.all.len());
        let forms = keywords::labels(labels, self.dialect);
        let mut lines: Vec<String> = labels.all.iter().filter_map(meaning).collect();
        if !keywords::has_texts(labels, self.dialect) {
            let all = Vec::from_iter(labels.all.iter().map(|label| label.value.to_string()));
            lines.push(format!("Must be one of {}", all.join(", ")));
        } else if forms.iter().any(|form| form.get("enum").is_none()) {
            lines.push(format!("Must be {}", labels.describe("")));
        }
        Draft { forms, lines }
    }

    fn list(&mut self, list: &List, depth: usize) -> Value {
        let (shape, positions) = (&self.wire.shape, list.prefix.len());
        let mut schema = json!({"type": "array"});
        let mut item = |at| self.schema(list.at(at), shape.way_out_of_item(list.at(at)), depth);
        if positions > 0 {
            schema["prefixItems"] = (0..positions).map(&mut item).collect();
        }
        if positions == 0 || !matches!(list.item, NodeId::ANY | NodeId::NEVER) {
            schema["items"] = item(positions);
        }
        // The length of a tuple is its form, as an object's keys are.
        if positions > 0 && list.length.min > 0 {
            schema["minItems"] = list.length.min.min(positions).into();
        }
        if positions > 0 && list.item == NodeId::NEVER {
            schema["maxItems"] = positions.into();
        }
        schema
    }

    fn object(&mut self, object: &Object, depth: usize) -> Value {
        let shape = &self.wire.shape;
        let (mut properties, mut required) = (Map::new(), Vec::new());
        let can_be_given = |field: &&Field| !matches!(shape.kind(field.node), Kind::Never);
        for field in object.fields.iter().filter(can_be_given) {
            let draft = self.draft(field.node, depth).after(remarks(&field.notes));
            let mut draft = draft.or(shape.way_out_of_field(object, field));
            if field.required || self.wire.asked.contains(&field.id) {
                required.push(field.name.as_str());
            } else if self.dialect == Dialect::Anthropic && draft.forms.len() > 1 {
                // Being both optional and nullable would count against two limits.
                draft.forms.retain(|form| *form != null());
            }
            properties.insert(field.name.clone(), self.finish(draft));
        }
        let rest = match object.rest {
            _ if !self.dialect.has_maps() => false.into(),
            Rest::Unstated => (object.fields.is_empty() && !shape.typed).into(),
            Rest::Closed => false.into(),
            Rest::Values(id) if matches!(shape.kind(id), Kind::Any) => true.into(),
            Rest::Values(id) => self.schema(id, shape.way_out_of_item(id), depth),
        };
        let order: Vec<String> = properties.keys().cloned().collect();
        let mut schema = json!({"type": "object"});
        if !properties.is_empty() || rest == false {
            schema["properties"] = properties.into();
            schema["required"] = required.into();
        }
        schema["additionalProperties"] = rest;
        if self.dialect == Dialect::Gemini && order.len() > 1 {
            schema["propertyOrdering"] = order.into();
        }
        schema
    }
}

fn null() -> Value {
    json!({"type": "null"})
}
