//! What a node allows, in words. Errors and the instructions use the same ones.

use super::{Kind, Labels, Length, NONE_OF_THESE, NodeId, Number, Object, Shape, Types, Union};
use crate::base::text::{nearest, quoted};

/// Labels that one message lists.
const LISTED: usize = 20;

const FORMAT_HINTS: [(&str, &str); 11] = [
    ("date", "date YYYY-MM-DD"),
    ("date-time", "datetime YYYY-MM-DDThh:mm:ssZ"),
    ("partial-date-time", "datetime YYYY-MM-DDThh:mm:ss"),
    ("zoned-date-time", "datetime YYYY-MM-DDThh:mm:ss[Area/City]"),
    ("time", "time hh:mm:ssZ"),
    ("partial-time", "time hh:mm:ss"),
    ("duration", "ISO 8601 duration"),
    ("email", "email address"),
    ("uri", "absolute URL"),
    ("uuid", "UUID"),
    ("ip", "IP address"),
];

/// How a format is named to a model.
pub(crate) fn format_hint(format: &str) -> &str {
    FORMAT_HINTS.iter().find(|(name, _)| *name == format).map_or(format, |(_, hint)| hint)
}

/// Stands before the name of a shared type, so that an echo of the name is never taken for text.
pub(crate) const NAMED: &str = "shape ";

/// Stands before the labels that a field may take.
pub(crate) const CHOICE: &str = "one of ";

/// Whether unquoted `text` is the notation of the sketch, such as `string | null`, and not a value.
pub(crate) fn is_type_name(text: &str) -> bool {
    let is_name = |part: &str| {
        matches!(
            part,
            "string" | "integer" | "number" | "boolean" | "any JSON" | "int" | "float" | "bool"
        ) || FORMAT_HINTS.iter().any(|(_, hint)| *hint == part)
            || part.strip_prefix(NAMED).is_some_and(|name| !name.contains(' '))
    };
    let is_literal = |part: &str| {
        matches!(part, "null" | "true" | "false" | "{}" | "")
            || part.parse::<f64>().is_ok()
            || part.trim_matches('"') == NONE_OF_THESE
    };
    let parts = || text.split('|').map(|part| part.trim().trim_matches(['[', ']']));
    text.trim() == "null"
        || (text.starts_with(CHOICE) && text.contains(" | "))
        || (parts().any(is_name) && parts().all(|part| is_name(part) || is_literal(part)))
}

impl Length {
    /// Such as `1 to 5 items`, given `item`.
    pub(crate) fn describe(self, unit: &str) -> Option<String> {
        let counted = |count| format!("{count} {unit}{}", if count == 1 { "" } else { "s" });
        match (self.min, self.max) {
            (0, None) => None,
            (0, Some(max)) => Some(format!("at most {}", counted(max))),
            (min, None) => Some(format!("at least {}", counted(min))),
            (min, Some(max)) if min == max => Some(format!("exactly {}", counted(min))),
            (min, Some(max)) => Some(format!("{min} to {}", counted(max))),
        }
    }
}

impl Number {
    /// Such as `0 to 1`, or `above 0`.
    pub(crate) fn describe_bounds(&self) -> Option<String> {
        let shown =
            |bound: &super::Bound| bound.value.to_string().trim_end_matches(".0").to_owned();
        let side = |bound: &Option<super::Bound>, closed, open| {
            bound.as_ref().map(|bound| {
                format!("{} {}", if bound.exclusive { open } else { closed }, shown(bound))
            })
        };
        match (&self.min, &self.max) {
            (Some(min), Some(max)) if !min.exclusive && !max.exclusive => {
                Some(format!("{} to {}", shown(min), shown(max)))
            }
            (min, max) => [side(min, "at least", "above"), side(max, "at most", "below")]
                .into_iter()
                .flatten()
                .reduce(|low, high| format!("{low} and {high}")),
        }
    }

    pub(crate) fn describe(&self) -> String {
        let noun = if self.is_integer() { "an integer" } else { "a number" };
        qualified(noun, self.describe_bounds())
    }
}

impl Labels {
    /// The allowed labels, with the one nearest to `found` as a hint.
    pub(crate) fn describe(&self, found: &str) -> String {
        let listed: Vec<String> =
            self.all.iter().take(LISTED).map(|label| label.value.to_string()).collect();
        let mut text = listed.join(", ");
        if self.all.len() > LISTED {
            text += &format!(" and {} more", self.all.len() - LISTED);
        }
        if self.all.len() == 1 {
            return text;
        }
        let hint = nearest(found, self.all.iter().filter_map(|label| label.value.as_str()));
        qualified(
            &format!("one of {text}"),
            hint.map(|hint| format!("the nearest is {}", quoted(hint))),
        )
    }
}

impl Object {
    pub(crate) fn describe(&self) -> String {
        let keys: Vec<String> =
            self.fields.iter().take(LISTED).map(|field| quoted(&field.name)).collect();
        if keys.is_empty() {
            "an object".to_owned()
        } else {
            format!("an object with {}", keys.join(", "))
        }
    }
}

fn qualified(noun: &str, detail: Option<String>) -> String {
    detail.map_or_else(|| noun.to_owned(), |detail| format!("{noun} ({detail})"))
}

impl Shape {
    /// What limits a value at `id` beyond its type, format and labels, as phrases for the model.
    pub(crate) fn constraints(&self, id: NodeId) -> Vec<String> {
        let mut phrases = Vec::new();
        match self.kind(id) {
            Kind::Number(number) => {
                phrases.extend(number.describe_bounds());
                phrases
                    .extend(number.multiple_of.iter().map(|step| format!("a multiple of {step}")));
            }
            Kind::Text(text) => {
                phrases.extend(
                    text.quote.then(|| "a passage copied word for word from the input".to_owned()),
                );
                phrases.extend(text.length.describe("character"));
                phrases.extend(text.patterns.iter().map(|pattern| format!("matches {pattern}")));
            }
            Kind::List(list) => {
                phrases.extend(list.length.describe("item").filter(|_| {
                    list.length.min != list.prefix.len() || list.item != NodeId::NEVER
                }));
                phrases.extend(list.unique.then(|| "no item twice".to_owned()));
            }
            Kind::Object(object) => phrases.extend(object.length.describe("key")),
            _ => {}
        }
        let is_said = |keyword: &str| {
            matches!(keyword, "pattern" | "format" | "multipleOf" | "uniqueItems" | "oneOf")
        };
        let unsaid = self[id]
            .checks
            .iter()
            .filter(|check| !check.keywords.keys().all(|keyword| is_said(keyword)));
        phrases.extend(
            unsaid
                .map(|check| format!("meets {}", serde_json::Value::from(check.keywords.clone()))),
        );
        phrases
    }

    /// What may stand at `id`, to follow "expected".
    pub(crate) fn describe(&self, id: NodeId) -> String {
        match self.kind(id) {
            Kind::Any => "a JSON value".to_owned(),
            Kind::Never => "nothing here".to_owned(),
            Kind::Null => "null".to_owned(),
            Kind::Bool => "true or false".to_owned(),
            Kind::Number(number) => number.describe(),
            Kind::Text(text) => {
                let format = text.format.as_deref().map(|format| format_hint(format).to_owned());
                qualified("a string", format.or(text.length.describe("character")))
            }
            Kind::Labels(labels) => labels.describe(""),
            Kind::List(list) => qualified("a list", list.length.describe("item")),
            Kind::Object(object) => object.describe(),
            Kind::Union(Union { tag: Some(tag), .. }) if self.types(id) == Types::OBJECT => {
                format!("an object whose {} is {}", quoted(&tag.key), tag.labels.describe(""))
            }
            Kind::Nullable(_) | Kind::Union(_) | Kind::Fallible(_) | Kind::Encoded { .. } => {
                let each: Vec<String> = self
                    .alternatives(id)
                    .into_iter()
                    .take(LISTED)
                    .map(|leaf| self.describe(leaf))
                    .collect();
                each.join(", or ")
            }
        }
    }
}
