//! Text that a model repeats from the instructions.

use std::ops::Range;

use super::Search;
use super::candidate::{Candidate, Role};
use super::wanted::resolved;
use crate::base::json::same_json;
use crate::base::text::one_line;
use crate::base::text::trim;
use crate::read::tape::{Lexeme, Tape};
use crate::schema::shape::{NodeId, is_type_name};

/// What stands beside `properties` at the root of a schema.
const KEYWORDS: [&str; 7] =
    ["$schema", "title", "description", "type", "properties", "required", "additionalProperties"];

impl Search<'_> {
    /// Whether the value at `at` is the JSON Schema, or its form with the values filled in.
    pub(super) fn is_schema(self, tape: Tape<'_>, at: usize) -> bool {
        if tape.tokens[at].kind != Lexeme::Object {
            return false;
        }
        let is_foreign = |key: &str| {
            resolved(self.context.shape, &self.wanted.objects)
                .iter()
                .all(|object| object.field(key).is_none())
        };
        let has_type = |name: &str| {
            tape.member(at, "type").is_some_and(|value| {
                tape.tokens[value].kind.is_text() && tape.written(value) == name
            })
        };
        if let Some(properties) = tape.member(at, "properties").filter(|inner| {
            is_foreign("properties") && self.declares(tape, *inner, &self.wanted.objects)
        }) {
            let has_only_keywords = tape.keys(at).count() > 1
                && tape.keys(at).all(|key| KEYWORDS.contains(&tape.written(key)));
            return has_type("object")
                || has_only_keywords
                || tape.keys(properties).all(|key| tape.tokens[key + 1].kind == Lexeme::Object);
        }
        let could_be = self
            .schema
            .as_object()
            .is_some_and(|schema| !schema.is_empty() && schema.len() == tape.keys(at).count());
        could_be
            && self
                .context
                .clean_json(tape, at, NodeId::ANY)
                .is_some_and(|json| same_json(&json, self.schema))
    }

    /// Whether the text has the notation of the sketch: a type's name, or `|`, where a value belongs.
    pub(super) fn is_sketch(self, span: &Range<usize>) -> bool {
        self.notation(span).is_some()
    }

    /// The first member within `span` that has the notation.
    pub(super) fn notation(self, span: &Range<usize>) -> Option<Range<usize>> {
        let is_notation = |member: &&str| {
            let value = member.split_once("\":").map_or(*member, |(_, value)| value);
            let value = value.split("//").next().unwrap_or_default();
            let value = value.trim_matches([' ', ',', '[', ']', '\r']);
            (value != "null" && is_type_name(value))
                || (value.contains("\" | ") && value.starts_with('"'))
        };
        let member = self.text[span.clone()].split(['\n', ',', '}']).find(is_notation)?;
        Some(self.span_of(trim(member)))
    }

    /// An example is no answer when it stands in a comment on the sketch, or in the description
    /// above it.
    pub(super) fn mark_echoed_remarks(self, candidates: &mut [Candidate<'_>]) {
        let mut in_comment = false;
        for next in 1..candidates.len() {
            let before = &candidates[next - 1].piece.span;
            let gap = &self.text[before.end..candidates[next].piece.span.start];
            in_comment = !gap.contains('\n')
                && (in_comment || (gap.contains("//") && self.is_sketch(before)));
            if in_comment {
                candidates[next].role = Role::Echo;
            }
        }
        let shape = self.context.shape;
        let about = shape[shape.root].notes.description.as_deref();
        let Some(about) = about.filter(|about| about.contains(['{', '['])).map(one_line) else {
            return;
        };
        for (start, _) in self.text.match_indices(&about) {
            let first = candidates.partition_point(|one| one.piece.span.start < start);
            let is_within = |one: &&mut Candidate<'_>| {
                one.piece.span.end <= start + about.len() && one.piece.span.len() < about.len()
            };
            for one in candidates[first..].iter_mut().take_while(is_within) {
                one.role = Role::Echo;
            }
        }
    }
}
