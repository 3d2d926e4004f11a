//! A value that was aligned with the shape, and the account of how it was read.

use std::borrow::Cow;
use std::ops::Range;

use super::Chooser;
use crate::read::align::Alignment;
use crate::read::align::cells::View;
use crate::read::layout::Layout;
use crate::read::tape::{Tape, Token};
use crate::{Error, Path, Repair, RepairKind};

pub(crate) struct Chosen<'a> {
    pub alignment: Alignment,
    pub(super) tokens: Cow<'a, [Token]>,
    pub(super) span: Range<usize>,
    /// How it was taken from the reply, beyond leaving out the text around it.
    pub taken_by: Vec<RepairKind>,
}

impl Chosen<'_> {
    pub(super) fn checked(self) -> Result<Self, Error> {
        if self.alignment.fits() { Ok(self) } else { Err(self.alignment.into_error()) }
    }
}

impl<'a> Chooser<'a> {
    pub(crate) fn view(self, answer: &'a Chosen<'_>) -> View<'a> {
        self.context.view(&answer.alignment, Tape::new(self.scope.text, &answer.tokens))
    }

    /// Every repair that `answer` took, in the order of the text.
    pub(crate) fn repairs(self, answer: &Chosen<'_>, layout: &Layout) -> Vec<Repair> {
        let (text, scanned) = (self.scope.text, layout.scanner.repairs.iter().flatten());
        let mut scanned: Vec<_> =
            scanned.filter(|(_, span)| answer.span.contains(&span.start)).collect();
        scanned.sort_by_key(|(_, span)| span.start);
        let mut places: Vec<_> =
            scanned.iter().map(|(_, span)| (span.clone(), Path::root())).collect();
        if !places.is_empty() {
            self.view(answer).place(0, &Path::root(), &mut places);
        }
        let placed = scanned.iter().zip(places);
        let mut repairs: Vec<Repair> =
            placed.map(|((kind, _), (span, path))| Repair::new(*kind, path, span)).collect();
        for around in [0..answer.span.start, answer.span.end..text.len()] {
            if !text[around.clone()].trim_ascii().is_empty() {
                repairs.push(Repair::new(RepairKind::SurroundingText, Path::root(), around));
            }
        }
        repairs.extend(
            answer
                .taken_by
                .iter()
                .map(|kind| Repair::new(*kind, Path::root(), answer.span.clone())),
        );
        repairs.extend(answer.alignment.repairs.iter().cloned());
        repairs.sort_by_key(|repair| repair.span().start);
        repairs
    }
}
