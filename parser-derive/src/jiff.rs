//! Gives the types of jiff 1 a schema.
//!
//! schemars implements its trait for jiff 0.2 only, and no third crate may add the impls. So a type
//! spelt like one of jiff's is replaced by an expression that asks the compiler: it yields a
//! stand-in if the type really is jiff's, and the type itself if not.

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Generics, Path, Type, parse_quote_spanned};

const NAMES: [&str; 7] =
    ["Date", "DateTime", "SignedDuration", "Span", "Time", "Timestamp", "ZonedDateTime"];

/// `ty` with its stand-ins, if it needs any.
pub(crate) fn with_stand_ins(ty: &Type, generics: &Generics, support: &Path) -> Option<Type> {
    // schemars takes the result as a string, in which `$crate` would lose its meaning.
    if !cfg!(feature = "jiff") || ty.to_token_stream().to_string().contains("$crate") {
        return None;
    }
    let mut replacer = Replacer { generics, support, replaced: false };
    let mut ty = ty.clone();
    replacer.visit_type_mut(&mut ty);
    replacer.replaced.then_some(ty)
}

struct Replacer<'a> {
    generics: &'a Generics,
    support: &'a Path,
    replaced: bool,
}

impl Replacer<'_> {
    fn could_be_jiff(&self, path: &Path) -> bool {
        let (Some(first), Some(last)) = (path.segments.first(), path.segments.last()) else {
            return false;
        };
        // A constant expression may not mention a parameter.
        let is_generic = first.ident == "Self"
            || self.generics.type_params().any(|parameter| parameter.ident == first.ident);
        !is_generic && last.arguments.is_none() && NAMES.iter().any(|name| last.ident == name)
    }
}

impl VisitMut for Replacer<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::Path(path) if path.qself.is_none() && self.could_be_jiff(&path.path) => {
                let support = self.support;
                *ty = parse_quote_spanned!(ty.span()=> #support::jiff::Described<#ty, {
                    #[allow(unused_imports)]
                    use #support::jiff::Otherwise as _;
                    #support::jiff::StandIn::<#ty>::IS_JIFF
                }>);
                self.replaced = true;
            }
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }
}
