//! A schema with all that is worked out from it once, and shared by every parse.

use std::sync::OnceLock;

use serde_json::Value;

use crate::answer::Wanted;
use crate::shape::{Shape, localised};
use crate::{SchemaError, sketch};

#[derive(Debug)]
pub(crate) struct Compiled {
    pub schema: Value,
    pub usable: Result<(Shape, Wanted), SchemaError>,
    instructions: OnceLock<String>,
}

impl Compiled {
    /// `typed` says whether a Rust type, rather than a `Value`, reads the result.
    pub(crate) fn from_schema(schema: Value, typed: bool) -> Self {
        let shape = localised(&schema).and_then(|local| Shape::compile(&local, typed));
        Self::new(schema, shape)
    }

    pub(crate) fn new(schema: Value, shape: Result<Shape, SchemaError>) -> Self {
        let usable = shape.map(|shape| {
            let wanted = Wanted::of(&shape);
            (shape, wanted)
        });
        Self { schema, usable, instructions: OnceLock::new() }
    }

    pub(crate) fn shape(&self) -> Result<&Shape, SchemaError> {
        self.usable.as_ref().map(|(shape, _)| shape).map_err(Clone::clone)
    }

    pub(crate) fn instructions(&self) -> &str {
        self.instructions.get_or_init(|| match self.shape() {
            Ok(shape) => sketch::instructions(shape),
            Err(_) => format!("Reply with only JSON that fits this JSON Schema:\n{}", self.schema),
        })
    }
}
