//! The tool calls that a text holds, and their arguments as a parser reads them.

use std::collections::HashMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::compiled::Compiled;
use super::stream::Utf8Buffer;
use crate::outcome::quotes::Quotes;
use crate::outcome::report::Account;
use crate::read::{Arguments, CallReader, Input, Marks, Offered, Options};
use crate::schema::shape::Shape;
use crate::{Error, ErrorKind, Issue, IssueCode, Parser, Path, Reply, Report};

/// Finds the calls of a set of tools in a text, whole or as it arrives.
#[derive(Clone)]
pub(crate) struct CallFinder {
    by_name: HashMap<String, Arc<Compiled>>,
    marks: Arc<Marks>,
    any: &'static Shape,
    /// Those of the first tool, whose limits hold for the whole text.
    options: Options,
}

impl Offered for CallFinder {
    fn shape(&self, name: &str) -> Option<&Shape> {
        self.by_name.get(name)?.shape().ok()
    }

    fn any(&self) -> &Shape {
        self.any
    }
}

impl CallFinder {
    pub(crate) fn new<'a, T: 'a>(
        tools: impl IntoIterator<Item = (&'a str, &'a Parser<T>)>,
        marks: Arc<Marks>,
    ) -> Result<Self, Error> {
        let (any, mut tools) = (Parser::<Value>::shared(), tools.into_iter().peekable());
        let options = tools.peek().map_or(any.options, |(_, parser)| parser.options);
        let by_name = tools.map(|(name, it)| (name.to_owned(), Arc::clone(&it.compiled))).collect();
        Ok(Self { by_name, marks, any: any.compiled.shape()?, options })
    }

    /// Reads all of `text`. `may_lack_opener` says that a chat template may have opened its reasoning.
    pub(crate) fn read(&self, text: &str, may_lack_opener: bool) -> Result<CallReader, Error> {
        self.ensure_within_limit(text.len())?;
        let mut reader = CallReader::default();
        reader.has_reasoned = !may_lack_opener;
        self.read_on(&mut reader, text, true);
        Ok(reader)
    }

    /// Adds `bytes` to `text`, and reads as far as that decides.
    pub(crate) fn push(
        &self,
        reader: &mut CallReader,
        text: &mut Utf8Buffer,
        bytes: &[u8],
    ) -> Result<(), Error> {
        self.ensure_within_limit(text.len().saturating_add(bytes.len()))?;
        let pushed = text.push(bytes);
        self.read_on(reader, text.text(), false);
        pushed
    }

    pub(crate) fn read_on(&self, reader: &mut CallReader, text: &str, is_whole: bool) {
        let max_depth = self.options.max_depth;
        reader.read(Input { text, is_whole, marks: &self.marks, tools: self, max_depth });
    }

    fn ensure_within_limit(&self, bytes: usize) -> Result<(), Error> {
        if bytes <= self.options.max_bytes {
            return Ok(());
        }
        Err(Parser::<Value>::shared().clone().max_bytes(self.options.max_bytes).too_long())
    }
}

impl<T: DeserializeOwned> Parser<T> {
    /// The report of a call's `arguments`, which point into the text of `reply`.
    pub(crate) fn report_arguments(
        &self,
        reply: &Reply<'_>,
        arguments: &Arguments,
    ) -> Result<Report<T>, Error> {
        let Arguments::Tape(notation, tape) = arguments else { return self.report_json(reply) };
        if self.options.strict || !self.allowed.notation(*notation) {
            return Err(Error::new(ErrorKind::Malformed, "the arguments must be written in JSON"));
        }
        let source = self.source(reply.source_text());
        let context = self.chooser(reply.text(), source.as_ref(), true)?.context;
        let report = tape.aligned(reply.text(), context, |view, repairs| {
            let quotes = source.clone().map(|source| Quotes { source, all: view.quotes() });
            let account = Account { json: view.json(0), repairs, spans: view.spans(0), quotes };
            // Deserializing moves text out of the view, so it comes last.
            let value = view.deserialize(0, &Path::root())?;
            Ok(Report::new(value, self.options.max_issues, || account))
        })?;
        report.check(|value, findings| self.checks.iter().for_each(|check| check(value, findings)))
    }

    fn report_json(&self, arguments: &Reply<'_>) -> Result<Report<T>, Error> {
        let is_no_object = |it: &Issue| it.code() == IssueCode::Type && *it.path() == Path::root();
        match self.report(arguments) {
            // A lone key such as `name` was taken for a wrapper, though it is the key that is at fault.
            Err(error) if error.issues().iter().any(is_no_object) => {
                self.clone().notations([]).report(arguments)
            }
            report => report,
        }
    }
}
