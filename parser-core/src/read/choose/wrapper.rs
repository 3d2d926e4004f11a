//! Wrappers that add no meaning: the type's name or a neutral key, a list of one, and a missing only key.

use super::Chooser;
use super::candidate::{Candidate, Rank};
use crate::base::text::fold;
use crate::read::layout::resolved;
use crate::read::notation::Notation;
use crate::read::tape::{Lexeme, Tape, Token};
use crate::schema::shape::{NodeId, Types};
use crate::{Path, RepairKind};

/// How many wrappers are taken off one value.
const MOST_WRAPPERS: usize = 3;

impl<'a> Chooser<'a> {
    /// Moves `candidate` to the value inside its wrappers, unless it fits as it stands.
    pub(super) fn unwrap(self, candidate: &mut Candidate<'a>) {
        let (tape, outer) = (self.tape(candidate), candidate.piece.at);
        if self.context.shape.root == NodeId::ANY {
            return;
        }
        let may_unwrap = self.scope.allowed.notation(Notation::Wrapper);
        let (mut at, mut rank) = (outer, candidate.rank);
        for _ in 0..MOST_WRAPPERS {
            (at, rank) = match (self.under_title(tape, at), self.inside_wrapper(tape, at)) {
                (Some(inner), _) => (inner, rank),
                (None, Some(inner)) if may_unwrap => (inner, rank.max(Rank::Wrapped)),
                _ => break,
            };
        }
        let lacks_key =
            may_unwrap && candidate.piece.position.is_presented() && self.is_only_field(tape, at);
        let root = self.context.shape.root;
        if (at == outer && !lacks_key)
            || self.context.fit(tape, outer, root, &Path::root()).is_some()
        {
            return;
        }
        if lacks_key {
            let tokens = under_implied_key(tape, at);
            (candidate.piece.tokens, at, rank) = (tokens.into(), 0, rank.max(Rank::Wrapped));
        }
        (candidate.piece.at, candidate.rank) = (at, rank);
        if !candidate.taken_by.contains(&RepairKind::Unwrapped) {
            candidate.taken_by.push(RepairKind::Unwrapped);
        }
    }

    fn under_title(self, tape: Tape<'_>, at: usize) -> Option<usize> {
        let title = self.context.shape.title.as_deref()?;
        self.only_foreign_key(tape, at)
            .filter(|key| fold(title) == fold(tape.written(*key)))
            .map(|key| key + 1)
    }

    fn inside_wrapper(self, tape: Tape<'_>, at: usize) -> Option<usize> {
        let target = self.scope.target;
        if tape.tokens[at].kind != Lexeme::List {
            let key = self
                .only_foreign_key(tape, at)
                .filter(|key| !self.is_field(tape, *key, &target.item_objects))?;
            return self.scope.says_nothing(tape.written(key)).then_some(key + 1);
        }
        let mut items = tape.items(at);
        let only =
            items.next().filter(|_| items.next().is_none() && !target.types.meets(Types::LIST))?;
        self.declares(tape, only, &target.objects).then_some(only)
    }

    /// The only key of the object at `at`, if the answer itself cannot have it.
    fn only_foreign_key(self, tape: Tape<'_>, at: usize) -> Option<usize> {
        let mut keys = (tape.tokens[at].kind == Lexeme::Object).then(|| tape.keys(at))?;
        let only = keys.next().filter(|_| keys.next().is_none())?;
        let mut objects = resolved(self.context.shape, &self.scope.target.objects);
        (!objects.any(|object| self.context.keeps_key(tape, only, object))).then_some(only)
    }

    /// Whether the value at `at` is a list, and the answer is an object whose only field is one.
    fn is_only_field(self, tape: Tape<'_>, at: usize) -> bool {
        let is_list = |field| self.context.shape.types(field) & !Types::NULL == Types::LIST;
        // `[none found]` is a remark.
        tape.tokens[at].kind == Lexeme::List
            && self.scope.target.only_field.is_some_and(is_list)
            && tape.items(at).all(|item| tape.tokens[item].kind != Lexeme::Bare)
    }
}

/// The tokens of an object whose only field has the value at `at`.
pub(super) fn under_implied_key(tape: Tape<'_>, at: usize) -> Vec<Token> {
    let span = tape.span(at);
    let (opener, end) =
        (Token::new(Lexeme::Object, span.clone()), Token::new(Lexeme::End, span.end..span.end));
    let mut tokens = tape.regrouped(opener, std::iter::once(at..tape.after(at)), end);
    tokens.insert(1, Token::new(Lexeme::ImpliedKey, span.start..span.start));
    for token in tokens.iter_mut().filter(|token| token.kind.is_container()) {
        token.end += 1;
    }
    tokens
}
