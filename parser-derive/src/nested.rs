//! Spells a field's type so that, if it has no schema, the error says to derive `Structured`.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{GenericParam, Generics, Path, Type, parse_quote_spanned};

use crate::foreign;
use crate::spelling::{Known, known};

/// The same type, by way of the support module's `nested` where that can be done.
pub(crate) fn checked(ty: &Type, generics: &Generics, support: &Path) -> Type {
    // A constant expression may not mention a parameter, and serde knows `PhantomData` by its name.
    let is_special = |name: &Ident| {
        let is_parameter = |parameter: &GenericParam| match parameter {
            GenericParam::Type(it) => it.ident == *name,
            GenericParam::Lifetime(it) => it.lifetime.ident == *name,
            GenericParam::Const(it) => it.ident == *name,
        };
        name == "Self" || name == "PhantomData" || generics.params.iter().any(is_parameter)
    };
    if is_plain(ty) || foreign::mentions(ty.to_token_stream(), &is_special) {
        return ty.clone();
    }
    let support = foreign::placed_at(support.to_token_stream(), ty.span());
    parse_quote_spanned!(ty.span()=> #support::nested::Checked<#ty, {
        #[allow(unused_imports)]
        use #support::nested::Otherwise as _;
        #support::nested::Probe::<#ty>::FOUND
    }>)
}

fn is_plain(ty: &Type) -> bool {
    match known(ty) {
        Some(Known::Optional(inner) | Known::Many(inner)) => is_plain(inner),
        other => other.is_some() || matches!(ty, Type::Infer(_)),
    }
}
