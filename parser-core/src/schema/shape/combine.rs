//! How the values that the parts of a long document give for one field become one value.

use super::{Kind, NodeId, Shape};
use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Combine {
    Any,
    All,
    First,
    Last,
    Greatest,
    Least,
    Sum,
}

impl Combine {
    const NAMED: [(&str, Self); 7] = [
        ("any", Self::Any),
        ("all", Self::All),
        ("first", Self::First),
        ("last", Self::Last),
        ("greatest", Self::Greatest),
        ("least", Self::Least),
        ("sum", Self::Sum),
    ];

    /// The rule of this name, or a message that lists the names.
    pub(crate) fn named(name: &str) -> Result<Self, String> {
        let rule = Self::NAMED.iter().find(|(known, _)| *known == name);
        rule.map(|(_, rule)| *rule).ok_or_else(|| {
            let known = Self::NAMED.map(|(known, _)| known).join("`, `");
            format!("`combine` is one of `{known}`, not `{name}`")
        })
    }

    /// Why the rule cannot combine the values at `id`, if it cannot. `null` takes no part.
    fn misfit(self, shape: &Shape, id: NodeId) -> Option<&'static str> {
        let mut kinds = shape.alternatives(id).into_iter().map(|leaf| shape.kind(leaf));
        let kind = match (kinds.find(|it| !is_null(it)), kinds.find(|it| !is_null(it))) {
            (Some(only), None) => only,
            _ => &Kind::Any,
        };
        let is_ordered = match kind {
            Kind::Text(text) => text.format.as_deref() == Some("date"),
            kind => matches!(kind, Kind::Number(_) | Kind::Labels(_)),
        };
        match self {
            Self::Any | Self::All if !matches!(kind, Kind::Bool) => {
                Some("`combine` by `any` or `all` is for a boolean")
            }
            Self::Sum if !matches!(kind, Kind::Number(_)) => {
                Some("`combine` by `sum` is for a number")
            }
            Self::Greatest | Self::Least if !is_ordered => Some(
                "`combine` by `greatest` or `least` is for a number, a date or a set of labels",
            ),
            _ => None,
        }
    }
}

impl Shape {
    /// Refuses a rule on a field whose type it cannot combine.
    pub(super) fn check_combine_rules(&self) -> Result<(), Error> {
        let misfit = |id: NodeId| {
            let mut fields = self.object(id)?.fields.iter();
            fields.find_map(|field| Some((&field.name, field.combine?.misfit(self, field.node)?)))
        };
        // Places cost more to work out than most schemas do to compile.
        if self.ids().all(|id| misfit(id).is_none()) {
            return Ok(());
        }
        self.places().into_iter().try_for_each(|(id, place)| {
            misfit(id).map_or(Ok(()), |(name, why)| Err(Error::schema_at(place.key(name), why)))
        })
    }
}

fn is_null(kind: &Kind) -> bool {
    matches!(kind, Kind::Null)
}
