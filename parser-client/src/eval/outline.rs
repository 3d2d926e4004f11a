//! What a schema shows about a result before there is one, so that a misspelt key or label is an
//! error at load. Whatever it leaves open passes, and is met during the run.

use indexmap::IndexSet;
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
    /// Whether a quote is only its text and a fallible item only the item, as in clean JSON.
    is_clean: bool,
    /// The plain schemas of which a value here fits at least one.
    forms: Vec<&'a Value>,
    /// Those, and the references and unions that led to them. Any of them can hold a marker.
    passed: Vec<&'a Value>,
}

impl<'a> Outline<'a> {
    /// The outline of a whole answer, as a `Parser<Value>` gives it.
    pub fn new(schema: &'a Value) -> Self {
        Self::of(schema, false, vec![schema])
    }

    pub(super) fn of_clean_json(schema: &'a Value) -> Self {
        Self::of(schema, true, vec![schema])
    }

    fn of(root: &'a Value, is_clean: bool, mut todo: Vec<&'a Value>) -> Self {
        let (mut forms, mut passed) = (Vec::new(), Vec::new());
        for _ in 0..MOST_VISITS {
            let Some(schema) = todo.pop() else { break };
            passed.push(schema);
            let has = |keywords: &[&str]| keywords.iter().any(|it| schema.get(it).is_some());
            // The result of a quote or a fallible item has another shape than the reply.
            let is_rewritten =
                !is_clean && (is_marked(schema, "quote") || is_marked(schema, "fallible"));
            let branches = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
            let is_mixed = has(&["properties", "items"]) && has(&["$ref", "anyOf", "oneOf"]);
            if is_rewritten || is_mixed || has(&["allOf", "if", "dependentSchemas", "dependencies"])
            {
                forms.push(&OPEN);
            } else if let Some(reference) = schema["$ref"].as_str() {
                todo.push(
                    reference.strip_prefix('#').and_then(|it| root.pointer(it)).unwrap_or(&OPEN),
                );
            } else if let Some(branches) = branches {
                todo.extend(branches.iter().rev());
            } else {
                forms.push(schema);
            }
        }
        forms.extend(todo.first().map(|_| &OPEN));
        Self { root, is_clean, forms, passed }
    }

    /// Checks that an answer can have something at `keys`, and that it can be `value`.
    ///
    /// # Errors
    /// If a key, a label or the type of `value` is not one that the schema allows.
    pub fn check(&self, keys: &[String], value: Option<&Value>) -> Result<(), Error> {
        let outline = self.at(keys)?;
        value.map_or(Ok(()), |value| outline.admit(value))
    }

    /// Whether it follows the convention of [`Assessed`](replyform_core::Assessed).
    pub fn is_assessed(&self) -> bool {
        self.forms.iter().any(|form| is_marked(&form["properties"]["assessed"], "assessed"))
    }

    /// The keys that lead to each field, for a table with a column for each. An object whose keys
    /// are all known stands for its members, three levels down at most. Anything else is one column.
    pub fn columns(&self) -> Vec<Vec<String>> {
        self.columns_below(Vec::new())
    }

    fn columns_below(&self, keys: Vec<String>) -> Vec<Vec<String>> {
        let is_closed = |form: &&Value| form["type"] == "null" || !invites_others(form);
        let objects = self.forms.iter().filter(|form| form["type"] != "null").count();
        let is_flat = self.forms.iter().all(is_closed) && (objects == 1 || keys.is_empty());
        if !is_flat || self.fields().next().is_none() || keys.len() == 3 {
            return vec![keys];
        }
        let members = IndexSet::<_>::from_iter(self.fields()).into_iter();
        let members = members.filter_map(|key| Some((key, self.member(key).ok()?)));
        members
            .flat_map(|(key, it)| it.columns_below([&keys[..], &[key.into()]].concat()))
            .collect()
    }

    pub(super) fn at(&self, keys: &[String]) -> Result<Self, Error> {
        keys.iter().try_fold(self.clone(), |outline, key| outline.member(key))
    }

    /// `key` is a field's name, or an item's index.
    pub(super) fn member(&self, key: &str) -> Result<Self, Error> {
        let members = Vec::from_iter(self.forms.iter().filter_map(|form| member(form, key)));
        match members.is_empty() {
            true => Err(Error::unknown(key, "a field of that result", self.fields())),
            false => Ok(Self::of(self.root, self.is_clean, members)),
        }
    }

    pub(super) fn admit(&self, value: &Value) -> Result<(), Error> {
        let is_admitted = self.forms.iter().any(|form| admits(form, value));
        if is_admitted { Ok(()) } else { Err(mismatch(&self.forms, value)) }
    }

    /// The names of the fields that are declared here.
    pub(super) fn fields(&self) -> impl Iterator<Item = &'a str> {
        let declared = self.forms.iter().filter_map(|form| form["properties"].as_object());
        declared.flat_map(|properties| properties.keys().map(String::as_str))
    }

    pub(super) fn declares(&self, key: &str) -> bool {
        self.forms.iter().any(|form| form["properties"].get(key).is_some())
    }

    pub(super) fn labels(&self) -> impl Iterator<Item = &'a Value> {
        self.forms.iter().filter_map(|form| labels(form)).flatten()
    }

    /// Whether a value here can be of the JSON Schema type `name`.
    pub(super) fn allows(&self, name: &str) -> bool {
        let is_of_type = |label: &Value| match label {
            Value::String(_) => name == "string",
            Value::Number(_) => name == "number",
            Value::Bool(_) => name == "boolean",
            _ => false,
        };
        let allows =
            |it: &&Value| labels(it).map_or(allows(it, name), |all| all.iter().any(is_of_type));
        self.forms.iter().any(allows)
    }

    /// Whether an answer can have nothing at `keys`: it, or an object around it, is optional.
    pub(super) fn may_be_absent(&self, keys: &[String]) -> bool {
        let is_nullable = self.forms.iter().any(|form| admits(form, &Value::Null));
        let Some((key, rest)) = keys.split_first() else { return is_nullable };
        let requires = |it: &&Value| {
            it["required"].as_array().is_some_and(|all| all.iter().any(|it| it == key))
        };
        is_nullable
            || !self.forms.iter().all(requires)
            || self.member(key).is_ok_and(|member| member.may_be_absent(rest))
    }

    pub(super) fn is_object(&self) -> bool {
        self.fields().next().is_some()
    }

    pub(super) fn is_quote(&self) -> bool {
        self.passed.iter().any(|schema| is_marked(schema, "quote"))
    }

    pub(super) fn is_fallible(&self) -> bool {
        self.passed.iter().any(|schema| is_marked(schema, "fallible"))
    }

    pub(super) fn is_set(&self) -> bool {
        self.passed.iter().any(|schema| schema["uniqueItems"] == true)
    }

    pub(super) fn is_date(&self) -> bool {
        let mut texts = self.forms.iter().filter(|form| allows(form, "string")).peekable();
        texts.peek().is_some() && texts.all(|form| form["format"] == "date")
    }

    /// Whether it is a `Decimal`: a number, or text in the pattern of one.
    pub(super) fn is_decimal(&self) -> bool {
        self.forms.iter().any(|form| {
            let is_digits = form["pattern"].as_str().is_some_and(|it| it.starts_with(r"^-?\d+"));
            is_digits && form["type"].is_array() && allows(form, "number")
        })
    }
}

fn is_marked(schema: &Value, marker: &str) -> bool {
    schema["x-replyform"][marker] == true
}

/// An object that declares its fields may keep other keys, but no model is asked for them.
fn invites_others(form: &Value) -> bool {
    form.get("properties").is_none()
        || form.get("patternProperties").is_some()
        || form.get("additionalProperties").is_some_and(|others| *others != false)
}

fn member<'a>(form: &'a Value, key: &str) -> Option<&'a Value> {
    if let Some(declared) = form["properties"].get(key) {
        return Some(declared);
    }
    if key.parse::<usize>().is_ok() && allows(form, "array") {
        let items = form.get("items").filter(|it| it.is_object() && form["prefixItems"].is_null());
        return Some(items.unwrap_or(&OPEN));
    }
    (allows(form, "object") && invites_others(form) && labels(form).is_none()).then_some(&OPEN)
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
