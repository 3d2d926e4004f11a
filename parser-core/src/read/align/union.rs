//! Picks the branch of a union: the tag decides; else a branch that fits unconverted; among those,
//! one that drops no key. Branches that tie must give equal JSON. A branch never wins by dropping a
//! field of another.

use super::cells::{About, CellKind};
use super::label::Named;
use super::serde_order::{self, Foreseen, MOST_READINGS};
use super::{Aligner, Context, Trail};
use crate::base::json::same_json;
use crate::read::notation::json::plain_scalar;
use crate::read::tape::{Lexeme, Tape};
use crate::schema::shape::{Kind, Match, NodeId, Repr, Shape, Tag, Types, Union};
use crate::{ErrorKind, Issue, IssueCode, Path, Segment};

/// Unions within unions, at one place and down the value together. It bounds the stack.
const MOST_NESTED: usize = 600;

#[derive(Clone, Copy)]
pub(super) enum Choice {
    /// The index of the branch.
    Branch(usize),
    Several,
    /// What fits would drop a field of the branch at this index, which does not fit.
    Faulty(usize),
    None,
}

/// A branch that fits.
struct Fit {
    index: usize,
    /// Whether it drops another's field, converts, and meets undeclared keys. The least is the best.
    rank: [bool; 3],
    /// The branch whose field it drops.
    robbed: Option<usize>,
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
            Choice::Faulty(index) => self.faulty_branch(at, id, union.branches[index], trail),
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
                self.push(CellKind::Null, 0, at);
            }
            None => return false,
        }
        true
    }

    fn choose(&mut self, at: usize, union: &Union, trail: &Trail<'_>) -> Choice {
        let (mut fits, own) = (Vec::new(), self.branch_for_number(at, union));
        for (index, branch) in union.branches.iter().enumerate() {
            if own.is_some() && matches!(self.context.shape.kind(*branch), Kind::Text(_)) {
                continue;
            }
            let fit = |aligner: &Self, _| aligner.fit(union, index, trail);
            match self.trial(|aligner| aligner.value(at, *branch, trail), fit) {
                // It is the value as written, so any other that fits as well is the same.
                Some(Fit { rank: [false, false, false], .. }) => return Choice::Branch(index),
                fit => fits.extend(fit),
            }
        }
        match own {
            Some(index) if fits.is_empty() => Choice::Faulty(index),
            _ => self.best(at, union, fits, trail),
        }
    }

    /// A branch that takes numbers such as the one at `at`. A number that breaks its bounds is no text.
    fn branch_for_number(&self, at: usize, union: &Union) -> Option<usize> {
        let lexeme = match self.lexeme(at) {
            Lexeme::Untyped => plain_scalar(self.tape.written(at).trim_ascii())?,
            lexeme => lexeme,
        };
        let takes_it = |branch: &NodeId| match self.context.shape.kind(*branch) {
            Kind::Number(number) => {
                lexeme == Lexeme::Integer || !matches!(number.repr, Repr::Integer { .. })
            }
            Kind::Labels(labels) => labels.types.meets(Types::NUMBER),
            _ => false,
        };
        (lexeme.types() == Types::NUMBER).then(|| union.branches.iter().position(takes_it))?
    }

    /// How well the branch at `index` has just fitted.
    fn fit(&self, union: &Union, index: usize, trail: &Trail<'_>) -> Fit {
        let (log, shape) = (&self.out.log, self.context.shape);
        let robbed = log.dropped.iter().find_map(|path| {
            let steps = Vec::from_iter(path.segments().skip(trail.depth()));
            let owns = |rival: &usize| declares(shape, union.branches[*rival], &steps);
            (0..union.branches.len()).filter(|rival| *rival != index).find(owns)
        });
        Fit { index, robbed, rank: [robbed.is_some(), log.conversions > 0, log.undeclared > 0] }
    }

    fn best(&mut self, at: usize, union: &Union, mut fits: Vec<Fit>, trail: &Trail<'_>) -> Choice {
        let best = fits.iter().map(|fit| fit.rank).min();
        fits.retain(|fit| Some(fit.rank) == best);
        let Some((first, others)) = fits.split_first() else { return Choice::None };
        let chosen = first.robbed.map_or(Choice::Branch(first.index), Choice::Faulty);
        if others.is_empty() || self.context.options.strict {
            return chosen;
        }
        let mut json = |index: usize| {
            self.trial(
                |aligner| aligner.value(at, union.branches[index], trail),
                |aligner, cell| aligner.view().json(cell),
            )
            .unwrap_or_default()
        };
        let reading = json(first.index);
        if others.iter().all(|other| same_json(&reading, &json(other.index))) {
            chosen
        } else {
            Choice::Several
        }
    }

    fn branch(&mut self, at: usize, union: &Union, index: usize, trail: &Trail<'_>) {
        let start = self.out.aligned.cells.len();
        self.value(at, union.branches[index], trail);
        if self.context.shape.typed && index > 0 && !self.has_given_up() {
            self.ensure_serde_agrees(at, &union.branches[..index], start, trail);
        }
    }

    fn ensure_serde_agrees(
        &mut self,
        at: usize,
        earlier: &[NodeId],
        start: usize,
        trail: &Trail<'_>,
    ) {
        match serde_order::foresee(self.view(), earlier, start) {
            Foreseen::Passed => {
                for key in serde_order::lost_by_an_alias(self.view(), earlier, start) {
                    self.doubt(About::Variant, at, &key, at);
                }
            }
            Foreseen::Taken => {
                self.escalate(ErrorKind::Ambiguous);
                let expected = "a value that only one variant takes (serde would read this as an earlier untagged variant than the one that it fits)";
                self.fault(IssueCode::Conflict, at, trail, || expected.to_owned());
            }
            Foreseen::TooSlow => {
                self.out.log.kind = Some(ErrorKind::Limit);
                self.fault(IssueCode::Union, at, trail, || {
                    format!("fewer levels of untagged variants (serde would read this over {MOST_READINGS} times; a tag avoids that)")
                });
            }
        }
    }

    #[cold]
    fn faulty_branch(&mut self, at: usize, id: NodeId, branch: NodeId, trail: &Trail<'_>) {
        let (shape, faults) = (self.context.shape, self.out.log.faults);
        // A trial has failed already, and each further one would double the time at every level.
        if !self.out.log.quiet {
            self.value(at, branch, trail);
        } else {
            self.push(CellKind::Null, 0, at);
        }
        if self.out.log.faults == faults {
            self.fault(IssueCode::Union, at, trail, || shape.describe(id));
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

/// Whether `steps` lead from `id` to a declared field.
pub(super) fn declares(shape: &Shape, id: NodeId, steps: &[&Segment]) -> bool {
    let mut here = vec![id];
    for (count, step) in (1..).zip(steps) {
        let inner = |id: NodeId| match (shape.kind(id), step) {
            (Kind::List(list), Segment::Index(index)) => Some(list.at(*index)),
            (Kind::Object(object), Segment::Key(key)) => {
                let field = object.names.find(key).index().map(|index| object.fields[index].node);
                field.or(object.rest.values().filter(|_| count < steps.len()))
            }
            _ => None,
        };
        let forms = here.into_iter().flat_map(|id| shape.alternatives(id));
        here = forms.filter_map(inner).collect();
        here.sort();
        here.dedup();
    }
    !here.is_empty()
}
