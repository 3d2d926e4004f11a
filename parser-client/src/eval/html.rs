//! A score as one page that needs nothing else.

use std::collections::BTreeSet;
use std::fmt::Display;

use replyform_core::text::printable;

use super::cases::plain;
use super::coverage::Point;
use super::kinds::Confusion;
use super::trial::{NO_ANSWER, Trial};
use super::{Comparison, Score, Threshold};

const HEAD: &str = include_str!("head.html");
const LONGEST_CELL: usize = 2000;
/// A model can write any number of labels that no case expects.
const MOST_COLUMNS: usize = 250;

impl Score {
    /// A report as one HTML page, which has no script and loads nothing.
    pub fn html(&self, comparison: Option<&Comparison>, threshold: Option<&Threshold>) -> String {
        let (usage, cases) = (self.usage(), self.measured());
        let mut page = format!(
            "{HEAD}<p>{} cases, {} turns, {} tokens in and {} out.</p>\n",
            self.trials.len(),
            self.turns(),
            usage.input_tokens(),
            usage.output_tokens()
        );
        let rows = self.rows().map(|(name, it)| [name, it.to_string(), it.shown_interval(cases)]);
        page += &table("Accuracy", ["Field", "Right", "95% interval"], rows);
        let rows = self.mishaps().map(|(name, share)| [name.to_owned(), share.to_string()]);
        page += &table("Cases without an answer", ["Cause", "Cases"], rows);
        if let Some(comparison) = comparison {
            let lines = String::from_iter(comparison.to_string().lines().map(|it| tag("li", it)));
            page += &format!("<h2>Comparison</h2>\n<ul>{lines}</ul>\n");
        }
        page += &chart(&self.curve(), cases);
        page.extend(threshold.map(|threshold| tag("p", threshold)));
        let rows = self.lists().into_iter();
        let rows =
            rows.map(|(name, it)| [name.into(), it.precision.to_string(), it.recall.to_string()]);
        page += &table("List items", ["Field", "Precision", "Recall"], rows);
        page.extend(self.confusion().iter().map(|(name, rows)| confusion(name, rows)));

        let name = |trial: &Trial| match trial.id.is_null() {
            true => format!("line {}", trial.line),
            false => plain(&trial.id),
        };
        let rows = self.verdicts().filter(|(_, it)| !it.right).map(|(trial, it)| {
            let found = it.answer().map_or_else(|| NO_ANSWER.to_owned(), ToString::to_string);
            let doubt = it.doubt.map(|doubt| format!("{doubt:.2} {}", it.reasons.join("; ")));
            let (input, expected) = (trial.input.clone(), it.expected.to_string());
            [name(trial), input, it.field.clone(), expected, found, doubt.unwrap_or_default()]
        });
        page += &table("Misses", ["Case", "Input", "Field", "Expected", "Found", "Doubt"], rows);
        let rows = self.trials.iter().filter_map(|trial| {
            trial.failure.as_ref().map(|it| [name(trial), it.code.clone(), it.message.clone()])
        });
        page + &table("Failures", ["Case", "Code", "Message"], rows)
    }
}

/// All text reaches the page through here, and only ever as an element's content.
fn tag(name: &str, text: impl Display) -> String {
    let text = printable(&text.to_string(), LONGEST_CELL);
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<{name}>{text}</{name}>")
}

fn table<const N: usize>(
    title: &str,
    head: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let row = |cells: [String; N]| format!("<tr>{}</tr>\n", cells.map(|it| tag("td", it)).concat());
    let (head, rows) =
        (head.map(|it| tag("th", it)).concat(), String::from_iter(rows.into_iter().map(row)));
    if rows.is_empty() {
        rows
    } else {
        format!("{}\n<table><tr>{head}</tr>\n{rows}</table>\n", tag("h2", title))
    }
}

fn confusion(field: &str, rows: &Confusion) -> String {
    let others = rows.values().flat_map(|row| row.keys()).filter(|it| !rows.contains_key(*it));
    let columns = Vec::from_iter(rows.keys().chain(BTreeSet::from_iter(others)).take(MOST_COLUMNS));
    let mut page = tag("h2", format_args!("Confusion in {field}"));
    page += "<table class=\"confusion\"><tr><td>Expected ↓, found →</td>";
    page.extend(columns.iter().map(|label| format!("<th>{}</th>", tag("span", label))));
    for (expected, row) in rows {
        page += &format!("</tr>\n<tr>{}", tag("th", expected));
        page.extend(columns.iter().map(|found| match row.get(*found) {
            Some(count) if *found == expected => format!("<td class=\"right\">{count}</td>"),
            Some(count) => format!("<td class=\"wrong\">{count}</td>"),
            None => "<td></td>".to_owned(),
        }));
    }
    page + "</tr></table>\n"
}

/// Accuracy against coverage, in a band that is its interval.
fn chart(curve: &[Point], cases: usize) -> String {
    if curve.is_empty() {
        return String::new();
    }
    let at =
        |point: &Point, share: f64| format!("{},{:.1} ", 5 * point.coverage, 250.0 * (1.0 - share));
    let line = String::from_iter(curve.iter().map(|it| at(it, it.right.ratio())));
    let edge = |it: &Point, side: usize| at(it, it.right.interval(cases)[side]);
    let band = curve.iter().map(|it| edge(it, 0)).chain(curve.iter().rev().map(|it| edge(it, 1)));
    let grid = (0..=100).step_by(20).map(|percent| {
        let (x, y) = (5 * percent, 250 - 5 * percent / 2);
        format!(
            r#"<path d="M0 {y}H500M{x} 0V250"/><text x="-24" y="{y}" dy="4">{percent}%</text><text x="{x}" y="268">{percent}%</text>"#
        )
    });
    format!(
        r#"<h2>Accuracy of the least doubted fields</h2>
<svg viewBox="-70 -12 600 310" role="img" aria-label="Accuracy against coverage">{}
<polygon points="{}"/><polyline points="{line}"/>
<text x="250" y="290">Share of fields accepted</text><text transform="rotate(-90)" x="-125" y="-54">Right, with 95% interval</text></svg>
"#,
        String::from_iter(grid),
        String::from_iter(band)
    )
}
