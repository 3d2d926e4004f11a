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
        let found = match labels.names.find(&text) {
            Match::Folded(index)
                if labels.all[index]
                    .value
                    .as_str()
                    .is_some_and(|label| is_other_unit(trim(&text), label)) =>
            {
                Match::None
            }
            found => found,
        };
        match found {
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

/// Whether two spellings, of which one is in mixed case, are different units: `MW` and `mW`, `Mb` and `MB`.
fn is_other_unit(written: &str, label: &str) -> bool {
    const UNITS: [&str; 23] = [
        "a", "ah", "b", "bit", "bps", "bq", "cal", "ev", "f", "g", "h", "hz", "j", "l", "m", "n",
        "pa", "s", "sv", "v", "va", "w", "wh",
    ];
    let is_mixed =
        |text: &str| text.contains(char::is_lowercase) && text.contains(char::is_uppercase);
    let ([prefix, unit, ..], [own_prefix, own_unit, ..]) = (written.as_bytes(), label.as_bytes())
    else {
        return false;
    };
    let symbol =
        label.get(1..).unwrap_or_default().split('/').next().unwrap_or_default().to_lowercase();
    // Milli or mega, pico or peta; and a bit or a byte.
    let is_other_prefix = b"mMpP".contains(prefix)
        && prefix != own_prefix
        && (UNITS.contains(&symbol.as_str()) || symbol == "ω");
    let is_other_size = b"kKmMgGtTpP".contains(prefix)
        && unit != own_unit
        && matches!(symbol.as_str(), "b" | "bps");
    (is_mixed(written) || is_mixed(label)) && (is_other_prefix || is_other_size)
}
