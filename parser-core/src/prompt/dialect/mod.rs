//! One shape, as the schema that each provider accepts.
//!
//! `text` chooses what travels as JSON text, `obstacles` finds what a dialect still cannot express,
//! `encode` rewrites the shape into what the model writes, `render` turns that into the provider's
//! schema, and `limits` measures the result.

mod encode;
mod examples;
mod keywords;
mod limits;
mod obstacles;
mod pattern;
mod render;
mod text;

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Error;
use crate::schema::shape::{Place, Shape, WayOut};
use encode::Wire;
pub(crate) use keywords::is_plain_argument;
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

/// A shape within a provider's limits.
struct Fitted<'a> {
    /// The plain shape, but for what travels as text.
    carried: Cow<'a, Shape>,
    wire: Wire,
    schema: Value,
}

/// One way to write a shape.
#[derive(Clone, Copy)]
struct Plan {
    /// How many of the optional fields that end an object are asked for as nullable ones.
    nullable_tail: usize,
    layout: Layout,
    /// One field lists what is not stated, which spares a union at each required field.
    lists_unstated: bool,
}

impl From<&Obstacle> for Error {
    fn from(Obstacle { place, problem, remedy }: &Obstacle) -> Self {
        Self::schema_at(place, format!("{problem}; {remedy}"))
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
    /// `is_crowded` says that the schema shares the provider's limits with others.
    pub(crate) fn translate(
        self,
        shape: &Shape,
        is_crowded: bool,
    ) -> Result<(Value, Shape), Vec<Obstacle>> {
        let Fitted { wire, schema, .. } = self.fit(shape, is_crowded)?;
        Ok((schema, wire.readable(shape)))
    }

    /// What the provider would take and not enforce, or else what it cannot take.
    pub(crate) fn unenforced(self, shape: &Shape) -> Result<Vec<Obstacle>, Vec<Obstacle>> {
        self.fit(shape, false).map(|fitted| obstacles::unenforced(&fitted.carried, self))
    }

    /// Past a limit, sends as text as few objects as it takes.
    fn fit(self, plain: &Shape, is_crowded: bool) -> Result<Fitted<'_>, Vec<Obstacle>> {
        let carried = text::carried(plain, self, &[]);
        let obstacles = obstacles::find(&carried, self);
        if !obstacles.is_empty() {
            return Err(obstacles);
        }
        let objects = text::dispensable(&carried, self);
        let unions = carried.ways_out().filter(|way| *way == WayOut::Null).count();
        let is_crowded = is_crowded || self == Self::Anthropic && unions > limits::ANTHROPIC_UNIONS;
        let lists_unstated = plain.ways_out().next().is_some();
        let in_reach = |count: usize| {
            let carried = text::carried(plain, self, &objects[count..]);
            (!limits::are_out_of_reach(&carried, self)).then_some(carried)
        };
        let keeping = |count| self.within_limits(plain, in_reach(count)?, lists_unstated).ok();
        let whole = |lists_unstated| self.within_limits(plain, carried.clone(), lists_unstated);
        if !limits::are_out_of_reach(&carried, self) {
            let in_place = (!is_crowded).then(|| whole(false).ok()).flatten();
            if let Some(fitted) = in_place.or_else(|| whole(lists_unstated).ok()) {
                return Ok(fitted);
            }
        }
        let Some(mut best) = (!objects.is_empty()).then(|| keeping(0)).flatten() else {
            // The whole is written for the sake of its error.
            return whole(lists_unstated).map_err(|exceeded| vec![exceeded]);
        };
        // Counting is far cheaper than writing, and the best count is seldom far below its bound.
        let most = Vec::from_iter(1..objects.len()).partition_point(|it| in_reach(*it).is_some());
        let (mut counts, mut step) = (1..most + 1, 1_usize);
        while !counts.is_empty() {
            let count = counts.start.midpoint(counts.end).max(counts.end.saturating_sub(step));
            step = step.saturating_mul(2);
            match keeping(count) {
                Some(fitted) => (best, counts.start) = (fitted, count + 1),
                None => counts.end = count,
            }
        }
        Ok(best)
    }

    fn within_limits<'a>(
        self,
        plain: &Shape,
        carried: Cow<'a, Shape>,
        lists_unstated: bool,
    ) -> Result<Fitted<'a>, Obstacle> {
        let mut plans = self.plans().into_iter();
        let is_hopeless = limits::are_out_of_reach(&carried, self);
        let first = if is_hopeless { plans.by_ref().last() } else { plans.next() };
        let (mut nullable_tail, mut layout) = first.unwrap_or((0, Layout::Inline));
        loop {
            let plan = Plan { nullable_tail, layout, lists_unstated };
            let wire = encode::encode(&carried, plain, self, plan);
            let schema = render::render(&wire, self, plan.layout);
            let Some(exceeded) = limits::exceeded(&schema, self) else {
                return Ok(Fitted { carried, wire, schema });
            };
            // Each later plan has more optional fields still, so only the last is tried, for its error.
            let next = if exceeded.remedy == limits::REQUIRE {
                plans.by_ref().last()
            } else {
                plans.next()
            };
            (nullable_tail, layout) = next.ok_or(exceeded)?;
        }
    }

    /// The `nullable_tail` and the layout of each [`Plan`], best first.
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
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|dialect| dialect.name() == name).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            Error::schema(format!("unknown dialect {name:?}; expected one of {known}"))
        })
    }
}
