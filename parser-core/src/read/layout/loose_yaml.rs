//! YAML with no fence of its own. It is whole only if a plain fence or the finish reason says so.

use super::notations::closing_fence;
use super::prose::{fence_at, is_language};
use super::setting::labelled;
use super::{Bounds, Layout, Piece, Scope, last_line};
use crate::base::text::trim;
use crate::read::notation::{Notation, Writer, yaml};
use crate::read::tape::Lexeme;
use crate::schema::shape::{NodeId, Types};

impl Layout {
    pub(super) fn loose_yaml<'a>(&self, scope: Scope<'a>, is_complete: bool) -> Option<Piece<'a>> {
        let text = scope.text;
        if !scope.target.types.meets(Types::CONTAINER) || scope.shape.root == NodeId::ANY {
            return None;
        }
        let start = self.yaml_start(scope)?;
        let fence = last_line(text[self.start..start].trim_ascii_end()).trim_ascii();
        let is_fenced = fence.starts_with("```")
            && !is_language(&fence.as_bytes()[fence_at(fence.as_bytes(), 0).1]);
        let closer = closing_fence(text, start, 0).filter(|_| is_fenced);
        let end = closer.or_else(|| is_complete.then(|| self.yaml_end(scope, start))?)?;
        let (mut tokens, mut decoded) = (Vec::new(), Vec::new());
        let mut out = Writer::new(&mut tokens, &mut decoded, self.scanner.max_depth);
        let fault = yaml::read(text, start..end, &mut out)
            .ok()
            .filter(|is_read| *is_read)
            .map(|_| out.fault)?;
        let last = tokens.iter().rfind(|token| !token.kind.is_end())?;
        let rest = &text[end..self.next_mark(text, end)];
        // Plain text may go on in the lines that follow it.
        let is_sentence = last.kind == Lexeme::Untyped
            && (text[last.content()].contains(' ')
                || text[last.end as usize..]
                    .lines()
                    .nth(1)
                    .is_some_and(|next| !trim(next).is_empty() && labelled(next).is_none()));
        if closer.is_none() && is_sentence && !trim(rest).is_empty() {
            return None;
        }
        let span = scope.span_of(trim(&text[start..end]));
        Some(Piece {
            fault,
            decoded: decoded.into(),
            bounds: Bounds::Loose,
            ..Piece::new(span, tokens.into(), Notation::Yaml)
        })
    }

    /// The start of the first line that gives a declared key, or of the line that it is indented under.
    /// For a list of anything else, of a bullet that opens the reply or a fence.
    fn yaml_start(&self, scope: Scope<'_>) -> Option<usize> {
        let (text, has_keys) = (scope.text, !scope.target.top_objects().is_empty());
        self.gaps(text, |_| true).find_map(|gap| {
            let (mut top, mut previous) = (None, "```");
            let after_value =
                usize::from(gap.start > self.start && !text[..gap.start].ends_with('>'));
            text[gap].split('\n').skip(after_value).filter(|line| !trim(line).is_empty()).find_map(
                |line| {
                    let opens = previous.starts_with("```") && (after_value == 0 || top.is_some());
                    if !line.starts_with([' ', '\t']) || opens {
                        top = Some(scope.span_of(line).start);
                    }
                    previous = line;
                    top.filter(|_| {
                        if has_keys {
                            gives_key(scope, line)
                        } else {
                            opens && line.starts_with("- ")
                        }
                    })
                },
            )
        })
    }

    /// The end of the last member that is the answer's, unless another comes after some prose.
    fn yaml_end(&self, scope: Scope<'_>, start: usize) -> Option<usize> {
        let has_keys = !scope.target.top_objects().is_empty();
        let (mut end, mut is_ours, mut has_ended) = (start, true, false);
        for line in scope.text[start..self.next_mark(scope.text, start)].split_inclusive('\n') {
            let span = scope.span_of(line);
            let goes_on = line.starts_with([' ', '\t', '#', '\r', '\n'])
                || line.starts_with("- ")
                || line.starts_with("...");
            if !goes_on {
                is_ours = span.start == start || gives_key(scope, line);
                if is_ours && has_ended || !has_keys {
                    return None;
                }
                has_ended |= !is_ours && labelled(line).is_none();
            }
            end = if is_ours && !has_ended { span.end } else { end };
        }
        Some(end)
    }

    /// Where reasoning or a special token next starts after `from`, or the end of the text.
    fn next_mark(&self, text: &str, from: usize) -> usize {
        let later = &self.found[self.found.partition_point(|found| found.span.start < from)..];
        later
            .iter()
            .find(|found| found.tokens.is_empty())
            .map_or(text.len(), |mark| mark.span.start)
    }
}

fn gives_key(scope: Scope<'_>, line: &str) -> bool {
    let line = line.trim_ascii();
    let line = line.strip_prefix("- ").filter(|_| scope.target.objects.is_empty()).unwrap_or(line);
    let after_key =
        scope.target.keys(scope.shape).longest_prefix(line).map(|(_, length)| &line[length..]);
    after_key.is_some_and(|rest| rest == ":" || rest.starts_with(": "))
}
