//! Labels: the values of an `enum` or a `const`.

use serde_json::Value;

use super::{Aligner, Trail};
use crate::base::digits::Digits;
use crate::base::text::trim;
use crate::read::align::cells::CellKind;
use crate::read::tape::Lexeme;
use crate::schema::shape::{Labels, Match, NodeId, is_type_name};
use crate::{ErrorKind, IssueCode, RepairKind};

/// Which label a value names.
pub(super) enum Named {
    /// Its index, and the repair that it takes, if any.
    Label(usize, Option<RepairKind>),
    Several,
    None,
}

impl Aligner<'_> {
    #[inline]
    pub(super) fn label(&mut self, at: usize, labels: &Labels, trail: &Trail<'_>) {
        if matches!(self.lexeme(at), Lexeme::Verbatim | Lexeme::Bare) {
            let written = self.tape.written(at);
            if let Some(Match::Exact(_)) = labels.names.exact(written.as_bytes()) {
                return self.push_text(written.into(), at);
            }
        }
        match self.named(at, labels, trail) {
            Named::Label(index, repair)
                if repair.is_none_or(|kind| self.convert(kind, at, trail)) =>
            {
                match &labels.all[index].value {
                    Value::String(text) => self.push_owned(text.clone(), at),
                    Value::Bool(stated) => self.push(CellKind::Bool, (*stated).into(), at),
                    other => self.out.aligned.push_json(other.clone(), self.start(at)),
                }
            }
            named => self.reject_label(at, labels, &named, trail),
        }
    }

    #[cold]
    pub(super) fn reject_label(
        &mut self,
        at: usize,
        labels: &Labels,
        named: &Named,
        trail: &Trail<'_>,
    ) {
        if matches!(named, Named::Several) {
            self.escalate(ErrorKind::Ambiguous);
        }
        let found = self.word(at).unwrap_or_default();
        self.reject(IssueCode::Label, at, trail, || labels.describe(found));
    }

    /// An exact match wins; then another spelling, if only one label has it; then the catch-all.
    pub(super) fn named(&mut self, at: usize, labels: &Labels, trail: &Trail<'_>) -> Named {
        let lexeme = self.lexeme(at);
        if lexeme == Lexeme::Verbatim
            && let Some(Match::Exact(index)) = labels.names.exact(self.tape.written(at).as_bytes())
        {
            return Named::Label(index, None);
        }
        let exact =
            |index: Option<usize>| index.map_or(Named::None, |index| Named::Label(index, None));
        if lexeme.is_container() {
            let stated = self.trial(
                |aligner| aligner.value(at, NodeId::ANY, trail),
                |aligner, cell| aligner.view().json(cell),
            );
            return exact(stated.and_then(|stated| labels.position(&stated)));
        }
        let text = match lexeme {
            Lexeme::Escaped | Lexeme::OverEscaped => {
                match self.tape.unescape(at, self.context.options.strict, |_, _| {}) {
                    Ok(text) => text.into(),
                    Err(_) => return Named::None,
                }
            }
            _ => std::borrow::Cow::Borrowed(self.tape.written(at)),
        };
        let as_scalar = || {
            let number = Digits::parse(trim(&text)).and_then(|it| labels.position_of_number(&it));
            number.or_else(|| labels.position(&self.spelt_boolean(at)?.into()))
        };
        if !lexeme.is_text()
            && let Some(index) = as_scalar()
        {
            return Named::Label(index, None);
        }
        let respelt = |index| Named::Label(index, Some(RepairKind::LabelSpelling));
        match labels.names.find(&text) {
            // JSON's own `null` says that there is no value, whatever the labels are called.
            _ if lexeme == Lexeme::Null && text == "null" => Named::None,
            Match::Exact(index) if lexeme.is_text() => Named::Label(index, None),
            Match::Alias(index) if lexeme.is_text() && !self.context.options.strict => {
                Named::Label(index, None)
            }
            Match::Exact(index) | Match::Alias(index) | Match::Folded(index) => respelt(index),
            Match::Several => Named::Several,
            Match::None if !lexeme.is_text() || (lexeme == Lexeme::Bare && is_type_name(&text)) => {
                Named::None
            }
            Match::None => match (as_scalar(), labels.other) {
                (Some(index), _) => respelt(index),
                (None, Some(other)) => Named::Label(other, Some(RepairKind::OtherLabel)),
                (None, None) => Named::None,
            },
        }
    }
}
