//! The shape, boiled down to what the fast path asks of it at each value.

use super::lex::is_word;
use crate::schema::shape::{Kind, NodeId, Object, Shape, ShortLimits, Types};

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// For each node that is an object and can be read plainly, its fields.
    members: Vec<Option<Vec<Member>>>,
    places: Vec<Slot>,
}

/// What may stand at one place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub node: NodeId,
    /// The node within any option. `NEVER` if either has checks, which only the aligner runs.
    pub inner: NodeId,
    pub is_nullable: bool,
    pub leaf: Leaf,
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(super) enum Leaf {
    /// Any text of this many bytes has an allowed count of characters.
    Text {
        least: usize,
        most: usize,
    },
    Number(ShortLimits),
    Bool,
    Other,
}

#[derive(Clone, Debug)]
pub(super) struct Member {
    /// Its key in double quotes, and bare.
    pub keys: [Key; 2],
    pub id: u32,
    pub place: Slot,
    pub may_be_absent: bool,
    pub is_flag: bool,
    /// It is an assessed value, which is plain only after a flag that is `true`.
    pub needs_flag: bool,
}

/// A key and its colon, as one word under a mask, and their length in bytes.
#[derive(Clone, Debug)]
pub(super) struct Key {
    pub word: u128,
    pub mask: u128,
    pub length: usize,
}

impl Key {
    /// One that is too long for a word, or cannot be written so, matches no text.
    fn of(name: &[u8], quote: &[u8], can_be_written: bool) -> Self {
        let (length, mut written) = (name.len() + 2 * quote.len() + 1, [0; 16]);
        if !can_be_written || length > written.len() {
            return Self { word: 1, mask: 0, length };
        }
        written[..length].copy_from_slice(&[quote, name, quote, b":"].concat());
        Self { word: u128::from_le_bytes(written), mask: u128::MAX >> (128 - 8 * length), length }
    }
}

impl Plan {
    pub(crate) fn of(shape: &Shape) -> Self {
        let is_plain = |object: &&Object| {
            object.fields.len() <= 64 && object.fields.iter().all(|field| !field.absent_if_null)
        };
        let places: Vec<Slot> = shape.ids().map(|id| Slot::of(shape, id)).collect();
        Self {
            members: shape
                .ids()
                .map(|id| shape.object(id).filter(is_plain).map(|object| members(&places, object)))
                .collect(),
            places,
        }
    }

    #[inline]
    pub(super) fn place(&self, node: NodeId) -> &Slot {
        &self.places[node.index()]
    }

    #[inline]
    pub(super) fn members(&self, object: NodeId) -> Option<&[Member]> {
        self.members[object.index()].as_deref()
    }
}

fn members(places: &[Slot], object: &Object) -> Vec<Member> {
    let member = |field: &crate::schema::shape::Field| {
        let name = field.name.as_bytes();
        let needs_escape = name.is_empty() || field.name.contains(['"', '\\']);
        let value = object.assessed.filter(|_| field.name == "value");
        Member {
            keys: [Key::of(name, b"\"", !needs_escape), Key::of(name, b"", is_word(name))],
            id: field.id,
            place: places[value.unwrap_or(field.node).index()],
            may_be_absent: !(field.required || field.null_if_absent || object.assessed.is_some()),
            is_flag: object.assessed.is_some() && field.name == "assessed",
            needs_flag: value.is_some(),
        }
    };
    object.fields.iter().map(member).collect()
}

impl Slot {
    fn of(shape: &Shape, node: NodeId) -> Self {
        let plain = |id: NodeId| {
            if shape[id].checks.is_empty() && shape[id].unconstrained == Types::NONE {
                id
            } else {
                NodeId::NEVER
            }
        };
        let (inner, is_nullable) = match shape.kind(plain(node)) {
            Kind::Nullable(inner) => (plain(*inner), true),
            _ => (plain(node), false),
        };
        let leaf = match shape.kind(inner) {
            Kind::Text(text) if !text.quote => {
                let bytes = text.length.sure_bytes();
                Leaf::Text { least: *bytes.start(), most: *bytes.end() }
            }
            Kind::Number(number) => Leaf::Number(number.short),
            Kind::Bool => Leaf::Bool,
            _ => Leaf::Other,
        };
        Self { node, inner, is_nullable, leaf }
    }
}
