//! Values written in each notation other than JSON.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use replyform::{Finish, Parser, Reply};
use serde_json::{Value, json};

use crate::form::Form;
use crate::holds;
use crate::streaming::agrees;

#[derive(Clone, Copy, Debug)]
enum Style {
    Qwen,
    Glm,
    Invoke,
    Gemma,
    Python,
    Yaml,
    Xml,
    Wrapper,
    FullWidth,
}

fn cases() -> impl Strategy<Value = (Style, Parser<Value>, Value)> {
    use Form::{Boolean, Integer, Label, List, Number, Optional, Struct, Text};
    use Style::*;
    let line = Struct(vec![("code", Text), ("qty", Integer)]);
    let fields = vec![
        ("name", Text),
        ("count", Integer),
        ("price", Number),
        ("paid", Boolean),
        ("state", Label),
        ("due", Optional(Integer.into())),
        ("tags", List(Text.into())),
        ("first", line.clone()),
        ("lines", List(line.into())),
    ];
    let styles = select(&[Qwen, Glm, Invoke, Gemma, Python, Yaml, Xml, Wrapper, FullWidth]);
    (styles, subsequence(fields, 1..5)).prop_flat_map(|(style, fields)| {
        let form = Struct(fields);
        // With no field required, a reply that stops early still fits.
        let schema =
            json!({"title": "f", "type": "object", "properties": form.schema()["properties"]});
        let parser = Parser::from_schema(&schema).unwrap();
        // What JSON's own rules read otherwise, such as a template or LaTeX, is not the notation's doing.
        let plain = parser.clone();
        let values = form.values().prop_filter("read as it stands", move |value| {
            plain.parse(value.to_string()).as_ref() == Ok(value)
        });
        (Just(style), Just(parser), values.prop_map(move |value| writable(style, value)))
    })
}

/// `value` without the text that `style` has no way to write.
fn writable(style: Style, value: Value) -> Value {
    match (style, value) {
        (_, Value::Array(items)) => items.into_iter().map(|item| writable(style, item)).collect(),
        (_, Value::Object(members)) => {
            members.into_iter().map(|(key, inner)| (key, writable(style, inner))).collect()
        }
        // White space around an element's text is not part of it, and an ellipsis alone is a blank.
        (Style::Xml, Value::String(text)) => text
            .trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
            .replace("...", "x")
            .into(),
        (Style::Qwen | Style::Glm, Value::String(text)) if text == "..." => "x".into(),
        (Style::Invoke, Value::String(text)) => {
            text.trim_start_matches(['\n', '\r']).replace("...", "x").into()
        }
        (Style::Yaml, Value::String(text)) => text
            .replace(|c: char| c.is_control() && !"\n\t".contains(c) || c > '\u{2000}', "x")
            .into(),
        (_, value) => value,
    }
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// JSON's structure, with each key and scalar written by the given rules.
fn structure(
    value: &Value,
    marks: [&str; 5],
    member: &dyn Fn(&str, String) -> String,
    scalar: &dyn Fn(&Value) -> String,
) -> String {
    let [open_object, close_object, open_list, close_list, comma] = marks;
    let inner = |value| structure(value, marks, member, scalar);
    match value {
        Value::Array(items) => format!(
            "{open_list}{}{close_list}",
            Vec::from_iter(items.iter().map(inner)).join(comma)
        ),
        Value::Object(_) => {
            let written = members(value).map(|(key, value)| member(key, inner(value)));
            format!("{open_object}{}{close_object}", Vec::from_iter(written).join(comma))
        }
        _ => scalar(value),
    }
}

fn yaml(value: &Value, indent: &str) -> String {
    let deeper = format!("{indent}  ");
    match value {
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(|item| format!("\n{indent}-{}", yaml(item, &deeper))).collect()
        }
        Value::Object(_) => members(value)
            .map(|(key, inner)| format!("\n{indent}{key}:{}", yaml(inner, &deeper)))
            .collect(),
        Value::String(text)
            if text.starts_with(char::is_alphanumeric)
                && text.contains('\n')
                && !text.ends_with('\n') =>
        {
            format!(" |-\n{deeper}{}", text.replace('\n', &format!("\n{deeper}")))
        }
        Value::String(text)
            if text != "null" && !text.is_empty() && text.chars().all(char::is_alphanumeric) =>
        {
            format!(" {text}")
        }
        Value::String(text) if !text.contains('\n') => format!(" '{}'", text.replace('\'', "''")),
        scalar => format!(" {scalar}"),
    }
}

fn xml(name: &str, value: &Value) -> String {
    let inside: String = match value {
        Value::Array(items) => items.iter().map(|item| xml("item", item)).collect(),
        Value::Object(_) => members(value).map(|(key, inner)| xml(key, inner)).collect(),
        scalar => plain(scalar).replace('&', "&amp;").replace('<', "&lt;"),
    };
    format!("<{name}>{inside}</{name}>\n")
}

fn write(style: Style, value: &Value) -> String {
    let tags = |open: &str, argument: &str, close: &str| {
        let arguments = members(value)
            .map(|(key, inner)| argument.replace('#', key).replace('%', &plain(inner)));
        format!("{open}{}{close}", arguments.collect::<String>())
    };
    match style {
        Style::Qwen => tags(
            "<tool_call>\n<function=f>\n",
            "<parameter=#>\n%\n</parameter>\n",
            "</function>\n</tool_call>",
        ),
        Style::Glm => tags(
            "<tool_call>f\n",
            "<arg_key>#</arg_key>\n<arg_value>%</arg_value>\n",
            "</tool_call>",
        ),
        Style::Invoke => {
            tags("<invoke name=\"f\">\n", "<parameter name=\"#\">%</parameter>\n", "</invoke>")
        }
        Style::Gemma => {
            let scalar = |value: &Value| {
                value
                    .as_str()
                    .map_or_else(|| value.to_string(), |text| format!("<|\"|>{text}<|\"|>"))
            };
            let arguments = structure(
                value,
                ["{", "}", "[", "]", ","],
                &|key, value| format!("{key}:{value}"),
                &scalar,
            );
            format!("<|tool_call>call:f{arguments}<tool_call|>")
        }
        Style::Python => {
            let scalar = |value: &Value| match value {
                Value::Null => "None".to_owned(),
                Value::Bool(stated) => if *stated { "True" } else { "False" }.to_owned(),
                other => other.to_string(),
            };
            format!(
                "[{}]",
                structure(
                    value,
                    ["F(", ")", "[", "]", ", "],
                    &|key, value| format!("{key}={value}"),
                    &scalar
                )
            )
        }
        Style::Yaml => format!("```yaml{}\n```", yaml(value, "")),
        Style::Xml => xml("order", value),
        Style::Wrapper => json!({"result": value}).to_string(),
        Style::FullWidth => structure(
            value,
            ["｛", "｝", "［", "］", "，"],
            &|key, value| format!("\"{key}\"：{value}"),
            &Value::to_string,
        ),
    }
}

#[test]
fn a_value_in_any_notation_reads_back_equal_whole_or_streamed() {
    holds((cases(), 1..9_usize), |((style, parser, value), size)| {
        let reply = write(style, &value);
        prop_assert_eq!(parser.parse(&reply), Ok(value), "{}", reply);
        agrees(&parser, &reply, &[size])
    });
}

/// Each of these notations has a closer, so the text alone shows a cut.
#[test]
fn no_proper_prefix_gives_another_value() {
    holds(cases(), |(style, parser, value)| {
        let reply = write(style, &value);
        for prefix in reply.char_indices().map(|(end, _)| &reply[..end]) {
            prop_assert!(parser.parse(prefix).ok().is_none_or(|read| read == value), "{prefix}");
            prop_assert!(parser.parse(Reply::new(prefix).finish(Finish::Truncated)).is_err());
        }
        Ok(())
    });
}
