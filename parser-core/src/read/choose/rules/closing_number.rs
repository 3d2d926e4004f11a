//! Closing number: the answer has one number, and the reply's last sentence has only others.

use super::prose::Prose;
use crate::Error;
use crate::read::layout::sentence::{last_line, last_sentence};
use crate::read::layout::{Amount, Cue, Cues, Literal};

static DENIES: Cues = Cues::new(&[Cue::Denies]);

pub(super) fn check(prose: &Prose<'_>) -> Result<(), Error> {
    let Some(part) = prose.after().last().map(str::trim_ascii_end) else { return Ok(()) };
    let line = last_line(part);
    if !line.bytes().fold(false, |found, byte| found | byte.is_ascii_digit() | (byte == 0xef)) {
        return Ok(());
    }
    let words = line.trim_end_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '%' | ']'));
    let sentence = last_sentence(words);
    let start = prose.scope.span_of(sentence).start;
    let asks_or_exclaims = line[words.len()..].contains(['?', '!', '？', '！']);
    // The sentence that gives the answer is free to hold other numbers.
    if asks_or_exclaims || start == prose.last.end || is_item(line) {
        return Ok(());
    }
    let amount_of = |(literal, at): (_, std::ops::Range<usize>)| match literal {
        Literal::Number(amount) if !amount.readings().is_empty() => Some((amount, at)),
        _ => None,
    };
    let mut stated = prose.scope.stated(sentence).filter_map(amount_of).peekable();
    if stated.peek().is_none() {
        return Ok(());
    }
    let leaves = prose.answer.leaves();
    let [only] = leaves.numbers.as_slice() else { return Ok(()) };
    let Some(only) = Amount::of(only) else { return Ok(()) };
    let has_other = stated.any(|(amount, _)| !leaves.has(Literal::Number(amount)));
    let has_ours = prose.scope.stated(sentence).filter_map(amount_of).any(|(amount, at)| {
        // `a loss of 3` is -3, and `408, not 404` does not give 404.
        let signed = Amount { is_negative: amount.is_negative || only.is_negative, ..amount };
        (signed.may_equal(only) || signed.rounds(only))
            && !DENIES.end(
                sentence[..at.start].trim_end_matches(|c: char| !c.is_alphabetic() && c != ','),
            )
    });
    if has_other && !has_ours {
        return Err(prose.conflict(sentence, "one answer, with no other number as the last word"));
    }
    Ok(())
}

/// Whether `line` is a row of a table, or an item of a list that works nothing out.
fn is_item(line: &str) -> bool {
    let line = line.trim_ascii_start();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered =
        unnumbered.len() < line.len() && [". ", ") "].iter().any(|it| unnumbered.starts_with(it));
    let is_listed = is_numbered || ["- ", "* ", "• ", "|"].iter().any(|it| line.starts_with(it));
    is_listed && !line.contains('=')
}
