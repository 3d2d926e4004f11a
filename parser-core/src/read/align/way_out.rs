//! Tells a model that says "not stated" from one that made a mistake.

use super::union::declares;
use super::{Aligner, Trail};
use crate::base::text::fold;
use crate::read::tape::Lexeme;
use crate::schema::shape::{Kind, NONE_OF_THESE, NodeId, Number, Shape};
use crate::{Issue, IssueCode, Path, Segment};

/// Whether `word` is a way out, or repeats the remark that explains one.
pub(crate) fn is_way_out(word: &str) -> bool {
    let word = fold(word);
    ["null", "not stated", NONE_OF_THESE].iter().any(|way| fold(way) == word)
}

impl Aligner<'_> {
    /// Looks again at the fault that the scalar at `at` gave as a value of `id`.
    #[cold]
    pub(super) fn review_fault(&mut self, at: usize, id: NodeId, trail: &Trail<'_>) {
        let (shape, Some(word)) = (self.context.shape, self.word(at)) else { return };
        let is_way_out = self.lexeme(at) == Lexeme::Null || is_way_out(word);
        let (span, Some(issue)) = (self.span(at), self.out.log.issues.last_mut()) else { return };
        if is_way_out && shape.way_out(id).is_some() {
            *issue = Issue::not_stated(trail.path(), span, &shape.describe(id), word);
        } else if let (IssueCode::Range, Kind::Number(number)) = (issue.code(), shape.kind(id)) {
            issue.bound.0 = word.parse().ok().map(|found| (found, nearest_allowed(number, found)));
        }
    }

    /// Reports each path that the list at `at` names. `holder` is the object that has the list.
    #[cold]
    pub(super) fn unstated_paths(&mut self, at: usize, holder: usize, trail: &Trail<'_>) {
        let (shape, tape) = (self.context.shape, self.tape);
        let items = match self.lexeme(at) {
            Lexeme::List => tape.items(at).collect(),
            Lexeme::Null => Vec::new(),
            _ => vec![at],
        };
        for item in items {
            let path = Path::from(tape.text_of(item).unwrap_or_default().into_owned());
            // Models also list the optional fields that they rightly left empty.
            if is_declared(shape, &path) && self.is_empty_at(holder, &path) {
                continue;
            }
            self.report(|aligner| {
                let (span, found) = (aligner.span(item), &tape.text[tape.span(item)]);
                Issue::not_stated(path.under(&trail.path()), span, "a value", found)
            });
        }
    }

    fn is_empty_at(&self, holder: usize, path: &Path) -> bool {
        let found = path.segments().try_fold(holder, |at, step| match (self.lexeme(at), step) {
            // The path may spell a key otherwise than the object does.
            (Lexeme::Object, Segment::Key(key)) => self.tape.member(at, key).or_else(|| {
                let mut keys = self.tape.keys(at);
                Some(keys.find(|it| fold(self.tape.written(*it)) == fold(key))? + 1)
            }),
            (Lexeme::List, Segment::Index(index)) => self.tape.items(at).nth(*index),
            _ => None,
        });
        found.is_none_or(|at| match self.lexeme(at) {
            Lexeme::List => self.tape.items(at).next().is_none(),
            other => other == Lexeme::Null,
        })
    }
}

fn is_declared(shape: &Shape, path: &Path) -> bool {
    declares(shape, shape.root, &Vec::from_iter(path.segments()))
}

fn nearest_allowed(number: &Number, found: f64) -> f64 {
    let (least, most) = match number.is_integer() {
        true => (*number.integers.start() as f64, *number.integers.end() as f64),
        false => (*number.floats.start(), *number.floats.end()),
    };
    found.max(least).min(most)
}
