//! Decides whether an unescaped quote ends its string or belongs to it.
//!
//! Inner quotes come in pairs. With no pair open, a quote before a comma or a closer is the end,
//! so valid JSON always reads as JSON. What cannot be paired, or could be the end as well, is refused.

use super::string::{OpenString, Style, is_quote, opening};
use super::{Inside, Source, Stop, WIDE};
use crate::base::text::{find_byte, is_space, trim};

/// How far to look for the colon that would show some text to be a key, in characters.
pub(super) const LONGEST_KEY: usize = 80;

const UNPAIRED: &str = "a string with one possible end (write a quote inside it as \\\")";
const SWALLOWS_KEY: &str = "the string to be closed before the next key";
const JOINED: &str = "one string, not several joined together";

pub(super) enum Role {
    End,
    Content,
    /// It reads two ways. Holds what was expected instead.
    Doubtful(&'static str),
}

/// What is open within a string.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct InnerQuotes {
    /// The place of an inner quote that awaits its partner.
    pair: Option<usize>,
    brackets: usize,
    curly: usize,
    /// The end of the text that `brackets` and `curly` were counted in.
    counted: usize,
}

impl InnerQuotes {
    pub(super) fn undecided(&self) -> Option<usize> {
        self.pair
    }

    fn count(&mut self, text: &str, from: usize, to: usize, style: Style) {
        let (opens, closes) =
            if style.closer == "’" { (['‘', '‚'], '’') } else { (['“', '„'], '”') };
        // Each curly quote starts with the same byte.
        let counts = |it: u8| (it | 0x20 == b'{') | (it | 0x20 == b'}') | (it == 0xe2);
        let mut rest = text[self.counted.max(from)..to].chars();
        while let Some(at) = find_byte(rest.as_str().as_bytes(), counts) {
            rest = rest.as_str()[at..].chars();
            let Some(c) = rest.next() else { break };
            match c {
                '[' | '{' => self.brackets += 1,
                ']' | '}' => self.brackets = self.brackets.saturating_sub(1),
                // In German, `“` closes what `„` opened.
                '“' if self.curly > 0 && style.closer == "\"" => self.curly -= 1,
                c if opens.contains(&c) => self.curly += 1,
                c if c == closes && style.closer.is_ascii() => {
                    self.curly = self.curly.saturating_sub(1)
                }
                _ => {}
            }
        }
        self.counted = to;
    }
}

/// A quote with the text on each side of it.
struct QuoteMark<'a> {
    before: &'a str,
    quote: char,
    next: char,
}

impl QuoteMark<'_> {
    fn previous(&self) -> Option<char> {
        self.before.chars().next_back()
    }

    /// As in `it's`.
    fn is_apostrophe(&self) -> bool {
        matches!(self.quote, '\'' | '’')
            && self.previous().is_some_and(char::is_alphanumeric)
            && self.next.is_alphanumeric()
    }

    /// As in `24" wide` or `the dogs' bowls`.
    fn is_mark(&self) -> bool {
        let stem = self.before.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_measure = stem.len() < self.before.len() && !stem.ends_with(char::is_alphabetic);
        is_measure
            || (matches!(self.quote, '\'' | '’') && self.before.ends_with('s') && self.next == ' ')
    }

    fn can_only_close(&self) -> bool {
        is_space(self.next) && !self.previous().is_some_and(leads_into_quote)
    }

    fn can_only_open(&self) -> bool {
        self.previous().is_some_and(is_space) && self.next.is_alphanumeric()
    }
}

impl OpenString {
    fn place<'a>(&self, source: Source<'a>, at: usize) -> Result<QuoteMark<'a>, Stop> {
        let next = source.char(at + self.style.closer.len())?;
        Ok(QuoteMark { before: &source.text[self.content..at], quote: source.char(at)?, next })
    }

    pub(super) fn role_in_key(&self, source: Source<'_>, at: usize) -> Result<Role, Stop> {
        Ok(if self.place(source, at)?.is_apostrophe() { Role::Content } else { Role::End })
    }

    /// An opening curly quote ends a curly string where only a closing one could stand.
    pub(super) fn role_of_opener(
        &self,
        source: Source<'_>,
        at: usize,
        is_key: bool,
    ) -> Result<Role, Stop> {
        let (ahead, following) = source.after_space(at + WIDE)?;
        let is_end = match following {
            ':' | '：' => is_key,
            ',' | '，' if !is_key => {
                let (member, _) = source.after_space(ahead + following.len_utf8())?;
                source.quoted_key(member)?.is_some_and(|key| source.shape.declares(key))
            }
            _ => false,
        };
        Ok(if is_end { Role::End } else { Role::Content })
    }

    /// Changes the state only once it has decided, since it is asked again if it needs more text.
    pub(super) fn role_in_value(
        &mut self,
        source: Source<'_>,
        at: usize,
        inside: Inside,
    ) -> Result<Role, Stop> {
        let place = self.place(source, at)?;
        if place.is_apostrophe() {
            return Ok(Role::Content);
        }
        let after = at + self.style.closer.len();
        let (ahead, following) = source.after_space(after)?;
        let delimited = matches!(following, ',' | '}' | ']')
            || (following == ')' && inside == Inside::Tuple)
            || (!following.is_ascii() && source.is_wide_end(ahead, inside)?);
        let is_straight = self.style.closer.is_ascii();
        if delimited && is_straight && self.inner.pair.is_none() {
            return Ok(Role::End);
        }
        self.inner.count(source.text, self.content, at, self.style);
        if source.quoted_key(at)?.is_some_and(|key| source.shape.declares(key))
            && !self.ends_before_key(source, after, ahead, inside)?
        {
            return Ok(Role::Doubtful(SWALLOWS_KEY));
        }
        if let Some(opener) = self.inner.pair {
            let between = &source.text[opener + 1..at];
            if joins(&source.text[self.content..opener], between)
                || (inside != Inside::Object && trim(between).is_empty())
            {
                return Ok(Role::Doubtful(JOINED));
            }
            return self.second_of_pair(source, &place, ahead, inside);
        }
        let closes_curly = self.inner.curly > 0 && !matches!(place.quote, '\'' | '`');
        if (delimited && !closes_curly) || self.ends_before_key(source, after, ahead, inside)? {
            return Ok(Role::End);
        }
        if closes_curly {
            self.inner.curly -= 1;
            return Ok(Role::Content);
        }
        if source.starts_comment(ahead)?
            && let Some(end) = source.comment_end(ahead)?
        {
            let is_plain = !source.text[ahead..end].contains(place.quote);
            return Ok(if is_plain || place.can_only_close() {
                Role::End
            } else {
                Role::Doubtful(UNPAIRED)
            });
        }
        if inside == Inside::Object && place.is_mark() && !source.text[after..ahead].contains('\n')
        {
            return Ok(Role::Content);
        }
        if place.can_only_close()
            || !is_straight
            || source.has(ahead, "```")? && place.quote != '`' && ahead > after
        {
            return Ok(Role::End);
        }
        self.inner.pair = Some(at);
        Ok(Role::Content)
    }

    /// Whether the next member starts at `ahead`, with its comma missing.
    fn ends_before_key(
        &self,
        source: Source<'_>,
        after: usize,
        ahead: usize,
        inside: Inside,
    ) -> Result<bool, Stop> {
        if inside != Inside::Object || self.inner.pair.is_some() {
            return Ok(false);
        }
        if let Some(key) = source.quoted_key(ahead)? {
            return Ok(source.text[after..ahead].contains('\n') || source.shape.declares(key));
        }
        Ok(source.text[after..ahead].contains('\n')
            && source.word_before(ahead, ':')?.is_some_and(|key| source.shape.declares(key)))
    }

    fn second_of_pair(
        &mut self,
        source: Source<'_>,
        place: &QuoteMark<'_>,
        ahead: usize,
        inside: Inside,
    ) -> Result<Role, Stop> {
        let could_end = self.inner.brackets == 0
            && match source.char(ahead)? {
                '}' | ']' => true,
                ',' => {
                    let (member, first) = source.after_space(ahead + 1)?;
                    matches!(first, '}' | ']')
                        || if inside == Inside::Object {
                            source.quoted_key(member)?.is_some()
                        } else {
                            first == place.quote
                        }
                }
                _ => false,
            };
        if could_end || place.can_only_open() {
            return Ok(Role::Doubtful(UNPAIRED));
        }
        self.inner.pair = None;
        Ok(Role::Content)
    }
}

fn leads_into_quote(previous: char) -> bool {
    is_space(previous) || matches!(previous, '(' | '[' | '{' | '`' | '=')
}

/// Whether `between`, the text from one quote to the next, reads as what joins the string `before`
/// to another. Any punctuation does if the first quote could be a closer, as in `"a"，"b"`.
fn joins(before: &str, between: &str) -> bool {
    let between = trim(between);
    let could_close = before.ends_with(|c| !leads_into_quote(c));
    matches!(between, "or" | "OR" | ":" | "|" | "||")
        || (could_close && !between.contains(char::is_alphanumeric))
        || (between.starts_with('+') && between.ends_with('+'))
}

/// Whether `content`, which a pair of quotes surrounds with nothing after them, is one string.
pub(super) fn reads_as_one(content: &str, style: Style) -> bool {
    let mut pair: Option<usize> = None;
    let last = content.rfind(style.closer);
    let last_opener = content
        .match_indices(style.closer)
        .map(|(at, _)| at)
        .filter(|at| !content[..*at].ends_with(char::is_alphanumeric))
        .last();
    for (at, quote) in content
        .match_indices(style.closer)
        .filter(|(at, _)| style.closes_at(&content.as_bytes()[..*at]))
    {
        let after = at + quote.len();
        let first = |text: &str| text.chars().next().unwrap_or(' ');
        let place = QuoteMark {
            before: &content[..at],
            quote: first(quote),
            next: first(&content[after..]),
        };
        pair = match pair {
            _ if !style.has_inner_quotes() => return false,
            _ if place.is_apostrophe() => pair,
            Some(from)
                if joins(&content[..from - quote.len()], &content[from..at])
                    || trim(&content[from..at]) == ","
                    || place.can_only_open() =>
            {
                return false;
            }
            Some(_) => None,
            // A quote that cannot open a pair is a mark, unless another string follows it.
            None if place.previous().is_some_and(char::is_alphanumeric)
                && !place.next.is_alphanumeric()
                && Some(at) == last =>
            {
                None
            }
            None if place.is_mark() && last_opener < Some(at) => None,
            None if place.can_only_close() => return false,
            None => Some(after),
        };
    }
    pair.is_none()
}

impl<'a> Source<'a> {
    /// Whether full-width punctuation at `at` shows that the quote before it closed its string.
    fn is_wide_end(self, at: usize, inside: Inside) -> Result<bool, Stop> {
        let is_comma_in_list = inside != Inside::Object && matches!(self.char(at)?, '，' | '、');
        Ok(self.is_wide_delimiter(at, inside)?
            && (!is_comma_in_list
                || self
                    .after_space(at + WIDE)
                    .map(|(_, next)| is_quote(next) || "{[]｛［］".contains(next))?))
    }

    /// The key at `at`, if a quoted string and a colon stand there.
    fn quoted_key(self, at: usize) -> Result<Option<&'a str>, Stop> {
        let Some(style) = opening(&self.text[at..]).filter(|_| self.char(at).is_ok_and(is_quote))
        else {
            return Ok(None);
        };
        let width = self.char(at)?.len_utf8();
        if is_space(self.char(at + width)?) {
            return Ok(None);
        }
        let closer = style.closer.chars().next().unwrap_or('"');
        let Some(key) = self.word_before(at + width, closer)?.filter(|key| !key.is_empty()) else {
            return Ok(None);
        };
        let (_, next) = self.after_space(at + width + key.len() + closer.len_utf8())?;
        Ok(matches!(next, ':' | '：').then_some(key))
    }

    /// The text from `at` up to `stop`, if that is short and could be a key.
    fn word_before(self, at: usize, stop: char) -> Result<Option<&'a str>, Stop> {
        for (count, (offset, c)) in self.text[at..].char_indices().enumerate() {
            if c == stop {
                return Ok(Some(&self.text[at..at + offset]));
            }
            if count == LONGEST_KEY || matches!(c, '\n' | '"' | ',' | '{' | '}' | '[' | ']') {
                return Ok(None);
            }
        }
        Err(Stop::More)
    }
}
