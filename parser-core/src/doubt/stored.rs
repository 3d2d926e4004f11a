//! A field's doubt as JSON, and back.

use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use super::FieldDoubt;
use crate::{Path, Segment};

impl Serialize for FieldDoubt {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A pointer does not tell the key "7" from the eighth item.
        let is_like_index = |it: &Segment| matches!(it, Segment::Key(key) if index(key).is_some());
        let needs_path = self.path.segments().any(is_like_index);
        let has_alternatives = !self.alternatives.is_empty();
        let length = 4 + usize::from(needs_path) + usize::from(has_alternatives);
        let mut field = serializer.serialize_struct("Field", length)?;
        field.serialize_field("pointer", &self.path.to_pointer())?;
        if needs_path {
            field.serialize_field("path", &self.path)?;
        }
        field.serialize_field("doubt", &self.doubt)?;
        field.serialize_field("doubtful", &self.is_doubtful())?;
        field.serialize_field("reasons", &self.reasons)?;
        if has_alternatives {
            field.serialize_field("alternatives", &Value::from_iter(self.alternatives()))?;
        }
        field.end()
    }
}

/// Reads what `Serialize` writes.
impl<'de> Deserialize<'de> for FieldDoubt {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Stored {
            pointer: String,
            path: Option<Path>,
            doubt: f64,
            reasons: Vec<String>,
            #[serde(default)]
            alternatives: Map<String, Value>,
        }
        let Stored { pointer, path, doubt, reasons, alternatives } =
            Stored::deserialize(deserializer)?;
        let step = |path: Path, token: &str| match index(token) {
            Some(at) => path.index(at),
            None => path.key(token.replace("~1", "/").replace("~0", "~")),
        };
        let path = path.unwrap_or_else(|| pointer.split('/').skip(1).fold(Path::root(), step));
        let alternatives =
            alternatives.into_iter().filter_map(|(label, it)| Some((label, it.as_f64()?)));
        Ok(Self { path, doubt, reasons, alternatives: alternatives.collect() })
    }
}

fn index(token: &str) -> Option<usize> {
    token.parse().ok()
}
