//! The sizes beyond which a provider refuses a schema.

use serde_json::{Map, Value};

use super::{Dialect, Obstacle};
use crate::schema::shape::{Field, Kind, Place, Shape, Step};

/// Anthropic documents 16 and 24 for a request, and has refused one schema with just that many.
pub(super) const ANTHROPIC_UNIONS: usize = 15;
const ANTHROPIC_OPTIONALS: usize = 23;

const OPENAI_PROPERTIES: usize = 5_000;
/// OpenAI limits the characters of one `enum` only above this many values.
const LARGE_ENUM: usize = 250;

const SPLIT: &str = "ask for the answer in parts, or use the instructions without a dialect";
pub(super) const REQUIRE: &str = "make some required, or ask for the answer in parts";
const FREE_TEXT: &str = "use a string with a custom check in place of the longest list of labels";

/// The first limit that `schema` exceeds, at the field where it does.
pub(super) fn exceeded(schema: &Value, dialect: Dialect) -> Option<Obstacle> {
    let mut tally = Tally::new(dialect);
    tally.add(schema, &Place::default(), 0).err().or_else(|| {
        members(schema, "$defs").find_map(|(name, definition)| {
            tally.characters += name.chars().count();
            tally.add(definition, &Place::default().key(name), 0).err()
        })
    })
}

/// Whether `shape` is past the limits however it is written, which spares trying each way.
pub(super) fn are_out_of_reach(shape: &Shape, dialect: Dialect) -> bool {
    let counts = |field: &&Field| match shape.kind(field.node) {
        Kind::Never => false,
        kind => !field.required || matches!(kind, Kind::Nullable(_)),
    };
    let objects = || shape.reachable().into_iter().filter_map(|id| shape.object(id));
    let fields = || objects().flat_map(|object| &object.fields);
    let is_written = |field: &&Field| !matches!(shape.kind(field.node), Kind::Never);
    match dialect {
        Dialect::Anthropic => {
            fields().filter(counts).count() > ANTHROPIC_UNIONS + ANTHROPIC_OPTIONALS
        }
        Dialect::OpenAi => fields().filter(is_written).count() > OPENAI_PROPERTIES,
        Dialect::Gemini | Dialect::LlamaCpp => false,
    }
}

fn members<'a>(schema: &'a Value, keyword: &str) -> impl Iterator<Item = (&'a String, &'a Value)> {
    schema.get(keyword).and_then(Value::as_object).into_iter().flat_map(Map::iter)
}

fn items<'a>(schema: &'a Value, keyword: &str) -> &'a [Value] {
    schema.get(keyword).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

struct Tally {
    dialect: Dialect,
    properties: usize,
    optionals: usize,
    unions: usize,
    labels: usize,
    characters: usize,
}

impl Tally {
    fn new(dialect: Dialect) -> Self {
        Self { dialect, properties: 0, optionals: 0, unions: 0, labels: 0, characters: 0 }
    }

    fn add(&mut self, schema: &Value, place: &Place, outer: usize) -> Result<(), Obstacle> {
        let depth = outer + usize::from(schema.get("properties").is_some());
        let labels = items(schema, "enum");
        let length = |label: &Value| label.as_str().map_or(0, |text| text.chars().count());
        let characters: usize = labels.iter().map(length).sum();
        self.labels += labels.len();
        self.characters += characters;
        self.unions += usize::from(schema.get("anyOf").is_some());
        self.check(place, depth, if labels.len() > LARGE_ENUM { characters } else { 0 })?;
        let properties = members(schema, "properties");
        let required = items(schema, "required");
        // `required` is in the order of the properties.
        let mut required = required.iter().peekable();
        for (name, property) in properties {
            self.properties += 1;
            self.optionals += usize::from(required.next_if(|key| *key == name).is_none());
            self.characters += name.chars().count();
            self.add(property, &place.key(name), depth)?;
        }
        if let Some(item) = schema.get("items") {
            self.add(item, &place.then(Step::Items), depth)?;
        }
        items(schema, "anyOf").iter().try_for_each(|branch| self.add(branch, place, depth))
    }

    fn check(&self, place: &Place, depth: usize, large_enum: usize) -> Result<(), Obstacle> {
        let limits: &[(usize, usize, &str, &'static str)] = match self.dialect {
            Dialect::OpenAi => &[
                (self.properties, OPENAI_PROPERTIES, "properties", SPLIT),
                (
                    depth,
                    10,
                    "levels of objects",
                    "flatten the type, or name its inner parts under `$defs`",
                ),
                (self.labels, 1_000, "labels", FREE_TEXT),
                (large_enum, 15_000, "characters in one list of over 250 labels", FREE_TEXT),
                (self.characters, 120_000, "characters of names and labels", SPLIT),
            ],
            Dialect::Anthropic => &[
                (
                    self.unions,
                    ANTHROPIC_UNIONS,
                    "unions and nullable fields",
                    "put optional fields after the required ones, make some required, or ask for the answer in parts",
                ),
                (
                    self.optionals,
                    ANTHROPIC_OPTIONALS,
                    "optional fields beyond those that it can take as nullable",
                    REQUIRE,
                ),
            ],
            Dialect::Gemini | Dialect::LlamaCpp => &[],
        };
        limits.iter().find(|(count, most, ..)| count > most).map_or(
            Ok(()),
            |(_, most, what, remedy)| {
                let problem = format!("the {} dialect allows at most {most} {what}", self.dialect);
                Err(Obstacle { place: place.clone(), problem, remedy })
            },
        )
    }
}
