//! Text with no type of its own, as a tag or YAML holds it. The schema says what it is.

use super::number::{groups_thousands, whole_short_number};
use super::{Aligner, Host, Trail};
use crate::base::text::trim;
use crate::read::notation::json::{Scanner, plain_scalar};
use crate::read::tape::{Lexeme, Tape, Token};
use crate::schema::shape::{Kind, NodeId, Types};

impl Aligner<'_> {
    /// Aligns the untyped token at `at` as the JSON that it spells, unless `id` may want the text itself.
    #[inline(never)]
    pub(super) fn retyped(&mut self, at: usize, id: NodeId, trail: &Trail<'_>) -> bool {
        let (written, node) = (self.tape.written(at), &self.context.shape[id]);
        match &node.kind {
            Kind::Text(_) if self.unions_entered == 0 => return false,
            Kind::Number(number) if node.checks.is_empty() && !groups_thousands(written) => {
                if let Some((kind, bits)) = whole_short_number(written, number) {
                    self.push(kind, bits, at);
                    return true;
                }
            }
            _ => {}
        }
        let text = trim(written);
        let scalar = plain_scalar(text).filter(|_| !groups_thousands(text));
        let is_blank =
            |inner| text.is_empty() && !self.context.shape.types(inner).meets(Types::TEXT);
        let tokens = match (&node.kind, scalar) {
            (Kind::Nullable(inner), Some(Lexeme::Null)) if !self.is_label(text, *inner) => {
                vec![Token::new(Lexeme::Null, 0..text.len())]
            }
            (Kind::Nullable(inner), _) if is_blank(*inner) => vec![Token::new(Lexeme::Null, 0..0)],
            (Kind::Labels(_), _) if self.is_label(text, id) => return false,
            (Kind::Text(_), _) => {
                // In a union, a branch that takes `5` or `[1]` as JSON wins over the one for text.
                let is_json = scalar.is_some() || text.starts_with(['{', '[']);
                self.out.log.conversions += usize::from(is_json);
                return false;
            }
            (Kind::Nullable(_) | Kind::Union(_) | Kind::Fallible(_) | Kind::Encoded { .. }, _) => {
                return false;
            }
            (_, Some(kind)) => vec![Token::new(kind, 0..text.len())],
            (_, None) => match self.container_in(text, trail) {
                Some(tokens) => tokens,
                None => return false,
            },
        };
        let level = self.host.as_ref().map_or(0, |host| host.level);
        let host = Host { text: self.reply(), span: self.span(at), level };
        self.value_of(Tape::new(text, &tokens), Some(host), id, trail);
        true
    }

    pub(super) fn is_label(&self, text: &str, id: NodeId) -> bool {
        matches!(self.context.shape.kind(id), Kind::Labels(labels) if labels.names.find(text).index().is_some())
    }

    /// The tokens of the list or object that is all of `text`.
    pub(super) fn container_in(&self, text: &str, trail: &Trail<'_>) -> Option<Vec<Token>> {
        let mut scanner =
            Scanner::new(self.context.options.max_depth.saturating_sub(trail.depth()), false);
        let is_whole = text.starts_with(['{', '['])
            && scanner.begin(text, 0).and_then(|()| scanner.scan(text, self.context.shape)).is_ok()
            && scanner.at == text.len();
        let tape = Tape::new(text, &scanner.tokens);
        // `"[not given]"` is a remark, not a list.
        let is_remark = || {
            tape.tokens[0].kind == Lexeme::List
                && tape.items(0).any(|item| tape.tokens[item].kind == Lexeme::Bare)
        };
        (is_whole && !is_remark()).then_some(scanner.tokens)
    }
}
