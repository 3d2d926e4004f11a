//! Text with no type of its own, as a tag or YAML holds it. The schema says what it is.

use super::number::{groups_thousands, whole_short_number};
use super::{Aligner, Host, Trail};
use crate::base::digits::Digits;
use crate::base::text::trim;
use crate::read::notation::json::{Scanner, plain_scalar};
use crate::read::tape::{Lexeme, Tape, Token};
use crate::schema::shape::{Kind, NodeId, Types};
use crate::{ErrorKind, IssueCode};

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
            (Kind::Any, None) if is_loose_number(text) => {
                vec![Token::new(Lexeme::Bare, 0..text.len())]
            }
            (Kind::Any, None) if is_foreign_number(text) => {
                self.escalate(ErrorKind::Ambiguous);
                self.reject(IssueCode::Type, at, trail, || {
                    "a number in decimal digits, or text in quotes".to_owned()
                });
                return true;
            }
            (Kind::Labels(_), _) if self.is_label(text, id) => return false,
            (Kind::Text(_), _) => {
                // In a union, a branch that takes `5` or `[1]` as JSON wins over the one for text.
                let is_json =
                    scalar.is_some() || is_loose_number(text) || text.starts_with(['{', '[']);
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

/// Whether `text` is a number to YAML or Python, though not to JSON: `.5`, `+3` or `1_000`.
/// Leading zeros make a code, and a plus before many digits a telephone number.
fn is_loose_number(text: &str) -> bool {
    let is_code = matches!(text.trim_start_matches(['-', '+']).as_bytes(), [b'0', b'0'..=b'9', ..]);
    let is_telephone = text.starts_with('+') && text.len() > 7 && !text.contains('.');
    let is_grouped = text.split('_').skip(1).all(|group| group.len() == 3);
    !(is_code || is_telephone || text.contains(',')) && is_grouped && Digits::parse(text).is_some()
}

/// Whether `text` is a number that JSON has no way to write, or writes in other digits: `0x1F` or `.inf`.
fn is_foreign_number(text: &str) -> bool {
    let text = text.trim_start_matches(['-', '+']);
    let is_in = |prefix, radix| {
        text.strip_prefix(prefix).is_some_and(|digits| u64::from_str_radix(digits, radix).is_ok())
    };
    is_in("0x", 16)
        || is_in("0o", 8)
        || [".inf", ".nan"].iter().any(|it| text.eq_ignore_ascii_case(it))
}
