//! What the prose around an answer can and cannot do to it.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use replyform::{ErrorKind, Parser};
use serde_json::{Value, json};

use crate::holds;

fn order() -> Parser<Value> {
    let fields = json!({"shop": {"type": "string"}, "unit_price": {"type": "integer"}, "paid": {"type": "boolean"}});
    Parser::from_schema(&json!({"title": "Order", "type": "object", "properties": fields, "required": ["shop", "unit_price"]})).unwrap()
}

/// A `%` is the price that the answer states.
const HARMLESS: [&str; 18] = [
    "Here is what I found (page 3):",
    "## Notes",
    "- **unit_price**: the cost of one piece, before tax",
    "- **shop**: taken from the header",
    "I read unit price: % from the last line.",
    "`unit_price` = % 🎉",
    "unit_price = 4 * 3 + 1",
    "The shop is on page 2, and paid is only a guess.",
    "If paid is false, send a reminder.",
    "Sub-unit_price: 7. That is another thing.",
    "See [1] and [Smith, 2020], or fill in {name}.",
    "It's P(X=1) that matters, as a < b.",
    "```python\nprint(order[\"shop\"])\n```",
    "| page | words |\n|---|---|\n| 1 | 40 |",
    "单价见第二页，请核对。",
    "<b>Done</b>",
    r#"The form was {"shop": "<shop>", "unit_price": "<unit price>"}."#,
    "Tell me if you need anything else!",
];

fn paragraphs() -> impl Strategy<Value = String> {
    vec(select(&HARMLESS), 0..4).prop_map(|lines| lines.join("\n\n"))
}

/// The answer, its price, and a reply that holds it among harmless prose.
fn replies() -> impl Strategy<Value = (Value, u32, String)> {
    let frames = select(&["@", "```json\n@\n```", "Result: @", "<output>@</output>"]);
    (0..5000_u32, any::<bool>(), paragraphs(), frames, paragraphs()).prop_map(
        |(price, paid, before, frame, after)| {
            let answer = json!({"shop": "North", "unit_price": price, "paid": paid});
            let reply = [before, frame.replace('@', &answer.to_string()), after].join("\n\n");
            (answer, price, reply.replace('%', &price.to_string()))
        },
    )
}

#[test]
fn harmless_prose_around_an_answer_changes_nothing() {
    let parser = order();
    holds(replies(), |(answer, _, reply)| {
        prop_assert_eq!(parser.parse(&reply), Ok(answer.clone()), "{}", reply);
        prop_assert_eq!(parser.report(&reply).map(|report| report.into_value()), Ok(answer));
        Ok(())
    });
}

/// A correction of the price, with `%` for the new one.
fn corrections() -> impl Strategy<Value = String> {
    let key = || select(&["unit_price", "unitPrice", "Unit Price", "UNIT-PRICE", "unit\\_price"]);
    let marks = || select(&["#", "\"#\"", "'#'", "`#`", "**#**", "_#_", "“#”"]);
    let lead = select(&["", "- ", "Correction: ", "Sorry, that should be ", "更正："]);
    let separator = select(&[": ", ":", " = ", "=", " → ", " -> ", "：", " is ", " should be "]);
    let end = select(&["", ".", " (not as above)", ", sorry", "。"]);
    let stated = (lead, key(), marks(), separator, marks(), end).prop_map(
        |(lead, key, around, separator, quotes, end)| {
            format!(
                "{lead}{}{separator}{}{end}",
                around.replace('#', key),
                quotes.replace('#', "%")
            )
        },
    );
    let notations = select(&[
        "{\"#\": %}",
        "<#>%</#>",
        "```yaml\n#: %\n```",
        "| # | % |",
        "<function=Order><parameter=#>%</parameter></function>",
        "<tool_call>Order<arg_key>#</arg_key><arg_value>%</arg_value></tool_call>",
        "Order(shop='North', unit_price=%)",
    ]);
    prop_oneof![2 => stated, 1 => (notations, key()).prop_map(|(notation, key)| notation.replace('#', key))]
}

#[test]
fn a_correction_is_refused_in_every_spelling_and_notation() {
    let parser = order();
    holds(
        (replies(), corrections(), 1..900_u32, paragraphs()),
        |((_, price, reply), correction, rise, after)| {
            let correction = correction.replace('%', &(price + rise).to_string());
            let reply = [reply, correction, after.replace('%', &price.to_string())].join("\n\n");
            let kind = parser.parse(&reply).map_err(|error| error.kind());
            prop_assert_eq!(kind, Err(ErrorKind::Ambiguous), "{}", reply);
            Ok(())
        },
    );
}

/// Text shows maths by a `$` that can close it, or by a control character that spells a command with an argument
/// or with no other meaning. None of these pieces makes either, or a drive's path.
#[test]
fn any_text_in_a_correctly_encoded_string_round_trips() {
    let code = select(&[
        "\n",
        "\t",
        "\r\n",
        "op_next",
        "op ",
        "o;",
        "ag ",
        "an ",
        "ext ",
        "ot ",
        "eg.",
        "e.g.",
        "u ",
        "exists ",
        "$a",
        "$1",
        "${x}",
        "$(b)",
        "$_",
        "\\",
        "\\\\",
        "\\(",
        "\\)",
        "\\frac{",
        "\\begin{m}",
        "\\times",
        "\"",
        "'",
        "{ ",
        "}",
        "= ",
        "é",
        "<think>",
        "```",
    ]);
    let parser = order();
    holds(vec(vec(code, 0..12), 8), |texts| {
        for text in texts {
            // A space before a tab is how a command stands in maths.
            let answer = json!({"shop": text.concat().replace(" \t", "\t"), "unit_price": 1});
            prop_assert_eq!(parser.parse(answer.to_string()), Ok(answer));
        }
        Ok(())
    });
}
