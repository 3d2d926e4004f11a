//! YAML, fields as XML tags, wrappers, and full-width punctuation.

use replyform::ErrorKind::{self, Ambiguous, Invalid, Limit, Malformed, NoJson, Truncated};
use replyform::{Finish, Parser, Reply};
use serde_json::{Value, json};

use crate::table::*;

fn release() -> Parser<Value> {
    parser(json!({"title": "Release", "type": "object", "required": ["version"], "properties": {
        "version": {"type": "string"},
        "stable": {"type": "boolean"},
        "notes": {"type": ["string", "null"]},
        "tags": {"type": "array", "items": {"type": "string"}},
        "trips": {"type": "array", "items": trip_schema()}
    }}))
}

fn fenced(yaml: &str) -> String {
    format!("```yaml\n{yaml}\n```")
}

fn when_complete(parser: &Parser<Value>, reply: &str) -> Result<Value, ErrorKind> {
    let parsed = parser.parse(Reply::new(reply).finish(Finish::Complete));
    let mut stream = parser.stream();
    stream.push(reply);
    stream.end_input();
    assert_eq!(stream.finish_with(Finish::Complete), parsed, "{reply}");
    parsed.map_err(|error| error.kind())
}

#[test]
fn yaml_scalars_are_typed_by_the_schema() {
    let rows = [
        (
            "version: 1.10\nstable: no\ntags: [NO, 01234]",
            r#"{"version": "1.10", "stable": false, "tags": ["NO", "01234"]}"#,
        ),
        ("version: 'it''s' # new\nnotes: ~", r#"{"version": "it's", "notes": null}"#),
        (
            "version: é\nnotes: |\n  if (a) { \"\n  ```\n  </think>",
            r#"{"version": "é", "notes": "if (a) { \"\n```\n</think>\n"}"#,
        ),
        (
            "version: a\n  b\nnotes: \"$2 \\times 3$\"",
            r#"{"version": "a b", "notes": "$2 \\times 3$"}"#,
        ),
        ("version: &v one\ntags:\n  - *v", r#"{"version": "one", "tags": ["one"]}"#),
        ("---\nrelease:\n  version: a", r#"{"version": "a"}"#),
    ];
    for (yaml, json) in rows {
        reads(&release(), &[(&fenced(yaml), json)]);
    }
    reads(
        &integers(),
        &[("```yml\r\n- 4 # see [12]\r\n- 9\r\n```", "[4, 9]"), ("```\n- 4\n```", "[4]")],
    );
}

#[test]
fn yaml_that_would_need_a_guess_is_refused() {
    let laughs = (0..12).map(|n| format!("k{}: &k{} [*k{n}, *k{n}, *k{n}]\n", n + 1, n + 1));
    let laughs = format!("version: &k0 a\n{}", laughs.collect::<String>());
    for (yaml, kind) in [
        ("version: !!str a", Malformed),
        ("version: one: two", Malformed),
        ("base: &b {stable: true}\nversion: a\n<<: *b", Malformed),
        ("version: Issue #42", Ambiguous),
        ("version: a\nversion: b", Ambiguous),
        ("version: a\n---\nversion: b", Ambiguous),
        ("version: a\ntags:\n  - x\n  # ... and so on", Invalid),
        ("version: a\ntags:\n  - x\n  - etc.", Invalid),
        ("version: a\ntags:\n  - x\n...", Invalid),
        (&laughs, Limit),
    ] {
        refuses(&release(), kind, &[&fenced(yaml)]);
    }
    refuses(&release().max_depth(2), Limit, &[&fenced("a: &a [1]\nb: [*a]")]);
}

#[test]
fn yaml_needs_a_closing_fence_or_the_finish_reason() {
    let (open, loose) =
        ("```yaml\nversion: a\nstable: true", "Here it is.\nversion: a\nstable: true\n\nEnjoy!");
    refuses(&release(), Truncated, &[open]);
    refuses(&release(), NoJson, &[loose]);
    for reply in [open, loose, "<think>Hm.</think>version: a\nstable: true<|im_end|>"] {
        assert_eq!(when_complete(&release(), reply), Ok(json!({"version": "a", "stable": true})));
    }
    let code = "version: a\nnotes: |\n  x = {\"open";
    assert_eq!(
        when_complete(&release(), code),
        Ok(json!({"version": "a", "notes": "x = {\"open"}))
    );
    for (reply, kind) in [
        ("version: one line\n\nand another.", NoJson),
        ("version: a\n\nSome prose.\n\nnotes: b", NoJson),
        ("version: a\nstable: true\n\nSorry, stable: false", Ambiguous),
    ] {
        assert_eq!(when_complete(&release(), reply), Err(kind), "{reply}");
    }
    assert_eq!(when_complete(&texts(), "I cannot, since:\n- no text was given"), Err(NoJson));
}

#[test]
fn fields_as_xml_tags() {
    let trips = r#"{"version": "a", "trips": [{"city": "Oslo"}, {"city": "Rome", "days": 2}]}"#;
    let (oslo, rome) = ("<city>Oslo</city>", "<city>Rome</city><days>2</days>");
    reads(
        &release(),
        &[
            (
                "<version>\n 1.10\n</version> and <stable>yes</stable>.",
                r#"{"version": "1.10", "stable": true}"#,
            ),
            (
                "<r><version>a < b && {\" &lt;&#39;</version></r>",
                r#"{"version": "a < b && {\" <'"}"#,
            ),
            (
                "<version><![CDATA[ &lt; ]]></version><tags/>",
                r#"{"version": " &lt; ", "tags": []}"#,
            ),
            (
                "<version>a</version><tags>x</tags><tags>y</tags>",
                r#"{"version": "a", "tags": ["x", "y"]}"#,
            ),
            (
                "<version>a</version><tags>\n<t>x</t> <!-- new -->\n</tags>",
                r#"{"version": "a", "tags": ["x"]}"#,
            ),
            ("<version>a</version><tags>[\"x\"]</tags>", r#"{"version": "a", "tags": ["x"]}"#),
            (&format!("<version>a</version><trips>{oslo}</trips><trips>{rome}</trips>"), trips),
            (&format!("<version>a</version><trips><t>{oslo}</t><t>{rome}</t></trips>"), trips),
        ],
    );
    let listed = format!("<all><trip>{oslo}</trip><trip>{rome}</trip></all>");
    all_read_as(
        &list_of(trip_schema()),
        json!([{"city": "Oslo"}, {"city": "Rome", "days": 2}]),
        &[&listed],
    );
}

#[test]
fn xml_that_would_need_a_guess_is_refused() {
    refuses(
        &release(),
        Truncated,
        &["<version>a", "<r><version>a</version>", "<version>a</version><notes>b"],
    );
    refuses(
        &release(),
        Ambiguous,
        &[
            "<version>a</version> or <version>b</version>",
            "<version>a</version> b</version>",
            "<version>a</version><tags>x, y</tags>",
        ],
    );
    refuses(
        &release(),
        Invalid,
        &[
            "<version>a</version><tags><t>x</t><!-- 3 more --></tags>",
            "<version>a</version><trips><t days=\"2\"><city>Oslo</city></t></trips>",
        ],
    );
}

#[test]
fn json_answers_first_whatever_the_tags_around_it() {
    let text = json!({"type": "string"});
    let worked = parser(
        json!({"type": "object", "required": ["answer"], "properties": {"reasoning": text, "answer": text}}),
    );
    all_read_as(
        &worked,
        json!({"answer": "4"}),
        &[
            "<answer>\n```json\n{\"answer\": \"4\"}\n```\n</answer>",
            "<reasoning>Maybe {\"answer\": \"5\"}</reasoning>{\"answer\": \"4\"}",
            "<reply><reasoning>Hm.</reasoning> {\"answer\": \"4\"}</reply>",
            "I need no <answer> tag: {\"answer\": \"4\"}",
            "```yaml\n{\"answer\": \"4\"}\n```",
        ],
    );
    reads(
        &worked,
        &[(
            "<reasoning>Hm.</reasoning><answer>4</answer>",
            r#"{"reasoning": "Hm.", "answer": "4"}"#,
        )],
    );
}

#[test]
fn a_wrapper_that_adds_no_meaning_is_taken_off() {
    let wrapped = |key| format!(r#"{{"{key}": {{"city": "Oslo"}}}}"#);
    for key in ["result", "toolInput", "$PARAMETER_NAME", "trip_data", "trips"] {
        all_read_as(&trip(), json!({"city": "Oslo"}), &[&wrapped(key), r#"[{"city": "Oslo"}]"#]);
    }
    for key in ["error", "previous", "bad_result", "", "tripped"] {
        refuses(&trip(), Invalid, &[&wrapped(key)]);
    }
    let trips = list_of(trip_schema());
    all_read_as(&trips, json!([{"city": "Oslo"}]), &[r#"{"trips": [{"city": "Oslo"}]}"#]);
    refuses(&trips, Invalid, &[r#"{"items": [{"city": "Oslo"}], "city": "all"}"#]);
    reads(&parser(json!({"type": "integer"})), &[(r#"{"answer": 4}"#, "4")]);
    let open = parser(json!({"title": "Tags", "type": "object"}));
    reads(&open, &[(r#"{"Tags": {"a": 1}}"#, r#"{"Tags": {"a": 1}}"#)]);
}

#[test]
fn a_list_stands_for_the_object_whose_only_field_it_is() {
    let sizes = parser(
        json!({"type": "object", "required": ["sizes"], "properties": {"sizes": {"type": "array"}}}),
    );
    let corrected = "Not\n[1]\nbut:\n{\"sizes\": [4, 6]}";
    all_read_as(&sizes, json!({"sizes": [4, 6]}), &["[4, 6]", "Sizes: [4, 6]", corrected]);
    assert!(outcome(&sizes, "All lie in [0, 10] as asked.").is_err());
    assert!(outcome(&sizes, "[none found]").is_err());
}

#[test]
fn full_width_punctuation_between_tokens() {
    all_read_as(
        &trip(),
        json!({"city": "甲，乙：丙", "days": 12}),
        &[
            "｛\"city\"：\"甲，乙：丙\"，\"days\"：12｝",
            "{“city”：“甲，乙：丙”、“days”：“１２”，}",
            "{city：甲，乙：丙，days：１２}",
        ],
    );
    reads(&integers(), &[("［1、2，3］", "[1, 2, 3]")]);
    reads(&list_of(json!({"enum": ["甲", "乙"]})), &[("[甲、乙]", r#"["甲", "乙"]"#)]);
    refuses(&trip(), Truncated, &["｛\"city\"：\"甲\"，"]);
}

#[test]
fn bare_text_that_may_stand_for_the_rest_is_refused_in_any_language() {
    refuses(
        &texts(),
        Invalid,
        &[
            r#"["Birke", "Erle", und so weiter]"#,
            r#"["松", и так далее]"#,
            "[Birke, Erle, usw.]",
            "[松、竹、梅等]",
            "[\"a\",\n// et les autres\n]",
            "[2 0.0.1 2]",
        ],
    );
    reads(
        &texts(),
        &[("[Birke, Erle]", r#"["Birke", "Erle"]"#), (r#"["a", 007]"#, r#"["a", "007"]"#)],
    );
    reads(&list_of(json!({"enum": ["a", "b"]})), &[(r#"["a", b]"#, r#"["a", "b"]"#)]);
    refuses(&integers(), Invalid, &[r#"["25.000"]"#, r#"["-1.000"]"#]);
    reads(&integers(), &[(r#"["25.0", 25.000, "0.000"]"#, "[25, 25, 0]")]);
}
