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

/// Whether the command is also a tab or a line break before a word of code or prose, as `\top` is before `op`.
fn is_wordlike(name: &[u8]) -> bool {
    (name[0] == b'n' && !matches!(name, b"nabla" | b"neq" | b"natural" | b"newline" | b"notin"))
        || matches!(
            name,
            b"to" | b"top" | b"tan" | b"tag" | b"tau" | b"text" | b"tfrac" | b"tbinom"
        )
}

/// How far past a command's name [`Maths::confirms`] looks.
pub(super) const LOOK_AHEAD: usize = 3;

/// The signs of maths in a string as written. More text only ever adds signs.
#[derive(Debug, Default)]
pub(super) struct Maths {
    /// It has a singly escaped command or delimiter that is nothing else, such as `\alpha`, `\(` or `\frac{`.
    is_certain: bool,
    /// It has delimiters or several commands, as code can too.
    is_likely: bool,
    /// Two `$`, which may be no more than two prices.
    has_dollars: bool,
    /// What stands between `$` and `$`, `\(` and `\)`, or `\[` and `\]`.
    delimited: Vec<Range<usize>>,
    /// The same between `\\(` and `\\)`, as a regular expression has them too.
    doubly_delimited: Vec<Range<usize>>,
}

impl Maths {
    pub(super) fn of(raw: &[u8]) -> Self {
        let mut maths = Self::default();
        let (mut dollars, mut commands, mut open, mut at) = (0, 0, None, 0);
        let (mut is_inline, mut has_unknown, mut has_known) = (false, false, false);
        while let Some(offset) = memchr::memchr2(b'$', b'\\', &raw[at..]) {
            let start = at + offset;
            let run = raw[start..].iter().take(2).take_while(|byte| **byte == raw[start]).count();
            at = start + run;
            let next = raw.get(at);
            match (raw[start], next) {
                (b'$', _) => {
                    dollars += 1;
                    // Before any of these, it starts a price or a variable.
                    let may_close = !next
                        .is_some_and(|next| next.is_ascii_alphanumeric() || b"_{(".contains(next));
                    match open.take() {
                        Some(from) if may_close => maths.delimited.push(from..start),
                        _ => (open, is_inline) = (Some(at + usize::from(run == 2)), run == 1),
                    }
                }
                (_, Some(opener @ (b'(' | b'['))) => {
                    // Display maths often starts with a line break, so its first byte is left out.
                    (open, is_inline) = (Some(at + 1 + usize::from(*opener == b'[')), false);
                    maths.is_certain |= run == 1;
                }
                (_, Some(b')' | b']')) => {
                    let regions =
                        if run == 1 { &mut maths.delimited } else { &mut maths.doubly_delimited };
                    regions.extend(open.take().filter(|_| !is_inline).map(|from| from..start));
                }
                (_, Some(b'$')) if run == 1 => at += 1,
                (_, next) if run == 1 => {
                    let name = letters(&raw[at..]);
                    let takes_argument = raw.get(at + name.len()) == Some(&b'{');
                    if !matches!(next, Some(b'b' | b'f' | b'n' | b'r' | b't' | b'u')) {
                        let is_unknown = name.len() > 1 && name[1].is_ascii_lowercase();
                        maths.is_certain |= is_unknown && (takes_argument || has_unknown);
                        has_unknown |= is_unknown;
                    } else if is_command(name) && !needs_delimiters(name) {
                        maths.is_certain |= takes_argument;
                        has_known = true;
                        commands += usize::from(!is_wordlike(name) || raw[..start].ends_with(b" "));
                    } else if is_inline && name.starts_with(b"n") && !is_command(name) {
                        open = None;
                    }
                }
                _ => {}
            }
        }
        maths.is_certain |= has_unknown && has_known;
        maths.is_likely =
            commands > 1 || !maths.delimited.is_empty() || !maths.doubly_delimited.is_empty();
        maths.has_dollars = dollars > 1;
        maths
    }

    /// Whether the known command `name`, whose backslash is at `at` in `raw`, is meant as one.
    pub(super) fn confirms(&self, raw: &[u8], name: &[u8], at: usize) -> bool {
        let is_within = |regions: &[Range<usize>]| {
            let next = regions.partition_point(|region| region.end <= at);
            regions.get(next).is_some_and(|region| region.contains(&at))
        };
        let is_delimited = || {
            is_within(&self.delimited)
                || (raw[..at].ends_with(b" ") && is_within(&self.doubly_delimited))
        };
        if !is_wordlike(name) {
            // Prices around `\times` are a sum.
            return self.is_certain || self.is_likely || (self.has_dollars && name[0] != b'n');
        }
        let (before, after) = (&raw[..at], &raw[at + 1 + name.len()..]);
        let indents = name[0] == b't' && (before.ends_with(b"\\n") || before.ends_with(b"\\t"));
        let is_identifier =
            matches!(after, [b'_', a, b, ..] if a.is_ascii_alphabetic() && b.is_ascii_alphabetic());
        match self.is_certain {
            _ if needs_delimiters(name) => is_delimited() && !is_identifier,
            true => true,
            false if indents || is_identifier => false,
            false => {
                is_delimited() || (self.is_likely && name[0] == b't' && before.ends_with(b" "))
            }
        }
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
