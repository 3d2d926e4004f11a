//! One shape, as the schema that each provider accepts.
//!
//! `obstacles` finds what a dialect cannot express, `encode` rewrites the shape into what the model
//! writes, `render` turns that into the provider's schema, and `limits` measures the result.

mod encode;
mod keywords;
mod limits;
mod obstacles;
mod pattern;
mod render;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::SchemaError;
use crate::schema::shape::{Place, Shape};
use render::Layout;

/// The part of JSON Schema that a provider accepts. See [`Parser::dialect`](crate::Parser::dialect).
///
/// It is written and read as `openai`, `anthropic`, `gemini` or `llamacpp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Dialect {
    /// OpenAI's strict mode, and the servers that copy it.
    OpenAi,
    /// Anthropic's structured outputs and strict tools.
    Anthropic,
    /// Gemini's `responseJsonSchema` and `parametersJsonSchema`.
    Gemini,
    /// The grammars of llama.cpp, which Ollama also uses.
    LlamaCpp,
}

/// Why a dialect cannot take a shape.
#[derive(Debug)]
pub(crate) struct Obstacle {
    pub place: Place,
    pub problem: String,
    pub remedy: &'static str,
}

impl From<&Obstacle> for SchemaError {
    fn from(Obstacle { place, problem, remedy }: &Obstacle) -> Self {
        Self::at(place, format!("{problem}; {remedy}"))
    }
}

impl Dialect {
    pub(crate) const ALL: [Self; 4] = [Self::OpenAi, Self::Anthropic, Self::Gemini, Self::LlamaCpp];

    fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::LlamaCpp => "llamacpp",
        }
    }

    fn has_maps(self) -> bool {
        matches!(self, Self::Gemini | Self::LlamaCpp)
    }

    fn has_tuples(self) -> bool {
        self == Self::Gemini
    }

    /// The provider's schema and the shape that reads replies to it, or at least one obstacle.
    pub(crate) fn translate(self, shape: &Shape) -> Result<(Value, Shape), Vec<Obstacle>> {
        let obstacles = obstacles::find(shape, self);
        if !obstacles.is_empty() {
            return Err(obstacles);
        }
        let mut exceeded = Vec::new();
        for (nullable_tail, layout) in self.plans() {
            let wire = encode::encode(shape, self, nullable_tail);
            let schema = render::render(&wire, self, layout);
            match limits::exceeded(&schema, self) {
                None => return Ok((schema, wire.shape)),
                Some(limit) => exceeded = vec![limit],
            }
        }
        Err(exceeded)
    }

    /// The ways to write a shape, best first: how many of the optional fields that end an object are
    /// asked for as nullable ones, and where named types stand.
    fn plans(self) -> Vec<(usize, Layout)> {
        match self {
            // Its limits count a definition once, however often and however deep it is used.
            Self::OpenAi => vec![(usize::MAX, Layout::Inline), (usize::MAX, Layout::Definitions)],
            // Unions and optional fields have a small allowance each, so a wide type needs both.
            Self::Anthropic => std::iter::once(usize::MAX)
                .chain((0..=limits::ANTHROPIC_UNIONS).rev())
                .map(|nullable_tail| (nullable_tail, Layout::Inline))
                .collect(),
            Self::Gemini | Self::LlamaCpp => vec![(0, Layout::Inline)],
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Dialect {
    type Err = SchemaError;

    fn from_str(name: &str) -> Result<Self, SchemaError> {
        Self::ALL.into_iter().find(|dialect| dialect.name() == name).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            SchemaError::new(format!("unknown dialect {name:?}; expected one of {known}"))
        })
    }
}
