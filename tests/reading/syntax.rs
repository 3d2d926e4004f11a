//! Slips between the values: commas, colons, comments, bare words and brackets.

use replyform::ErrorKind::{Ambiguous, Invalid, Malformed, Truncated};
use serde_json::json;

use crate::table::*;

#[test]
fn slips_with_one_reading() {
    all_read_as(
        &trip(),
        json!({"city": "Oslo", "days": 2}),
        &[
            r#"{"city": "Oslo", "days": 2,}"#,
            r#"{, "city": "Oslo", "days": 2}"#,
            r#"{"city": "Oslo" "days": 2}"#,
            r#"{"days": 2 "city": "Oslo"}"#,
            "{\n\"city\": \"Oslo\"\n\"days\": 2\n}",
            "{\r\ncity: Oslo\r\ndays: 2\r\n}",
            r#"{"city" "Oslo", "days" 2}"#,
            r#"{city "Oslo", days: 2}"#,
            "{city: Oslo, days: 2}",
            "{ // where\n\"city\": \"Oslo\", /* how long */ \"days\": 2 # nights\n}",
            "{\"city\": \"Oslo\" // it's \"north\"\n, \"days\": 2}",
            "{\"city\": \"Oslo\", // \"city\": \"Rome\",\n\"days\": 2}",
            "{\u{a0}\"city\":\u{3000}\"Oslo\"\u{200b},\u{2028}\"days\":\u{feff}2\u{2003}}",
            r#"{"city": "Oslo", "days": 2}}"#,
            r#"{\"city\": \"Oslo\", \"days\": 2}"#,
            r#"{\n  \"city\": \"Oslo\",\n  \"days\": 2\n}"#,
            r#""{\"city\": \"Oslo\", \"days\": 2}""#,
        ],
    );
}

#[test]
fn literals_tuples_and_closers() {
    reads(
        &anything(),
        &[
            ("[True, False, None, undefined, NULL, TRUE]", "[true, false, null, null, null, true]"),
            ("[Nonesuch, trueish, null and void]", r#"["Nonesuch", "trueish", "null and void"]"#),
            (r#"{"a": (1, 2), "b": ("x",), "c": ()}"#, r#"{"a": [1, 2], "b": ["x"], "c": []}"#),
            (r#"{"a": [1, 2}"#, r#"{"a": [1, 2]}"#),
            (r#"[{"a": 1}, {"a": 2]"#, r#"[{"a": 1}, {"a": 2}]"#),
            (r#"[{"a": 1} {"a": 2}]"#, r#"[{"a": 1}, {"a": 2}]"#),
            ("[1\n-2\n3]", "[1, -2, 3]"),
            ("[+1, .5, 1_000, 007]", r#"[1, 0.5, 1000, "007"]"#),
        ],
    );
    reads(&integers(), &[("(1, 2)", "[1, 2]")]);
    refuses(&anything(), Invalid, &["[NaN]", "[-Infinity]", "[1e999]"]);
    refuses(&anything(), Truncated, &[r#"{"a": {"b": 1}"#, "[[1, 2]"]);
    refuses(
        &anything(),
        Malformed,
        &[r#"{"a": (1)}"#, r#"{"a": (1 + 2) * 3}"#, r#"{"a": [1, 2)}"#],
    );
}

#[test]
fn a_missing_closer_with_two_places() {
    let nested = list_of(json!({"type": "object", "properties": {
        "home": {"type": "object", "properties": {"city": {"type": "string"}}},
        "days": {"type": "integer"}
    }}));
    refuses(&nested, Ambiguous, &[r#"[{"home": {"city": "Oslo", "days": 2}]"#]);
}

#[test]
fn a_bare_value_is_taken_as_written() {
    for text in [
        "New York",
        "O'Hare",
        "https://example.com/a?b=c#d",
        "12:30",
        "2024-05-01",
        "1 Main St.",
        "Oslo (Norway)",
        "#fff",
        "C#",
        "東京",
        r"a\nb",
    ] {
        let replies = [format!("{{city: {text}}}"), format!("{{city: {text} // it is\n}}")];
        all_read_as(&trip(), json!({"city": text}), &[&replies[0], &replies[1]]);
    }
    reads(&texts(), &[("[#rust, #go]", r##"["#rust", "#go"]"##), ("[a\nb]", r#"["a", "b"]"#)]);
}

#[test]
fn a_bare_value_whose_extent_is_in_doubt() {
    refuses(
        &trip(),
        Malformed,
        &[
            "{city: Paris, Texas}",
            "{city: Oslo days: 2}",
            "{city:\n days: 2}",
            "{city: Oslo\nand around\n}",
            "{city: Flat # 5\n}",
            r#"{city: the "big" one}"#,
            r#"{"city": Oslo"}"#,
            "{city: Oslo)}",
            "{city: <name>}",
            "{city: (unknown)}",
            r"{city: \alpha}",
            "{city: Oslo, days 2}",
            r#"{"city": "Oslo", "days": 1,200}"#,
            r#"{"city": "Oslo", "days": }"#,
            r#"{"city": "Oslo", "days"}"#,
            r#"{"city": "Oslo",, "days": 2}"#,
            r#"{"city":: "Oslo"}"#,
        ],
    );
    refuses(&anything(), Malformed, &["{\"a\":\n b: 1}", "[1,, 2]"]);
}

#[test]
fn a_hash_mark_in_a_list_that_could_be_a_comment_or_an_item() {
    refuses(
        &texts(),
        Malformed,
        &["[\"a\", #first\n \"b\"]", "[\n## Fruit\n\"a\"]", "[\n#rust\n#go\n]", "[rust\n#go\n]"],
    );
    reads(&texts(), &[("[\"a\", # first\n \"b\" #second\n]", r#"["a", "b"]"#)]);
}

#[test]
fn an_ellipsis_is_something_left_out() {
    refuses(
        &texts(),
        Invalid,
        &[
            r#"["a", ...]"#,
            r#"["a", …, "z"]"#,
            r#"["a", ..]"#,
            r#"["a", . . .]"#,
            r#"["a", etc.]"#,
            r#"["a", "b", ... 20 more]"#,
            "[\"a\", // ... and the rest\n]",
            r#"["a" /* … */]"#,
            r#"["a", "b" ...]"#,
        ],
    );
    refuses(&trip(), Invalid, &[r#"{"city": "Oslo", ...}"#, r#"{"city": ...}"#]);
    reads(&texts(), &[("[../a, /etc]", r#"["../a", "/etc"]"#)]);
}

#[test]
fn a_quoted_sign_of_more_items_cannot_end_a_list_of_text() {
    let cut =
        [r#"["a", "..."]"#, r#"["a", "…"]"#, r#"["a", "etc."]"#, r#"["a", "... and 3 more"]"#];
    refuses(&texts(), Invalid, &cut);
    for whole in [
        r#"["..."]"#,
        r#"["so", ",", "..."]"#,
        r#"["usr", "etc"]"#,
        r#"["a", "2 more eggs"]"#,
        r#"["a", "Well..."]"#,
    ] {
        reads(&texts(), &[(whole, whole)]);
    }
    reads(&anything(), &[(cut[0], cut[0])]);
    assert!(texts().strict(true).parse(cut[0]).is_ok());
}

#[test]
fn a_comma_that_could_group_digits_does_not_split_bare_text() {
    for reply in ["[1,000 miles]", "[tea, $1,200]"] {
        assert_eq!(texts().parse(reply).map_err(|error| error.kind()), Err(Ambiguous), "{reply}");
    }
    all_read_as(&texts(), json!(["a1", "22b"]), &["[a1,22b]"]);
}

#[test]
fn a_comment_that_stands_for_the_rest_of_a_list_is_an_omission() {
    let parser = parser(
        json!({"type": "object", "properties": {"ids": {"type": "array", "items": {"type": "integer"}}}}),
    );
    for end in [
        ", /* remaining 14 omitted */",
        ", # 14 more\n",
        "\n// and so on\n",
        "\n,\n/* 14 more */\n",
        "\n// 其余省略\n",
    ] {
        let reply = format!(r#"{{"ids": [1, 2{end}]}}"#);
        assert_eq!(parser.parse(&reply).map_err(|error| error.kind()), Err(Invalid), "{reply}");
    }
    let remarks = [
        "{\"ids\": [1, 2 // one more than 1\n]}",
        "{\"ids\": [1, 2, // fetched last\n]}",
        "{\"ids\": [1, 2\n// 无省略\n]}",
    ];
    all_read_as(&parser, json!({"ids": [1, 2]}), &remarks);
}

#[test]
fn a_member_in_later_prose_must_agree() {
    let reply = |after: &str| format!("{{\"city\": \"Oslo\", \"days\": 2}}\n{after}");
    for after in [r#"Correction: "days": 3."#, r#"Or rather "city": "Bergen""#] {
        assert_eq!(
            trip().parse(reply(after)).map_err(|error| error.kind()),
            Err(Ambiguous),
            "{after}"
        );
    }
    for after in [r#"Note that "days": 2 counts both."#, r#"- "city": where the trip goes"#] {
        assert_eq!(trip().parse(reply(after)), Ok(json!({"city": "Oslo", "days": 2})), "{after}");
    }
}

#[test]
fn the_rest_of_bare_text_is_not_taken_for_a_key() {
    let replies = ["{city: Oslo, note: May 5, 2024 10:30}", r#"{"city": Oslo, see: above}"#];
    refuses(&trip(), Malformed, &replies);
    let map = parser(json!({"type": "object", "additionalProperties": {"type": "string"}}));
    reads(
        &map,
        &[("{New York: big, Cape Town: far}", r#"{"New York": "big", "Cape Town": "far"}"#)],
    );
}

#[test]
fn bare_text_that_is_more_than_a_value() {
    for value in
        ["null (not given)", "None - unknown", "null;", "Oslo;", "Oslo | null", "string or null"]
    {
        refuses(&trip(), Malformed, &[&format!("{{city: Oslo, note: {value}}}")]);
    }
    refuses(&texts(), Malformed, &["[red, green, and blue]", "[\n- red\n- green\n]"]);
    reads(
        &trip(),
        &[
            ("{city: None Such}", r#"{"city": "None Such"}"#),
            ("{city: Oslo，days: 3}", r#"{"city": "Oslo", "days": 3}"#),
        ],
    );
}

#[test]
fn other_words_for_the_rest_of_a_list() {
    let replies = [
        r#"["a", and so on]"#,
        r#"["a", +3 more]"#,
        "[\"a\",\n// Repeat for each entry\n]",
        "[\"a\"\n// Continue in this way\n]",
        "[ // the names go here\n]",
        "[\"a\",\n// remaining items omitted, no room\n]",
        "[\"a\",\n// No room for the others\n]",
    ];
    refuses(&texts(), Invalid, &replies);
    reads(&texts(), &[("[\n// none remaining\n]", "[]"), ("[less, more]", r#"["less", "more"]"#)]);
}
