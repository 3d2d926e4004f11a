//! The side of the page that shows the document.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use crate::Source;
use crate::base::text::escape_html;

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
            (shown(source, start..end), waiting.partition_point(|(_, it)| it.range.start == start));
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
            None => text,
        };
    }
    html
}

/// A stretch of the source. A form feed becomes a rule and a NUL a sign, each in an element by which
/// the script can restore it. A browser would change a bare carriage return.
fn shown(source: &Source, range: Range<usize>) -> String {
    let (mut html, mut end) = (String::new(), range.start);
    for piece in source.text()[range].split_inclusive(['\x0c', '\0']) {
        end += piece.len();
        html += &escape_html(piece.trim_end_matches(['\x0c', '\0'])).replace('\r', "&#13;");
        let page = source.place(end..end).page().filter(|_| end < source.text().len());
        match (piece.chars().next_back(), page) {
            (Some('\x0c'), Some(page)) => html += &format!("<i data-page=\"{page}\"></i>"),
            (Some('\x0c'), None) => html += "<i></i>",
            (Some('\0'), _) => html += "<s></s>",
            _ => {}
        }
    }
    html
}
