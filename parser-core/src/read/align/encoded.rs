//! Turns a dialect's stand-ins back into the maps, tuples, values and absent fields that they stand for.

use serde::de::IgnoredAny;

use super::{Aligner, Host, Trail};
use crate::base::digits::Digits;
use crate::base::text::trim;
use crate::read::align::cells::{Cell, CellKind};
use crate::read::notation::Stop;
use crate::read::notation::json::{Lone, Scanner, lone_scalar};
use crate::read::tape::{Lexeme, Tape, Token};
use crate::schema::shape::{Encoding, Kind, NodeId, Signs};
use crate::{ErrorKind, IssueCode, RepairKind};

impl Aligner<'_> {
    pub(super) fn encoded(&mut self, at: usize, form: Encoding, wire: NodeId, trail: &Trail<'_>) {
        if let Encoding::Text(inner) = form {
            return self.json_text(at, inner, trail);
        }
        let (start, faults) = (self.out.aligned.cells.len(), self.out.log.faults);
        self.value(at, wire, trail);
        if self.out.log.faults > faults || self.has_given_up() {
            return;
        }
        match form {
            Encoding::Pairs(integer_keys) => self.pairs(at, start, wire, integer_keys, trail),
            Encoding::Text(_) => {}
            Encoding::Positions | Encoding::Wrapped => {
                let values = self.field_values(start, wire);
                self.out.aligned.cells.truncate(start + usize::from(form == Encoding::Positions));
                self.out.aligned.cells.extend(values.iter().flatten());
                if form == Encoding::Positions {
                    self.out.aligned.close(start, CellKind::List, values.len());
                }
            }
        }
    }

    /// A string that holds the JSON text of a value of `inner`.
    fn json_text(&mut self, at: usize, inner: NodeId, trail: &Trail<'_>) {
        let (start, strict) = (self.out.aligned.cells.len(), self.context.options.strict);
        let expected = || "a string that holds the JSON text of one whole value".to_owned();
        if !self.lexeme(at).is_quoted() {
            // Where no grammar holds it to a string, a model may write the value itself.
            self.out.log.conversions += 1;
            return if strict {
                self.reject(IssueCode::Type, at, trail, expected)
            } else {
                self.value(at, inner, trail)
            };
        }
        let Some(decoded) = self.decoded(at, trail) else {
            return self.push(CellKind::Null, 0, at);
        };
        let (text, is_json) =
            (trim(&decoded), serde_json::from_str::<IgnoredAny>(&decoded).is_ok());
        let (text, tokens, repair) = if text.starts_with(['{', '[']) {
            let mut scanner =
                Scanner::new(self.context.options.max_depth.saturating_sub(trail.depth()), false);
            let scanned =
                scanner.begin(text, 0).and_then(|()| scanner.scan(text, self.context.shape));
            if scanned == Err(Stop::TooDeep) {
                self.out.log.kind = Some(ErrorKind::Limit);
            }
            let tokens = if is_json {
                Some(scanner.tokens).filter(|_| scanned.is_ok())
            } else {
                self.container_in(text, trail)
            };
            (text, tokens, RepairKind::EmbeddedJson)
        } else if is_json {
            let token = match lone_scalar(text, 0..text.len()) {
                Lone::Scalar(token) => token,
                _ => Token { quote: 1, ..Token::new(Lexeme::Escaped, 0..text.len()) },
            };
            (text, Some(vec![token]), RepairKind::EmbeddedJson)
        } else {
            // Words that lack their inner quotes are a string. `True` or `1,000` may be meant as either.
            let is_words = !text.starts_with('\'')
                && !text.contains(['"', '{', '['])
                && Digits::parse(text).is_none()
                && (text.is_empty()
                    || !matches!(lone_scalar(text, 0..text.len()), Lone::Scalar(token) if !token.kind.is_text()));
            let token = Token::new(Lexeme::Verbatim, 0..decoded.len());
            (&*decoded, is_words.then(|| vec![token]), RepairKind::BareValue)
        };
        let Some(tokens) = tokens.filter(|_| is_json || self.convert(repair, at, trail)) else {
            return self.reject(IssueCode::Syntax, at, trail, expected);
        };
        let level = self.host.as_ref().map_or(0, |host| host.level);
        let host = Host { text: self.reply(), span: self.span(at), level };
        self.value_of(Tape::new(text, &tokens), Some(host), inner, trail);
        if self.out.aligned.cells[start].tag == CellKind::Null {
            self.out.aligned.cells[start] = Cell::stated_null(self.start(at));
        }
    }

    fn pairs(
        &mut self,
        at: usize,
        start: usize,
        wire: NodeId,
        integer_keys: Option<Signs>,
        trail: &Trail<'_>,
    ) {
        let Kind::List(list) = self.context.shape.kind(wire) else { return };
        let pairs: Vec<_> =
            self.out.aligned.inside(start).map(|pair| self.field_values(pair, list.item)).collect();
        self.out.aligned.cells.truncate(start + 1);
        for (index, pair) in pairs.iter().enumerate() {
            let key = self.out.aligned.cells.len();
            self.out.aligned.cells.extend(&pair[0]);
            if let Some(signs) = integer_keys {
                let name = self.view().text(key).into_owned();
                self.out.aligned.cells.truncate(key);
                self.integer_key(at, &name, signs, &trail.index(index));
                self.out.aligned.cells[key].at = pair[0][0].at;
            }
            self.out.aligned.cells.extend(&pair[1]);
        }
        self.out.aligned.close(start, CellKind::Object, pairs.len());
        self.drop_repeats(start, trail);
        let distinct = self.out.aligned.cells[start].count();
        self.check_length(at, list.length, distinct, "key", trail);
    }

    /// The cells of each field of the object at cell `index`, in the order of `node`'s fields.
    fn field_values(&self, index: usize, node: NodeId) -> Vec<Vec<Cell>> {
        let (view, cells) = (self.view(), &self.out.aligned.cells);
        let fields = self.context.shape.object(node).into_iter().flat_map(|object| &object.fields);
        let values = fields
            .filter_map(|field| view.aligned.keys(index).find(|key| view.text(*key) == field.name));
        values.map(|key| cells[key + 1..][..cells[key + 1].size()].to_vec()).collect()
    }

    /// Takes out of the object just closed at `start` each `null` that stands for a field left out.
    #[cold]
    pub(super) fn drop_absent(&mut self, start: usize) {
        let aligned = &self.out.aligned;
        let absent: Vec<usize> =
            aligned.keys(start).filter(|key| aligned.cells[key + 1].is_absent()).collect();
        if !absent.is_empty() {
            self.out.aligned.remove_members(start, &absent);
        }
    }
}
