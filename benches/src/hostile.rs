//! Replies that make other parsers crash, hang or take quadratic time.

use replyform::Parser;
use serde_json::{Value, json};

pub struct Hostile {
    pub name: &'static str,
    pub parser: Parser<Value>,
    /// The reply at its stated size, and at ten times that.
    pub replies: [String; 2],
}

pub fn all() -> Vec<Hostile> {
    let note =
        json!({"type": "object", "properties": {"note": {"type": "string"}}, "required": ["note"]});
    let branch = |tail: &str| json!({"type": "object", "properties": {"a": {"$ref": "#/$defs/Tree"}, tail: {"type": "integer"}}, "required": ["a", tail]});
    let trees = json!({"type": "array", "items": {"$ref": "#/$defs/Tree"}, "$defs": {"Tree": {"anyOf": [branch("x"), branch("y"), {"type": "null"}]}}});
    let tree = format!("{}null{}", r#"{"a":"#.repeat(100), r#","y":1}"#.repeat(100));
    let case = |name, schema: &Value, reply: &dyn Fn(usize) -> String| Hostile {
        name,
        parser: Parser::from_schema(schema).expect("the schema is valid"),
        replies: [reply(1), reply(10)],
    };
    let prose = |line: &'static str| {
        move |scale: usize| line.repeat(scale * 1_000_000 / line.len()) + r#"{"note": "done"}"#
    };
    vec![
        case("100,000 `[`", &note, &|scale| "[".repeat(100_000 * scale)),
        case("100,000 `{\"a\":`", &note, &|scale| r#"{"a":"#.repeat(100_000 * scale)),
        case("1 MB of `{ //`", &note, &|scale| "{ //".repeat(250_000 * scale)),
        case(
            "1 MB of prose with stray braces",
            &note,
            &prose("A set {like this, or one that { stays open, and a } that closes.\n"),
        ),
        case(
            "1 MB of prose with stray quotes",
            &note,
            &prose("She said \"use {'this one, and it's {\"quoted\" twice, not \"once.\n"),
        ),
        case("1 MB of calls that never close", &note, &prose("See f(x=[1, and g(y='so on\n\n")),
        case(
            "1 MB of tags that never close",
            &note,
            &prose("A <note> or <a><b> that stays open.\n"),
        ),
        case("1 MB of statements after the answer", &note, &|scale| {
            r#"{"note": "done"} "#.to_owned() + &"note: 'done', and ".repeat(55_556 * scale)
        }),
        case("1 MB of cues and sums after the answer", &note, &|scale| {
            r#"{"note": "7"} "#.to_owned()
                + &"it should be 3 + 4 = 7, my note 7 ".repeat(29_412 * scale)
        }),
        case("1 MB of marks", &json!({"type": "integer"}), &|scale| {
            "Verdict: 4\n\\boxed{4} [[4]] ".repeat(37_037 * scale)
        }),
        case("1 MB of YAML aliases", &note, &|scale| {
            format!(
                "```yaml\nnote: &a {}\nall: [{}]\n```",
                "x".repeat(500_000 * scale),
                "*a, ".repeat(125_000 * scale)
            )
        }),
        case("1 MB string of inner quotes", &note, &|scale| {
            format!(r#"{{"note": "{}"}}"#, r#"say "this" now "#.repeat(66_667 * scale))
        }),
        case("object with 100,000 keys", &json!({"type": "object"}), &|scale| {
            Value::Object(
                (0..100_000 * scale).map(|key| (format!("k{key:06}"), json!(1))).collect(),
            )
            .to_string()
        }),
        case("20 unions, each nested 100 deep", &trees, &|scale| {
            format!("[{}]", vec![tree.as_str(); 20 * scale].join(","))
        }),
    ]
}
