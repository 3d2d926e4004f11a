//! Quotation: a value in a Markdown quote is someone else's.

use super::prose::Prose;
use crate::Error;
use crate::read::layout::sentence::is_quoted_line;

pub(super) fn check(prose: &Prose<'_>) -> Result<(), Error> {
    let text = prose.scope.text;
    if [&prose.first, &prose.last].iter().all(|span| is_quoted_line(&text[..span.start])) {
        let expected = "an answer of your own, not one in a Markdown quote";
        return Err(prose.no_answer(&text[prose.last.clone()], expected));
    }
    Ok(())
}
