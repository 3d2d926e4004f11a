//! An answer under its type's name, or as the arguments of a tool call.

use super::Search;
use super::wanted::resolved;
use crate::base::text::fold;
use crate::read::tape::{Lexeme, Tape};
use crate::schema::shape::NodeId;

/// What the providers and the chat templates call the arguments.
const ARGUMENTS: [&str; 4] = ["arguments", "parameters", "input", "args"];

impl Search<'_> {
    /// The value under the type's name, or the arguments of a call, if that is what `at` holds.
    pub(super) fn unwrapped(self, tape: Tape<'_>, mut at: usize, in_call: bool) -> Option<usize> {
        let is_title = |token: usize| {
            let title = self.context.shape.title.as_deref();
            title.is_some_and(|title| fold(title) == fold(tape.written(token)))
        };
        if in_call && tape.tokens[at].kind == Lexeme::List && tape.items(at).count() == 1 {
            at += 1;
        }
        if tape.tokens[at].kind != Lexeme::Object {
            return None;
        }
        let mut keys = tape.keys(at);
        if let (Some(only), None) = (keys.next(), keys.next()) {
            let is_any = self.context.shape.root == NodeId::ANY;
            return (is_title(only) && !self.is_own(tape, only) && !is_any).then_some(only + 1);
        }
        let (name, arguments) = call(tape, at)?;
        (in_call || (is_title(name) && !self.is_own(tape, arguments - 1))).then_some(arguments)
    }

    /// Whether the value at `at` calls a tool that is not named for the type, with the type's keys.
    pub(super) fn is_other_call(self, tape: Tape<'_>, at: usize) -> bool {
        call(tape, at).is_some_and(|(_, arguments)| {
            let is_embedded =
                tape.tokens[arguments].kind.is_quoted() && tape.written(arguments).starts_with('{');
            !self.wanted.objects.is_empty()
                && !self.is_own(tape, arguments - 1)
                && (is_embedded || self.declares(tape, arguments, &self.wanted.objects))
        })
    }

    /// Whether the answer itself can have the key at `key`.
    fn is_own(self, tape: Tape<'_>, key: usize) -> bool {
        resolved(self.context.shape, &self.wanted.objects)
            .iter()
            .any(|object| self.context.keeps_key(tape, key, object))
    }
}

/// The name and the arguments, if the value at `at` is an object with only the keys of a tool call.
fn call(tape: Tape<'_>, at: usize) -> Option<(usize, usize)> {
    if tape.tokens[at].kind != Lexeme::Object {
        return None;
    }
    let mut others =
        tape.keys(at).filter(|key| !matches!(tape.written(*key), "name" | "id" | "type"));
    let arguments = others.next().filter(|key| ARGUMENTS.contains(&tape.written(*key)))? + 1;
    let name = tape.member(at, "name").filter(|name| tape.tokens[*name].kind.is_text())?;
    others.next().is_none().then_some((name, arguments))
}
