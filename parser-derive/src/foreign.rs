//! Finds things in attributes that are not ours: doc comments, serde's and schemars'.

use proc_macro2::{Ident, TokenTree};
use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Meta};

/// One entry of an attribute's list: `name` or `name = "text"`.
pub(crate) struct Entry {
    pub key: Ident,
    pub text: Option<LitStr>,
}

/// The first entry of `#[owner(..)]` that has one of `keys`. Judging its syntax is left to the owner.
pub(crate) fn entry(attrs: &[Attribute], owner: &str, keys: &[&str]) -> Option<Entry> {
    let owned = attrs.iter().filter(|attr| attr.path().is_ident(owner));
    owned.filter_map(|attr| attr.meta.require_list().ok()).find_map(|list| {
        let tokens = Vec::from_iter(list.tokens.clone());
        tokens.split(is_comma).find_map(|entry| match entry {
            [TokenTree::Ident(key), rest @ ..] if keys.iter().any(|wanted| key == wanted) => {
                let text = syn::parse2(rest.iter().skip(1).cloned().collect()).ok();
                Some(Entry { key: key.clone(), text })
            }
            _ => None,
        })
    })
}

pub(crate) fn remove(attrs: &mut [Attribute], owner: &str, key: &str) {
    for attr in attrs.iter_mut().filter(|attr| attr.path().is_ident(owner)) {
        if let Meta::List(list) = &mut attr.meta {
            let tokens = Vec::from_iter(list.tokens.clone());
            let stays =
                |entry: &&[_]| !matches!(entry, [TokenTree::Ident(name), ..] if name == key);
            list.tokens =
                tokens.split_inclusive(is_comma).filter(stays).flatten().cloned().collect();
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
