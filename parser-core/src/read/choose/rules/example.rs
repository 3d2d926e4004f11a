//! Example: in a reply that declines, a value that illustrates or is only mentioned is no answer.

use super::prose::Prose;
use crate::Error;
use crate::read::layout::sentence::{REACH, first_sentence, last_line, last_sentence, tail};
use crate::read::layout::{Cue, Cues};

static ILLUSTRATES: Cues = Cues::new(&[Cue::Illustrates, Cue::Imagines]);
static DECLINES: Cues = Cues::new(&[Cue::Declines]);
static NEGATES: Cues = Cues::new(&[Cue::Negates]);

pub(super) fn check(prose: &Prose<'_>) -> Result<(), Error> {
    let (text, span) = (prose.scope.text, &prose.last);
    let (before, after) = (tail(&text[..span.start], 2 * REACH), &text[span.end..]);
    let lead = last_sentence(prose.lead());
    let has_words = |words: &str| words.contains(char::is_alphabetic);
    let is_in_sentence = || {
        text[span.clone()].ends_with(['}', ']'])
            && !after.starts_with('\n')
            && has_words(last_line(before))
            && has_words(first_sentence(after).split('<').next().unwrap_or_default())
    };
    let declines = || prose.all().any(|part| DECLINES.are_in(part));
    // A refusal has many wordings, but it comes first, it is negative, and no long working follows.
    let opens_with_no = || {
        let opening = prose.before().next().filter(|part| part.len() <= REACH);
        opening.is_some_and(|part| NEGATES.are_in(first_sentence(part.trim_ascii_start())))
    };
    let strongest = ILLUSTRATES.all(lead).map(|(cue, _)| cue == Cue::Illustrates).max();
    if (strongest.is_some() && opens_with_no())
        || ((strongest == Some(true) || is_in_sentence()) && declines())
    {
        return Err(prose.no_answer(lead, "the real answer, not an example of one"));
    }
    Ok(())
}
