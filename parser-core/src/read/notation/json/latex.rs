//! Tells a LaTeX command from a JSON escape that is spelt the same, as `\times` is from a tab.

use std::ops::Range;

/// No command in the list is longer.
pub(super) const LONGEST: usize = 20;

/// The commands that start with a letter of a JSON escape.
pub(super) fn is_command(name: &[u8]) -> bool {
    matches!(
        name,
        b"backslash"
            | b"bar"
            | b"because"
            | b"begin"
            | b"beta"
            | b"bf"
            | b"big"
            | b"bigcap"
            | b"bigcirc"
            | b"bigcup"
            | b"bigg"
            | b"biggl"
            | b"biggr"
            | b"bigl"
            | b"bigoplus"
            | b"bigotimes"
            | b"bigr"
            | b"bigtriangleup"
            | b"bigvee"
            | b"bigwedge"
            | b"binom"
            | b"blacksquare"
            | b"bm"
            | b"bmod"
            | b"boldsymbol"
            | b"bot"
            | b"bowtie"
            | b"boxed"
            | b"boxplus"
            | b"breve"
            | b"bullet"
            | b"fbox"
            | b"flat"
            | b"footnote"
            | b"forall"
            | b"frac"
            | b"frown"
            | b"nabla"
            | b"natural"
            | b"ncong"
            | b"ne"
            | b"nearrow"
            | b"neg"
            | b"neq"
            | b"newcommand"
            | b"newline"
            | b"nexists"
            | b"ngeq"
            | b"nleq"
            | b"nmid"
            | b"noindent"
            | b"nonumber"
            | b"not"
            | b"notin"
            | b"nparallel"
            | b"nsim"
            | b"nsubseteq"
            | b"nu"
            | b"rVert"
            | b"rangle"
            | b"rbrace"
            | b"rbrack"
            | b"rceil"
            | b"rfloor"
            | b"rho"
            | b"right"
            | b"rightarrow"
            | b"rightleftharpoons"
            | b"rm"
            | b"rtimes"
            | b"rvert"
            | b"tag"
            | b"tan"
            | b"tanh"
            | b"tau"
            | b"tbinom"
            | b"text"
            | b"textbf"
            | b"textcolor"
            | b"textdegree"
            | b"textit"
            | b"textnormal"
            | b"textrm"
            | b"textsf"
            | b"textstyle"
            | b"texttt"
            | b"tfrac"
            | b"therefore"
            | b"theta"
            | b"tilde"
            | b"times"
            | b"to"
            | b"top"
            | b"triangle"
            | b"triangleleft"
            | b"triangleq"
            | b"triangleright"
            | b"underbrace"
            | b"underline"
            | b"underset"
            | b"uparrow"
            | b"updownarrow"
            | b"uplus"
            | b"upsilon"
    )
}

/// The run of letters that `bytes` starts with, cut one letter past the longest command.
#[inline]
pub(super) fn letters(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().take(LONGEST + 1).take_while(|byte| byte.is_ascii_alphabetic()).count()]
}

/// `\nu` and `\ne` are too like a new line that starts with a variable or with "e.g.".
fn needs_delimiters(name: &[u8]) -> bool {
    matches!(name, b"nu" | b"ne")
}

/// Whether the command is also a tab or a line break before a word of code or prose, as `\top` is before `op`.
fn is_wordlike(name: &[u8]) -> bool {
    name[0] == b'n'
        || matches!(
            name,
            b"to" | b"top" | b"tan" | b"tag" | b"tau" | b"text" | b"tfrac" | b"tbinom"
        )
}

/// Whether a backspace or a form feed before these letters can be nothing but a command.
/// A terminal makes a letter bold or underlines it by striking over it, as in `f\bf`.
pub(super) fn is_never_text(name: &[u8], before: &[u8]) -> bool {
    name[0] == b'f'
        || (name[0] == b'b' && !before.ends_with(&name[1..2]) && !before.ends_with(b"_"))
}

/// How far past a command's name [`Maths::confirms`] looks.
pub(super) const LOOK_AHEAD: usize = 3;

/// The signs of maths in a string as written. More text only ever adds signs.
#[derive(Debug, Default)]
pub(super) struct Maths {
    /// It has a singly escaped command that no JSON writer leaves, such as `\alpha`, `\(` or `\frac`.
    is_certain: bool,
    /// What stands on one line between `$` and `$`, or between `\(` and `\)` or the like.
    delimited: Vec<Range<usize>>,
    /// The place of the first command that is escaped as JSON asks.
    first_escaped: Option<usize>,
}

impl Maths {
    /// What is known once a command has been met that [is never text](is_never_text).
    pub(super) fn certain() -> Self {
        Self { is_certain: true, ..Self::default() }
    }

    pub(super) fn of(raw: &[u8]) -> Self {
        let mut maths = Self::default();
        // Where the open maths starts, and whether a `$` opened it.
        let (mut open, mut at): (Option<(usize, bool)>, _) = (None, 0);
        let (mut has_unknown, mut has_known) = (false, false);
        while let Some(offset) = memchr::memchr3(b'$', b'\\', b';', &raw[at..]) {
            let start = at + offset;
            let run = raw[start..].iter().take(2).take_while(|byte| **byte == raw[start]).count();
            at = start + run;
            let next = raw.get(at);
            match (raw[start], next) {
                // It ends a statement of a program.
                (b';', _) => drop(open.take_if(|_| !maths.is_certain)),
                (b'$', _) => {
                    // Before any of these, it starts a price or a variable.
                    let may_close = !next.is_some_and(|next| {
                        next.is_ascii_alphanumeric() || b"_{(#@&'/".contains(next)
                    });
                    match open.take() {
                        Some((from, true)) if may_close => maths.delimited.push(from..start),
                        _ => open = Some((at + usize::from(run == 2), true)),
                    }
                }
                (_, Some(opener @ (b'(' | b'['))) => {
                    // Display maths often starts with a line break, so its first byte is left out.
                    open = Some((at + 1 + usize::from(*opener == b'[' || run == 2), false));
                    maths.is_certain |= run == 1;
                }
                (_, Some(b')' | b']')) => {
                    let from = open.take().filter(|(_, is_dollar)| !is_dollar);
                    maths.delimited.extend(from.map(|(from, _)| from..start));
                }
                (_, Some(b'$' | b';')) if run == 1 => at += 1,
                (_, next) if run == 1 => {
                    let name = letters(&raw[at..]);
                    let takes_argument = raw.get(at + name.len()) == Some(&b'{');
                    if !matches!(next, Some(b'b' | b'f' | b'n' | b'r' | b't' | b'u')) {
                        let is_unknown = name.len() > 1 && name[1].is_ascii_lowercase();
                        maths.is_certain |= is_unknown && (takes_argument || has_unknown);
                        has_unknown |= is_unknown;
                    } else if is_command(name) && !needs_delimiters(name) {
                        maths.is_certain |= is_never_text(name, &raw[..start])
                            || (takes_argument && (name == b"text" || !is_wordlike(name)));
                        has_known = true;
                    } else if name.starts_with(b"n") && !is_command(name) {
                        open.take_if(|(_, is_dollar)| *is_dollar || !maths.is_certain);
                    }
                }
                _ if letters(&raw[at..]).len() > 1 => {
                    maths.first_escaped = maths.first_escaped.or(Some(start))
                }
                _ => {}
            }
        }
        maths.is_certain |= has_unknown && has_known;
        maths
    }

    /// Whether the known command `name`, whose backslash is at `at` in `raw`, is meant as one.
    pub(super) fn confirms(&self, raw: &[u8], name: &[u8], at: usize) -> bool {
        let (before, after) = (&raw[..at], &raw[at + 1 + name.len()..]);
        let next = self.delimited.partition_point(|region| region.end <= at);
        let is_delimited = self.delimited.get(next).is_some_and(|region| region.contains(&at));
        let is_identifier = matches!(after, [b'_' | b'.', a, b, ..] if a.is_ascii_alphabetic() && b.is_ascii_alphabetic());
        if self.is_certain && !needs_delimiters(name) {
            return true;
        }
        let indents = [b"\\n", b"\\t"].iter().any(|escape| before.ends_with(*escape));
        // A writer that escapes its commands means a line break by `\n`.
        let breaks_line = name[0] == b'n'
            && !self.is_certain
            && self.first_escaped.is_some_and(|first| first < at);
        let is_text = is_identifier || breaks_line || (indents && !self.is_certain);
        !is_text && (is_delimited || follows_operand(name, before, after))
    }
}

/// Whether the command stands as maths would have it, as in `3 \times 4` or `sin \theta`.
fn follows_operand(name: &[u8], before: &[u8], after: &[u8]) -> bool {
    let is_operand = |byte: &u8| byte.is_ascii_alphanumeric() || b"()$|".contains(byte);
    match (before, after) {
        ([.., left, b' '], [b' ', right, ..]) if matches!(name, b"neq" | b"to" | b"notin") => {
            let is_simple = |byte: &u8| byte.is_ascii_alphanumeric();
            is_simple(left)
                && is_simple(right)
                && (name != b"to"
                    || !matches!(after, [_, a, b, ..] if a.is_ascii_alphabetic() && b.is_ascii_alphabetic()))
        }
        _ if is_wordlike(name) => false,
        ([.., left, b' '], _) => is_operand(left) || b"=+-%".contains(left),
        ([.., left], [right, ..]) => {
            left.is_ascii_digit() && (right.is_ascii_digit() || *right == b' ')
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn commands_are_found_at_both_ends_and_across_cases() {
        for name in ["backslash", "bigtriangleup", "rVert", "rangle", "textdegree", "upsilon"] {
            assert!(super::is_command(name.as_bytes()), "{name}");
        }
        assert!(!super::is_command(b"next"));
    }
}
