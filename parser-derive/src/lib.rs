//! The `Structured` and `Partial` derives. Use them through the `replyform` crate.
//!
//! `attr` reads our attributes, `ast` joins them with serde's, `check` holds every rule, and
//! `expand` writes the code. `partial` writes the twin of a type for snapshots.

mod ast;
mod attr;
mod check;
mod constraint;
mod docs;
mod expand;
mod foreign;
mod jiff;
mod nested;
mod partial;
mod spelling;
mod validation;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

// Documented where `replyform` re-exports it, so that the examples can run.
#[allow(missing_docs)]
#[proc_macro_derive(Structured, attributes(structured, serde, schemars, garde, validate))]
pub fn derive_structured(input: TokenStream) -> TokenStream {
    let mut input = parse_macro_input!(input as DeriveInput);
    docs::remove_ignored(&mut input);
    let expanded = ast::Item::read(&input).and_then(|item| {
        check::item(&item)?;
        Ok(expand::erased_copy(&item))
    });
    expanded.unwrap_or_else(|error| expand::stub(&input, &error)).into()
}

#[allow(missing_docs)]
#[proc_macro_derive(Partial, attributes(partial, structured, serde, schemars))]
pub fn derive_partial(input: TokenStream) -> TokenStream {
    let mut input = parse_macro_input!(input as DeriveInput);
    // In the twin, `Self` would name the twin.
    serde_derive_internals::replace_receiver(&mut input);
    let expanded = ast::Item::read(&input).and_then(|item| partial::expand(&item));
    expanded.unwrap_or_else(|error| error.to_compile_error()).into()
}

/// Deletes the item that it stands on, once the derives above it have seen that item.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn erase(_arguments: TokenStream, _item: TokenStream) -> TokenStream {
    TokenStream::new()
}
