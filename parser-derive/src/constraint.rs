//! Reads the values of `range`, `length`, `pattern` and `format`, and refuses those that no
//! field could use.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::ToTokens;
use regex_syntax::ast::{ErrorKind, parse::Parser};
use syn::meta::ParseNestedMeta;
use syn::{Error, Expr, ExprLit, ExprUnary, Lit, LitStr, Result, UnOp};

use crate::spelling::suggestion;

/// The formats that parsing enforces.
const FORMATS: [&str; 17] = [
    "date",
    "date-time",
    "time",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uri",
    "uri-reference",
    "uri-template",
    "iri",
    "iri-reference",
    "uuid",
    "json-pointer",
    "relative-json-pointer",
    "regex",
];

pub(crate) struct Constraint {
    pub key: Ident,
    pub rule: Rule,
}

pub(crate) enum Rule {
    Range(Limits),
    Length(Limits),
    Pattern(LitStr),
    Format(LitStr),
}

#[derive(Default)]
pub(crate) struct Limits {
    pub min: Option<Limit>,
    pub max: Option<Limit>,
}

pub(crate) struct Limit {
    written: Expr,
    /// Known when a literal is written. Constants are judged when the schema is built.
    value: Option<Number>,
}

#[derive(Clone, Copy)]
enum Number {
    Whole(i128),
    Float(f64),
}

impl Rule {
    pub(crate) fn range(meta: &ParseNestedMeta) -> Result<Self> {
        Limits::read(meta).map(Self::Range)
    }

    pub(crate) fn length(meta: &ParseNestedMeta) -> Result<Self> {
        let limits = Limits::read(meta)?;
        for limit in limits.min.iter().chain(&limits.max) {
            if !matches!(limit.value, None | Some(Number::Whole(0..))) {
                return Err(limit.error("a length is a whole number, 0 or more"));
            }
        }
        Ok(Self::Length(limits))
    }

    pub(crate) fn pattern(pattern: LitStr) -> Result<Self> {
        // Parsing supports look-around and back-references, which this parser does not know.
        let look_around = ["(?=", "(?!", "(?<=", "(?<!"];
        let plain =
            look_around.iter().fold(pattern.value(), |text, open| text.replace(open, "(?:"));
        match Parser::new().parse(&plain) {
            Err(error) if *error.kind() != ErrorKind::UnsupportedBackreference => Err(Error::new(
                pattern.span(),
                format!(
                    "invalid regular expression: {}; to match punctuation itself, put a backslash before it",
                    error.kind()
                ),
            )),
            _ => Ok(Self::Pattern(pattern)),
        }
    }

    pub(crate) fn format(format: LitStr) -> Result<Self> {
        let name = format.value();
        if FORMATS.contains(&name.as_str()) {
            return Ok(Self::Format(format));
        }
        let hint = suggestion(&name, &FORMATS);
        Err(Error::new(format.span(), format!("no check exists for the format {name:?}; {hint}")))
    }
}

impl Limits {
    fn read(meta: &ParseNestedMeta) -> Result<Self> {
        let mut limits = Self::default();
        let content;
        syn::parenthesized!(content in meta.input);
        while !content.is_empty() {
            let wanted = "expected `min = ..` or `max = ..`";
            let key: Ident = content.parse().map_err(|error| Error::new(error.span(), wanted))?;
            let slot = match key.to_string().as_str() {
                "min" => &mut limits.min,
                "max" => &mut limits.max,
                _ => return Err(Error::new(key.span(), wanted)),
            };
            content.parse::<syn::Token![=]>()?;
            if slot.replace(Limit::new(content.parse()?)?).is_some() {
                return Err(Error::new(key.span(), format!("`{key}` is given twice; keep one")));
            }
            if !content.is_empty() {
                content.parse::<syn::Token![,]>()?;
            }
        }
        match (&limits.min, &limits.max) {
            (None, None) => Err(Error::new_spanned(&meta.path, "give `min`, `max` or both")),
            (Some(min), Some(max)) if min.exceeds(max) => {
                Err(min.error("`min` is above `max`, so no value could pass; swap them"))
            }
            _ => Ok(limits),
        }
    }
}

impl Limit {
    fn new(written: Expr) -> Result<Self> {
        let value = literal_number(&written).map_err(|why| Error::new_spanned(&written, why))?;
        let limit = Self { written, value };
        match value {
            Some(Number::Whole(n)) if n < i64::MIN.into() || n > u64::MAX.into() => {
                Err(limit.error(INEXACT))
            }
            _ => Ok(limit),
        }
    }

    fn exceeds(&self, other: &Self) -> bool {
        match (self.value, other.value) {
            (Some(Number::Whole(a)), Some(Number::Whole(b))) => a > b,
            (Some(a), Some(b)) => a.as_float() > b.as_float(),
            _ => false,
        }
    }

    fn error(&self, message: &str) -> Error {
        Error::new_spanned(&self.written, message)
    }
}

impl Number {
    fn as_float(self) -> f64 {
        match self {
            Self::Whole(n) => n as f64,
            Self::Float(n) => n,
        }
    }
}

/// A literal is given a type wide enough for it, whatever the type of the field.
impl ToTokens for Limit {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self.value {
            Some(Number::Whole(n)) => Literal::i128_suffixed(n).to_tokens(tokens),
            Some(Number::Float(n)) => Literal::f64_suffixed(n).to_tokens(tokens),
            None => self.written.to_tokens(tokens),
        }
    }
}

const INEXACT: &str = "a schema cannot hold this bound exactly; use a 64-bit integer, or at most 15 significant digits";

fn literal_number(expr: &Expr) -> std::result::Result<Option<Number>, &'static str> {
    match expr {
        Expr::Group(group) => literal_number(&group.expr),
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
            Ok(literal_number(expr)?.map(|number| match number {
                Number::Whole(n) => Number::Whole(-n),
                Number::Float(n) => Number::Float(-n),
            }))
        }
        Expr::Lit(ExprLit { lit: Lit::Int(int), .. }) => {
            int.base10_parse().map(|n| Some(Number::Whole(n))).map_err(|_| INEXACT)
        }
        Expr::Lit(ExprLit { lit: Lit::Float(float), .. }) => {
            let exact =
                |n: &f64| significant(&format!("{n:e}")) == significant(float.base10_digits());
            let number = float.base10_parse().ok().filter(|n: &f64| n.is_finite()).filter(exact);
            number.map(|n| Some(Number::Float(n))).ok_or(INEXACT)
        }
        Expr::Lit(_) => Err("a bound is a number or a constant, without quotes"),
        _ => Ok(None),
    }
}

fn significant(number: &str) -> String {
    let mantissa = number.chars().take_while(|c| !matches!(c, 'e' | 'E'));
    mantissa.filter(char::is_ascii_digit).collect::<String>().trim_matches('0').to_owned()
}
