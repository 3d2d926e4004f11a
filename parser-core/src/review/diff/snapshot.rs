//! Holds a type against its committed schema file.

use std::path::Path;

use crate::{Error, Parser, Structured};

const UPDATE: &str = "REPLYFORM_UPDATE_SCHEMAS";

/// For a test: asserts that the schema of `T` is the one in the file at `path`. Needs the feature `load`.
///
/// The two are compared by [`Parser::diff`], so the file's layout does not matter. Nothing is written
/// unless the environment has `REPLYFORM_UPDATE_SCHEMAS=1`; then a file that is missing or different
/// is written as JSON. Under `cargo test`, a relative path starts at the package's folder.
///
/// ```no_run
/// # type Invoice = Vec<u32>;
/// replyform_core::assert_schema::<Invoice>("schemas/invoice.json");
/// ```
///
/// # Panics
/// If the file is missing or unusable, or if anything has changed. The message lists each change
/// with its [`Impact`](crate::Impact).
#[track_caller]
pub fn assert_schema<T: Structured>(path: impl AsRef<Path>) {
    let path = path.as_ref();
    let parser = match Parser::<T>::try_new() {
        Ok(parser) => parser,
        Err(error) => panic!("the schema of the type is unusable: {error}"),
    };
    let Some(difference) = difference(&parser, path) else { return };
    assert!(
        std::env::var_os(UPDATE).is_some_and(|value| value == "1"),
        "{difference}\nTo write the file from the type, run the test with {UPDATE}=1."
    );
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    if let Err(error) =
        folder.and_then(|()| std::fs::write(path, format!("{:#}\n", parser.schema())))
    {
        panic!("{}", Error::schema_at(path.display(), error));
    }
}

fn difference<T>(parser: &Parser<T>, path: &Path) -> Option<String> {
    match Parser::from_file(path).and_then(|committed| committed.diff(parser)) {
        Ok(changes) if changes.is_empty() => None,
        Ok(changes) => {
            let heading = Error::schema_at(path.display(), "the type no longer has this schema");
            Some(changes.iter().fold(heading.to_string(), |all, one| format!("{all}\n  {one}")))
        }
        Err(error) => Some(error.to_string()),
    }
}
