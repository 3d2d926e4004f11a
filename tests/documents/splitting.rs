use std::ops::Range;

use proptest::prelude::*;
use replyform::documents::Parts;
use replyform::{AskError, AskErrorKind, ErrorKind, Finish, Parser, Quote, Reply};
use serde_json::json;

use crate::spread;

fn parts(document: &str, size: usize, overlap: usize) -> Parts<Vec<Quote>> {
    Parts::new(&Parser::new(), document, size, overlap).unwrap()
}

fn assert_covers(text: &str, ranges: &[Range<usize>], size: usize, overlap: usize) {
    assert!(ranges.iter().all(|range| text[range.clone()].chars().count() <= size));
    // The halves of neighbours can interleave, so each part follows the furthest end so far.
    let end = ranges[1..].iter().fold(ranges[0].end, |end, range| {
        assert!(text[range.start..end].chars().count() >= overlap, "{range:?} after {end}");
        end.max(range.end)
    });
    assert_eq!((ranges[0].start, end), (0, text.len()));
}

proptest! {
    #[test]
    fn parts_cover_any_text_with_the_overlap_even_when_halved(
        text in "x([a-zé語👍]{1,90}|[0-9]{3}|[ \n\x0c.-]{1,4}|\r\n|e\u{301}){0,120}",
        overlap in 0..200_usize,
        new in 60..400_usize,
        halves in any::<bool>(),
    ) {
        let (mut parts, mut ranges) = (parts(&text, overlap + new, overlap), Vec::new());
        while let Some(part) = parts.next_part() {
            if halves {
                parts.reply(part, Reply::new("[").finish(Finish::Truncated));
            }
        }
        ranges.extend(parts.finish().unread().iter().map(|unread| unread.range()));
        assert_covers(&text, &ranges, overlap + new, overlap);
    }
}

#[test]
fn parts_end_between_sentences_and_never_inside_a_split_word_or_a_number() {
    let sentences = "The rent is due. ".repeat(200);
    let mut all = parts(&sentences, 400, 100);
    while let Some(part) = all.next_part() {
        assert!(part.text().starts_with("The") && part.text().ends_with(". "), "{:?}", part.text());
    }
    let words = "a non-\nrefundable 10 000 ".repeat(200);
    let mut all = parts(&words, 300, 50);
    while let Some(part) = all.next_part() {
        let text = part.text().trim();
        assert!(!text.starts_with(['r', '0', '-']) && !text.ends_with(['n', '-']), "{text:?}");
    }
}

#[test]
fn a_reply_that_is_cut_off_halves_its_part_within_a_bound() {
    let document = spread(&["First rule.", "Second rule.", "Third rule."]);
    let run = |most: usize| {
        let (mut parts, mut turns) = (parts(&document, 2000, 20), 0);
        while let Some(part) = parts.next_part() {
            let rules = Vec::from_iter(part.text().split_inclusive('\n').filter_map(|line| {
                line.rsplit(". ").next().filter(|last| last.ends_with("rule.\n")).map(str::trim)
            }));
            let finish = if rules.len() < most { Finish::Complete } else { Finish::Truncated };
            let reply = Reply::new(json!(rules).to_string()).finish(finish);
            parts.reply(part, reply);
            turns += 1;
        }
        (parts.finish(), turns)
    };
    let (extraction, turns) = run(2);
    let found = Vec::from_iter(extraction.value().unwrap().iter().map(|it| &document[it.range()]));
    assert_eq!((found, turns > 1), (vec!["First rule.", "Second rule.", "Third rule."], true));

    let (extraction, turns) = run(0);
    assert_eq!((extraction.unread().len(), turns), (8, 15));
    assert_eq!(extraction.unread()[0].error().parse_error().unwrap().kind(), ErrorKind::Truncated);
}

#[test]
fn a_part_that_fails_or_is_never_given_back_makes_the_result_incomplete() {
    let document = "Pets are allowed. ".to_owned() + &spread(&[]);
    let (mut parts, mut lost) = (parts(&document, 200, 20), Vec::new());
    let mut foreign = self::parts(&document, 200, 20);
    let first = parts.next_part().unwrap();
    parts.reply(first, r#"["Pets are allowed"]"#);
    parts.reply(foreign.next_part().unwrap(), "[]");
    let [second, third] = [(); 2].map(|()| parts.next_part().unwrap());
    lost.extend([second.range(), third.range()]);
    parts.fail(second, AskError::new(AskErrorKind::Timeout, "silent"));
    parts.reply(third, r#"["Not in the text"]"#);
    lost.extend(std::iter::from_fn(|| parts.next_part()).map(|part| part.range()));

    let extraction = parts.finish();
    assert_eq!(Vec::from_iter(extraction.unread().iter().map(|it| it.range())), lost);
    assert_eq!(extraction.unread()[0].error().kind(), AskErrorKind::Timeout);
    assert_eq!(extraction.partial(), &json!([{"text": "Pets are allowed", "start": 0, "end": 16}]));
    let error = extraction.into_value().unwrap_err();
    assert_eq!((error.kind(), error.issues().len()), (ErrorKind::Incomplete, lost.len()));
    assert!(!error.is_retryable() && error.to_string().contains("were not read: timeout: silent"));
}

#[test]
fn a_blank_document_and_sizes_that_cannot_work_are_refused() {
    for (document, size, overlap, cause) in [
        ("\u{c}\n", 500, 0, "no text"),
        ("Rent", 500, 500, "overlap"),
        ("Rent", 0, 0, "at least 60"),
    ] {
        let error = Parts::new(&Parser::<Vec<u8>>::new(), document, size, overlap).unwrap_err();
        assert!(error.kind() == ErrorKind::Input && error.to_string().contains(cause), "{error}");
    }
    assert_eq!(parts("Rent", usize::MAX, usize::MAX / 2).next_part().unwrap().text(), "Rent");
}

#[test]
fn a_blank_part_is_neither_asked_about_nor_unread() {
    let (mut parts, mut asked) = (parts(&format!("Rent{}due", "\n".repeat(2000)), 200, 20), 0);
    while let Some(part) = parts.next_part() {
        asked += 1;
        parts.reply(part, "[]");
    }
    assert!(asked == 2 && parts.finish().value().is_ok(), "{asked}");
}
