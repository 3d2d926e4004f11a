//! A score as one page that needs nothing else.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::time::{Duration, UNIX_EPOCH};

use replyform_core::text::{escape_html, printable};

use super::compare::ChangedCase;
use super::coverage::Point;
use super::kinds::Confusion;
use super::trial::Trial;
use super::verdict::Verdict;
use super::{Comparison, Score, Threshold};

const HEAD: &str = include_str!("head.html");
/// A grid of more labels would not fit a printed page.
const MOST_COLUMNS: usize = 16;
/// The last second that a date can be written for.
const END_OF_9999: u64 = 253_402_300_799;

impl Score {
    /// A report as one HTML page, which has no script and loads nothing.
    pub fn html(&self, comparison: Option<&Comparison>, threshold: Option<&Threshold>) -> String {
        let cases = self.measured();
        let mut page = HEAD.to_owned() + &self.heading();
        let rows = self.rows().map(|(name, it)| [name, it.to_string(), it.shown_interval(cases)]);
        page += &table("Accuracy", ["Field", "Right", "95% interval"], rows);
        let rows = self.mishaps().map(|(name, share)| [name.to_owned(), share.to_string()]);
        page += &table("Cases without a full answer", ["Cause", "Cases"], rows);
        page.extend(comparison.map(compared));
        let curve = self.curve();
        if !curve.is_empty() {
            page += &chart(&curve, cases);
            page += &tag("p", format_args!("signals of doubt: {}", self.signals_in_words()));
        }
        let threshold = threshold.map(ToString::to_string).or_else(|| self.threshold_in_words());
        page.extend(threshold.map(|words| tag("p", words)));
        page += &self.list_tables();
        page.extend(self.confusion().iter().map(|(name, rows)| confusion(name, rows)));
        let missed = String::from_iter(self.trials.iter().filter_map(missed));
        if !missed.is_empty() {
            page += &(tag("h2", "Misses and failures") + &missed);
        }
        page.extend(self.prompt.iter().map(|prompt| tag("h2", "Prompt") + &tag("pre", prompt)));
        page
    }

    fn heading(&self) -> String {
        let model = Some(self.models().join(", ")).filter(|it| !it.is_empty());
        let ended = self.trials.iter().filter_map(|trial| trial.outcome.ended).max();
        let date = ended.map(|it| UNIX_EPOCH + Duration::from_secs(it.min(END_OF_9999)));
        let usage = self.usage();
        let counts = format!(
            "{} cases, {} turns, {} tokens in and {} out",
            self.trials.len(),
            self.turns(),
            usage.input_tokens(),
            usage.output_tokens()
        );
        let model = model.map(|names| format!("Model: {names}"));
        let date = date.map(|date| format!("Date: {}", httpdate::fmt_http_date(date)));
        [model, date, Some(counts)].into_iter().flatten().map(|line| tag("p", line)).collect()
    }

    fn list_tables(&self) -> String {
        let lists = self.lists();
        let rows = lists.iter().map(|(name, it)| {
            [name as &dyn Display, &it.precision, &it.recall, &it.missing, &it.extra]
                .map(|it| it.to_string())
        });
        let fields = lists.iter().flat_map(|(name, list)| {
            list.fields.iter().map(move |(field, it)| [format!("{name}[].{field}"), it.to_string()])
        });
        table("List items", ["Field", "Precision", "Recall", "Missing", "Extra"], rows)
            + &table("Fields of items", ["Field", "Right"], fields)
    }
}

fn compared(comparison: &Comparison) -> String {
    let models = Some(comparison.baseline_models.join(", ")).filter(|it| !it.is_empty());
    let models = models.map(|names| format!("\nthe baseline's model: {names}")).unwrap_or_default();
    let lines = format!("{comparison}{models}");
    let lines = String::from_iter(lines.lines().map(|line| tag("li", line.trim())));
    let changes = |title, cases: &[ChangedCase]| {
        let rows = cases.iter().flat_map(|case| {
            case.fields.iter().map(|it| {
                [&case.name as &dyn Display, &it.field, &it.expected, &it.before, &it.now]
                    .map(|it| it.to_string())
            })
        });
        table(title, ["Case", "Field", "Expected", "Before", "Now"], rows)
    };
    format!("<h2>Comparison</h2>\n<ul>{lines}</ul>\n")
        + &changes("Cases that got worse", &comparison.worse)
        + &changes("Cases that got better", &comparison.better)
}

/// A case with its whole input, if anything went wrong with it.
fn missed(trial: &Trial) -> Option<String> {
    let rows = Vec::from_iter(trial.fields.iter().filter(|it| !it.right).flat_map(differences));
    let failure = trial.failure().map(|it| tag("div", format_args!("{}: {}", it.code, it.message)));
    (!rows.is_empty() || failure.is_some()).then(|| {
        let (name, input) = (tag("h3", trial.name()), tag("pre", &trial.input));
        let rows = grid(["Field", "Expected", "Found", "Doubt"], rows);
        format!("<section>{name}{input}{}{rows}</section>\n", failure.unwrap_or_default())
    })
}

/// One row for a field, and for a list one for each item that is missing, extra or wrong.
fn differences(verdict: &Verdict) -> Vec<[String; 4]> {
    let name = &verdict.field;
    let doubt = verdict.doubt.map(|doubt| format!("{doubt:.2} {}", verdict.reasons.join("; ")));
    let mut rows = Vec::new();
    match verdict.items.as_ref().filter(|_| verdict.found.is_array()) {
        Some(items) if !items.all_match() => {
            let row = |name, expected: &dyn Display, found: &dyn Display| {
                [name, expected.to_string(), found.to_string(), String::new()]
            };
            rows.extend(items.missing.iter().map(|it| row(name.clone(), it, &"(missing)")));
            rows.extend(items.extra.iter().map(|it| row(name.clone(), &"(extra)", it)));
            rows.extend(items.wrong.iter().map(|it| {
                row(format!("{name}[{}].{}", it.item, it.field), &it.expected, &it.found)
            }));
        }
        items => {
            let name = if items.is_some() { format!("{name} (order)") } else { name.clone() };
            let found = verdict.shown(ToString::to_string);
            rows.push([name, verdict.expected.to_string(), found, String::new()]);
        }
    }
    rows.iter_mut().zip(doubt).for_each(|(row, doubt)| row[3] = doubt);
    rows
}

/// All text reaches the page through here, and only ever as an element's content.
fn tag(name: &str, text: impl Display) -> String {
    let text = text.to_string().replace('\t', "    ");
    let lines = Vec::from_iter(text.lines().map(|line| escape_html(&printable(line, usize::MAX))));
    format!("<{name}>{}</{name}>", lines.join("\n"))
}

fn table<const N: usize>(
    title: &str,
    head: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let grid = grid(head, rows);
    if grid.is_empty() { grid } else { tag("h2", title) + &grid }
}

fn grid<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let row = |cells: [String; N]| format!("<tr>{}</tr>\n", cells.map(|it| tag("td", it)).concat());
    let rows = String::from_iter(rows.into_iter().map(row));
    let head = head.map(|it| tag("th", it)).concat();
    if rows.is_empty() {
        rows
    } else {
        format!("\n<table><thead><tr>{head}</tr></thead>\n{rows}</table>\n")
    }
}

fn confusion(field: &str, rows: &Confusion) -> String {
    let title = format!("Confusion in {field}");
    let others = rows.values().flat_map(|row| row.keys()).filter(|it| !rows.contains_key(*it));
    let columns = Vec::from_iter(rows.keys().chain(BTreeSet::from_iter(others)));
    if columns.len() > MOST_COLUMNS {
        let cells = rows.iter().flat_map(|(row, cells)| cells.iter().map(move |it| (row, it)));
        let mut wrong = Vec::from_iter(cells.filter(|(expected, (found, _))| expected != found));
        wrong.sort_by_key(|(_, (_, count))| std::cmp::Reverse(**count));
        let rows =
            wrong.into_iter().map(|(row, (found, n))| [row.clone(), found.clone(), n.to_string()]);
        return table(&title, ["Expected", "Found", "Cases"], rows);
    }
    let mut page = tag("h2", title);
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
