//! Messages in a compiler's style, which point into the reply.

use std::fmt::Display;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use replyform::__internal::{printable, unlisted_issues};
use replyform::{Error, Repair};

use crate::excerpt::Excerpt;

/// The most characters of one message, and the most repairs that are shown one by one.
const LONGEST: usize = 2000;
const REPAIRS: usize = 100;

/// `error[KIND]: message`, on one line.
pub(crate) fn error(kind: impl Display, message: impl Display) -> String {
    render(heading(Level::ERROR, kind, message))
}

/// Every issue of `error`, each with its place in `reply`.
pub(crate) fn issues(error: &Error, origin: &str, reply: &str) -> String {
    let shown = error.issues().iter().map(|issue| {
        pointing(heading(Level::ERROR, error.kind(), issue), origin, reply, issue.span())
    });
    listed(shown, unlisted_issues(error))
}

/// Each repair with its place in `reply`.
pub(crate) fn repairs(repairs: &[Repair], origin: &str, reply: &str) -> String {
    if repairs.is_empty() {
        return note("the reply needed no repair");
    }
    let shown = repairs.iter().take(REPAIRS).map(|repair| {
        let path = repair.path();
        let place = if path.is_root() { "the answer".to_owned() } else { path.to_string() };
        let heading = heading(Level::NOTE.with_name("repair"), repair.kind(), place);
        pointing(heading, origin, reply, Some(repair.span()))
    });
    listed(shown, repairs.len().saturating_sub(REPAIRS))
}

fn heading(level: Level<'static>, id: impl Display, message: impl Display) -> Group<'static> {
    let message = printable(&message.to_string(), LONGEST);
    Group::with_title(level.primary_title(message).id(id.to_string()))
}

fn pointing(heading: Group<'_>, origin: &str, reply: &str, span: Option<Range<usize>>) -> String {
    let excerpt = span.filter(|_| !reply.is_empty()).and_then(|span| Excerpt::new(reply, span));
    let Some(Excerpt { text, span, line, column }) = excerpt else { return render(heading) };
    // The place is given apart from the snippet, whose own columns start where the line was cut.
    let place = Origin::path(origin.to_owned()).line(line).char_column(column);
    let snippet = Snippet::source(text).line_start(line);
    render(heading.element(place).element(snippet.annotation(AnnotationKind::Primary.span(span))))
}

fn listed(shown: impl Iterator<Item = String>, more: usize) -> String {
    let more = (more > 0).then(|| note(&format!("and {more} more")));
    Vec::from_iter(shown.chain(more)).join("\n\n")
}

fn note(message: &str) -> String {
    render(Group::with_title(Level::NOTE.primary_title(message)))
}

fn render(group: Group<'_>) -> String {
    // An excerpt is short already, and must not be cut a second time.
    Renderer::styled().term_width(LONGEST).render(&[group])
}
