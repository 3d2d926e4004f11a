//! Prose that gives a key a value, in any quoting, emphasis or separator: `**total**: 210`.

use std::ops::Range;

use super::words::{
    APOLOGIES, CONJUNCTIONS, CORRECTIONS, FILLERS, LINKS, SUPPOSITIONS, after_any, has_any,
};
use super::{Layout, Scope, first_line, head, last_line, tail};
use crate::base::text::trim;
use crate::read::notation::json::{Lone, lone_scalar};
use crate::read::tape::{Lexeme, Token};

/// How far a statement is followed on each side of its key, in bytes. It keeps the time linear.
const REACH: usize = 160;

const EMPHASIS: [char; 7] = ['*', '_', ' ', '\t', '\u{a0}', '\u{202f}', '\u{3000}'];
const QUOTES: [(char, char); 8] = [
    ('"', '"'),
    ('\'', '\''),
    ('`', '`'),
    ('“', '”'),
    ('‘', '’'),
    ('「', '」'),
    ('«', '»'),
    ('„', '“'),
];
const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];

pub(crate) struct Statement<'a> {
    /// As declared, or else as written.
    pub key: &'a str,
    /// From the key to the end of its separator.
    pub span: Range<usize>,
    /// None where the value is the piece that starts at the end of `span`.
    pub value: Option<Token>,
    /// The key is written as JSON writes it.
    pub is_json: bool,
    /// Its paragraph says that it corrects something, so that even unquoted text is a value.
    pub is_correction: bool,
    /// It is in a list of statements: its line starts with it, or with another.
    pub is_listed: bool,
    /// The words before the key, if they may name one of a series, as `Line 1` does.
    pub qualifier: Option<&'a str>,
}

impl Layout {
    pub(crate) fn statements<'a>(&self, scope: Scope<'a>) -> Vec<Statement<'a>> {
        let mut all = Vec::new();
        if scope.target.types.meets(crate::schema::shape::Types::OBJECT) {
            for gap in self.gaps(scope.text, |_| true).filter(|gap| !gap.is_empty()) {
                scope.statements_in(&scope.text[gap], &mut all);
            }
        }
        all
    }
}

impl<'a> Scope<'a> {
    /// Whether the prose `before` the answer lists statements, or that `after` it makes one.
    #[cold]
    pub(super) fn may_state(self, before: &'a str, after: &'a str) -> bool {
        let mut found = Vec::new();
        self.statements_in(before, &mut found);
        found.retain(|statement| statement.is_listed);
        self.statements_in(after, &mut found);
        !found.is_empty()
    }

    fn statements_in(self, prose: &'a str, all: &mut Vec<Statement<'a>>) {
        let (keys, mut from) = (self.target.keys(self.shape), 0);
        let mut listed_to = 0;
        while let Some((key, span)) = keys.find(prose, from) {
            from = span.end;
            if let Some(mut statement) = self.statement(prose, key, span.clone()) {
                statement.is_listed |= listed_to > 0
                    && span.start - listed_to < REACH
                    && !prose[listed_to..span.start].contains('\n');
                listed_to = if statement.is_listed { span.end } else { listed_to };
                all.push(statement);
            }
        }
        // A map declares no keys, so only JSON's own notation shows one.
        let quotes = memchr::memchr_iter(b'"', prose.as_bytes());
        for end in quotes.filter(|end| prose[end + 1..].starts_with(':')) {
            let key = tail(&prose[..end], REACH).rsplit_once('"').map(|(_, key)| key);
            let key = key.filter(|key| {
                keys.longest_prefix(key).is_none_or(|(_, length)| length < key.len())
            });
            all.extend(key.and_then(|key| self.statement(prose, key, end - key.len()..end)));
        }
    }

    fn statement(self, prose: &'a str, key: &'a str, at: Range<usize>) -> Option<Statement<'a>> {
        let is_json = prose[..at.start].ends_with('"') && prose[at.end..].starts_with("\":");
        let after_key = prose[at.end..]
            .trim_start_matches(|c| EMPHASIS.contains(&c) || "\"'`”’»」]】".contains(c));
        let (rest, symbol) = after_separator(after_key)?;
        let line = last_line(tail(&prose[..at.start], REACH));
        let lead = line.trim_matches(|c: char| !c.is_alphanumeric());
        let clause = line.rsplit([',', '.', ';', ':', '，', '。']).next().unwrap_or(line);
        if !is_json
            && symbol != Some(':')
            && (has_any(clause, SUPPOSITIONS) || has_any(clause, &["when"]))
        {
            return None;
        }
        if symbol == Some('=') && self.ends_in_operator(line) && !has_any(line, APOLOGIES) {
            return None;
        }
        let rest =
            if symbol == Some('|') { cell_below(prose, at.start).unwrap_or(rest) } else { rest };
        let below = first_line(head(rest.trim_ascii_start(), REACH)).trim_ascii_end();
        let is_below =
            is_json || (symbol == Some(':') && clause_of(below) == below && !below.contains(':'));
        let rest = if is_below { rest.trim_ascii_start() } else { rest };
        let paragraph = tail(&prose[..at.start], REACH).rsplit("\n\n").next().unwrap_or(line);
        let is_correction = has_any(paragraph, APOLOGIES);
        let value = if rest.trim_start_matches('`').is_empty() {
            None
        } else {
            Some(self.value_of_clause(rest, is_json || is_correction)?)
        };
        let start = self.span_of(prose).start + at.start - usize::from(is_json);
        let end = if value.is_some() {
            self.span_of(after_key).start + head(after_key, 1).len()
        } else {
            self.span_of(prose).end
        };
        let is_bullet = !lead.contains(char::is_alphabetic);
        let is_short = lead.split(' ').count() <= 3
            && !lead.contains([',', '.'])
            && !has_any(lead, CORRECTIONS);
        Some(Statement {
            key,
            span: start..end,
            value,
            is_json,
            is_correction: is_correction && matches!(symbol, Some(':' | '=' | '>')),
            is_listed: is_bullet && symbol.is_some() && line.len() < REACH,
            qualifier: (!is_bullet && is_short && symbol.is_some()).then_some(lead),
        })
    }

    /// Whether the key after `line` is a last operand, as in `2 * nights = 6`, and so gets no value.
    fn ends_in_operator(self, line: &str) -> bool {
        let left = line.trim_end_matches([' ', '`']).strip_suffix(['+', '-', '*', '×', '/', '÷']);
        // In `nights = 2 / total = 210` the sign only separates two statements.
        let Some(left) = left.filter(|left| !left.contains('=')) else { return false };
        let mut words = left.trim_end_matches([' ', '`', ')']).rsplit([' ', '(', '`', '$']);
        let operand = words.next().unwrap_or_default();
        let key = self.target.keys(self.shape).longest_prefix(operand);
        // After a number, as in `Room 7 - total = 210`, a minus is as likely a dash.
        let is_dash = line[left.len()..].starts_with('-');
        key.is_some_and(|(_, length)| length == operand.len())
            || (operand.ends_with(|c: char| c.is_ascii_digit()) && !is_dash)
    }

    /// The value that `rest` starts with, if the clause ends with it. Of a sum, the result.
    /// Words may follow a number or quoted text only if `may_go_on`.
    fn value_of_clause(self, rest: &str, may_go_on: bool) -> Option<Token> {
        let struck = rest.strip_prefix("~~").and_then(|struck| head(struck, REACH).find("~~"));
        let rest = struck
            .map_or(rest, |length| rest[length + "~~~~".len()..].trim_start_matches(EMPHASIS));
        let boxed = rest
            .trim_start_matches(['$', ' '])
            .trim_start_matches("\\(")
            .trim_ascii_start()
            .strip_prefix("\\boxed{");
        let rest = boxed.map_or(rest, |boxed| boxed.trim_start_matches("\\text{"));
        let written = match QUOTES.iter().find(|(opener, _)| rest.starts_with(*opener)) {
            Some(&(opener, closer)) => {
                let (content, after) = split_quoted(&rest[opener.len_utf8()..], opener, closer)?;
                let next = trim(clause_of(after)).trim_matches(EMPHASIS);
                let is_attribute = next.starts_with(['/', '>']) || next.contains("=\"");
                if !(may_go_on || next.is_empty() || is_attribute) {
                    return None;
                }
                let kind = if content.contains('\\') { Lexeme::Escaped } else { Lexeme::Verbatim };
                let span = self.span_of(rest).start..self.span_of(after).start;
                return Some(Token { quote: opener.len_utf8() as u8, ..Token::new(kind, span) });
            }
            None => {
                let clause = clause_of(rest);
                let result = clause.rsplit(['=', '→']).next()?.rsplit("->").next()?;
                let is_sum =
                    result.contains(['+', '×']) || result.contains(" * ") || result.contains(" - ");
                let first_word = result
                    .split_ascii_whitespace()
                    .next()
                    .filter(|word| may_go_on && !is_sum && word.parse::<f64>().is_ok());
                without_currency(
                    first_word
                        .unwrap_or(result)
                        .trim_matches(|c| EMPHASIS.contains(&c) || "`\"\r".contains(c)),
                )
            }
        };
        match (!written.is_empty()).then(|| lone_scalar(self.text, self.span_of(written)))? {
            Lone::Scalar(token) => Some(token),
            Lone::Unclosed | Lone::SeveralStrings => {
                Some(Token::new(Lexeme::Bare, self.span_of(written)))
            }
        }
    }
}

/// What follows the separator that `text` starts with, and the separator if it is no word.
fn after_separator(text: &str) -> Option<(&str, Option<char>)> {
    let remark = text
        .strip_prefix('(')
        .and_then(|rest| head(rest, REACH).find(')').map(|end| &rest[end + 1..]));
    let text = remark.map_or(text, |rest| rest.trim_start_matches(EMPHASIS));
    let symbols = [
        ("==", ' '),
        (":=", '='),
        ("=>", '>'),
        ("->", '>'),
        (":", ':'),
        ("：", ':'),
        ("=", '='),
        ("→", '>'),
        ("|", '|'),
        ("—", '-'),
        ("–", '-'),
        ("- ", '-'),
    ];
    let symbol = symbols.iter().find(|(written, _)| text.starts_with(written));
    let mut rest =
        symbol.map_or(text, |(written, _)| &text[written.len()..]).trim_start_matches(EMPHASIS);
    let mut is_linked = symbol.is_some();
    for _ in 0..4 {
        let from_to = after_any(rest, &["from"])
            .and_then(|rest| head(rest, REACH).find(" to ").map(|at| &rest[at + " to ".len()..]));
        let link = after_any(rest, LINKS).or(from_to).filter(|_| symbol.is_none());
        let Some(next) = link.or_else(|| {
            after_any(rest, FILLERS).filter(|next| !trim(first_line(head(next, REACH))).is_empty())
        }) else {
            break;
        };
        (rest, is_linked) = (
            next.trim_start_matches(|c| EMPHASIS.contains(&c) || c == ':'),
            is_linked || link.is_some(),
        );
    }
    let symbol = symbol.map(|(_, symbol)| *symbol);
    (is_linked && symbol != Some(' ')).then_some((rest, symbol))
}

/// The content of a quoted string, from after its opener, and what follows its closer on the same line.
fn split_quoted(text: &str, opener: char, closer: char) -> Option<(&str, &str)> {
    let mut stops = text.match_indices([opener, closer, '\n']);
    let is_inner = |at: usize| {
        text[..at].ends_with('\\')
            || (closer == '\'' && text[at + 1..].starts_with(char::is_alphabetic))
    };
    let (at, stop) = stops.find(|(at, _)| !is_inner(*at))?;
    stop.starts_with(closer).then(|| (&text[..at], &text[at + stop.len()..]))
}

/// The start of `text`, as far as the end of its clause.
fn clause_of(text: &str) -> &str {
    let line = first_line(head(text, REACH));
    let ends_at = |at: usize, c: char| {
        let rest = &line[at + c.len_utf8()..];
        let goes_on_to_number = |rest: &str| {
            rest.trim_start().starts_with(|c: char| c.is_ascii_digit() || "+=×*".contains(c))
        };
        match c {
            '.' | '!' | ';' => !rest.starts_with(char::is_alphanumeric),
            ',' => !goes_on_to_number(rest),
            // Emoji and other pictures.
            '\u{2600}'..='\u{27bf}' | '\u{1f000}'.. => true,
            '。' | '，' | '；' | '！' | '（' | '|' | '<' | '}' | '—' => true,
            ')' => !line[..at].contains('('),
            ' ' if rest.starts_with('(') => {
                !rest.split_once(')').is_some_and(|(_, rest)| goes_on_to_number(rest))
            }
            ' ' if rest.starts_with("//") || rest.starts_with('#') => true,
            ' ' => rest.strip_prefix("- ").or(after_any(rest, &["and"])).map_or_else(
                || after_any(rest, CONJUNCTIONS).is_some(),
                |rest| !goes_on_to_number(rest),
            ),
            _ => false,
        }
    };
    &line[..line.char_indices().find(|(at, c)| ends_at(*at, *c)).map_or(line.len(), |(at, _)| at)]
}

/// An amount without its currency's sign or code.
fn without_currency(text: &str) -> &str {
    let is_code =
        |word: &str| word.len() == 3 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    let amount =
        text.rsplit_once(' ').filter(|(_, unit)| is_code(unit)).map_or(text, |(amount, _)| amount);
    let amount = trim(amount.trim_matches(CURRENCIES));
    if amount.starts_with(|c: char| c.is_ascii_digit()) { amount } else { text }
}

/// Where the key at `at` heads a column of a table, the cell below it. Nothing to read if there are several rows.
fn cell_below(prose: &str, at: usize) -> Option<&str> {
    let column = last_line(tail(&prose[..at], 4 * REACH)).matches('|').count();
    let mut rows = head(&prose[at..], 16 * REACH).lines().skip(1);
    rows.next().filter(|rule| rule.contains("--") && rule.chars().all(|c| "|-: ".contains(c)))?;
    let row = rows.next().filter(|_| rows.next().is_none_or(|next| !next.contains('|')));
    let cell = row
        .and_then(|row| row.split('|').nth(column))
        .map(|cell| cell.trim_start_matches(EMPHASIS));
    Some(cell.filter(|cell| !cell.is_empty()).unwrap_or("|"))
}
