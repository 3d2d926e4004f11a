//! Lists, values of any type, and containers that were written inside a string.

use std::sync::LazyLock;

use super::number::ANY_NUMBER;
use super::{Aligner, Host, Trail};
use crate::base::digits::Digits;
use crate::base::text::trim;
use crate::read::align::cells::CellKind;
use crate::read::notation::NOTHING_LEFT_OUT;
use crate::read::notation::json::ends_list_early;
use crate::read::tape::{Lexeme, Tape, Token};
use crate::schema::shape::{Kind, Length, List, NodeId, Object, Rest, Text};
use crate::{IssueCode, RepairKind};

/// How many strings deep JSON is looked for. Each level is aligned afresh for each union branch.
const DEEPEST_EMBEDDING: usize = 2;

static ANY_OBJECT: LazyLock<Object> =
    LazyLock::new(|| Object::new(Vec::new(), Rest::Values(NodeId::ANY)));

impl Aligner<'_> {
    pub(super) fn list(&mut self, at: usize, list: &List, trail: &Trail<'_>) {
        let (start, end) = (self.open(at), self.tape.tokens[at].end as usize);
        let (mut item, mut count, mut has_quoted) = (at + 1, 0, None);
        let mut last_two = [at; 2];
        while item < end && !self.has_given_up() {
            last_two = [last_two[1], item];
            match list.at(count) {
                // The fault in the length says all there is to say of surplus items.
                NodeId::NEVER if !list.length.allows(count + 1) => {
                    self.push(CellKind::Null, 0, item)
                }
                node if self.lexeme(item) == Lexeme::Bare => {
                    self.bare_item(at, item, node, &mut has_quoted, &trail.index(count));
                }
                node => self.value(item, node, &trail.index(count)),
            }
            (item, count) = (self.tape.after(item), count + 1);
        }
        self.out.aligned.close(start, CellKind::List, count);
        if count > list.prefix.len() + 1
            && matches!(self.context.shape.kind(list.item), Kind::Text(_))
            && !self.context.options.strict
            && let [Some(previous), Some(last)] =
                last_two.map(|it| self.lexeme(it).is_quoted().then(|| self.tape.written(it)))
            && ends_list_early(previous, last)
        {
            let expected = || NOTHING_LEFT_OUT.to_owned();
            self.fault(IssueCode::Placeholder, last_two[1], &trail.index(count - 1), expected);
        }
        self.check_length(at, list.length, count, "item", trail);
    }

    #[inline]
    pub(super) fn check_length(
        &mut self,
        at: usize,
        length: Length,
        count: usize,
        unit: &str,
        trail: &Trail<'_>,
    ) {
        if !length.allows(count) {
            self.fault(IssueCode::Length, at, trail, || {
                format!("{} (it has {count})", length.describe(unit).unwrap_or_default())
            });
        }
    }

    pub(super) fn any(&mut self, at: usize, trail: &Trail<'_>) {
        match self.lexeme(at) {
            Lexeme::Object => self.object(at, &ANY_OBJECT, trail),
            Lexeme::List => self.list(
                at,
                &List {
                    prefix: Vec::new(),
                    item: NodeId::ANY,
                    length: Length::default(),
                    unique: false,
                },
                trail,
            ),
            Lexeme::Null => self.push(CellKind::Null, 0, at),
            Lexeme::True | Lexeme::False => self.boolean(at, trail),
            // No float was asked for, and a long id that lost its last digits would be another id.
            Lexeme::Integer if would_be_rounded(self.tape.written(at)) => {
                self.reject(IssueCode::Range, at, trail, || {
                    "an integer of at most 64 bits, or its digits in a string".to_owned()
                });
            }
            Lexeme::Integer | Lexeme::Float => self.number(at, &ANY_NUMBER, trail),
            Lexeme::Bare => self.any_bare(at, trail),
            _ => self.text(at, NodeId::ANY, &Text::default(), trail),
        }
    }

    fn any_bare(&mut self, at: usize, trail: &Trail<'_>) {
        let written = self.tape.written(at);
        let unsigned = written.trim_start_matches(['-', '+']);
        // Leading zeros belong to a code, and would be lost from a number.
        let is_code = matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..]);
        if matches!(unsigned, "NaN" | "nan" | "Infinity" | "inf")
            || (!is_code && Digits::parse(written).is_some())
        {
            self.number(at, &ANY_NUMBER, trail);
        } else {
            self.text(at, NodeId::ANY, &Text::default(), trail);
        }
    }

    /// A value of the wrong type for the container at `id`, unless it is a string that holds one.
    #[cold]
    pub(super) fn embedded(&mut self, at: usize, id: NodeId, trail: &Trail<'_>) {
        let level = self.host.as_ref().map_or(0, |host| host.level);
        if !self.lexeme(at).is_quoted() || level == DEEPEST_EMBEDDING {
            return self.mismatch(at, id, trail);
        }
        let Some(decoded) = self.decoded(at, trail) else {
            return self.push(CellKind::Null, 0, at);
        };
        // Some servers encode a call's arguments twice.
        let decoded = serde_json::from_str::<String>(&decoded).map_or(decoded, Into::into);
        let text = trim(&decoded);
        let is_wanted =
            |tokens: &Vec<Token>| self.context.shape.types(id).meets(tokens[0].kind.types());
        let tokens = self.container_in(text, trail).filter(is_wanted);
        let Some(tokens) = tokens.filter(|_| self.convert(RepairKind::EmbeddedJson, at, trail))
        else {
            return self.mismatch(at, id, trail);
        };
        let host = Host { text: self.reply(), span: self.span(at), level: level + 1 };
        self.value_of(Tape::new(text, &tokens), Some(host), id, trail);
    }
}

/// Whether a `Value` can hold the integer `written` neither in 64 bits nor as a float with the same digits.
fn would_be_rounded(written: &str) -> bool {
    let as_float = || {
        written.parse().ok().and_then(serde_json::Number::from_f64).map(|float| Digits::of(&float))
    };
    written.len() > 18
        && written.parse::<i64>().is_err()
        && written.parse::<u64>().is_err()
        && !as_float()
            .zip(Digits::parse(written))
            .is_some_and(|(float, exact)| float.compare(&exact).is_eq())
}
