//! What one row asks about.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use replyform_core::{Attachment, Error, Question};
use serde_json::Value;

use super::header::same_name;

/// A text to ask about, with any attachments. A string converts. One from a
/// [`Table`](super::Table) also has the cells of its row.
#[derive(Clone, Debug, Default)]
pub struct Input {
    pub(crate) text: String,
    attachments: Vec<Attached>,
    pub(crate) line: usize,
    pub(crate) cells: Vec<(Arc<str>, Value)>,
}

/// A file is read only when its row's turn comes.
#[derive(Clone, Debug)]
enum Attached {
    Ready(Attachment),
    File(PathBuf),
    Url(String),
}

impl Input {
    /// An input of text alone.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Sends an image or a PDF with the text.
    #[must_use]
    pub fn attach(mut self, attachment: Attachment) -> Self {
        self.attachments.push(Attached::Ready(attachment));
        self
    }

    /// The text that the model is given.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line of its file on which the row starts, or 0 if it is from no file.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Each column's name, with the row's cell. Those of CSV and TSV are all text.
    pub fn cells(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.cells.iter().map(|(name, cell)| (&**name, cell))
    }

    /// The cell of a column, whose name may differ in case.
    pub fn cell(&self, column: &str) -> Option<&Value> {
        let exact = self.cells().find(|(name, _)| *name == column);
        exact.or_else(|| self.cells().find(|(name, _)| same_name(name, column))).map(|it| it.1)
    }

    pub(super) fn of_cells(line: usize, cells: Vec<(Arc<str>, Value)>) -> Self {
        Self { line, cells, ..Self::default() }
    }

    /// Attaches a URL, or a file whose path starts from `folder`.
    pub(crate) fn attach_named(&mut self, name: &str, folder: &Path) {
        self.attachments.push(match name.contains("://") {
            true => Attached::Url(name.to_owned()),
            false => Attached::File(folder.join(name)),
        });
    }

    pub(crate) fn has_attachments(&self) -> bool {
        !self.attachments.is_empty()
    }

    pub(crate) fn attachments(&self) -> Result<Vec<Attachment>, Error> {
        let read = |attached: &Attached| match attached {
            Attached::Ready(attachment) => Ok(attachment.clone()),
            Attached::File(path) => Attachment::from_path(path),
            Attached::Url(url) => Attachment::from_url(url, None),
        };
        self.attachments.iter().map(read).collect()
    }

    pub(crate) fn attached_to(&self, question: Question) -> Result<Question, Error> {
        Ok(self.attachments()?.into_iter().fold(question, Question::attach))
    }
}

impl From<String> for Input {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<&String> for Input {
    fn from(text: &String) -> Self {
        Self::new(text)
    }
}

impl From<&str> for Input {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

/// For an iterator that can fail, such as a [`Table`](super::Table) or the lines of a file.
impl<I: Into<Input>, E> TryFrom<Result<I, E>> for Input {
    type Error = E;

    fn try_from(read: Result<I, E>) -> Result<Self, E> {
        read.map(Into::into)
    }
}
