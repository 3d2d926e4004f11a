//! The side of the page that shows the answer.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;

use super::text::Mark;
use super::{Escaped, Page};
use crate::documents::Conflict;
use crate::outcome::quotes::Quoted;
use crate::{FieldDoubt, IssueCode, Path, Segment};

/// The most other places of a passage that are named.
const OTHER_PLACES: usize = 5;

struct Fields<'a> {
    page: &'a Page<'a>,
    quotes: HashMap<&'a Path, Vec<&'a Quoted>>,
    doubts: HashMap<&'a Path, &'a FieldDoubt>,
    conflicts: HashMap<&'a Path, &'a Conflict>,
    html: String,
    marks: Vec<Mark>,
}

/// The HTML, and the passages that it links to, in the order of their numbers.
pub(super) fn write(page: &Page<'_>) -> (String, Vec<Mark>) {
    let doubts = page.doubt.iter().flat_map(|it| it.fields()).filter(|it| it.is_doubtful());
    let mut fields = Fields {
        page,
        quotes: HashMap::new(),
        doubts: doubts.map(|it| (it.path(), it)).collect(),
        conflicts: page.conflicts.iter().map(|it| (&it.path, it)).collect(),
        html: String::new(),
        marks: Vec::new(),
    };
    page.quotes.iter().for_each(|it| fields.quotes.entry(&it.path).or_default().push(it));
    fields.notices();
    fields.value(page.json, &Path::root());
    (fields.html, fields.marks)
}

impl Fields<'_> {
    /// What belongs to no field.
    fn notices(&mut self) {
        for unread in self.page.unread {
            let link = self.link(unread.range(), "unread");
            let why = Escaped(unread.error());
            self.html += &format!("{}<b>Not read</b> from {link}: {why}</div>\n", alert("unread"));
        }
        let is_shown = |code| match code {
            IssueCode::Conflict => !self.conflicts.is_empty(),
            code => code == IssueCode::Reply && !self.page.unread.is_empty(),
        };
        let issues = self.page.error.iter().flat_map(|error| error.issues());
        let issues =
            issues.filter(|it| !is_shown(it.code())).map(|it| ("conflict", it.to_string()));
        let notes =
            self.page.doubt.iter().flat_map(|it| it.notes()).map(|it| ("doubt", it.clone()));
        for (class, text) in Vec::from_iter(issues.chain(notes)) {
            self.html += &format!("{}{}</div>\n", alert(class), Escaped(text));
        }
    }

    fn value(&mut self, json: &Value, path: &Path) {
        let members = match json {
            Value::Array(items) => Vec::from_iter((0..).map(|at| path.index(at)).zip(items)),
            Value::Object(members) => members.iter().map(|(key, it)| (path.key(key), it)).collect(),
            _ => Vec::new(),
        };
        if members.is_empty() {
            return self.leaf(json, path);
        }
        let is_card = json.is_object() && !path.is_root();
        if is_card {
            self.html += &format!("<article><h2>{}</h2>\n", Escaped(path));
        }
        members.into_iter().for_each(|(path, member)| self.value(member, &path));
        if is_card {
            self.html += "</article>\n";
        }
    }

    fn leaf(&mut self, json: &Value, path: &Path) {
        let name = match path.segments().next_back() {
            Some(Segment::Key(key)) => key.clone(),
            Some(Segment::Index(_)) => path.to_string(),
            None => "answer".to_owned(),
        };
        let (conflict, doubt) = (self.conflicts.get(path).copied(), self.doubts.get(path).copied());
        let class = conflict.map(|_| "conflict").or(doubt.map(|_| "doubt"));
        self.html += &class.map_or_else(|| "<div class=\"row\">".to_owned(), alert);
        self.html += &format!("<span class=\"name\">{}</span>", Escaped(name));
        if let Some(conflict) = conflict {
            self.html += "<b>Conflict: the parts differ</b>";
            for statement in &conflict.statements {
                let links = statement.evidence.iter().map(|it| self.link(it.range(), "conflict"));
                let mut links = Vec::from_iter(links).join("; ");
                if links.is_empty() {
                    let start = statement.part.start;
                    links = format!("the part from {}", self.link(start..start, "conflict"));
                }
                self.html += &format!("{}<small>{links}</small>", shown(&statement.clean));
            }
        } else {
            self.html += &shown(json);
        }
        for quote in self.quotes.remove(path).into_iter().flatten() {
            let link = self.link(quote.range.clone(), class.unwrap_or("quote"));
            self.html += &format!("<small>{link}{}</small>", self.other_places(quote));
        }
        if let Some(doubt) = doubt {
            self.html += &format!("<b>Doubt: {}</b>", Escaped(doubt.reasons().join("; ")));
        }
        self.html += "</div>\n";
    }

    fn other_places(&self, quote: &Quoted) -> String {
        let source = &self.page.source;
        let others = source.find(&quote.text).filter(|range| *range != quote.range);
        let others = others.take(OTHER_PLACES + 1).map(|range| source.place(range).to_string());
        let mut others = Vec::from_iter(others);
        if let Some(beyond) = others.get_mut(OTHER_PLACES) {
            "more".clone_into(beyond);
        }
        if others.is_empty() { String::new() } else { format!(" · also at {}", others.join("; ")) }
    }

    fn link(&mut self, range: Range<usize>, class: &'static str) -> String {
        let (number, place) = (self.marks.len(), self.page.source.place(range.clone()));
        self.marks.push(Mark { range, class });
        format!("<a id=\"f{number}\" href=\"#q{number}\">{place}</a>")
    }
}

/// Opens a row that needs a look, which a key goes to.
fn alert(class: &str) -> String {
    format!("<div class=\"row alert {class}\" tabindex=\"-1\">")
}

fn shown(json: &Value) -> String {
    match json.as_str().filter(|text| !text.trim().is_empty()) {
        Some(text) => format!("<span class=\"value\" dir=\"auto\">{}</span>", Escaped(text)),
        None => format!("<code class=\"value\">{}</code>", Escaped(json)),
    }
}
