//! One difference between two schemas.

use std::fmt;

use serde::Serialize;

use crate::base::text::printable;
use crate::schema::shape::Place;

/// The most characters of a message.
const LONGEST: usize = 600;

/// One difference between two schemas, found by [`Parser::diff`](crate::Parser::diff).
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Change {
    impact: Impact,
    kind: ChangeKind,
    path: Place,
    message: String,
}

/// How much a [`Change`] matters, least first. It displays and serializes in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Impact {
    /// Only what the model is told changes. The same answers fit.
    Wording,
    /// Old answers still fit and keep their fields and types, but the model may write others.
    Compatible,
    /// A stored answer may no longer fit, or code that reads answers may meet a new case.
    Breaking,
}

/// What a [`Change`] is. It displays and serializes in snake case.
///
/// `Reworded` is only wording. `OptionalFieldAdded`, `BoundLoosened`, `ConstraintRemoved`, `AliasAdded`
/// and `OrderChanged` are compatible. All others are breaking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// A field is gone.
    FieldRemoved,
    /// A field has another name.
    FieldRenamed,
    /// A new field that may be left out.
    OptionalFieldAdded,
    /// A new field that must be given.
    RequiredFieldAdded,
    /// An optional field must now be given.
    NowRequired,
    /// A required field may now be left out.
    NowOptional,
    /// A value may now be `null`.
    NowNullable,
    /// A value may no longer be `null`.
    NoLongerNullable,
    /// A value is of another type.
    TypeChanged,
    /// A literal has a new label.
    LabelAdded,
    /// A literal has lost a label.
    LabelRemoved,
    /// A union has a new branch.
    VariantAdded,
    /// A union has lost a branch.
    VariantRemoved,
    /// A range or a length refuses something that it allowed.
    BoundTightened,
    /// A range or a length allows more, and all that it did.
    BoundLoosened,
    /// A pattern, a format, a closed object or any other rule is new or different, even if it allows more.
    ConstraintAdded,
    /// Such a rule is gone.
    ConstraintRemoved,
    /// A field or a label has a new alias.
    AliasAdded,
    /// A field or a label has lost an alias.
    AliasRemoved,
    /// The same reply can give another result, as when text becomes a [`Quote`](crate::Quote).
    /// It also covers `Fallible`, `Assessed`, `combine`, a catch-all label and the order of untagged variants.
    ReadingChanged,
    /// Fields, labels or branches are in another order, which changes what the model writes.
    OrderChanged,
    /// A title, a description, an example or what to return when absent is different.
    Reworded,
}

impl ChangeKind {
    fn impact(self) -> Impact {
        match self {
            Self::Reworded => Impact::Wording,
            Self::OptionalFieldAdded
            | Self::BoundLoosened
            | Self::ConstraintRemoved
            | Self::AliasAdded
            | Self::OrderChanged => Impact::Compatible,
            _ => Impact::Breaking,
        }
    }
}

impl Change {
    pub(super) fn new(kind: ChangeKind, place: &Place, message: &str) -> Self {
        let message = printable(message, LONGEST);
        Self { impact: kind.impact(), kind, path: place.clone(), message }
    }

    /// How much it matters.
    pub fn impact(&self) -> Impact {
        self.impact
    }

    /// What changed.
    pub fn kind(&self) -> ChangeKind {
        self.kind
    }

    /// The place, written as [`LintWarning::path`](crate::LintWarning::path) is.
    pub fn path(&self) -> &str {
        self.path.as_str()
    }

    /// The change in words, without the path.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// One line: `impact: path: message [kind]`.
impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}{} [{}]", self.impact, self.path.prefix(), self.message, self.kind)
    }
}

impl fmt::Display for Impact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
