//! A table's cells as expected values. The schema says which columns are fields, and of what type.

use indexmap::IndexMap;
use replyform_core::Error;
use replyform_core::load::parse_exact_json;
use replyform_core::text::nearest;
use serde_json::Value;

use super::Outline;
use super::cases::Expected;
use super::values::comparable;
use crate::rows::{is_error_column, same_name, unguarded};

/// What `ask --rows --output` puts before a field's name where the table has that name already.
const ANSWER: &str = "answer.";

/// What `cells` expect. An empty cell expects null where the field may be that, and else nothing.
pub(super) fn expected(
    root: &Outline<'_>,
    cells: &[(String, Value)],
) -> Result<Vec<Expected>, Error> {
    let mut columns = IndexMap::<Vec<String>, (usize, &String, &Value, Outline<'_>)>::new();
    for (column, cell) in cells {
        let Some((rank, (keys, outline))) = answer_of(root, column) else {
            ensure_no_slip(root, column, cells)?;
            continue;
        };
        match columns.get(&keys) {
            Some((known, other, ..)) if *known == rank => {
                let why = format!("the columns `{other}` and `{column}` are for the same field");
                return Err(Error::input(why));
            }
            Some((known, ..)) if *known > rank => {}
            _ => drop(columns.insert(keys, (rank, column, cell, outline))),
        }
    }
    // Its empty cells are no answer, and must not be taken to expect null.
    let has_failed =
        cells.last().is_some_and(|(column, cell)| is_error_column(column) && !is_blank(cell));
    if has_failed && !columns.is_empty() && columns.values().all(|(_, _, cell, _)| is_blank(cell)) {
        return Err(Error::input(
            "it has an error and no answer; fill in its fields, or delete the row",
        ));
    }
    let mut fields = Vec::new();
    for (keys, (_, column, cell, outline)) in columns {
        let value = match cell.as_str().map(str::trim) {
            Some("") if !root.may_be_absent(&keys) => continue,
            Some(text) => typed(&outline, text),
            None => Ok(cell.clone()),
        };
        let value = value.map_err(|error| error.at(format_args!("column `{column}`")))?;
        Expected { step: None, keys, value: comparable(&outline, &value) }.split_into(&mut fields);
    }
    if fields.is_empty() {
        let names = Vec::from_iter(root.fields().take(12));
        let names = if names.is_empty() { "expected".to_owned() } else { names.join(", ") };
        return Err(Error::input(format_args!(
            "it expects nothing, so it could not fail; fill in a column named after a field: {names}"
        )));
    }
    Ok(fields)
}

fn is_blank(cell: &Value) -> bool {
    cell.as_str().is_some_and(|text| text.trim().is_empty())
}

/// The field that a column is for, and how often `answer.` stands before its name. The column that
/// has it most often was added last, and the others are the table's own.
fn answer_of<'a>(root: &Outline<'a>, column: &str) -> Option<(usize, (Vec<String>, Outline<'a>))> {
    let names = std::iter::successors(Some(column), |name| name.strip_prefix(ANSWER));
    names.enumerate().find_map(|(rank, name)| Some((rank, field_of(root, name)?)))
}

/// `expected` is the whole answer, and may stand before a field's name.
fn field_of<'a>(root: &Outline<'a>, column: &str) -> Option<(Vec<String>, Outline<'a>)> {
    let (first, rest) = column.split_once('.').unwrap_or((column, ""));
    let is_whole = same_name(first, "expected") || same_name(column, "value") && !root.is_object();
    declared(root, column).or_else(|| match rest {
        _ if !is_whole => None,
        "" => Some((Vec::new(), root.clone())),
        path => declared(root, path),
    })
}

/// A field's own name may hold a dot.
fn declared<'a>(outline: &Outline<'a>, path: &str) -> Option<(Vec<String>, Outline<'a>)> {
    let member = |name: &str| {
        let is_exact = outline.declares(name);
        let key = if is_exact { name } else { outline.fields().find(|it| same_name(it, name))? };
        Some((key.to_owned(), outline.member(key).ok()?))
    };
    if let Some((key, field)) = member(path) {
        return Some((vec![key], field));
    }
    let (first, rest) = path.split_once('.')?;
    let (key, inner) = member(first)?;
    declared(&inner, rest).map(|(keys, field)| ([vec![key], keys].concat(), field))
}

/// A column that is nearly the name of a field without a column would go unscored.
fn ensure_no_slip(
    root: &Outline<'_>,
    column: &str,
    cells: &[(String, Value)],
) -> Result<(), Error> {
    let near = nearest(column, root.fields()).filter(|_| !same_name(column, "id"));
    match near.filter(|field| {
        !cells.iter().any(|(other, _)| same_name(other.trim_start_matches(ANSWER), field))
    }) {
        Some(field) => Err(Error::input(format_args!(
            "the column `{column}` is not a field; name it `{field}`, or unlike any field"
        ))),
        None => Ok(()),
    }
}

fn typed(outline: &Outline<'_>, text: &str) -> Result<Value, Error> {
    let labels = Vec::from_iter(outline.labels().filter_map(Value::as_str));
    let alike = Vec::from_iter(labels.iter().filter(|label| same_name(label, text)));
    let is_one_of = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    let is_text = outline.allows("string") && !outline.is_decimal();
    Ok(match text {
        _ if labels.contains(&text) => text.into(),
        _ if alike.len() == 1 => (*alike[0]).into(),
        "" | "null" => Value::Null,
        _ if is_text && unguarded(text) != text => unguarded(text).into(),
        _ if is_text && !outline.allows("number") && !outline.allows("boolean") => text.into(),
        _ if outline.allows("boolean") && !is_text && is_one_of(["true", "yes", "1"]) => {
            true.into()
        }
        _ if outline.allows("boolean") && !is_text && is_one_of(["false", "no", "0"]) => {
            false.into()
        }
        _ if is_text => parse_exact_json(text).unwrap_or_else(|_| text.into()),
        _ if outline.allows("number") || outline.allows("integer") => number(outline, text)?,
        _ if outline.allows("boolean") => {
            return Err(Error::input(format_args!("`{text}` is neither true nor false")));
        }
        _ => parse_exact_json(text).map_err(|error| {
            Error::input(format_args!(
                "write a list or an object as JSON, such as [\"a\"]: {error}"
            ))
        })?,
    })
}

/// `1,200` could be either of two numbers, so a comma before three digits is refused. So is a point
/// there, if the number must be whole.
fn number(outline: &Outline<'_>, text: &str) -> Result<Value, Error> {
    let plain = match text.split_once(',') {
        Some((whole, fraction)) if fraction.len() != 3 => format!("{whole}.{fraction}"),
        _ => text.to_owned(),
    };
    let is_grouped =
        !outline.allows("number") && text.rsplit_once('.').is_some_and(|(_, it)| it.len() == 3);
    let number = serde_json::from_str::<serde_json::Number>(&plain).ok().filter(|_| !is_grouped);
    let number = number.ok_or_else(|| {
        let why =
            "is not a plain number; write it with no unit and no thousands mark, as in 1234.5";
        Error::input(format_args!("`{text}` {why}"))
    })?;
    Ok(if outline.is_decimal() { plain.into() } else { number.into() })
}
