//! Reads `#[structured(..)]`. Whether an attribute suits its place is for `check` to say.

use proc_macro2::Ident;
use serde_derive_internals::Ctxt;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Error, Expr, LitStr, Path, Result, Token, Type};

use crate::constraint::{Constraint, Rule};
use crate::foreign;
use crate::spelling::suggestion;

/// Each attribute, and how it is written.
const USAGE: [(&str, &str); 14] = [
    ("description", "description = \"text\""),
    ("missing", "missing = \"what to return when the value is absent\""),
    ("example", "example = value"),
    ("range", "range(min = 0, max = 10)"),
    ("length", "length(min = 1, max = 10)"),
    ("pattern", "pattern = \"^[a-z]+$\""),
    ("format", "format = \"email\""),
    ("forced", "forced"),
    ("composed", "composed"),
    ("combine", "combine = \"sum\""),
    ("with", "with = \"String\""),
    ("literal", "literal"),
    ("ignore_docs", "ignore_docs"),
    ("crate", "crate = \"path::to::replyform\""),
];

const COMBINE_RULES: [&str; 7] = ["any", "all", "first", "last", "greatest", "least", "sum"];

#[derive(Default)]
pub(crate) struct Attrs {
    /// Every attribute given, as the token to point at.
    pub keys: Vec<Ident>,
    pub description: Option<Expr>,
    pub missing: Option<Expr>,
    pub examples: Vec<Expr>,
    pub constraints: Vec<Constraint>,
    pub combine: Option<LitStr>,
    pub with: Option<Type>,
}

impl Attrs {
    pub(crate) fn read(errors: &Ctxt, attrs: &[Attribute]) -> Self {
        let mut read = Self::default();
        for attr in attrs.iter().filter(|attr| attr.path().is_ident("structured")) {
            if let Err(error) = attr.parse_nested_meta(|meta| read.add(&meta)) {
                errors.syn_error(error);
            }
        }
        read
    }

    pub(crate) fn key(&self, name: &str) -> Option<&Ident> {
        self.keys.iter().find(|key| *key == name)
    }

    fn add(&mut self, meta: &ParseNestedMeta) -> Result<()> {
        let key = meta.path.require_ident()?.clone();
        let name = key.to_string();
        let Some((_, usage)) = USAGE.iter().find(|(known, _)| *known == name) else {
            let hint = suggestion(&name, &USAGE.map(|(known, _)| known));
            return Err(Error::new(key.span(), format!("unknown attribute `{name}`; {hint}")));
        };
        if name != "example" && self.key(&name).is_some() {
            return Err(Error::new(key.span(), format!("`{name}` is given twice; keep one")));
        }
        let misspelt = || Error::new(key.span(), format!("write this as `{usage}`"));
        let expr = || meta.value().and_then(|value| value.parse::<Expr>()).map_err(|_| misspelt());
        let text =
            || meta.value().and_then(|value| value.parse::<LitStr>()).map_err(|_| misspelt());
        let prose = || match expr()? {
            expr @ Expr::Lit(_) if foreign::literal_text(&expr).is_none() => Err(misspelt()),
            expr => Ok(expr),
        };
        let mut constrain = |rule| self.constraints.push(Constraint { key: key.clone(), rule });
        match name.as_str() {
            "description" => self.description = Some(prose()?),
            "missing" => self.missing = Some(prose()?),
            "example" => self.examples.push(expr()?),
            "range" | "length" if !meta.input.peek(syn::token::Paren) => return Err(misspelt()),
            "range" => constrain(Rule::range(meta)?),
            "length" => constrain(Rule::length(meta)?),
            "pattern" => constrain(Rule::pattern(text()?)?),
            "format" => constrain(Rule::format(text()?)?),
            "combine" => self.combine = Some(combine_rule(text()?)?),
            "with" => self.with = Some(text()?.parse().map_err(|_| misspelt())?),
            "crate" => drop(text()?.parse::<Path>().map_err(|_| misspelt())?),
            _ if meta.input.is_empty() || meta.input.peek(Token![,]) => {}
            _ => return Err(misspelt()),
        }
        self.keys.push(key);
        Ok(())
    }
}

fn combine_rule(rule: LitStr) -> Result<LitStr> {
    let name = rule.value();
    if COMBINE_RULES.contains(&name.as_str()) {
        return Ok(rule);
    }
    let hint = suggestion(&name, &COMBINE_RULES);
    Err(Error::new(rule.span(), format!("unknown rule {name:?}; {hint}")))
}

/// The module that generated code calls. Found on its own, as even a faulty item needs it.
pub(crate) fn support_path(attrs: &[Attribute]) -> Path {
    let renamed = foreign::entry(attrs, "structured", &["crate"]);
    let root = renamed.and_then(|entry| entry.text?.parse::<Path>().ok());
    let root = root.unwrap_or_else(|| syn::parse_quote!(::replyform));
    syn::parse_quote!(#root::__private)
}
