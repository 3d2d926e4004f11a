//! Sets of JSON types.

use std::ops::{BitAnd, BitOr, Not};

use serde_json::Value;

use super::{Kind, NodeId, Shape};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Types(u8);

impl Types {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const NULL: Self = Self(1);
    pub(crate) const BOOL: Self = Self(2);
    pub(crate) const INTEGER: Self = Self(4);
    /// Integers and fractions.
    pub(crate) const NUMBER: Self = Self(4 | 8);
    pub(crate) const TEXT: Self = Self(16);
    pub(crate) const LIST: Self = Self(32);
    pub(crate) const OBJECT: Self = Self(64);
    pub(crate) const CONTAINER: Self = Self(32 | 64);
    pub(crate) const ALL: Self = Self(127);

    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "null" => Self::NULL,
            "boolean" => Self::BOOL,
            "integer" => Self::INTEGER,
            "number" => Self::NUMBER,
            "string" => Self::TEXT,
            "array" => Self::LIST,
            "object" => Self::OBJECT,
            _ => return None,
        })
    }

    pub(crate) fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOL,
            Value::Number(n) if n.as_f64().is_some_and(|n| n.fract() == 0.0) => Self::INTEGER,
            Value::Number(_) => Self::NUMBER & !Self::INTEGER,
            Value::String(_) => Self::TEXT,
            Value::Array(_) => Self::LIST,
            Value::Object(_) => Self::OBJECT,
        }
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Types {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Types {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0 & Self::ALL.0)
    }
}

impl Shape {
    /// The JSON types that the schema asks for at `id`.
    pub(crate) fn types(&self, id: NodeId) -> Types {
        let either = |all, one| all | one;
        match self.kind(id) {
            Kind::Any => Types::ALL,
            Kind::Never => Types::NONE,
            Kind::Null => Types::NULL,
            Kind::Bool => Types::BOOL,
            Kind::Number(number) if number.is_decimal() => Types::NUMBER | Types::TEXT,
            Kind::Number(_) => Types::NUMBER,
            Kind::Text(_) => Types::TEXT,
            Kind::List(_) => Types::LIST,
            Kind::Object(_) => Types::OBJECT,
            Kind::Labels(labels) => labels.types,
            Kind::Nullable(_) | Kind::Union(_) | Kind::Fallible(_) | Kind::Encoded { .. } => self
                .alternatives(id)
                .into_iter()
                .map(|leaf| self.types(leaf))
                .fold(Types::NONE, either),
        }
    }
}
