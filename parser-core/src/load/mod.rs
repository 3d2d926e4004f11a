//! Reads files as people save them: bytes to text, text to a document, a document to a parser.

mod bundle;
mod document;
mod encoding;
mod lines;

use std::path::Path;
use std::str::FromStr;

use serde_json::{Map, Value};

pub use bundle::confined;
pub use document::{parse_document, parse_exact_json, parse_json, read_document};
pub use encoding::{decode_stream, decode_text, read_text};
pub use lines::{Line, Lines, lines, read_records};

use crate::base::path::pointer_token;
use crate::base::text::nearest;
use crate::schema::shape::{constrains, percent_decoded, picked};
use crate::schema::tool::schema_within;
use crate::{Error, Parser};

/// The keys by which a field list is known.
const ROOTS: [&str; 3] = ["fields", "parser", "agent"];

impl Parser<Value> {
    /// A parser for the JSON Schema or the field list in a JSON or YAML file. Needs the feature `load`.
    ///
    /// A root with `fields`, `parser` or `agent` is a field list. In a schema, `$ref` may name other
    /// files within the schema's own folder, which become part of [`schema`](Self::schema). Nothing
    /// is ever fetched. A path such as `api.yaml#/$defs/Order` picks one part of a file.
    ///
    /// A `.json` file must be JSON. YAML is one document, of at most 64 levels and 250,000 nodes once
    /// aliases are expanded, with no unknown tag. Files that refer to each other must declare one
    /// draft, and a `$dynamicRef` among them must have one target.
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
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let (file, fragment) = with_fragment(path);
        // Whatever is wrong with the file, it is the schema that cannot be used.
        let document = read_document(file).map_err(Error::schema)?;
        let parser = match fragment {
            Some(fragment) => part_of(&document, file, fragment),
            None => build(&document, path.parent(), Some(path)),
        };
        parser.map_err(|error| Error::schema_at(path.display(), error))
    }

    /// As [`from_file`](Self::from_file), for a document that has been read. `$ref` may name files
    /// within `folder`, and none without one.
    ///
    /// # Errors
    /// As for that function.
    pub fn from_document(document: &Value, folder: Option<&Path>) -> Result<Self, Error> {
        build(document, folder, None).map_err(Error::schema)
    }
}

/// Reads a JSON Schema or a field list from JSON or YAML text, in which `$ref` may name no file.
/// Needs the feature `load`.
impl FromStr for Parser<Value> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::from_document(&parse_document(text).map_err(Error::schema)?, None)
    }
}

fn build(
    document: &Value,
    folder: Option<&Path>,
    file: Option<&Path>,
) -> Result<Parser<Value>, Error> {
    // Keys beside a field list are its user's own.
    let is_listed = ROOTS.iter().any(|key| document.get(key).is_some());
    let within = schema_within(document).filter(|_| !is_listed);
    let document = within.as_ref().unwrap_or(document);
    ensure_a_root(document)?;
    match folder {
        _ if document.is_null() => {
            Err(Error::schema("it is empty; expected a JSON Schema or a field list"))
        }
        _ if is_field_list(document) => Parser::from_fields(document),
        _ if document.as_object().is_some_and(has_no_keyword) => Err(Error::schema(
            "none of its keys belongs to a JSON Schema or a field list, so it would accept any reply",
        )),
        Some(folder) => Parser::from_schema(&bundle::bundled(document, "", folder, file)?),
        None => Parser::from_schema(document),
    }
}

/// The file and what follows its `#`, unless a file has that whole name.
fn with_fragment(path: &Path) -> (&Path, Option<&str>) {
    let split = path.to_str().and_then(|it| it.rsplit_once('#'));
    let split = split.filter(|(file, _)| !path.exists() && Path::new(file).exists());
    split.map_or((path, None), |(file, fragment)| (Path::new(file), Some(fragment)))
}

fn part_of(document: &Value, file: &Path, fragment: &str) -> Result<Parser<Value>, Error> {
    let (reference, start) = (format!("#{fragment}"), percent_decoded(fragment));
    if start.starts_with('/') && document.pointer(&start).is_none() {
        let choices = choices(document).map(|choices| format!("; it has {choices}"));
        return Err(Error::schema(format!("it points to nothing{}", choices.unwrap_or_default())));
    }
    // Other files are opened only if this part needs them.
    let part = picked(document, &reference).or_else(|_| {
        let folder = file.parent().unwrap_or(file);
        picked(&bundle::bundled(document, &start, folder, Some(file))?, &reference)
    })?;
    build(&part, None, None)
}

/// Refuses definitions of which none is said to be the answer.
fn ensure_a_root(document: &Value) -> Result<(), Error> {
    let applies = |key: &String| matches!(key.as_str(), "$ref" | "$dynamicRef" | "allOf");
    let is_bare = |root: &Map<String, Value>| !constrains(root) && !root.keys().any(applies);
    match choices(document) {
        Some(choices) if document.as_object().is_some_and(is_bare) && !is_field_list(document) => {
            Err(Error::schema(format!(
                "it holds only definitions, so it would accept any reply; after the file's name, put one of {choices}"
            )))
        }
        _ => Ok(()),
    }
}

/// The pointers to the definitions in `document`, for a message.
fn choices(document: &Value) -> Option<String> {
    const LISTED: usize = 20;
    let pointers =
        ["/$defs", "/definitions", "/components/schemas"].into_iter().flat_map(|place| {
            let names =
                document.pointer(place).and_then(Value::as_object).into_iter().flat_map(Map::keys);
            names.map(move |name| format!("#{place}/{}", pointer_token(name)))
        });
    let mut all = Vec::from_iter(pointers);
    if all.len() > LISTED {
        let more = format!("and {} more", all.len() - LISTED);
        all.splice(LISTED.., [more]);
    }
    (!all.is_empty()).then(|| all.join(", "))
}

/// Whether it is some other file, given by mistake.
fn has_no_keyword(root: &Map<String, Value>) -> bool {
    let is_keyword = |key: &String| {
        key.starts_with('$') || matches!(key.as_str(), "allOf" | "title" | "description")
    };
    !(root.is_empty() || constrains(root) || root.keys().any(is_keyword))
}

fn is_field_list(document: &Value) -> bool {
    let Some(root) = document.as_object() else { return false };
    let has_any = |keys: &[&str]| keys.iter().any(|key| root.contains_key(*key));
    // Read as a schema, a list whose `fields` is misspelt would accept every reply.
    let is_slip = root.keys().any(|key| nearest(key, ROOTS).is_some());
    has_any(&ROOTS) || is_slip && !has_any(&["$schema", "$ref", "type", "properties"])
}
