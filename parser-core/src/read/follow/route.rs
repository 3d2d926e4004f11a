//! Which node a value belongs to before it is complete, as far as that can be known.

use super::walk::Frame;
use crate::base::text::{fold, trim};
use crate::read::align::{Context, Tagged};
use crate::read::tape::Tape;
use crate::schema::shape::{Encoding, Kind, NodeId, Object, Rest, Shape, Tag, Types};
use crate::{Path, Segment};

/// How the members of an entered container are read.
#[derive(Clone, Copy, Debug)]
pub(super) enum Route {
    /// By this list, or by `ANY`.
    List(NodeId),
    /// By this object, or by `ANY`.
    Object(NodeId),
    /// Its one member is the value itself, of this node.
    Wrapper(NodeId),
}

/// The place of one value.
#[derive(Clone, Debug)]
pub(super) struct Slot {
    /// None for a value that is never shown, such as one under an undeclared key.
    pub node: Option<NodeId>,
    pub path: Path,
    /// The last step of the path; none for the answer, wrapped or not.
    pub segment: Option<Segment>,
    /// It is the outermost container of the reply's value.
    pub is_answer: bool,
    pub streams_text: bool,
    pub absent_if_null: bool,
    /// A `null` that does not fit leaves the field out.
    pub is_optional: bool,
}

impl Slot {
    pub(super) fn root(node: NodeId) -> Self {
        Self {
            node: Some(node),
            path: Path::root(),
            segment: None,
            is_answer: true,
            streams_text: false,
            absent_if_null: false,
            is_optional: false,
        }
    }

    fn within(
        shape: &Shape,
        parent: &Path,
        segment: Option<Segment>,
        node: Option<NodeId>,
    ) -> Self {
        let path = segment.clone().map_or_else(|| parent.clone(), |segment| parent.join(segment));
        let streams_text = node.is_some_and(|node| streams_text(shape, node));
        Self { node, path, segment, is_answer: false, streams_text, ..Self::root(NodeId::ANY) }
    }
}

/// Whether a string at `id` is plain text, whose beginning can be shown before its end is known.
pub(super) fn streams_text(shape: &Shape, id: NodeId) -> bool {
    match shape.kind(id) {
        Kind::Any => true,
        Kind::Text(text) => !text.quote,
        Kind::Nullable(inner) => streams_text(shape, *inner),
        _ => false,
    }
}

/// Whether untyped text that starts with `start` can be nothing but text at `id`.
pub(super) fn is_surely_text(shape: &Shape, id: NodeId, start: &str) -> bool {
    match shape.kind(id) {
        Kind::Nullable(inner) => {
            trim(start).len() > "undefined".len() && is_surely_text(shape, *inner, start)
        }
        kind => matches!(kind, Kind::Text(_)),
    }
}

impl Route {
    /// How to enter the container at `at`. None if it must be held, for now or until it closes.
    pub(super) fn of(
        context: Context<'_>,
        tape: Tape<'_>,
        at: usize,
        id: NodeId,
        is_answer: bool,
        peek: &mut Option<usize>,
    ) -> Option<Self> {
        let (shape, types) = (context.shape, tape.tokens[at].kind.types());
        if is_answer
            && types == Types::OBJECT
            && id != NodeId::ANY
            && is_under_title(context, tape, at)?
        {
            return Some(Self::Wrapper(id));
        }
        let inner = match shape.kind(id) {
            Kind::Any | Kind::List(_) if types == Types::LIST => return Some(Self::List(id)),
            Kind::Any | Kind::Object(_) if types == Types::OBJECT => return Some(Self::Object(id)),
            Kind::Encoded { form: Encoding::Wrapped, wire } if types == Types::OBJECT => {
                let field = shape.object(*wire)?.fields.first()?;
                let key = Some(at + 1).filter(|key| {
                    tape.tokens.get(*key).is_some_and(|token| token.kind.is_text())
                })?;
                return (tape.written(key) == field.name).then_some(Self::Wrapper(field.node));
            }
            Kind::Nullable(inner) => *inner,
            Kind::Union(union) => match &union.tag {
                Some(tag) if types == Types::OBJECT => tagged_branch(context, tape, at, tag, peek)?,
                _ => {
                    let mut possible = union.branches.iter().filter(|branch| {
                        (shape.types(**branch) | shape[**branch].unconstrained).meets(types)
                    });
                    *possible.next().filter(|_| possible.next().is_none())?
                }
            },
            _ => return None,
        };
        Self::of(context, tape, at, inner, false, peek)
    }

    pub(super) fn is_list(self) -> bool {
        matches!(self, Self::List(_))
    }

    pub(super) fn is_wrapper(self) -> bool {
        matches!(self, Self::Wrapper(_))
    }
}

/// Whether the first key of the object at `at` is the type's name and no field. None until it is there.
fn is_under_title(context: Context<'_>, tape: Tape<'_>, at: usize) -> Option<bool> {
    let (shape, first) = (context.shape, tape.tokens.get(at + 1)?);
    let is_title = |title: &str| first.kind.is_text() && fold(title) == fold(tape.written(at + 1));
    let is_own = |object: &Object| context.keeps_key(tape, at + 1, object);
    Some(
        shape.title.as_deref().is_some_and(is_title)
            && !shape
                .alternatives(shape.root)
                .into_iter()
                .filter_map(|id| shape.object(id))
                .any(is_own),
    )
}

/// Looks through the finished members from `peek` on, and leaves it at the one that `wanted` picks.
fn look_ahead<R>(
    tape: Tape<'_>,
    peek: &mut usize,
    wanted: impl Fn(usize) -> Option<R>,
) -> Option<R> {
    while tape.tokens.get(*peek).is_some_and(|key| !key.kind.is_end()) && tape.is_whole(*peek + 1) {
        if let Some(found) = wanted(*peek) {
            return Some(found);
        }
        *peek = tape.after(*peek + 1);
    }
    None
}

fn tagged_branch(
    context: Context<'_>,
    tape: Tape<'_>,
    at: usize,
    tag: &Tag,
    peek: &mut Option<usize>,
) -> Option<NodeId> {
    let next = peek.get_or_insert(at + 1);
    let found = look_ahead(tape, next, |key| match context.tagged(tape, key, tag) {
        Tagged::NotTheTag => None,
        Tagged::Branch(branch) => Some(Some(branch)),
        Tagged::Undecided => Some(None),
    })?;
    // A tag that names no branch is not read again at each chunk.
    *next = if found.is_some() { *next } else { usize::MAX - 1 };
    found
}

impl Frame {
    /// The slot of the member that starts at token `at`. None while a flag further on decides it.
    pub(super) fn next_slot(
        &mut self,
        context: Context<'_>,
        tape: Tape<'_>,
        at: usize,
        peek: &mut Option<usize>,
    ) -> Option<Slot> {
        let shape = context.shape;
        let slot = match self.route {
            Route::List(id) => {
                let node = if let Kind::List(list) = shape.kind(id) {
                    list.at(self.count)
                } else {
                    NodeId::ANY
                };
                Slot::within(shape, self.path(), Some(Segment::Index(self.count)), Some(node))
            }
            Route::Wrapper(node) => {
                Slot::within(shape, self.path(), None, Some(node).filter(|_| self.count == 0))
            }
            Route::Object(id) => self.member_slot(context, tape, at, shape.object(id), peek)?,
        };
        self.count += 1;
        Some(slot)
    }

    fn member_slot(
        &mut self,
        context: Context<'_>,
        tape: Tape<'_>,
        key: usize,
        object: Option<&Object>,
        peek: &mut Option<usize>,
    ) -> Option<Slot> {
        let field = object.and_then(|object| context.field_at(tape, key, object));
        let node = match (object, field) {
            (None, _) => Some(NodeId::ANY),
            (Some(object @ Object { assessed: Some(inner), .. }), Some(field))
                if field.name == "value" =>
            {
                let is_answered =
                    self.flag.or_else(|| self.find_flag(context, tape, object, peek))?;
                self.flag = Some(is_answered);
                is_answered.then_some(*inner)
            }
            (_, Some(field)) => Some(field.node),
            (Some(object), None) => match object.rest {
                Rest::Values(node) => Some(node),
                Rest::Unstated
                    if object.fields.is_empty()
                        || !(object.skips_undeclared || object.assessed.is_some()) =>
                {
                    Some(NodeId::ANY)
                }
                Rest::Unstated | Rest::Closed => None,
            },
        };
        let name = field.map_or_else(
            || tape.text_of(key).unwrap_or_default().into_owned(),
            |field| field.name.clone(),
        );
        // A key given again says the same or fails the reply, so there is nothing new to show.
        let is_new = field
            .map_or_else(|| self.keys.insert(name.clone()), |field| self.fields.insert(field.id));
        let node = node.filter(|_| is_new);
        let absent_if_null = field.is_some_and(|field| field.absent_if_null);
        Some(Slot {
            absent_if_null,
            is_optional: field.is_some_and(|field| !field.required && !field.null_if_absent),
            ..Slot::within(context.shape, self.path(), Some(Segment::Key(name)), node)
        })
    }

    /// Whether the flag says that there is a value. None until the flag, or the object's end, is there.
    fn find_flag(
        &self,
        context: Context<'_>,
        tape: Tape<'_>,
        object: &Object,
        peek: &mut Option<usize>,
    ) -> Option<bool> {
        let at = self.token?;
        let is_flag =
            |key| context.field_at(tape, key, object).is_some_and(|field| field.name == "assessed");
        let flag = look_ahead(tape, peek.get_or_insert(at + 1), |key| {
            is_flag(key).then(|| context.flag(tape, key + 1) == Some(true))
        });
        flag.or(tape.is_whole(at).then_some(false))
    }
}

/// Whether a list can stand at `path` in a value of the shape.
pub(crate) fn has_list_at(shape: &Shape, path: &Path) -> bool {
    let unwrapped = match shape.kind(shape.root) {
        Kind::Encoded { form: Encoding::Wrapped, wire } => shape.children(*wire),
        _ => vec![shape.root],
    };
    let leaves = |ids: Vec<NodeId>| {
        let mut leaves: Vec<NodeId> =
            ids.into_iter().flat_map(|id| shape.alternatives(id)).collect();
        leaves.sort();
        leaves.dedup();
        leaves
    };
    let ends = path.segments().fold(leaves(unwrapped), |here, segment| {
        let step = |id: NodeId| match (shape.kind(id), segment) {
            (Kind::Any, _) => Some(id),
            (Kind::List(list), Segment::Index(index)) => Some(list.at(*index)),
            (Kind::Object(object), Segment::Key(key)) => {
                object.field(key).map(|field| field.node).or(object.rest.values())
            }
            _ => None,
        };
        leaves(here.into_iter().filter_map(step).collect())
    });
    ends.into_iter().any(|id| matches!(shape.kind(id), Kind::List(_) | Kind::Any))
}
