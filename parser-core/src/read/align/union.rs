//! Picks the branch of a union: the tag decides; else a branch that fits unconverted; among those,
//! one that drops no key. Branches that tie must give equal JSON.

use super::label::Named;
use super::{Aligner, Context, Trail};
use crate::base::json::same_json;
use crate::read::tape::{Lexeme, Tape};
use crate::schema::shape::{Match, NodeId, Tag, Types, Union};
use crate::{ErrorKind, Issue, IssueCode, Path};

/// Unions within unions, at one place and down the value together. It bounds the stack.
const MOST_NESTED: usize = 600;

#[derive(Clone, Copy)]
pub(super) enum Choice {
    /// The index of the branch.
    Branch(usize),
    Several,
    None,
}

/// What one member of an object says about the branch of a tagged union.
pub(crate) enum Tagged {
    NotTheTag,
    Branch(NodeId),
    Undecided,
}

impl Context<'_> {
    pub(crate) fn tagged(self, tape: Tape<'_>, key: usize, tag: &Tag) -> Tagged {
        let mut aligner = Aligner::new(self, tape);
        if !aligner.is_tag(key, tag) {
            return Tagged::NotTheTag;
        }
        match aligner.named(key + 1, &tag.labels, &Trail::root(&Path::root())) {
            Named::Label(index, _) => Tagged::Branch(tag.branches[index]),
            Named::Several | Named::None => Tagged::Undecided,
        }
    }
}

impl Aligner<'_> {
    pub(super) fn union(&mut self, at: usize, id: NodeId, union: &Union, trail: &Trail<'_>) {
        if let Some(tag) = &union.tag
            && self.lexeme(at) == Lexeme::Object
            && self.by_tag(at, tag, trail)
        {
            return;
        }
        if self.unions_entered == MOST_NESTED {
            self.out.log.kind = Some(ErrorKind::Limit);
            return self.reject(IssueCode::Union, at, trail, || {
                format!("a value within at most {MOST_NESTED} nested unions")
            });
        }
        self.unions_entered += 1;
        let choice =
            self.choices.get(&(at, id)).copied().unwrap_or_else(|| self.choose(at, union, trail));
        if self.out.log.quiet {
            self.choices.insert((at, id), choice);
        }
        match choice {
            Choice::Branch(index) => self.branch(at, union, index, trail),
            Choice::Several => {
                self.escalate(ErrorKind::Ambiguous);
                self.reject(IssueCode::Conflict, at, trail, || {
                    "a value that fits only one of the allowed forms".to_owned()
                });
            }
            Choice::None => self.no_branch(at, id, union, trail),
        }
        self.unions_entered -= 1;
    }

    #[inline]
    fn is_tag(&self, key: usize, tag: &Tag) -> bool {
        let found = self.tape.text_of(key).map_or(Match::None, |name| tag.names.find(&name));
        matches!(found, Match::Exact(_)) || (found != Match::None && !self.context.options.strict)
    }

    /// Whether the tag settled the matter, one way or the other.
    #[inline]
    fn by_tag(&mut self, at: usize, tag: &Tag, trail: &Trail<'_>) -> bool {
        let exact = self.tape.keys(at).find(|key| self.is_written_as(*key, &tag.key));
        let key = exact.or_else(|| self.tape.keys(at).find(|key| self.is_tag(*key, tag)));
        match key.filter(|key| tag.required || self.lexeme(key + 1) != Lexeme::Null) {
            Some(key) => match self.named(key + 1, &tag.labels, trail) {
                Named::Label(index, _) => self.value(at, tag.branches[index], trail),
                named => self.reject_label(key + 1, &tag.labels, &named, &trail.key(&tag.key)),
            },
            None if tag.required => {
                self.report(|aligner| {
                    let path = trail.key(&tag.key).path();
                    Issue::mismatch(
                        IssueCode::MissingField,
                        path,
                        aligner.span(at),
                        &tag.labels.describe(""),
                        "no such key",
                    )
                });
                self.push(crate::read::align::cells::CellKind::Null, 0, at);
            }
            None => return false,
        }
        true
    }

    fn choose(&mut self, at: usize, union: &Union, trail: &Trail<'_>) -> Choice {
        let mut best = ((true, true), Vec::new());
        for (index, branch) in union.branches.iter().enumerate() {
            let rank = |aligner: &Self, _| {
                (aligner.out.log.conversions > 0, aligner.out.log.undeclared > 0)
            };
            match self.trial(|aligner| aligner.value(at, *branch, trail), rank) {
                // It is the value as written, so any other that fits as well is the same.
                Some((false, false)) => return Choice::Branch(index),
                Some(rank) if rank < best.0 => best = (rank, vec![index]),
                Some(rank) if rank == best.0 => best.1.push(index),
                _ => {}
            }
        }
        let Some((first, others)) = best.1.split_first() else { return Choice::None };
        if others.is_empty() || self.context.options.strict {
            return Choice::Branch(*first);
        }
        let mut json = |index: usize| {
            self.trial(
                |aligner| aligner.value(at, union.branches[index], trail),
                |aligner, cell| aligner.view().json(cell),
            )
            .unwrap_or_default()
        };
        let reading = json(*first);
        if others.iter().all(|other| same_json(&reading, &json(*other))) {
            Choice::Branch(*first)
        } else {
            Choice::Several
        }
    }

    fn branch(&mut self, at: usize, union: &Union, index: usize, trail: &Trail<'_>) {
        let start = self.out.aligned.cells.len();
        self.value(at, union.branches[index], trail);
        if self.context.shape.typed
            && !self.has_given_up()
            && super::serde_order::any_takes(self.view(), &union.branches[..index], start)
        {
            self.escalate(ErrorKind::Ambiguous);
            let expected = "a value that only one variant takes (serde would read this as an earlier untagged variant than the one that it fits)";
            self.fault(IssueCode::Conflict, at, trail, || expected.to_owned());
        }
    }

    /// Reports the faults of the branch that was plainly meant, or else lists what is allowed.
    #[cold]
    fn no_branch(&mut self, at: usize, id: NodeId, union: &Union, trail: &Trail<'_>) {
        let (context, tape, types) = (self.context, self.tape, self.lexeme(at).types());
        if !self.out.log.quiet && self.out.log.kind != Some(ErrorKind::Limit) {
            let known_keys = |branch: NodeId| match context
                .shape
                .object(branch)
                .filter(|_| types == Types::OBJECT)
            {
                Some(object) => tape
                    .keys(at)
                    .filter(|key| context.field_at(tape, *key, object).is_some())
                    .count(),
                None => 0,
            };
            let same_type =
                union.branches.iter().filter(|branch| context.shape.types(**branch).meets(types));
            let mut likeness: Vec<(usize, NodeId)> =
                same_type.map(|branch| (known_keys(*branch), *branch)).collect();
            likeness.sort();
            match likeness[..] {
                [(_, meant)] => return self.value(at, meant, trail),
                [.., (next, _), (most, meant)] if most > next => {
                    return self.value(at, meant, trail);
                }
                _ => {}
            }
        }
        self.reject(IssueCode::Union, at, trail, || context.shape.describe(id));
    }
}
