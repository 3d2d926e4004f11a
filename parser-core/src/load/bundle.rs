//! Gathers a schema and the files that it refers to into one document.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::document::read_document;
use crate::Error;
use crate::schema::shape::{
    definitions_keyword, is_legacy, localised, localised_in_part, percent_decoded, subschemas_mut,
};

/// `root` with every file that it reaches among its definitions, and only `#/...` references.
/// `file` is where `root` came from, so that a reference back to it is recognised. What the
/// pointer `start` leads to is followed as well as the root.
pub(super) fn bundled(
    root: &Value,
    start: &str,
    folder: &Path,
    file: Option<&Path>,
) -> Result<Value, Error> {
    // A schema that stands alone keeps its `$id`s and anchors, as it would in `from_schema`.
    if start.is_empty() && localised(root).is_ok() {
        return Ok(root.clone());
    }
    // The parent of a bare file name is the empty path, which cannot be opened.
    let (definitions, folder) = (definitions_keyword(root), &Path::new(".").join(folder));
    let taken = root[definitions].as_object().into_iter().flat_map(|all| all.keys().cloned());
    let mut bundle = Bundle {
        folder,
        definitions,
        names: taken.collect(),
        parts: vec![SchemaFile::new(root, start, None, folder)?],
        by_path: file
            .and_then(|file| file.canonicalize().ok())
            .map(|file| (file, 0))
            .into_iter()
            .collect(),
    };
    // A pointer can lead to where no keyword does, as in OpenAPI, so each target is walked too.
    let (mut todo, mut seen) = (vec![(0, start.to_owned()), (0, String::new())], HashSet::new());
    while let Some(place) = todo.pop() {
        if seen.insert(place.clone()) {
            todo.extend(bundle.visit(place.0, &place.1)?);
        }
    }
    bundle.join()
}

struct Bundle<'a> {
    /// No reference may leave it.
    folder: &'a Path,
    definitions: &'static str,
    names: HashSet<String>,
    /// The root, then the other files.
    parts: Vec<SchemaFile>,
    by_path: HashMap<PathBuf, usize>,
}

struct SchemaFile {
    /// Its key among the definitions. The root has none.
    name: Option<String>,
    /// What its references are relative to.
    directory: PathBuf,
    schema: Value,
    /// The pointer for each anchor.
    anchors: HashMap<String, String>,
}

/// A part, and a pointer into it.
type FilePointer = (usize, String);

impl SchemaFile {
    fn new(
        schema: &Value,
        start: &str,
        name: Option<String>,
        directory: &Path,
    ) -> Result<Self, Error> {
        let (schema, anchors) = localised_in_part(schema, start)?;
        Ok(Self { name, directory: directory.to_owned(), schema, anchors })
    }
}

impl Bundle<'_> {
    /// Rewrites the reference at one place, and gives the places that follow from it.
    fn visit(&mut self, part: usize, pointer: &str) -> Result<Vec<FilePointer>, Error> {
        let Some(Value::Object(schema)) = self.parts[part].schema.pointer_mut(pointer) else {
            return Ok(Vec::new());
        };
        let steps = subschemas_mut(schema).into_iter();
        let mut next = Vec::from_iter(steps.map(|(step, _)| (part, format!("{pointer}{step}"))));
        let Some(reference) = schema.get("$ref").and_then(Value::as_str).map(str::to_owned) else {
            return Ok(next);
        };
        let (target, fragment) = self.follow(part, &reference).map_err(|why| {
            Error::schema_at(
                format_args!("#{}{pointer}", self.prefix(part)),
                format_args!("`{reference}`: {why}"),
            )
        })?;
        let local = format!("#{}{fragment}", self.prefix(target));
        if let Some(schema) = self.parts[part].schema.pointer_mut(pointer) {
            schema["$ref"] = local.into();
        }
        next.push((target, percent_decoded(&fragment).into_owned()));
        Ok(next)
    }

    fn follow(&mut self, from: usize, reference: &str) -> Result<FilePointer, Error> {
        let (file, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let part = if file.is_empty() { from } else { self.open(from, &percent_decoded(file))? };
        let SchemaFile { schema, anchors, .. } = &self.parts[part];
        let pointer = anchors.get(fragment).map_or(fragment, String::as_str);
        match schema.pointer(&percent_decoded(pointer)) {
            Some(_) => Ok((part, pointer.to_owned())),
            None => Err(Error::schema("it points to nothing")),
        }
    }

    fn open(&mut self, from: usize, file: &str) -> Result<usize, Error> {
        let path = confined(self.folder, "schema", &self.parts[from].directory, file)?;
        if let Some(known) = self.by_path.get(&path) {
            return Ok(*known);
        }
        let mut schema: Value = read_document(&path)?;
        let root = &self.parts[0].schema;
        let both_say = schema.get("$schema").and(root.get("$schema")).is_some();
        if both_say && is_legacy(&schema) != is_legacy(root) {
            return Err(Error::schema(
                "that file is of another draft; give both the same `$schema`",
            ));
        }
        schema.as_object_mut().and_then(|schema| schema.shift_remove("$schema"));
        let name = self.free_name(&path);
        self.parts.push(SchemaFile::new(
            &schema,
            "",
            Some(name),
            path.parent().unwrap_or(self.folder),
        )?);
        self.by_path.insert(path, self.parts.len() - 1);
        Ok(self.parts.len() - 1)
    }

    /// The file's name, as a definition that needs no escaping in a pointer.
    fn free_name(&mut self, path: &Path) -> String {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let stem = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let mut name = stem.clone();
        for count in 2.. {
            if self.names.insert(name.clone()) {
                break;
            }
            name = format!("{stem}{count}");
        }
        name
    }

    fn prefix(&self, part: usize) -> String {
        let name = self.parts[part].name.as_ref();
        name.map(|name| format!("/{}/{name}", self.definitions)).unwrap_or_default()
    }

    fn join(mut self) -> Result<Value, Error> {
        let mut root = self.parts.remove(0).schema;
        for SchemaFile { name, schema, .. } in self.parts {
            let all =
                root.as_object_mut().map(|root| root.entry(self.definitions).or_insert(json!({})));
            let Some(Value::Object(all)) = all else {
                return Err(Error::schema(format!("`{}` must be an object", self.definitions)));
            };
            all.extend(name.map(|name| (name, schema)));
        }
        Ok(root)
    }
}

/// The real path of `file`, taken from `directory`, if that is a file within the `folder` of its `owner`.
///
/// # Errors
/// If it is remote, absolute, missing, or outside the folder.
pub fn confined(
    folder: &Path,
    owner: &str,
    directory: &Path,
    file: &str,
) -> Result<PathBuf, Error> {
    // Judged by its text alone: on Windows, even looking at `//host/x` is a network request.
    if file.contains(':') || file.starts_with(['/', '\\']) {
        return Err(Error::schema(format!(
            "only relative paths are followed, and nothing is ever fetched; put a copy in the {owner}'s folder",
        )));
    }
    let real = |path: &Path| {
        path.canonicalize().map_err(|error| Error::schema(format!("cannot be read: {error}")))
    };
    let path = real(&directory.join(file))?;
    if !path.starts_with(real(folder)?) {
        return Err(Error::schema(format!(
            "it leads out of the {owner}'s folder; put a copy inside"
        )));
    }
    if path.is_file() { Ok(path) } else { Err(Error::schema("it is not a file")) }
}
