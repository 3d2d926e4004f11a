//! Text as words and numbers, without the differences of spelling that do not change a value.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::numbers;
use crate::base::source::COUNTS;

const SMALL: &str = "a an and are as at be by for from in is it its of on or s that the to was \
    were with st nd rd th";
const MONTHS: &str =
    "january february march april may june july august september october november december";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Word {
    digest: u64,
    pub is_number: bool,
}

pub(super) fn digest(of: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    hasher.finish()
}

impl Word {
    fn number(whole: &str, fraction: &str) -> Self {
        let digits = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
        Self { digest: digest(digits), is_number: true }
    }

    fn of_letters(word: &str) -> Self {
        let is_month = |name: &str| {
            name == word || (word.len() == 3 || word == "sept") && name.starts_with(word)
        };
        let month = MONTHS.split(' ').position(is_month).map(|at| at + 1);
        match month.or_else(|| COUNTS.split(' ').position(|name| name == word)) {
            Some(number) => Self::number(&number.to_string(), ""),
            None => {
                Self { digest: digest(word.strip_suffix('s').unwrap_or(word)), is_number: false }
            }
        }
    }
}

/// The words of a leaf. `null`, `[]` and `{}` have none.
pub(super) fn of_leaf(leaf: &Value) -> Vec<Word> {
    match leaf {
        Value::String(text) => of_text(text, |_| {}),
        // JSON writes 0.0000001 with an exponent, and a source does not.
        Value::Number(number) if number.is_f64() => {
            of_text(&number.as_f64().unwrap_or_default().to_string(), |_| {})
        }
        Value::Number(_) | Value::Bool(_) => of_text(&leaf.to_string(), |_| {}),
        _ => Vec::new(),
    }
}

/// In lower case, and without accents.
pub(super) fn folded(text: &str) -> String {
    text.nfkd().filter(|c| !is_combining_mark(*c)).flat_map(char::to_lowercase).collect()
}

/// `also` gets the other readings of a number such as `1.250`.
fn of_text(text: &str, mut also: impl FnMut(Word)) -> Vec<Word> {
    let plain = folded(text);
    let (mut words, mut small, mut rest) = (Vec::new(), Vec::new(), plain.as_str());
    while let Some((start, first)) = rest.char_indices().find(|(_, c)| c.is_alphanumeric()) {
        rest = &rest[start..];
        let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
        let end = match first {
            '0'..='9' => until(|c| !matches!(c, '0'..='9' | '.' | ',')),
            _ if stands_alone(first) => first.len_utf8(),
            _ => until(|c| !c.is_alphanumeric() || c.is_ascii_digit() || stands_alone(c)),
        };
        let word = &rest[..end];
        if first.is_ascii_digit() {
            add_numbers(word.trim_end_matches(['.', ',']), &mut words, &mut also);
            for reading in numbers::readings(rest) {
                let (whole, fraction) = reading.split_once('.').unwrap_or((&reading, ""));
                also(Word::number(whole, fraction));
            }
        } else if word.len() <= 4 && SMALL.split(' ').any(|it| it == word) {
            also(Word::of_letters(word));
            small.push(Word::of_letters(word));
        } else {
            words.push(Word::of_letters(word));
        }
        rest = &rest[end..];
    }
    if words.is_empty() { small } else { words }
}

/// Thai, Chinese and Japanese put no space between words.
fn stands_alone(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{9fff}')
}

/// `1,250.5` and `1.250,5` are one number, and `3.10.2026` is three.
fn add_numbers(run: &str, words: &mut Vec<Word>, also: &mut impl FnMut(Word)) {
    let Some((whole, last)) = run.rsplit_once(['.', ',']) else {
        return words.push(Word::number(run, ""));
    };
    if whole.split(['.', ',']).skip(1).any(|group| group.len() != 3) {
        return words.extend(run.split(['.', ',']).map(|group| Word::number(group, "")));
    }
    let mark = char::from(run.as_bytes()[whole.len()]);
    let digits = whole.replace(['.', ','], "");
    let (decimal, grouped) = (Word::number(&digits, last), Word::number(&(digits + last), ""));
    let is_grouped = last.len() == 3 && (whole.contains(mark) || !run.contains('.'));
    words.push(if is_grouped { grouped } else { decimal });
    if last.len() == 3 {
        also(if is_grouped { decimal } else { grouped });
    }
}

/// The document that an answer was taken from.
pub(super) struct Source {
    words: HashSet<Word>,
    neighbours: HashSet<(Word, Word)>,
}

/// The shares of a value that are not in the source.
#[derive(Clone, Copy, Default)]
pub(super) struct Absence {
    pub words: f64,
    /// Of its pairs of neighbouring words.
    pub phrase: f64,
}

impl Absence {
    pub(super) fn is_any(&self) -> bool {
        self.words + self.phrase > 0.0
    }
}

impl Source {
    pub(super) fn new(text: &str) -> Self {
        let mut words = HashSet::new();
        let all = of_text(text, |word| words.extend([word]));
        words.extend(&all);
        Self { words, neighbours: all.windows(2).map(|pair| (pair[0], pair[1])).collect() }
    }

    pub(super) fn absence(&self, leaf: &Value, words: &[Word]) -> Absence {
        if leaf.as_str().is_some_and(|text| self.has_date(text) || self.has_moment(text)) {
            return Absence::default();
        }
        let share = |count: usize, all: usize| count as f64 / all.max(1) as f64;
        let absent = words.iter().filter(|word| !self.words.contains(word));
        let absent = share(absent.count(), words.len());
        let apart = words.windows(2).filter(|it| !self.neighbours.contains(&(it[0], it[1])));
        let phrase = if words.len() > 1 { share(apart.count(), words.len() - 1) } else { absent };
        Absence { words: absent, phrase }
    }

    /// Whether `text` is a date with a time, and the source has the day and, by either clock, the
    /// hour and minute.
    fn has_moment(&self, text: &str) -> bool {
        let Some((date, time)) = text.split_once('T') else { return false };
        let mut parts = time.split(':');
        let (Some(Ok(hour)), Some(minute)) = (parts.next().map(str::parse::<u8>), parts.next())
        else {
            return false;
        };
        let has_time = |hour: u8| {
            let hour = Word::number(&hour.to_string(), "");
            minute == "00" && self.words.contains(&hour)
                || self.neighbours.contains(&(hour, Word::number(minute, "")))
        };
        self.has_date(date) && (has_time(hour) || has_time((hour % 12 + 11) % 12 + 1))
    }

    /// Whether `text` is `YYYY-MM-DD`, and the source has that day in any usual order.
    fn has_date(&self, text: &str) -> bool {
        let parts = Vec::from_iter(text.splitn(4, '-'));
        let [year, month, day] = parts[..] else { return false };
        let Some(short) = year.get(2..).filter(|_| year.len() == 4) else { return false };
        let [year, short, month, day] = [year, short, month, day].map(|it| Word::number(it, ""));
        let follow = |a, b, c| [(a, b), (b, c)].iter().all(|pair| self.neighbours.contains(pair));
        let ends_with = |year| follow(day, month, year) || follow(month, day, year);
        follow(year, month, day) || ends_with(year) || ends_with(short)
    }
}
