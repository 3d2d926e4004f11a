//! Answers that are marked as judges and exam takers mark them: `Verdict: A`, `答案：B`, `\boxed{5}`, `[[C]]`.

use super::words::{
    AFTER_SAMPLE, BEFORE_MARK, BEFORE_SAMPLE, DENIALS, EDGE_MARKS, RETRACTIONS, SUPPOSITIONS,
    after_any, has_any,
};
use super::{Frame, Said, Scope, first_line, head, last_line, resolved, tail};
use crate::base::text::trim;
use crate::read::notation::tag::tag_at;

/// How far a marked answer and its sentence are followed, in bytes. It keeps the time linear.
const REACH: usize = 200;

/// What may stand around a marked value without changing it.
const WRAPPINGS: [(&str, &str); 15] = [
    ("[[", "]]"),
    ("**", "**"),
    ("*", "*"),
    ("$$", "$$"),
    ("$", "$"),
    ("\\(", "\\)"),
    ("\\[", "\\]"),
    ("\\boxed{", "}"),
    ("\\text{", "}"),
    ("\\textbf{", "}"),
    ("\\mathrm{", "}"),
    ("(", ")"),
    ("[", "]"),
    ("（", "）"),
    ("【", "】"),
];

impl Scope<'_> {
    pub(super) fn add_marked(self, parts: &[&str], all: &mut Vec<Said>) {
        let (Some(first), Some(last)) = (parts.first(), parts.last()) else { return };
        let (first_end, last_start) =
            (self.span_of(first_line(first)).end, self.span_of(last_line(last)).start);
        let retracted_to = parts
            .iter()
            .rev()
            .find_map(|part| last_retraction(part))
            .map_or(0, |rest| self.span_of(rest).start);
        let marked = |frame, value: &str| {
            let is_retracted = self.span_of(value).start < retracted_to && frame != Frame::Inner;
            self.said(if is_retracted { Frame::Hedged } else { frame }, &self.marked_forms(value))
        };
        for part in parts {
            let mut from = 0;
            while let Some((word, span)) = self.target.marks(self.shape).find(part, from) {
                from = span.end;
                let Some((value, is_linked)) =
                    value_after_mark(&part[..span.start], &part[span.end..])
                else {
                    continue;
                };
                let is_last = self.span_of(value).start >= last_start;
                let is_edge = is_last || self.span_of(part).start + span.start < first_end;
                let frame = match EDGE_MARKS.contains(&word) && !self.is_own_name(word) {
                    _ if is_linked && !is_last => Frame::Inner,
                    true if is_edge => Frame::Edge,
                    true => Frame::Inner,
                    false => Frame::Mark,
                };
                all.push(marked(frame, value));
            }
            let mut above = "";
            for line in part.lines().map(trim).filter(|line| !line.is_empty()) {
                let is_denied = above.ends_with([':', '：']) && is_hedged(above);
                if line.len() < REACH / 2
                    && line.contains(char::is_alphabetic)
                    && !is_denied
                    && !line.contains(['[', '\\'])
                {
                    let frame = if self.span_of(line).start >= last_start {
                        Frame::LastLine
                    } else {
                        Frame::Inner
                    };
                    all.push(self.said(frame, &self.plain_forms(line.trim_end_matches('。'))));
                }
                above = line;
            }
        }
        let paragraph =
            last.rsplit("\n\n").next().unwrap_or(last).rsplit("\r\n\r\n").next().unwrap_or(last);
        for (at, _) in paragraph.match_indices("\\boxed{").chain(paragraph.match_indices("[[")) {
            let Some(value) = boxed(head(&paragraph[at..], REACH)) else { continue };
            let (before, after) = (&paragraph[..at], &paragraph[at + value.len()..]);
            let is_supposed =
                after_any(after.trim_start_matches(['"', ' ']), SUPPOSITIONS).is_some();
            let is_stated = !(is_supposed
                || is_hedged(before)
                || is_sample(before, after)
                || is_operand(before, after));
            all.push(marked(if is_stated { Frame::Boxed } else { Frame::Hedged }, value));
        }
    }

    fn is_own_name(self, word: &str) -> bool {
        let fields = resolved(self.shape, &self.target.objects).flat_map(|object| &object.fields);
        fields
            .map(|field| &field.name)
            .chain(&self.target.names)
            .any(|name| name.eq_ignore_ascii_case(word))
    }

    /// `value` whole, then as far as a tag, then as far as a full stop, each with less and less around it.
    fn marked_forms(self, value: &str) -> Vec<&str> {
        let is_tag = |at: &usize| tag_at(value, *at).is_ok_and(|tag| tag.is_some());
        let untagged = &value
            [..value.match_indices('<').map(|(at, _)| at).find(is_tag).unwrap_or(value.len())];
        let first = untagged.split(". ").next().and_then(|first| first.split(['。', '．']).next());
        // A line below the mark may open a numbered list, and a second choice or more digits may follow the stop.
        let is_on_own_line =
            self.text[..self.span_of(value).start].trim_end_matches(' ').ends_with('\n');
        let is_whole = |first: &&str| {
            let after = untagged[first.len()..].trim_start_matches(['.', '。', '．']);
            let is_letter = trim(after).len() == 1 && after.ends_with(char::is_uppercase);
            !(is_letter
                || after.starts_with(char::is_numeric)
                || after_any(trim(after), &["or", "或"]).is_some())
                && (!is_on_own_line || trim(after).is_empty())
        };
        let mut forms = Vec::new();
        for mut form in [value, untagged].into_iter().chain(first.filter(is_whole)) {
            loop {
                forms.extend(self.plain_forms(form));
                let bare = trim(trim(form).trim_end_matches(['.', '。']));
                let inner = WRAPPINGS
                    .iter()
                    .find_map(|(opener, closer)| bare.strip_prefix(opener)?.strip_suffix(closer));
                // Round or square brackets around a number may be an accountant's minus, or a citation.
                let is_numbered = |inner: &&str| {
                    bare.starts_with(['(', '[']) && inner.starts_with(|c: char| c.is_ascii_digit())
                };
                match inner.filter(|inner| bare.starts_with("[[") || !is_numbered(inner)) {
                    Some(inner) => form = trim(inner),
                    None => break,
                }
            }
        }
        forms
    }
}

/// The value that the mark between `before` and `after` gives, and whether only a verb links them.
fn value_after_mark<'a>(before: &str, after: &'a str) -> Option<(&'a str, bool)> {
    let is_bracketed = before.ends_with('<') && after.starts_with('>');
    if is_bracketed {
        let (value, _) = head(&after[1..], REACH).split_once("</")?;
        return Some((trim(value), false))
            .filter(|(value, _)| !value.is_empty() && !is_hedged(before));
    }
    let mut lead =
        tail(before, REACH).rsplit(['\n', '.', ',', ';', '!', '。', '，', '；', '>']).next()?;
    loop {
        lead = lead.trim_start_matches(|c: char| c.is_whitespace() || "#*_-[【\"".contains(c));
        match after_any(lead, BEFORE_MARK) {
            Some(rest) => lead = rest,
            None if lead.is_empty() && !is_hedged(before) => break,
            None => return None,
        }
    }
    let rest = after.trim_start_matches(['*', '_', '"', ' ']);
    let closed = rest.strip_prefix([']', '】']).map(|rest| rest.trim_start_matches(['*', ' ']));
    let linked = after_any(rest, &["is"]);
    let joined = linked.or(closed).or(after_any(rest, &["为", "是", "应为", "选"]));
    let is_heading =
        rest.starts_with(['\n', '\r']) && last_line(tail(before, REACH)).starts_with(['#', '*']);
    let rest = joined.unwrap_or(rest).trim_start_matches(' ');
    let rest =
        rest.strip_prefix([':', '：']).or(joined.map(|_| rest)).or(is_heading.then_some(rest))?;
    // The emphasis of `**Verdict:**` closes after its colon.
    let rest = rest
        .strip_prefix("**")
        .filter(|rest| !rest.starts_with(char::is_alphanumeric))
        .unwrap_or(rest);
    let value = trim(first_line(head(rest.trim_start(), REACH)));
    (!value.is_empty()).then_some((value, linked.is_some()))
}

/// Whether the sentence that `before` ends in only supposes or illustrates what follows.
fn is_hedged(before: &str) -> bool {
    let line = last_line(tail(before, REACH)).replace("e.g. ", "e.g ");
    let sentence = line
        .rsplit(". ")
        .next()
        .unwrap_or_default()
        .rsplit(['。', '！'])
        .next()
        .unwrap_or_default();
    // A denial earlier in the sentence is of another option: `A is wrong, so the answer is B`.
    let clause = sentence.rsplit([',', '，', ';', '；']).next().unwrap_or_default();
    has_any(sentence, SUPPOSITIONS) || has_any(clause, DENIALS)
}

/// Whether the box between `before` and `after` only shows what an answer would look like.
fn is_sample(before: &str, after: &str) -> bool {
    let before = tail(before, REACH).trim_end_matches(|c| " $\"`*\\(".contains(c));
    let after = head(after, REACH).trim_start_matches(|c| " $\"`*\\(),".contains(c));
    // `\boxed{5}, for example when n is 2` goes on to illustrate something else.
    let ends = |rest: &str| rest.is_empty() || rest.starts_with(['.', ')', '\r', '\n']);
    BEFORE_SAMPLE.iter().any(|words| before.ends_with(words))
        || after_any(after, AFTER_SAMPLE).is_some_and(ends)
}

/// Whether the box between `before` and `after` holds only a part of an expression.
fn is_operand(before: &str, after: &str) -> bool {
    let (before, after) = (before.trim_end_matches(' '), after.trim_start_matches(' '));
    before.ends_with(['+', '/', '^'])
        || before.ends_with("\\times")
        || after.starts_with(['+', '/', '^', '%', '='])
        || ["\\%", "\\sqrt", "\\pi", "\\times", "\\cdot", "\\frac"]
            .iter()
            .any(|command| after.starts_with(command))
}

/// The `\boxed{..}` or `[[..]]` that `text` starts with, unless it is empty.
fn boxed(text: &str) -> Option<&str> {
    let mut depth = 0;
    let (end, _) = text.char_indices().find(|(_, c)| {
        depth += i32::from(matches!(c, '{' | '[')) - i32::from(matches!(c, '}' | ']'));
        depth == 0 && matches!(c, '}' | ']')
    })?;
    Some(&text[..=end]).filter(|boxed| !matches!(*boxed, "\\boxed{}" | "[[]]"))
}

/// The text from the last sentence on that takes something back.
fn last_retraction(part: &str) -> Option<&str> {
    let starts = part
        .rmatch_indices(['\n', '.', '。', '>'])
        .map(|(at, stop)| part[at + stop.len()..].trim_start_matches([' ', '*']));
    starts.into_iter().find(|sentence| after_any(sentence, RETRACTIONS).is_some())
}
