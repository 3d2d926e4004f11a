//! A schema with all that is worked out from it once, and shared by every parse.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use crate::prompt::sketch;
use crate::read::Target;
use crate::schema::shape::{Shape, localised};
use crate::schema::tool;
use crate::{Dialect, Error};

#[derive(Debug)]
pub(crate) struct Compiled {
    pub schema: Value,
    pub usable: Result<(Shape, Target), Error>,
    /// What is read where a reply does not fit this.
    pub second_form: Option<Arc<Self>>,
    instructions: OnceLock<String>,
    dialects: [OnceLock<Arc<Self>>; Dialect::ALL.len()],
}

impl Compiled {
    /// `typed` says whether a Rust type, rather than a `Value`, reads the result.
    pub(crate) fn from_schema(schema: Value, typed: bool) -> Self {
        let schema = if typed { schema } else { tool::schema_within(&schema).unwrap_or(schema) };
        let shape = localised(&schema).and_then(|local| Shape::compile(&local, typed));
        Self::new(schema, shape)
    }

    pub(crate) fn new(schema: Value, shape: Result<Shape, Error>) -> Self {
        let usable = shape.map(|shape| {
            let wanted = Target::of(&shape, &schema);
            (shape, wanted)
        });
        Self {
            schema,
            usable,
            second_form: None,
            instructions: OnceLock::new(),
            dialects: Default::default(),
        }
    }

    /// This in `dialect`, worked out once. It is unusable if the dialect cannot take the shape.
    pub(crate) fn in_dialect(&self, dialect: Dialect) -> Arc<Self> {
        Arc::clone(self.dialects[dialect as usize].get_or_init(|| self.translated(dialect, false)))
    }

    /// `is_crowded` says that it shares the provider's limits with other schemas.
    pub(crate) fn translated(&self, dialect: Dialect, is_crowded: bool) -> Arc<Self> {
        let wire = self.shape().and_then(|shape| {
            dialect.translate(shape, is_crowded).map_err(|obstacles| Error::from(&obstacles[0]))
        });
        Arc::new(match wire {
            Ok((schema, shape)) => Self::new(schema, Ok(shape)),
            Err(error) => Self::new(self.schema.clone(), Err(error)),
        })
    }

    pub(crate) fn shape(&self) -> Result<&Shape, Error> {
        self.usable.as_ref().map(|(shape, _)| shape).map_err(Clone::clone)
    }

    pub(crate) fn instructions(&self) -> &str {
        self.instructions.get_or_init(|| match self.shape() {
            Ok(shape) => sketch::instructions(shape),
            Err(_) => format!("Reply with only JSON that fits this JSON Schema:\n{}", self.schema),
        })
    }
}
