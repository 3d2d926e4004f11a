//! The rules of `garde` and `validator`, which schemars turns into keywords.

use proc_macro2::{Ident, TokenTree};
use syn::{Attribute, parse_quote};

use crate::foreign;

/// Whose attributes may hold such rules.
const OWNERS: [&str; 3] = ["garde", "validate", "schemars"];

/// The rules whose keywords a type may also give itself, as a date gives a format and an array a length.
const LIKE_A_TYPES_OWN: [&str; 6] = ["length", "email", "url", "ip", "ipv4", "ipv6"];

pub(crate) fn has_rule_like_a_types_own(attrs: &[Attribute]) -> bool {
    OWNERS.iter().any(|owner| foreign::entry(attrs, owner, &LIKE_A_TYPES_OWN).is_some())
}

pub(crate) fn has_rule_for_items(attrs: &[Attribute]) -> bool {
    OWNERS.iter().any(|owner| foreign::entry(attrs, owner, &["inner"]).is_some())
}

/// A rule of garde may read `self` or a context. A schema is built with neither, so such a rule is
/// left to garde. `container` has the attributes of the struct or enum.
pub(crate) fn remove_run_time_rules(attrs: &mut [Attribute], container: &[Attribute]) {
    let context = context_name(container).unwrap_or_else(|| parse_quote!(ctx));
    let is_run_time = |name: &Ident| *name == "self" || *name == context;
    foreign::retain(attrs, "garde", |rule| {
        !foreign::mentions(rule.iter().skip(1).cloned().collect(), &is_run_time)
    });
}

/// The `name` of `#[garde(context(Type as name))]`.
fn context_name(container: &[Attribute]) -> Option<Ident> {
    let [TokenTree::Group(context)] = &foreign::entry(container, "garde", &["context"])?.rest[..]
    else {
        return None;
    };
    match &Vec::from_iter(context.stream())[..] {
        [.., TokenTree::Ident(word), TokenTree::Ident(name)] if word == "as" => Some(name.clone()),
        _ => None,
    }
}
