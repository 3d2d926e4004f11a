//! The instructions: a sketch of the answer, which models follow better than they do a schema.
//!
//! Models copy the notation, so keys are in double quotes and type names are not.

use std::collections::{HashMap, HashSet};

use crate::base::text::{one_line, quoted};
use crate::schema::shape::{
    CHOICE, Field, Kind, Label, List, NAMED, NONE_OF_THESE, NodeId, Notes, Object, Shape, Types,
    WayOut, format_hint,
};

/// Below this depth a type is named and sketched afterwards, which also bounds the stack.
const DEEPEST: usize = 24;

pub(crate) fn instructions(shape: &Shape) -> String {
    let mut sketch = Sketch::new(shape, "");
    let mut text: String =
        shape[shape.root].notes.description.iter().map(|about| one_line(about) + "\n").collect();
    text += "Answer shape:\n";
    text += &sketch.body(shape.root, 0, true).or(shape.way_out_of_answer()).render();
    text += &sketch.definitions(Some(shape.root));
    text += &shape.legend;
    // With the request last, a small model fills the sketch in more often than it copies it.
    text + "\nReply with only the JSON."
}

/// Sketches of the parts that a dialect sends as JSON text, each under a name.
pub(crate) struct Legend<'a> {
    shape: &'a Shape,
    sketch: Option<Sketch<'a>>,
}

impl<'a> Legend<'a> {
    pub(crate) fn of(shape: &'a Shape) -> Self {
        Self { shape, sketch: None }
    }

    pub(crate) fn name(&mut self, id: NodeId) -> &str {
        // The same type may also stand outside a text, in the dialect's form.
        let sketch = self.sketch.get_or_insert_with(|| Sketch::new(self.shape, "Json"));
        sketch.shared.insert(id);
        sketch.name(id)
    }

    /// What each name stands for, after a line break.
    pub(crate) fn finish(self) -> String {
        self.sketch.map(|mut sketch| sketch.definitions(None)).unwrap_or_default()
    }
}

/// The model sees no difference between a `Fallible<T>` and a `T`.
fn shown(shape: &Shape, id: NodeId) -> NodeId {
    match shape.kind(id) {
        Kind::Fallible(inner) if shape[*inner].notes == shape[id].notes => *inner,
        _ => id,
    }
}

/// The nodes worth a name that stand at more than one place, recursive ones among them.
fn shared(shape: &Shape) -> HashSet<NodeId> {
    let is_leaf = |id: &NodeId| shape.children(shown(shape, *id)).is_empty();
    let is_nameable = |id: NodeId| match shape.kind(id) {
        Kind::Object(object) => {
            !object.fields.is_empty() || !shape.children(id).iter().all(is_leaf)
        }
        Kind::List(_) | Kind::Union(_) => !shape.children(id).iter().all(is_leaf),
        Kind::Labels(labels) => {
            labels.all.len() > 1
                && (labels.all.len() > 4
                    || labels.all.iter().any(|label| label.notes != Notes::default()))
        }
        _ => false,
    };
    let (mut seen, mut shared, mut todo) = (HashSet::new(), HashSet::new(), vec![shape.root]);
    while let Some(id) = todo.pop() {
        if is_nameable(id) && !seen.insert(id) {
            shared.insert(id);
        } else {
            todo.extend(shape.children(id));
        }
    }
    shared
}

struct Sketch<'a> {
    shape: &'a Shape,
    shared: HashSet<NodeId>,
    names: HashMap<NodeId, String>,
    taken: HashSet<String>,
    /// The named nodes, in the order first mentioned.
    pending: Vec<NodeId>,
    /// Ends each name.
    suffix: &'static str,
}

/// Lines of notation, each with the remarks for its comment.
struct Lines(Vec<(String, Vec<String>)>);

impl Lines {
    fn of(text: impl Into<String>) -> Self {
        Self(vec![(text.into(), Vec::new())])
    }

    /// Goes on with `other` where these end, on the same line.
    fn then(mut self, other: Self) -> Self {
        let mut lines = other.0.into_iter();
        if let (Some(last), Some((text, remarks))) = (self.0.last_mut(), lines.next()) {
            last.0 += &text;
            last.1.extend(remarks);
        }
        self.0.extend(lines);
        self
    }

    fn text(self, text: &str) -> Self {
        self.then(Self::of(text))
    }

    /// Adds the way out as a remark. A small model that sees it among the choices takes it for
    /// values that it has.
    fn or(self, way_out: Option<WayOut>) -> Self {
        self.closing("", way_out.map(when_taken))
    }

    fn closing(self, text: &str, remark: Option<String>) -> Self {
        self.then(Self::of(text).remark(Vec::from_iter(remark)))
    }

    /// Puts `remarks` before those that the first line already has.
    fn remark(mut self, remarks: Vec<String>) -> Self {
        self.0[0].1.splice(..0, remarks);
        self
    }

    /// Drops from the first line the remarks that its field makes itself.
    fn without(mut self, said: &[String]) -> Self {
        self.0[0].1.retain(|remark| !said.contains(remark));
        self
    }

    fn joined(all: Vec<Self>, separator: &str) -> Self {
        all.into_iter()
            .reduce(|before, next| before.text(separator).then(next))
            .unwrap_or(Self::of(""))
    }

    fn render(self) -> String {
        let line = |(mut text, mut remarks): (String, Vec<String>)| {
            let mut seen = HashSet::new();
            remarks.retain(|remark| seen.insert(remark.clone()));
            for (index, remark) in remarks.iter().enumerate() {
                text += if index == 0 {
                    " // "
                } else if text.ends_with(['.', '!', '?']) {
                    " "
                } else {
                    "; "
                };
                text += &one_line(remark);
            }
            text
        };
        self.0.into_iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

pub(crate) fn remarks(notes: &Notes) -> Vec<String> {
    let examples: Vec<String> = notes.examples.iter().map(ToString::to_string).collect();
    let examples = (!examples.is_empty()).then(|| format!("e.g. {}", examples.join(", ")));
    let missing = notes.missing.as_ref().map(|missing| format!("If absent: {missing}"));
    [notes.description.clone(), examples, missing].into_iter().flatten().collect()
}

pub(crate) fn when_taken(way_out: WayOut) -> String {
    match way_out {
        WayOut::Null => "or null if not stated".to_owned(),
        WayOut::NoneOfThese => format!("or, for anything else, {}", quoted(NONE_OF_THESE)),
    }
}

impl<'a> Sketch<'a> {
    fn new(shape: &'a Shape, suffix: &'static str) -> Self {
        let (names, taken, pending) = Default::default();
        Self { shape, shared: shared(shape), names, taken, pending, suffix }
    }

    /// A line for each name given, and for those that these lines give. `whole` is shown already.
    fn definitions(&mut self, whole: Option<NodeId>) -> String {
        let (mut text, mut next) = (String::new(), 0);
        while let Some(id) = self.pending.get(next).copied() {
            let definition = if Some(id) == whole {
                "this whole shape.".to_owned()
            } else {
                self.body(id, 0, false).render()
            };
            text += &format!("\n{} is {definition}", self.names[&id]);
            next += 1;
        }
        text
    }

    fn node(&mut self, id: NodeId, depth: usize) -> Lines {
        let id = shown(self.shape, id);
        let is_deep = depth > DEEPEST && !self.shape.children(id).is_empty();
        if is_deep || self.shared.contains(&id) {
            Lines::of(self.name(id))
        } else {
            self.body(id, depth, false)
        }
    }

    fn name(&mut self, id: NodeId) -> &str {
        self.names.entry(id).or_insert_with(|| {
            let mut stem: String = self.shape[id]
                .name
                .as_deref()
                .unwrap_or("")
                .chars()
                .filter(|c| c.is_alphanumeric() || *c == '_')
                .collect();
            if stem.is_empty() {
                stem += "Part";
            }
            let mut name = format!("{NAMED}{stem}{}", self.suffix);
            while !self.taken.insert(name.clone()) {
                name += &format!("_{}", self.pending.len() + 1);
            }
            self.pending.push(id);
            name
        })
    }

    fn body(&mut self, id: NodeId, depth: usize, is_root: bool) -> Lines {
        let (shape, inner) = (self.shape, depth + 1);
        let lines = match shape.kind(id) {
            Kind::Any => Lines::of("any JSON"),
            Kind::Never | Kind::Null => Lines::of("null"),
            Kind::Bool => Lines::of("boolean"),
            Kind::Number(number) => {
                Lines::of(if number.is_integer() { "integer" } else { "number" })
            }
            Kind::Text(text) => {
                match text.format.as_deref().map(|format| (format, format_hint(format))) {
                    Some((format, hint)) if hint != format => Lines::of(hint),
                    format => Lines::of("string").remark(
                        format.iter().map(|(format, _)| format!("in {format} format")).collect(),
                    ),
                }
            }
            Kind::Labels(labels) => Lines::joined(labels.all.iter().map(label).collect(), " | "),
            Kind::List(list) => self.list(list, inner),
            Kind::Object(object) => self.object(object, inner),
            Kind::Nullable(value) => self.node(*value, inner).text(" | null"),
            Kind::Union(union) => Lines::joined(
                union.branches.iter().map(|branch| self.branch(*branch, inner)).collect(),
                " | ",
            ),
            Kind::Fallible(value) | Kind::Encoded { wire: value, .. } => self.node(*value, inner),
        };
        // The root's description stands above the sketch.
        let description = shape[id].notes.description.clone().filter(|_| !is_root);
        let mut own = remarks(&Notes { description, ..shape[id].notes.clone() });
        own.splice(own.len().min(1)..own.len().min(1), shape.constraints(id));
        lines.remark(own)
    }

    fn list(&mut self, list: &List, depth: usize) -> Lines {
        let places = (1..).map(|place| format!("item {place}"));
        let rest = if list.prefix.is_empty() { "each" } else { "each further item" };
        let rest = (list.item != NodeId::NEVER).then(|| (list.item, rest.to_owned()));
        let items = list.prefix.iter().copied().zip(places).chain(rest).map(|(item, place)| {
            let mut lines = self.node(item, depth).or(self.shape.way_out_of_item(item));
            // The list's own remarks share the comment. A label's meaning names its label already.
            let is_labels = matches!(self.shape.kind(self.shown(item)), Kind::Labels(_));
            if let Some(first) = lines.0[0].1.first_mut().filter(|_| !is_labels) {
                *first = format!("{place}: {first}");
            }
            lines
        });
        Lines::of("[").then(Lines::joined(items.collect(), ", ")).text("]")
    }

    /// What a variant means goes beside its tag, where it cannot pass for a remark on the union.
    fn branch(&mut self, id: NodeId, depth: usize) -> Lines {
        let (mut lines, id) = (self.node(id, depth), self.shown(id));
        let is_tag = |id| matches!(self.shape.kind(id), Kind::Labels(tag) if tag.all.len() == 1);
        if let (Kind::Object(object), [opening, first, ..]) =
            (self.shape.kind(id), &mut lines.0[..])
            && let [field, others @ ..] = &object.fields[..]
            && (others.is_empty() || is_tag(field.node))
        {
            first.1.splice(..0, opening.1.drain(..));
        }
        lines
    }

    /// Whether the sketch of `id` is a row of labels, which a model may copy whole unless words
    /// come first.
    fn lists_labels(&self, id: NodeId) -> bool {
        let id = self.shown(id);
        match self.shape.kind(id) {
            Kind::Nullable(value) => self.lists_labels(*value),
            Kind::Labels(labels) => labels.all.len() > 1 && !self.shared.contains(&id),
            _ => false,
        }
    }

    /// The more readily a small model makes up such a value, the more plainly it is shown the way out.
    fn with_way_out(&self, value: Lines, object: &Object, field: &Field) -> Lines {
        let written = || format!("if not stated, {}: null", quoted(&field.name));
        match (self.shape.way_out_of_field(object, field), self.shape.kind(self.shown(field.node)))
        {
            (Some(WayOut::NoneOfThese), _) => {
                let remark = format!("or, for any other {}, {}", field.name, quoted(NONE_OF_THESE));
                value.closing("", Some(remark))
            }
            (Some(_), Kind::Number(_)) => value.closing("", Some(format!("or, {}", written()))),
            (Some(_), Kind::Text(text)) if text.format.is_some() || !text.patterns.is_empty() => {
                value.closing(" | null", Some(written()))
            }
            (way_out, _) => value.or(way_out),
        }
    }

    /// The node that the model sees, within any wrappers that leave no mark on the sketch.
    fn shown(&self, mut id: NodeId) -> NodeId {
        while let Kind::Fallible(value) | Kind::Encoded { wire: value, .. } = self.shape.kind(id) {
            id = *value;
        }
        id
    }

    fn object(&mut self, object: &Object, depth: usize) -> Lines {
        let mut members = Vec::new();
        for field in object.fields.iter().filter(|field| field.node != NodeId::NEVER) {
            let is_nullable = self.shape.types(field.node).meets(Types::NULL);
            let value = self.node(field.node, depth).without(&remarks(&field.notes));
            let value = self.with_way_out(value, object, field);
            let Notes { description, missing, examples } = field.notes.clone();
            let mut closing = remarks(&Notes { description: None, missing, examples });
            closing.extend((!field.required && !is_nullable).then(|| "optional".to_owned()));
            let choice = if self.lists_labels(field.node) { CHOICE } else { "" };
            let mut member = Lines::of(format!("{}: {choice}", quoted(&field.name)))
                .remark(description.into_iter().collect())
                .then(value);
            member.0[0].1.extend(closing);
            members.push(member);
        }
        if let Some(values) =
            object.rest.values().filter(|values| *values != NodeId::ANY || members.is_empty())
        {
            let key = if object.integer_keys.is_some() { "\"<integer>\": " } else { "\"<key>\": " };
            members.push(
                Lines::of(key)
                    .then(self.node(values, depth).or(self.shape.way_out_of_item(values)))
                    .remark(vec!["repeat for each key".to_owned()]),
            );
        }
        if members.is_empty() {
            return Lines::of("{}");
        }
        let (mut lines, count) = (Lines::of("{"), members.len());
        for (index, member) in members.into_iter().enumerate() {
            lines.0.extend(member.text(if index + 1 < count { "," } else { "" }).0);
        }
        lines.0.extend(Lines::of("}").0);
        lines
    }
}

fn label(label: &Label) -> Lines {
    Lines::of(label.value.to_string()).remark(meaning(label).into_iter().collect())
}

/// The label and what it stands for, if anything is said of it.
pub(crate) fn meaning(label: &Label) -> Option<String> {
    let meaning = remarks(&label.notes).join(", ");
    let name = label.value.as_str().map_or_else(|| label.value.to_string(), str::to_owned);
    (!meaning.is_empty()).then(|| format!("{name}: {meaning}"))
}
