//! Every rule about where an attribute may stand, so that expansion cannot fail and no attribute is
//! ever without effect.

use quote::ToTokens;
use serde_derive_internals::Ctxt;
use syn::{Attribute, Data, Expr, ExprLit, Lit, Result, Type};

use crate::ast::{Field, Item, Variant};
use crate::attr::Attrs;
use crate::constraint::Rule;
use crate::foreign;
use crate::spelling::{Known, known};

const CONSTRAINTS: [&str; 4] = ["range", "length", "pattern", "format"];
/// These speak of a key in the reply.
const KEYED: [&str; 3] = ["missing", "composed", "combine"];

pub(crate) fn item(item: &Item) -> Result<()> {
    let errors = Ctxt::new();
    container(&errors, item);
    let unused = item.wire().map(|_| "the type is read as another, whose schema it takes");
    fields(&errors, &item.fields, unused);
    for each in &item.variants {
        variant(&errors, item, each, unused);
    }
    errors.check()
}

fn container(errors: &Ctxt, item: &Item) {
    misplaced(errors, &item.ours, &KEYED, "belongs on a named field");
    if !matches!(item.input.data, Data::Enum(_)) {
        misplaced(errors, &item.ours, &["literal"], "belongs on an enum");
    } else if item.wire().is_some() {
        misplaced(errors, &item.ours, &["literal"], "belongs on the enum that this one is read as");
    }
    match item.constrained_type() {
        Some(ty) => constraints_suit(errors, &item.ours, &ty),
        None => misplaced(errors, &item.ours, &CONSTRAINTS, "belongs on a field or a newtype"),
    }
}

fn variant(errors: &Ctxt, item: &Item, variant: &Variant, unused: Option<&str>) {
    let unused = unused.or(variant.serde.skip_deserializing().then_some("the variant is skipped"));
    if let Some(why) = unused {
        without_effect(errors, &variant.ours, why);
        return fields(errors, &variant.fields, unused);
    }
    misplaced(errors, &variant.ours, &["literal", "crate"], "belongs on the enum");
    misplaced(errors, &variant.ours, &KEYED, "belongs on a named field");
    misplaced(
        errors,
        &variant.ours,
        &["forced"],
        "belongs on the enum, or on a field of the variant",
    );
    misplaced(errors, &variant.ours, &CONSTRAINTS, "belongs on a field of the variant");
    if variant.wire().is_none() {
        no_custom_deserializer(errors, &variant.input.attrs);
    }
    if item.ours.key("literal").is_some() && !variant.is_described() {
        let name = &variant.input.ident;
        let ignores_docs = item.ours.key("ignore_docs").or(variant.ours.key("ignore_docs"));
        let text = if ignores_docs.is_some() { "`description`" } else { "doc comment" };
        let message = format!(
            "`{name}` needs a description, as every variant of a literal does; add a {text} \
             that says when to choose it, or remove `literal` from the enum"
        );
        errors.error_spanned_by(name, message);
    }
    fields(errors, &variant.fields, variant.wire().map(|_| "the variant has a wire type"));
}

/// `unused` says why these fields do not reach the schema, if they do not.
fn fields(errors: &Ctxt, fields: &[Field], unused: Option<&str>) {
    for each in fields {
        match unused.or(each.serde.skip_deserializing().then_some("the field is skipped")) {
            Some(why) => without_effect(errors, &each.ours, why),
            None => field(errors, each),
        }
    }
}

fn field(errors: &Ctxt, field: &Field) {
    misplaced(errors, &field.ours, &["crate"], "belongs on the struct or enum");
    misplaced(errors, &field.ours, &["literal"], "belongs on the definition of an enum");
    if field.wire().is_none() {
        no_custom_deserializer(errors, &field.input.attrs);
    }
    if field.serde.flatten() {
        return flattened(errors, field);
    }
    if field.input.ident.is_none() || field.serde.transparent() {
        misplaced(errors, &field.ours, &KEYED, "belongs on a field that has a key in the reply");
    }
    constraints_suit(errors, &field.ours, &field.wire_or_own_type());
    examples_suit(errors, &field.ours, &field.wire_or_own_type());
    if let Some(rule) = &field.ours.combine
        && let Some(wanted) = uncombinable(&rule.value(), &field.wire_or_own_type())
    {
        errors.error_spanned_by(rule, format!("`{}` combines only {wanted}", rule.value()));
    }
}

/// What `rule` is for, if `ty` is plainly something else. Text may yet have the format of a date.
fn uncombinable(rule: &str, ty: &Type) -> Option<&'static str> {
    match (rule, known(ty)?) {
        (_, Known::Optional(inner)) => uncombinable(rule, inner),
        ("any" | "all", Known::Bool) | ("sum", Known::Number) => None,
        ("any" | "all", _) => Some("booleans"),
        ("sum", _) => Some("numbers"),
        ("greatest" | "least", Known::Bool | Known::Many(_)) => Some("numbers, dates and labels"),
        _ => None,
    }
}

fn flattened(errors: &Ctxt, field: &Field) {
    let why = "has no place on a flattened field; move it to a field of the flattened type";
    misplaced(errors, &field.ours, &["description", "example", "forced"], why);
    misplaced(errors, &field.ours, &KEYED, why);
    misplaced(errors, &field.ours, &CONSTRAINTS, why);
    if matches!(known(&field.input.ty), Some(Known::Optional(_))) {
        errors.error_spanned_by(
            &field.input.ty,
            "serde turns a flattened `Option` into `None` when any part of it is faulty, which \
             loses data; remove `flatten`, or flatten a struct whose own fields are optional",
        );
    }
}

fn no_custom_deserializer(errors: &Ctxt, attrs: &[Attribute]) {
    if let Some(foreign::Entry { key, .. }) =
        foreign::entry(attrs, "serde", &["deserialize_with", "with"])
    {
        let message = format!(
            "`{key}` hides what the model must write; name the type on the wire, as in \
             `#[structured(with = \"String\")]`"
        );
        errors.error_spanned_by(key, message);
    }
}

fn constraints_suit(errors: &Ctxt, ours: &Attrs, ty: &Type) {
    for constraint in &ours.constraints {
        if let Some(message) = mismatch(&constraint.rule, ty) {
            errors.error_spanned_by(&constraint.key, format!("`{}` {message}", constraint.key));
        }
    }
}

fn mismatch(rule: &Rule, ty: &Type) -> Option<&'static str> {
    match (rule, known(ty)?) {
        (_, Known::Optional(inner)) => mismatch(rule, inner),
        (Rule::Length(_), Known::Many(_)) | (Rule::Range(_), Known::Number) => None,
        (_, Known::Many(element)) => mismatch(rule, element),
        (_, Known::Bool) => Some("does not apply to a boolean; remove it"),
        (_, Known::Number) => Some("does not apply to a number; use `range`"),
        (Rule::Range(_), Known::Text) => Some("does not apply to text; use `length` or `pattern`"),
        (_, Known::Text) => None,
    }
}

/// Only a literal of the wrong kind is seen here. Each example is also checked when the schema is built.
fn examples_suit(errors: &Ctxt, ours: &Attrs, ty: &Type) {
    for example in &ours.examples {
        if let Expr::Lit(ExprLit { lit, .. }) = example
            && let Some(wanted) = wanted_instead(lit, ty)
        {
            errors.error_spanned_by(
                lit,
                format!("the field cannot hold this example; give {wanted}"),
            );
        }
    }
}

fn wanted_instead(example: &Lit, ty: &Type) -> Option<&'static str> {
    match (example, known(ty)?) {
        (_, Known::Optional(inner)) => wanted_instead(example, inner),
        (Lit::Bool(_), Known::Bool)
        | (Lit::Int(_) | Lit::Float(_) | Lit::Byte(_), Known::Number)
        | (Lit::Str(_) | Lit::Char(_), Known::Text)
        | (Lit::ByteStr(_), Known::Many(_)) => None,
        // A decimal may be written as text.
        (Lit::Str(_), Known::Number)
            if foreign::mentions(ty.to_token_stream(), &|it| it == "Decimal") =>
        {
            None
        }
        (_, Known::Bool) => Some("`true` or `false`"),
        (_, Known::Number) => Some("a number"),
        (_, Known::Text) => Some("text in quotes"),
        (_, Known::Many(_)) => Some("a whole list or map, as in `example = [..]`"),
    }
}

fn misplaced(errors: &Ctxt, ours: &Attrs, names: &[&str], why: &str) {
    for key in names.iter().filter_map(|name| ours.key(name)) {
        errors.error_spanned_by(key, format!("`{key}` {why}"));
    }
}

fn without_effect(errors: &Ctxt, ours: &Attrs, why: &str) {
    for key in &ours.keys {
        errors.error_spanned_by(key, format!("`{key}` has no effect here, as {why}; remove it"));
    }
}
