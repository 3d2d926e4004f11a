//! The item as serde reads it, with our attributes beside serde's.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span};
use serde_derive_internals::name::{MultiName, Name};
use serde_derive_internals::{Ctxt, Derive, ast as serde_ast, attr as serde_attr};
use syn::{Attribute, DeriveInput, Error, Result, Type};

use crate::attr::Attrs;
use crate::foreign;

pub(crate) struct Item<'a> {
    pub input: &'a DeriveInput,
    pub serde: serde_attr::Container,
    pub ours: Attrs,
    /// Empty for an enum.
    pub fields: Vec<Field<'a>>,
    /// Empty for a struct.
    pub variants: Vec<Variant<'a>>,
}

pub(crate) struct Variant<'a> {
    pub input: &'a syn::Variant,
    pub serde: serde_attr::Variant,
    pub ours: Attrs,
    pub fields: Vec<Field<'a>>,
}

pub(crate) struct Field<'a> {
    pub input: &'a syn::Field,
    pub serde: serde_attr::Field,
    pub ours: Attrs,
}

impl<'a> Item<'a> {
    pub(crate) fn read(input: &'a DeriveInput) -> Result<Self> {
        let errors = Ctxt::new();
        let private = Ident::new("__private", Span::call_site());
        let container =
            serde_ast::Container::from_ast(&errors, input, Derive::Deserialize, &private);
        let read_fields = |fields: Vec<serde_ast::Field<'a>>| {
            Vec::from_iter(fields.into_iter().map(|field| Field {
                input: field.original,
                serde: field.attrs,
                ours: Attrs::read(&errors, &field.original.attrs),
            }))
        };
        let read_variant = |variant: serde_ast::Variant<'a>| Variant {
            input: variant.original,
            serde: variant.attrs,
            ours: Attrs::read(&errors, &variant.original.attrs),
            fields: read_fields(variant.fields),
        };
        let item = container.map(|container| {
            let ours = Attrs::read(&errors, &input.attrs);
            let (fields, variants) = match container.data {
                serde_ast::Data::Struct(_, fields) => (read_fields(fields), Vec::new()),
                serde_ast::Data::Enum(all) => {
                    (Vec::new(), all.into_iter().map(read_variant).collect())
                }
            };
            Self { input, serde: container.attrs, ours, fields, variants }
        });
        errors.check()?;
        item.ok_or_else(|| Error::new_spanned(input, "expected a struct or an enum"))
    }

    /// The type whose schema stands in for this one's.
    pub(crate) fn wire(&self) -> Option<Type> {
        let source = self.serde.type_from().or(self.serde.type_try_from());
        stated_wire(&self.ours, &self.input.attrs).or_else(|| source.cloned())
    }

    /// The field that is the whole of a newtype or a transparent struct.
    pub(crate) fn only_field(&self) -> Option<&Field<'a>> {
        match self.fields.as_slice() {
            [only] if only.input.ident.is_none() => Some(only),
            fields => fields.iter().find(|field| field.serde.transparent()),
        }
    }

    /// The type that a constraint on the whole item applies to.
    pub(crate) fn constrained_type(&self) -> Option<Type> {
        self.wire().or_else(|| self.only_field().map(Field::wire_or_own_type))
    }
}

impl Variant<'_> {
    pub(crate) fn wire(&self) -> Option<Type> {
        stated_wire(&self.ours, &self.input.attrs)
    }

    pub(crate) fn aliases(&self) -> Vec<&str> {
        other_names(self.serde.name(), self.serde.aliases())
    }

    /// Whether serde reads no data for it. That includes a newtype whose field is skipped.
    pub(crate) fn is_unit(&self) -> bool {
        let skipped = |only: &Field| only.input.ident.is_none() && only.serde.skip_deserializing();
        let empty = matches!(self.input.fields, syn::Fields::Unit)
            || matches!(self.fields.as_slice(), [only] if skipped(only));
        empty && self.wire().is_none()
    }

    pub(crate) fn is_described(&self) -> bool {
        let text = match &self.ours.description {
            Some(description) => foreign::literal_text(description),
            None if foreign::schemars_has(&self.input.attrs, "description") => None,
            None => foreign::doc_text(&self.input.attrs),
        };
        text.is_none_or(|text| !text.trim().is_empty())
    }
}

impl Field<'_> {
    pub(crate) fn wire(&self) -> Option<Type> {
        stated_wire(&self.ours, &self.input.attrs)
    }

    pub(crate) fn wire_or_own_type(&self) -> Type {
        self.wire().unwrap_or_else(|| self.input.ty.clone())
    }

    pub(crate) fn aliases(&self) -> Vec<&str> {
        other_names(self.serde.name(), self.serde.aliases())
    }
}

/// The type named by our `with` or by schemars'. With `schema_with` there is none to name: `_`.
fn stated_wire(ours: &Attrs, attrs: &[Attribute]) -> Option<Type> {
    ours.with.clone().or_else(|| {
        let entry = foreign::entry(attrs, "schemars", &["with", "schema_with"])?;
        if entry.key == "with" { entry.text?.parse().ok() } else { Some(syn::parse_quote!(_)) }
    })
}

fn other_names<'a>(name: &MultiName, all: &'a BTreeSet<Name>) -> Vec<&'a str> {
    let others = all.iter().filter(|alias| *alias != name.deserialize_name());
    others.map(|alias| alias.value.as_str()).collect()
}
