//! Example: in a reply that declines, a value that illustrates or is only mentioned is no answer.

use super::prose::Prose;
use crate::Error;
use crate::read::layout::sentence::{REACH, first_sentence, last_line, last_sentence, tail};
use crate::read::layout::{Cue, Cues};

static ILLUSTRATES: Cues = Cues::new(&[Cue::Illustrates]);
static DECLINES: Cues = Cues::new(&[Cue::Declines]);

pub(super) fn check(prose: &Prose<'_>) -> Result<(), Error> {
    let (text, span) = (prose.scope.text, &prose.last);
    let (before, after) = (tail(&text[..span.start], 2 * REACH), &text[span.end..]);
    let lead = last_sentence(without_opening(before));
    let has_words = |words: &str| words.contains(char::is_alphabetic);
    let is_in_sentence = || {
        text[span.clone()].ends_with(['}', ']'])
            && !after.starts_with('\n')
            && has_words(last_line(before))
            && has_words(first_sentence(after).split('<').next().unwrap_or_default())
    };
    if (ILLUSTRATES.are_in(lead) || is_in_sentence()) && prose.all().any(|it| DECLINES.are_in(it)) {
        return Err(prose.no_answer(lead, "the real answer, not an example of one"));
    }
    Ok(())
}

/// `before` without the fence, the tag and the punctuation that lead from its last words to the value.
fn without_opening(before: &str) -> &str {
    let mut before = before.trim_ascii_end();
    let line = last_line(before).trim_ascii_start();
    if line.starts_with("```") || (line.starts_with('<') && line.ends_with('>')) {
        before = &before[..before.len() - line.len()];
    }
    before.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '：')
}
