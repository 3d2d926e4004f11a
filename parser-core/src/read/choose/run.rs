//! Where a list is asked, objects separated only by space, commas or comments are its items.

use super::Search;
use super::candidate::{Candidate, Role};
use super::standing::Standing;
use crate::RepairKind;
use crate::base::text::{ellipsis, is_space};
use crate::read::layout::Piece;
use crate::read::tape::{Lexeme, Tape, Token};

/// `text` after the spaces, commas and comments that it starts with. A comment with an ellipsis stays.
pub(super) fn after_separators(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c| c == ',' || is_space(c));
        let comment = match text.get(..2) {
            Some("//") => Some(text.split_once('\n').unwrap_or((text, ""))),
            Some("/*") => text.split_once("*/"),
            _ => None,
        };
        match comment {
            Some((comment, rest)) if ellipsis(comment).is_none() => text = rest,
            _ => return text,
        }
    }
}

/// Whether two objects with `between` them are neighbours in one run.
pub(crate) fn joins_run(between: &str) -> bool {
    let last_line = between.rsplit('\n').next().unwrap_or_default();
    after_separators(between).is_empty() && !last_line.contains("//")
}

impl<'a> Search<'a> {
    /// `candidates`, with each run of objects made into one list.
    pub(super) fn with_runs(
        self,
        tape: Tape<'a>,
        candidates: Vec<Candidate<'a>>,
    ) -> Vec<Candidate<'a>> {
        let is_item = |one: &Candidate<'_>| {
            one.can_answer() && one.kind() == Lexeme::Object && one.taken_by.is_none()
        };
        let mut groups: Vec<Vec<Candidate<'a>>> = Vec::new();
        for next in candidates {
            let joins = |last: &Candidate<'_>| {
                is_item(last)
                    && is_item(&next)
                    && joins_run(&self.text[last.piece.span.end..next.piece.span.start])
            };
            match groups.last_mut() {
                Some(group) if group.last().is_some_and(joins) => group.push(next),
                _ => groups.push(vec![next]),
            }
        }
        // One object alone is an item only if its keys say so: any object is a map.
        let is_run = |group: &[Candidate<'_>]| {
            group.len() > 1 || (is_item(&group[0]) && self.holds_items(tape, group[0].at))
        };
        groups
            .into_iter()
            .flat_map(|group| if is_run(&group) { vec![as_list(tape, &group)] } else { group })
            .collect()
    }
}

fn as_list<'a>(tape: Tape<'a>, items: &[Candidate<'_>]) -> Candidate<'a> {
    let span = items[0].piece.span.start..items[items.len() - 1].piece.span.end;
    let (opener, end) =
        (Token::new(Lexeme::List, span.clone()), Token::new(Lexeme::End, span.end..span.end));
    let tokens = tape.regrouped(opener, items.iter().map(|item| item.piece.tokens.clone()), end);
    let piece = Piece { span, tokens: 0..tokens.len(), fault: None, in_call: false };
    Candidate {
        piece,
        tokens: tokens.into(),
        at: 0,
        taken_by: Some(RepairKind::ObjectRun),
        role: Role::Value,
        standing: if items.len() > 1 { Standing::Apart } else { items[0].standing },
    }
}
