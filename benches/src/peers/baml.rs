//! psy-jsonish, a fork of BAML's parser, given the same shape in its own terms.

use baml_types::ir_type::UnionConstructor;
use baml_types::{BamlValue, StreamingMode, TypeIR};
use internal_baml_jinja::types::{Class, Name, OutputFormatContent};
use serde_json::Value;

pub struct Baml {
    format: OutputFormatContent,
    target: TypeIR,
}

impl Baml {
    /// Knows as much of JSON Schema as the workloads use.
    pub fn for_schema(schema: &Value) -> Self {
        let mut classes = Vec::new();
        let target = translate(schema, schema, &mut classes);
        Self {
            format: OutputFormatContent::target(target.clone()).classes(classes).build(),
            target,
        }
    }

    pub fn parse(&self, reply: &str) -> Option<BamlValue> {
        jsonish::from_str(&self.format, &self.target, reply, true).ok().map(BamlValue::from)
    }
}

fn translate(schema: &Value, root: &Value, classes: &mut Vec<Class>) -> TypeIR {
    let literal =
        |label: &Value| TypeIR::literal_string(label.as_str().unwrap_or_default().to_owned());
    if let Some(target) =
        schema["$ref"].as_str().and_then(|reference| root.pointer(&reference[1..]))
    {
        return translate(target, root, classes);
    }
    if let Some(branches) = schema["oneOf"].as_array() {
        return TypeIR::union(
            branches.iter().map(|branch| translate(branch, root, classes)).collect(),
        );
    }
    if let Some(labels) = schema["enum"].as_array() {
        return TypeIR::union(labels.iter().map(literal).collect());
    }
    match (schema["type"].as_str(), schema["properties"].as_object()) {
        _ if schema["const"].is_string() => literal(&schema["const"]),
        (_, Some(properties)) => {
            let fields = properties
                .iter()
                .map(|(key, inner)| {
                    (Name::new(key.clone()), translate(inner, root, classes), None, false)
                })
                .collect();
            let name = format!("Class{}", classes.len());
            let (namespace, constraints) = (StreamingMode::NonStreaming, Vec::new());
            classes.push(Class {
                name: Name::new(name.clone()),
                description: None,
                namespace,
                fields,
                constraints,
                streaming_behavior: Default::default(),
            });
            TypeIR::class(name)
        }
        (Some("array"), _) => TypeIR::list(translate(&schema["items"], root, classes)),
        (Some("string"), _) => TypeIR::string(),
        (Some("integer"), _) => TypeIR::int(),
        (Some("number"), _) => TypeIR::float(),
        (Some("boolean"), _) => TypeIR::bool(),
        _ => TypeIR::optional(TypeIR::string()),
    }
}
