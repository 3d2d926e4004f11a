//! A set of tools as a provider takes it.

use serde_json::{Value, json};

use super::{Tool, Tools};
use crate::Dialect;
use crate::ask::envelope::{is_strict, wire_name};
use crate::schema::marker;
use crate::schema::shape::subschemas_mut;

/// What Anthropic allows in all strict tools together: tools, unions and optional fields. It
/// documents one more of the last two, and has refused just that many.
const ANTHROPIC_ROOM: [usize; 3] = [20, 15, 23];

const WAY_OUT: &str = "Write null for a value that is not stated, or that no choice fits.";

/// One tool in a request.
pub(crate) struct Offer<'a> {
    pub name: &'a str,
    pub description: Option<&'a str>,
    pub schema: Value,
    /// Whether the schema is in the provider's dialect, so that it can be enforced.
    pub is_strict: bool,
}

impl Offer<'_> {
    pub(crate) fn definition(&self, schema_key: &str) -> Value {
        let mut definition = json!({"name": self.name});
        if let Some(description) = self.description {
            definition["description"] = description.into();
        }
        definition[schema_key] = self.schema.clone();
        definition
    }
}

impl<T> Tools<T> {
    /// This set in a provider's dialect, in place of any that it had.
    ///
    /// A tool that the dialect cannot express, or that is past Anthropic's allowance for all tools
    /// together (20 strict tools, 15 unions and 23 optional fields), keeps its plain schema and is offered without `strict`. Its calls are checked here
    /// all the same.
    #[must_use]
    pub fn dialect(&self, dialect: Dialect) -> Self {
        let (all, have_room) = self.fitted(dialect, false);
        if have_room { all } else { self.fitted(dialect, true).0 }
    }

    /// The set, and whether the provider has room for every tool that the dialect can express.
    fn fitted(&self, dialect: Dialect, is_crowded: bool) -> (Self, bool) {
        let (mut all, mut used, mut have_room) = (self.clone(), [0; 3], true);
        for tool in &mut all.tools {
            let strict = tool.parser.dialect(dialect).ok().and_then(|mut parser| {
                if is_crowded {
                    parser.compiled = parser.plain.translated(dialect, true);
                }
                let fits =
                    dialect != Dialect::Anthropic || has_room(&mut used, parser.schema().clone());
                have_room &= fits;
                fits.then_some(parser)
            });
            tool.parser = strict.unwrap_or_else(|| tool.parser.without_dialect());
        }
        (all, have_room)
    }

    /// Each tool as it is offered, in MCP's form: `{"name", "description", "inputSchema"}`.
    ///
    /// A name that providers refuse, such as `files.read`, is offered as `files_read`. Its calls
    /// bear the name that you gave.
    pub fn definitions(&self) -> Vec<Value> {
        self.tools.iter().map(|tool| tool.offer().definition("inputSchema")).collect()
    }

    /// A dialect's schema shows each way out. Nothing enforces a plain one, so words will do there.
    pub(crate) fn offers(&self) -> impl Iterator<Item = Offer<'_>> {
        self.tools.iter().map(|tool| {
            let (mut offer, parser) = (tool.offer(), &tool.parser);
            if parser.dialect.is_none()
                && parser.plain.shape().is_ok_and(|it| it.ways_out().next().is_some())
            {
                let own = offer.schema["description"].as_str().map(|it| format!("{it}\n"));
                offer.schema["description"] = (own.unwrap_or_default() + WAY_OUT).into();
            }
            offer
        })
    }
}

impl Tool {
    fn offer(&self) -> Offer<'_> {
        let mut schema = self.parser.schema().clone();
        each_schema(&mut schema, |keywords| drop(keywords.shift_remove(marker::KEYWORD)));
        let (description, dialect) = (self.description.as_deref(), self.parser.dialect);
        let is_strict = dialect.is_some() && is_strict(dialect);
        Offer { name: &self.sent_name, description, schema, is_strict }
    }
}

/// `name`, or the nearest to it that every provider takes.
pub(super) fn sent_name(name: &str) -> String {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    let is_taken = starts_well && name.len() <= 64 && name.chars().all(is_allowed);
    if is_taken { name.to_owned() } else { wire_name(Some(name)) }
}

/// Adds what `schema` costs to `used`, if that stays within Anthropic's allowance.
fn has_room(used: &mut [usize; 3], mut schema: Value) -> bool {
    let [tools, mut unions, mut optionals] = *used;
    each_schema(&mut schema, |keywords| {
        let properties =
            keywords.get("properties").and_then(Value::as_object).map_or(0, |it| it.len());
        let required = keywords.get("required").and_then(Value::as_array).map_or(0, Vec::len);
        unions += usize::from(keywords.contains_key("anyOf"));
        optionals += properties.saturating_sub(required);
    });
    let after = [tools + 1, unions, optionals];
    let fits = after.iter().zip(ANTHROPIC_ROOM).all(|(count, most)| *count <= most);
    if fits {
        *used = after;
    }
    fits
}

fn each_schema(root: &mut Value, mut visit: impl FnMut(&mut serde_json::Map<String, Value>)) {
    let mut todo = vec![root];
    while let Some(schema) = todo.pop() {
        if let Value::Object(keywords) = schema {
            visit(keywords);
            todo.extend(subschemas_mut(keywords).into_iter().map(|(_, inner)| inner));
        }
    }
}
