//! The side of the page that shows the document.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use super::Escaped;
use crate::Source;

/// A passage that a field links to.
pub(super) struct Mark {
    pub range: Range<usize>,
    pub class: &'static str,
}

/// Passages can overlap and links cannot, so the text is cut wherever one starts or ends. Each stretch
/// links to the innermost passage that holds it, and says where it is for the script.
pub(super) fn write(source: &Source, marks: &[Mark]) -> String {
    let mut order = Vec::from_iter(marks.iter().enumerate());
    order.sort_by_key(|(number, mark)| (mark.range.start, Reverse((mark.range.end, *number))));
    let edges = marks.iter().flat_map(|mark| [mark.range.start, mark.range.end]);
    let edges = Vec::from_iter(BTreeSet::from_iter(edges.chain([0, source.text().len()])));
    let (mut html, mut open, mut waiting) = (String::new(), Vec::new(), &order[..]);
    for (at, start) in edges.iter().copied().enumerate() {
        let end = edges.get(at + 1).copied().unwrap_or(start);
        let (text, starting) =
            (Pages(source, start..end), waiting.partition_point(|(_, it)| it.range.start == start));
        let link = |(number, mark): &(usize, &Mark), is_first: bool| {
            let Mark { range, class } = mark;
            let own = if is_first {
                format!("id=\"q{number}\" data-end=\"{}\"", range.end)
            } else {
                "tabindex=\"-1\"".to_owned()
            };
            format!("<a href=\"#f{number}\" class=\"{class}\" data-at=\"{start}\" {own}")
        };
        let holder = waiting[..starting].last().filter(|(_, mark)| !mark.range.is_empty());
        // One that shares its start with another gets a dot of its own.
        for mark in &waiting[..starting - usize::from(holder.is_some())] {
            html += &format!("{} aria-label=\"A passage starts here\"></a>", link(mark, true));
        }
        open.extend(&waiting[..starting]);
        waiting = &waiting[starting..];
        while open.pop_if(|(_, mark): &mut (usize, &Mark)| mark.range.end <= start).is_some() {}
        html += &match open.last() {
            Some(mark) => format!("{}>{text}</a>", link(mark, holder.is_some())),
            None => text.to_string(),
        };
    }
    html
}

/// A stretch of the source, with a rule where each page starts.
struct Pages<'a>(&'a Source, Range<usize>);

impl std::fmt::Display for Pages<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self(source, range), mut end) = (self, self.1.start);
        for page in source.text()[range.clone()].split_inclusive('\x0c') {
            end += page.len();
            match page.strip_suffix('\x0c').zip(source.place(end..end).page()) {
                Some((text, _)) if end == source.text().len() => write!(f, "{}", Escaped(text))?,
                Some((text, next)) => write!(f, "{}<i data-page=\"{next}\"></i>", Escaped(text))?,
                None => write!(f, "{}", Escaped(page))?,
            }
        }
        Ok(())
    }
}
