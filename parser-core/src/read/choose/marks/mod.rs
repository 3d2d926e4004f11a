//! An answer that prose marks, where one label, number or boolean is asked for.

mod find;
mod value;

use super::{Chooser, Chosen};
use crate::base::json::same_json;
use crate::read::layout::Literal;
use crate::read::layout::sentence::{first_paragraph, last_line};
use crate::read::notation::Notation;
use crate::{Error, RepairKind};
use find::{Form, Mark, Role};
use value::Reading;

const ONE_ANSWER: &str = "one answer, not a second and different one";

impl<'a> Chooser<'a> {
    /// What the marks in `parts` say, which are the reply's prose. All that count must agree.
    pub(super) fn marked(self, parts: &[&'a str]) -> Option<Result<Chosen<'a>, Error>> {
        let takes_marks = self.scope.allowed.notation(Notation::Marked);
        let mut marks = find::marks(self.scope, parts);
        marks.retain(|mark| takes_marks || self.is_plain(mark));
        let mut read: Vec<_> = marks.iter().map(|mark| (mark, self.reading(mark))).collect();
        let may_answer = |(mark, reading): &(&Mark<'_>, Reading<'_>)| {
            mark.role == Role::Answers && matches!(reading, Reading::Fits(_) | Reading::Several)
        };
        let best = (0..read.len())
            .filter(|at| may_answer(&read[*at]))
            .max_by_key(|at| read[*at].0.form.strength());
        // A weak mark does not stand in for a stronger one whose value is faulty.
        let fault = read.iter().rev().find_map(|(mark, reading)| match reading {
            Reading::Faulty(token) if mark.role == Role::Answers => Some(*token),
            _ => None,
        });
        if let Some(token) =
            fault.filter(|_| best.is_none_or(|best| read[best].0.form <= Form::Pair))
        {
            return Some(self.scalar(token, true).checked());
        }
        let (chosen, reading) = read.remove(best?);
        let Reading::Fits(mut answer) = reading else {
            return Some(Err(self.conflict(self.scope.span_of(chosen.value), ONE_ANSWER)));
        };
        let json = self.view(&answer).json(0);
        let rival = read.iter().find(|(mark, reading)| {
            let span = self.scope.span_of(mark.value);
            let is_later = span.start >= answer.span.end;
            let is_peer =
                mark.role != Role::Mentioned && mark.form.strength() == chosen.form.strength();
            match reading {
                _ if span.contains(&answer.span.start) => false,
                Reading::Fits(other) => {
                    (is_peer || (is_later && (mark.is_on_last_line || mark.form > Form::Score)))
                        && !same_json(&json, &self.view(other).json(0))
                }
                Reading::Several => is_peer,
                Reading::Faulty(_) if mark.form == Form::Boxed && !is_later => {
                    let between =
                        &self.scope.text[span.end.min(answer.span.start)..answer.span.start];
                    is_peer && first_paragraph(between).len() == between.len()
                }
                Reading::Faulty(_) => is_peer && is_later && mark.form > Form::Linked,
                Reading::Nothing => false,
            }
        });
        let rival = rival.map(|(mark, _)| mark.value).or_else(|| self.after_fence(chosen, parts));
        if let Some(rival) = rival {
            return Some(Err(self.conflict(self.scope.span_of(rival), ONE_ANSWER)));
        }
        if !self.is_plain(chosen) {
            answer.taken_by.push(RepairKind::MarkedAnswer);
        }
        Some(Ok(*answer))
    }

    /// Whether it is a fence, or a last line `Answer: X`, for a lone scalar. Those belong to no notation.
    fn is_plain(self, mark: &Mark<'_>) -> bool {
        let line = || last_line(&self.scope.text[..self.scope.span_of(mark.value).end]);
        let is_closing = mark.is_on_last_line && matches!(mark.form, Form::Linked | Form::Colon);
        self.scope.target.sentences
            && (mark.form == Form::Fence
                || (is_closing && (line().contains("answer") || line().contains("Answer"))))
    }

    /// Another value in the prose after a fence, which may be one step of the working.
    fn after_fence(self, chosen: &Mark<'a>, parts: &[&'a str]) -> Option<&'a str> {
        let after = parts.last().filter(|_| chosen.form == Form::Fence)?.rsplit("```").next()?;
        let own = self.view(&self.marked_value(chosen.value)?).json(0);
        let literals = self.scope.literals(after).filter(|(it, _)| !matches!(it, Literal::Null));
        literals.map(|(_, at)| &after[at]).find(|written| {
            self.marked_value(written)
                .is_some_and(|other| !same_json(&own, &self.view(&other).json(0)))
        })
    }
}
