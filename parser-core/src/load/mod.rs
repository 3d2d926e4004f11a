//! Reads files as people save them: bytes to text, text to a document, a document to a parser.

mod bundle;
mod document;
mod encoding;

use std::path::Path;
use std::sync::LazyLock;

use serde_json::{Map, Value};

pub use bundle::confined;
pub use document::{parse_document, parse_json, read_document};
pub use encoding::{checked_text, decode_stream, decode_text, read_text};

use crate::base::text::nearest;
use crate::schema::shape::constrains;
use crate::{Parser, SchemaError};

impl Parser<Value> {
    /// A parser for the JSON Schema or the field list in a JSON or YAML file. Needs the feature `load`.
    ///
    /// A root with `fields`, `parser` or `agent` is a field list. In a schema, `$ref` may name other
    /// files within the schema's own folder, which become part of [`schema`](Self::schema). Nothing
    /// is ever fetched.
    ///
    /// ```no_run
    /// # use replyform_core::Parser;
    /// let parser = Parser::from_file("shapes/review.yaml")?;
    /// println!("{}", parser.instructions());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a file cannot be read, is not UTF-8 or UTF-16, is not JSON or YAML, or gives a key twice; if a
    /// reference is remote or leaves the folder, even by a symbolic link; or if the shape is unusable.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, SchemaError> {
        let path = path.as_ref();
        let parser = build(&read_document(path)?, path.parent(), Some(path));
        parser.map_err(|error| SchemaError::at(path.display(), error))
    }
}

/// A parser for a JSON Schema or a field list. Without a `folder`, no reference may name a file.
///
/// # Errors
/// As for [`Parser::from_file`].
pub fn parser_from_document(
    document: &Value,
    folder: Option<&Path>,
) -> Result<Parser<Value>, SchemaError> {
    build(document, folder, None)
}

fn build(
    document: &Value,
    folder: Option<&Path>,
    file: Option<&Path>,
) -> Result<Parser<Value>, SchemaError> {
    match folder {
        _ if document.is_null() => {
            Err(SchemaError::new("it is empty; expected a JSON Schema or a field list"))
        }
        _ if is_field_list(document) => Parser::from_fields(document),
        _ if document.as_object().is_some_and(has_no_keyword) => Err(SchemaError::new(
            "none of its keys belongs to a JSON Schema or a field list, so it would accept any reply",
        )),
        // The parent of a bare file name is the empty path, which cannot be opened.
        Some(folder) => {
            Parser::from_schema(&bundle::bundled(document, &Path::new(".").join(folder), file)?)
        }
        None => Parser::from_schema(document),
    }
}

/// Reads JSON text that is data for a model, where a rounded id would be a wrong one.
///
/// # Errors
/// As for [`parse_json`], and if a whole number has more digits than a `Value` keeps.
pub fn parse_exact_json(text: &str) -> Result<Value, SchemaError> {
    static EXACT: LazyLock<Result<Parser<Value>, SchemaError>> = LazyLock::new(|| {
        Ok(Parser::from_schema(&Value::Bool(true))?.strict(true).max_bytes(usize::MAX))
    });
    let value = parse_json(text)?;
    let Err(error) = EXACT.as_ref().map_err(Clone::clone)?.parse(text) else { return Ok(value) };
    let Some(issue) = error.issues().first() else {
        return Err(SchemaError::new(error.to_string()));
    };
    let before = &text[..issue.span().map_or(0, |span| span.start)];
    Err(SchemaError::new(format!("line {}: {issue}", before.matches('\n').count() + 1)))
}

/// Whether it is some other file, given by mistake.
fn has_no_keyword(root: &Map<String, Value>) -> bool {
    let is_keyword = |key: &String| {
        key.starts_with('$') || matches!(key.as_str(), "allOf" | "title" | "description")
    };
    !(root.is_empty() || constrains(root) || root.keys().any(is_keyword))
}

fn is_field_list(document: &Value) -> bool {
    const ROOTS: [&str; 3] = ["fields", "parser", "agent"];
    let Some(root) = document.as_object() else { return false };
    let has_any = |keys: &[&str]| keys.iter().any(|key| root.contains_key(*key));
    // Read as a schema, a list whose `fields` is misspelt would accept every reply.
    let is_slip = root.keys().any(|key| nearest(key, ROOTS).is_some());
    has_any(&ROOTS) || is_slip && !has_any(&["$schema", "$ref", "type", "properties"])
}
