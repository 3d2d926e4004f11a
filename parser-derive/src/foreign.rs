//! Finds things in attributes that are not ours: doc comments, and those of other derives.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Meta};

/// One entry of an attribute's list: `name` or `name = "text"`.
pub(crate) struct Entry {
    pub key: Ident,
    pub text: Option<LitStr>,
    /// All that follows the key.
    pub rest: Vec<TokenTree>,
}

/// The first entry of `#[owner(..)]` that has one of `keys`. Judging its syntax is left to the owner.
pub(crate) fn entry(attrs: &[Attribute], owner: &str, keys: &[&str]) -> Option<Entry> {
    let owned = attrs.iter().filter(|attr| attr.path().is_ident(owner));
    owned.filter_map(|attr| attr.meta.require_list().ok()).find_map(|list| {
        let tokens = Vec::from_iter(list.tokens.clone());
        tokens.split(is_comma).find_map(|entry| match entry {
            [TokenTree::Ident(key), rest @ ..] if keys.iter().any(|wanted| key == wanted) => {
                let text = syn::parse2(rest.iter().skip(1).cloned().collect()).ok();
                Some(Entry { key: key.clone(), text, rest: rest.to_vec() })
            }
            _ => None,
        })
    })
}

pub(crate) fn remove(attrs: &mut [Attribute], owner: &str, key: &str) {
    retain(attrs, owner, |entry| !matches!(entry, [TokenTree::Ident(name), ..] if name == key));
}

/// Keeps the entries of `#[owner(..)]` whose tokens `stays` accepts.
pub(crate) fn retain(attrs: &mut [Attribute], owner: &str, stays: impl Fn(&[TokenTree]) -> bool) {
    for attr in attrs.iter_mut().filter(|attr| attr.path().is_ident(owner)) {
        if let Meta::List(list) = &mut attr.meta {
            let tokens = Vec::from_iter(list.tokens.clone());
            let kept = tokens.split_inclusive(is_comma).filter(|entry| stays(entry));
            list.tokens = kept.flatten().cloned().collect();
        }
    }
}

fn is_comma(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',')
}

pub(crate) fn schemars_has(attrs: &[Attribute], key: &str) -> bool {
    entry(attrs, "schemars", &[key]).is_some()
}

/// The doc comment, unless a macro such as `include_str!` supplies a part of it.
pub(crate) fn doc_text(attrs: &[Attribute]) -> Option<String> {
    let docs = attrs.iter().filter(|attr| attr.path().is_ident("doc"));
    let lines = docs.filter_map(|attr| attr.meta.require_name_value().ok()).map(|doc| {
        let line = literal_text(&doc.value)?;
        Some(line.strip_prefix(' ').unwrap_or(&line).to_owned())
    });
    Some(lines.collect::<Option<Vec<_>>>()?.join("\n").trim().to_owned())
}

pub(crate) fn literal_text(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        Expr::Group(group) => literal_text(&group.expr),
        _ => None,
    }
}

/// Whether `tokens` hold such a name, other than `self` as the start of a path.
pub(crate) fn mentions(tokens: TokenStream, is_wanted: &dyn Fn(&Ident) -> bool) -> bool {
    let tokens = Vec::from_iter(tokens);
    tokens.iter().enumerate().any(|(at, token)| match (token, tokens.get(at + 1)) {
        (TokenTree::Group(group), _) => mentions(group.stream(), is_wanted),
        (TokenTree::Ident(name), Some(TokenTree::Punct(next))) if name == "self" => {
            next.as_char() != ':' && is_wanted(name)
        }
        (TokenTree::Ident(name), _) => is_wanted(name),
        _ => false,
    })
}

/// `tokens` at `span`, so that an error about them points there.
pub(crate) fn placed_at(tokens: TokenStream, span: Span) -> TokenStream {
    let place = |mut token: TokenTree| {
        token.set_span(token.span().located_at(span));
        token
    };
    tokens.into_iter().map(place).collect()
}
