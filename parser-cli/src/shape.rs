//! The flags that say what answer is wanted, and the parser that they make.

use std::path::{Path, PathBuf};

use replyform::load::read_document;
use replyform::{Dialect, Error, ErrorKind, Parser, Tools};
use serde_json::Value;

use crate::exit::{Exit, Failure};

/// `--schema`, and the form in which it is asked for.
#[derive(clap::Args)]
pub(crate) struct Shape {
    /// A JSON Schema or a field list, as JSON or YAML
    #[arg(long, value_name = "FILE")]
    schema: PathBuf,
    #[command(flatten)]
    form: Form,
}

impl Shape {
    pub(crate) fn parser(&self) -> Result<Parser<Value>, Error> {
        self.form.load(&self.schema)
    }
}

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Form {
    /// Wrap the answer in {"reason", "assessed", "value"}, so that the model may say it could not look
    #[arg(long)]
    assessed: bool,
    /// Use a provider's encoding of the schema: openai, anthropic, gemini or llamacpp
    #[arg(long)]
    dialect: Option<Dialect>,
}

impl Form {
    pub(crate) fn dialect(self) -> Option<Dialect> {
        self.dialect
    }

    pub(crate) fn load(self, schema: &Path) -> Result<Parser<Value>, Error> {
        self.apply(Parser::from_file(schema)?)
    }

    pub(crate) fn apply(self, mut parser: Parser<Value>) -> Result<Parser<Value>, Error> {
        if self.assessed {
            // The schema carries the convention, so every command has one type of parser.
            parser = Parser::from_schema(parser.assessed().schema())?;
        }
        match self.dialect {
            Some(dialect) => parser.dialect(dialect),
            None => Ok(parser),
        }
    }
}

/// The tools that the JSON or YAML file at `path` defines.
pub(crate) fn load_tools(path: &Path) -> Result<Tools<Value>, Failure> {
    Tools::from_definitions(
        &read_document(path).map_err(|error| Error::new(ErrorKind::Schema, error))?,
    )
    .map_err(|error| {
        Failure::new(Exit::Unusable, ErrorKind::Schema, format_args!("{}: {error}", path.display()))
    })
}
