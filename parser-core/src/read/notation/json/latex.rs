//! Tells a LaTeX command from a JSON escape that is spelt the same, as `\times` is from a tab.

use std::ops::Range;

/// No command in the list is longer.
pub(super) const LONGEST: usize = 20;

/// The commands that start with a letter of a JSON escape.
pub(super) fn is_command(name: &[u8]) -> bool {
    const COMMANDS: [&str; 104] = [
        "backslash",
        "bar",
        "because",
        "begin",
        "beta",
        "bf",
        "big",
        "bigcap",
        "bigcirc",
        "bigcup",
        "bigg",
        "biggl",
        "biggr",
        "bigl",
        "bigoplus",
        "bigotimes",
        "bigr",
        "bigtriangleup",
        "bigvee",
        "bigwedge",
        "binom",
        "blacksquare",
        "bm",
        "bmod",
        "boldsymbol",
        "bot",
        "bowtie",
        "boxed",
        "boxplus",
        "breve",
        "bullet",
        "fbox",
        "flat",
        "footnote",
        "forall",
        "frac",
        "frown",
        "nabla",
        "natural",
        "ncong",
        "ne",
        "nearrow",
        "neg",
        "neq",
        "newcommand",
        "newline",
        "nexists",
        "ngeq",
        "nleq",
        "nmid",
        "noindent",
        "nonumber",
        "not",
        "notin",
        "nparallel",
        "nsim",
        "nsubseteq",
        "nu",
        "rVert",
        "rangle",
        "rbrace",
        "rbrack",
        "rceil",
        "rfloor",
        "rho",
        "right",
        "rightarrow",
        "rightleftharpoons",
        "rm",
        "rtimes",
        "rvert",
        "tag",
        "tan",
        "tanh",
        "tau",
        "tbinom",
        "text",
        "textbf",
        "textcolor",
        "textdegree",
        "textit",
        "textnormal",
        "textrm",
        "textsf",
        "textstyle",
        "texttt",
        "tfrac",
        "therefore",
        "theta",
        "tilde",
        "times",
        "to",
        "top",
        "triangle",
        "triangleleft",
        "triangleq",
        "triangleright",
        "underbrace",
        "underline",
        "underset",
        "uparrow",
        "updownarrow",
        "uplus",
        "upsilon",
    ];
    COMMANDS.binary_search_by(|command| command.as_bytes().cmp(name)).is_ok()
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

/// The signs of maths in a string as written. More text only ever adds signs.
#[derive(Debug, Default)]
pub(super) struct Maths {
    shown: bool,
    /// Two `$`, which may be no more than two prices.
    has_dollars: bool,
    /// What stands between `$` and `$`, `\(` and `\)`, or `\[` and `\]`.
    delimited: Vec<Range<usize>>,
}

impl Maths {
    pub(super) fn of(raw: &[u8]) -> Self {
        let mut maths = Self::default();
        let (mut dollars, mut commands, mut open, mut at) = (0, 0, None, 0);
        while let Some(offset) = memchr::memchr2(b'$', b'\\', &raw[at..]) {
            let start = at + offset;
            let run = raw[start..].iter().take(2).take_while(|byte| **byte == raw[start]).count();
            at = start + run;
            let next = raw.get(at);
            match (raw[start], next) {
                (b'$', _) => {
                    dollars += 1;
                    match open.take() {
                        // Before a digit, it is more likely a second price than a closing delimiter.
                        Some(from) if !next.is_some_and(u8::is_ascii_digit) => {
                            maths.delimited.push(from..start)
                        }
                        _ => open = Some(at + usize::from(run == 2)),
                    }
                }
                (_, Some(opener @ (b'(' | b'['))) => {
                    // Display maths often starts with a line break, so its first byte is left out.
                    (maths.shown, open) = (true, Some(at + 1 + usize::from(*opener == b'[')));
                }
                (_, Some(b')' | b']')) => {
                    maths.delimited.extend(open.take().map(|from| from..start))
                }
                (_, Some(b'$')) if run == 1 => at += 1,
                (_, next) => {
                    let name = letters(&raw[at..]);
                    let is_escape =
                        run == 1 && matches!(next, Some(b'b' | b'f' | b'n' | b'r' | b't' | b'u'));
                    if if is_escape {
                        is_command(name) && !needs_delimiters(name)
                    } else {
                        name.len() > 1 && name[1].is_ascii_lowercase()
                    } {
                        let takes_argument = raw.get(at + name.len()) == Some(&b'{');
                        // A doubled backslash before a word is as often a path as a command.
                        commands += usize::from(run == 1 || is_command(name));
                        maths.shown |= takes_argument;
                    }
                }
            }
        }
        maths.shown |= commands > 1 || !maths.delimited.is_empty();
        maths.has_dollars = dollars > 1;
        maths
    }

    /// Whether the known command `name`, whose backslash is at `at`, is meant as one.
    pub(super) fn confirms(&self, name: &[u8], at: usize) -> bool {
        if !needs_delimiters(name) {
            // Prices around `\times` are a sum, but around `\neg` they are as likely two lines.
            return self.shown || (self.has_dollars && name[0] != b'n');
        }
        self.delimited
            .get(self.delimited.partition_point(|region| region.end <= at))
            .is_some_and(|region| region.contains(&at))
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
