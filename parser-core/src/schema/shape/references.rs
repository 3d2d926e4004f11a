//! What each reference in a schema points to, and the schema with only plain pointers left.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use fluent_uri::{Uri, UriRef};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

use super::document::{Schema, is_legacy, percent_decoded, subschemas};
use super::excerpt::Excerpt;
use crate::Error;
use crate::base::path::pointer_token;
use crate::schema::marker;

const DEEPEST: usize = 256;
pub(super) const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

/// The schema with every reference a plain pointer from the root, and no `$id` or anchor left.
pub(crate) fn localised(root: &Value) -> Result<Cow<'_, Value>, Error> {
    if is_plainly_local(root, id_keyword(root), DEEPEST) {
        return Ok(Cow::Borrowed(root));
    }
    let index = Index::of(root)?;
    let local =
        if index.is_dynamic() { Excerpt::at(&index, "") } else { index.localised("", false) };
    local.map(Cow::Owned)
}

/// The same for one file among several, from the pointer `start` on: references to the others stay
/// as they are. Also gives the pointer for each anchor by which those others may refer to this one.
#[cfg(feature = "load")]
pub(crate) fn localised_in_part(
    root: &Value,
    start: &str,
) -> Result<(Value, HashMap<String, String>), Error> {
    let mut index = Index::of(root)?;
    let local = index.localised(start, true)?;
    Ok((local, index.resources.remove("").unwrap_or_default().anchors))
}

/// Whether there is surely nothing to rewrite or to refuse, as in most derived schemas.
fn is_plainly_local(value: &Value, id: &str, levels: usize) -> bool {
    let is_local = |inner| levels > 0 && is_plainly_local(inner, id, levels - 1);
    match value {
        Value::Object(members) => members.iter().all(|(key, inner)| match key.as_str() {
            "$ref" => {
                levels > 0 && inner.as_str().is_some_and(|to| to == "#" || to.starts_with("#/"))
            }
            "$defs" | "$schema" => is_local(inner),
            _ if key == id && inner.is_string() => false,
            _ => !key.starts_with('$') && key != marker::UNUSABLE && is_local(inner),
        }),
        Value::Array(items) => items.iter().all(is_local),
        _ => true,
    }
}

fn id_keyword(root: &Value) -> &'static str {
    let draft = root.get("$schema").and_then(Value::as_str).unwrap_or_default();
    if draft.contains("/draft-04") || draft.contains("/draft-03") { "id" } else { "$id" }
}

fn is_deeper_than(value: &Value, levels: usize) -> bool {
    let below = |inner| levels == 0 || is_deeper_than(inner, levels - 1);
    match value {
        Value::Object(members) => members.values().any(below),
        Value::Array(items) => items.iter().any(below),
        _ => false,
    }
}

/// The names by which the parts of one document can be referred to.
pub(super) struct Index<'a> {
    pub root: &'a Value,
    /// The pointer to each resource, by its URI.
    by_uri: HashMap<String, String>,
    /// The root, and each schema with an id of its own, by its pointer.
    resources: HashMap<String, Resource>,
    /// How many schemas bear each dynamic anchor.
    bearers: HashMap<String, usize>,
}

#[derive(Default)]
struct Resource {
    uri: String,
    anchors: HashMap<String, String>,
    /// The names of those that are dynamic. `$recursiveAnchor` is one with no name.
    dynamic: HashSet<String>,
}

/// What each dynamic anchor means on the way taken to a schema: the outermost of its name.
pub(super) type Scope = BTreeMap<String, String>;

impl<'a> Index<'a> {
    pub(super) fn of(root: &'a Value) -> Result<Self, Error> {
        if is_deeper_than(root, DEEPEST) {
            return Err(Error::schema(format!(
                "the schema nests deeper than {DEEPEST} levels; move parts of it to `$defs`"
            )));
        }
        let mut index = Self {
            root,
            by_uri: HashMap::new(),
            resources: HashMap::new(),
            bearers: HashMap::new(),
        };
        let components = root.pointer("/components/schemas").and_then(Value::as_object);
        let components = components.into_iter().flatten().rev();
        let mut todo = Vec::from_iter(components.map(|(name, schema)| {
            (format!("/components/schemas/{}", pointer_token(name)), schema)
        }));
        todo.push((String::new(), root));
        while let Some((place, schema)) = todo.pop() {
            let Value::Object(schema) = schema else { continue };
            index.record(schema, &place);
            let inside = subschemas(schema).into_iter().rev();
            todo.extend(inside.map(|(step, inner)| (format!("{place}{step}"), inner)));
        }
        Ok(index)
    }

    fn record(&mut self, schema: &Schema, place: &str) {
        let text = |keyword| schema.get(keyword).and_then(Value::as_str);
        // Up to draft 7, nothing beside a `$ref` counts. People do name the root so, all the same.
        let is_ignored = is_legacy(self.root) && text("$ref").is_some();
        let id = text("$id").or(text(id_keyword(self.root))).unwrap_or_default();
        let (id, legacy_anchor) = id.split_once('#').unwrap_or((id, ""));
        if place.is_empty() || !(id.is_empty() || is_ignored) {
            let outer = self.resource(place).map_or(UNNAMED, |(_, outer)| &outer.uri);
            let uri = joined(outer, id);
            self.by_uri.entry(uri.clone()).or_insert_with(|| place.to_owned());
            self.resources.insert(place.to_owned(), Resource { uri, ..Resource::default() });
        }
        let recursive = (schema.get("$recursiveAnchor") == Some(&Value::Bool(true))).then_some("");
        let dynamic = text("$dynamicAnchor").or(recursive);
        let own = self.resource(place).map(|(own, _)| own.to_owned()).unwrap_or_default();
        let Some(resource) = self.resources.get_mut(&own) else { return };
        let legacy_anchor = Some(legacy_anchor).filter(|anchor| !anchor.is_empty());
        for anchor in [text("$anchor"), dynamic, legacy_anchor].into_iter().flatten() {
            resource.anchors.insert(anchor.to_owned(), place.to_owned());
        }
        if let Some(anchor) = dynamic {
            resource.dynamic.insert(anchor.to_owned());
            *self.bearers.entry(anchor.to_owned()).or_default() += 1;
        }
    }

    /// The innermost resource that holds `place`, and its pointer.
    fn resource<'p>(&self, place: &'p str) -> Option<(&'p str, &Resource)> {
        std::iter::successors(Some(place), |inner| Some(inner.rsplit_once('/')?.0))
            .find_map(|outer| Some((outer, self.resources.get(outer)?)))
    }

    /// Whether what some reference means could depend on the way taken to it.
    fn is_dynamic(&self) -> bool {
        self.bearers.values().any(|count| *count > 1)
    }

    /// Adds to `scope` what the resource around `place` brings.
    pub(super) fn enter(&self, place: &str, scope: &mut Scope) {
        let Some((_, resource)) = self.resource(place).filter(|_| !self.bearers.is_empty()) else {
            return;
        };
        for name in resource.dynamic.iter().filter(|name| self.bearers[*name] > 1) {
            scope.entry(name.clone()).or_insert_with(|| resource.anchors[name].clone());
        }
    }

    /// The pointer that the reference under `keyword` at `place` stands for. None if it leaves the
    /// document.
    fn find(
        &self,
        place: &str,
        keyword: &str,
        reference: &str,
        scope: &Scope,
    ) -> Option<Result<String, String>> {
        let (uri, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let (own, resource) = self.resource(place)?;
        let start =
            if uri.is_empty() { own } else { self.by_uri.get(&joined(&resource.uri, uri))? };
        let (resource, fragment) = (&self.resources[start], &*percent_decoded(fragment));
        let is_dynamic = keyword != "$ref" && resource.dynamic.contains(fragment);
        if let Some(outermost) = scope.get(fragment).filter(|_| is_dynamic) {
            return Some(Ok(outermost.clone()));
        }
        // Many schemas give each part an id, and still mean the whole document by `#`.
        let starts = [start, if uri.is_empty() { "" } else { start }];
        Some(if fragment.is_empty() || fragment.starts_with('/') {
            let pointers = starts.map(|start| format!("{start}{fragment}"));
            let is_dangling = |pointer: &String| self.root.pointer(pointer).is_none();
            Ok(pointers[usize::from(is_dangling(&pointers[0]))].clone())
        } else {
            let anchored =
                starts.iter().find_map(|start| self.resources[*start].anchors.get(fragment));
            anchored.cloned().ok_or_else(|| format!("`{reference}` names no anchor"))
        })
    }

    /// The same, where a reference may not leave the document.
    pub(super) fn target(
        &self,
        place: &str,
        keyword: &str,
        reference: &Value,
        scope: &Scope,
    ) -> Result<String, Error> {
        let found = match reference.as_str() {
            None => Err(format!("`{keyword}` must be a string")),
            Some(reference) => self.find(place, keyword, reference, scope).unwrap_or_else(|| {
                Err(format!(
                    "`{reference}` is outside this schema, and nothing is ever fetched; copy it into `$defs`, or load the schema from a file beside it"
                ))
            }),
        };
        found.map_err(|why| Error::schema_at(format_args!("#{place}"), why))
    }

    /// Takes out of `schema` the names that references no longer use.
    pub(super) fn unname(&self, schema: &mut Schema) -> Result<(), Error> {
        if let Some(Value::String(why)) = marker::get(schema, marker::UNUSABLE) {
            return Err(Error::schema(why));
        }
        for name in ["$id", id_keyword(self.root), "$anchor", "$dynamicAnchor", "$recursiveAnchor"]
        {
            schema.shift_remove(name);
        }
        Ok(())
    }

    /// Rewrites every schema in its place, from the root and from `start` on.
    fn localised(&self, start: &str, allow_outside: bool) -> Result<Value, Error> {
        let (mut copy, scope) = (self.root.clone(), Scope::new());
        let (mut todo, mut seen) = (vec![start.to_owned(), String::new()], HashSet::new());
        // A pointer can lead to where no keyword does, as in OpenAPI, so each target is walked too.
        while let Some(place) = todo.pop() {
            let Some(Value::Object(schema)) = copy.pointer_mut(&place) else { continue };
            if !seen.insert(place.clone()) {
                continue;
            }
            self.unname(schema)?;
            let inside = subschemas(schema).into_iter().rev();
            todo.extend(inside.map(|(step, _)| format!("{place}{step}")));
            let mut targets = Vec::new();
            for keyword in REFERENCES {
                let Some(reference) = schema.get(keyword) else { continue };
                let leaves = |to| self.find(&place, keyword, to, &scope).is_none();
                if allow_outside && keyword == "$ref" && reference.as_str().is_some_and(leaves) {
                    continue;
                }
                if keyword != "$ref" && self.is_dynamic() {
                    let why = format!(
                        "`{keyword}` with several possible targets works only within one file; use `$ref`"
                    );
                    return Err(Error::schema_at(format_args!("#{place}"), why));
                }
                let target = self.target(&place, keyword, reference, &scope)?;
                targets.push((keyword, format!("#{}", target.replace('%', "%25"))));
                todo.push(target);
            }
            refer(schema, targets);
        }
        Ok(copy)
    }
}

/// Puts plain references in place of those under the given keywords.
pub(super) fn refer(schema: &mut Schema, targets: Vec<(&str, String)>) {
    for (keyword, target) in targets {
        if keyword != "$ref" {
            schema.shift_remove(keyword);
        }
        if keyword == "$ref" || !schema.contains_key("$ref") {
            schema.insert("$ref".to_owned(), target.into());
        } else if let Value::Array(all) = schema.entry("allOf").or_insert(Value::Array(Vec::new()))
        {
            all.push(serde_json::json!({"$ref": target}));
        }
    }
}

/// The base of a document that has no id.
const UNNAMED: &str = "replyform:/schema/";

/// `relative` resolved against `base`. The result is only ever compared, never fetched.
fn joined(base: &str, relative: &str) -> String {
    /// What people leave in an id, and a URI may not hold.
    const UNSAFE: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'<')
        .add(b'>')
        .add(b'\\')
        .add(b'^')
        .add(b'`')
        .add(b'{')
        .add(b'|')
        .add(b'}');
    let relative = utf8_percent_encode(relative, UNSAFE).to_string();
    let resolved = || UriRef::parse(&*relative).ok()?.resolve_against(&Uri::parse(base).ok()?).ok();
    resolved().map_or_else(|| relative.clone(), |uri| uri.normalize().into_string())
}
