//! What a schema shows about a result before there is one, so that a misspelt key or label is an
//! error at load. Whatever it leaves open passes, and is met during the run.

use replyform_core::Error;
use replyform_core::text::same_json;
use serde_json::Value;

/// Bounds the walk through references that multiply.
const MOST_VISITS: usize = 10_000;
static OPEN: Value = Value::Bool(true);

/// What a JSON Schema shows about one place in an answer. Whatever it leaves open passes.
#[derive(Clone, Debug)]
pub struct Outline<'a> {
    root: &'a Value,
    /// The plain schemas of which a value here fits at least one.
    forms: Vec<&'a Value>,
}

impl<'a> Outline<'a> {
    /// The outline of a whole answer.
    pub fn new(schema: &'a Value) -> Self {
        Self { root: schema, forms: alternatives(schema, vec![schema]) }
    }

    /// Checks that an answer can have something at `keys`, and that it can be `value`.
    ///
    /// # Errors
    /// If a key, a label or the type of `value` is not one that the schema allows.
    pub fn check(&self, keys: &[String], value: Option<&Value>) -> Result<(), Error> {
        let Self { forms, .. } = self.at(keys)?;
        match value {
            Some(value) if !forms.iter().any(|form| admits(form, value)) => {
                Err(mismatch(&forms, value))
            }
            _ => Ok(()),
        }
    }

    /// Whether it follows the convention of [`Assessed`](replyform_core::Assessed).
    pub fn is_assessed(&self) -> bool {
        let is_marked =
            |it: &&Value| it["properties"]["assessed"]["x-replyform"]["assessed"] == true;
        self.forms.iter().any(is_marked)
    }

    pub(crate) fn at(&self, keys: &[String]) -> Result<Self, Error> {
        keys.iter().try_fold(self.clone(), |outline, key| outline.member(key))
    }

    /// `key` is a field's name, or an item's index.
    pub(crate) fn member(&self, key: &str) -> Result<Self, Error> {
        let members = Vec::from_iter(self.forms.iter().filter_map(|form| member(form, key)));
        if members.is_empty() {
            let declared = self.forms.iter().filter_map(|form| form["properties"].as_object());
            let known = declared.flat_map(|properties| properties.keys());
            return Err(Error::unknown(key, "a field of that result", known));
        }
        Ok(Self { root: self.root, forms: alternatives(self.root, members) })
    }

    /// Whether it is a `Decimal`: a number, or text in the pattern of one.
    pub(crate) fn is_decimal(&self) -> bool {
        self.forms.iter().any(|form| {
            let is_digits = form["pattern"].as_str().is_some_and(|it| it.starts_with(r"^-?\d+"));
            is_digits && form["type"].is_array() && allows(form, "number")
        })
    }
}

/// The plain schemas of which a value fits at least one.
fn alternatives<'a>(root: &'a Value, mut todo: Vec<&'a Value>) -> Vec<&'a Value> {
    let mut forms = Vec::new();
    for _ in 0..MOST_VISITS {
        let Some(schema) = todo.pop() else { break };
        let has = |keywords: &[&str]| keywords.iter().any(|keyword| schema.get(keyword).is_some());
        // The result of a quote or a fallible item has another shape than the reply.
        let is_rewritten = ["quote", "fallible"].iter().any(|it| schema["x-replyform"][it] == true);
        let branches = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
        let is_mixed = has(&["properties", "items"]) && has(&["$ref", "anyOf", "oneOf"]);
        if is_rewritten || is_mixed || has(&["allOf", "if", "dependentSchemas", "dependencies"]) {
            forms.push(&OPEN);
        } else if let Some(reference) = schema["$ref"].as_str() {
            todo.push(reference.strip_prefix('#').and_then(|it| root.pointer(it)).unwrap_or(&OPEN));
        } else if let Some(branches) = branches {
            todo.extend(branches.iter().rev());
        } else {
            forms.push(schema);
        }
    }
    forms.extend(todo.first().map(|_| &OPEN));
    forms
}

fn member<'a>(form: &'a Value, key: &str) -> Option<&'a Value> {
    if let Some(declared) = form["properties"].get(key) {
        return Some(declared);
    }
    if key.parse::<usize>().is_ok() && allows(form, "array") {
        let items = form.get("items").filter(|it| it.is_object() && form["prefixItems"].is_null());
        return Some(items.unwrap_or(&OPEN));
    }
    // An open object may keep other keys, but no model is asked for them.
    let invites_others = form.get("properties").is_none()
        || form.get("patternProperties").is_some()
        || form.get("additionalProperties").is_some_and(|others| *others != false);
    (allows(form, "object") && invites_others && labels(form).is_none()).then_some(&OPEN)
}

fn allows(form: &Value, name: &str) -> bool {
    match &form["type"] {
        Value::Null => true,
        Value::Array(names) => names.iter().any(|it| it == name),
        only => only == name,
    }
}

fn labels(form: &Value) -> Option<&[Value]> {
    form.get("const").map(std::slice::from_ref).or(form["enum"].as_array().map(Vec::as_slice))
}

fn admits(form: &Value, value: &Value) -> bool {
    match (labels(form), value) {
        (_, Value::Null) if form["x-replyform"]["null_if_absent"] == true => true,
        (Some(labels), _) => labels.iter().any(|label| same_json(label, value)),
        (_, Value::Null) => allows(form, "null"),
        (_, Value::Bool(_)) => allows(form, "boolean"),
        (_, Value::Number(_)) => allows(form, "number") || allows(form, "integer"),
        (_, Value::String(_)) => allows(form, "string"),
        (_, Value::Array(_)) => allows(form, "array"),
        (_, Value::Object(_)) => allows(form, "object"),
    }
}

fn mismatch(forms: &[&Value], value: &Value) -> Error {
    let labels = forms.iter().filter_map(|form| labels(form)).flatten();
    let labels = Vec::from_iter(labels.map(Value::to_string));
    if labels.is_empty() {
        let types = Vec::from_iter(forms.iter().map(|form| form["type"].to_string()));
        return Error::input(format_args!(
            "`{value}` is not of that result's type, {}",
            types.join(" or ")
        ));
    }
    Error::unknown(&value.to_string(), "a value of that result", &labels)
}
