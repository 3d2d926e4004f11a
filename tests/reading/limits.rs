//! Size and depth: an error past a limit, and no overflow or hang below it.

use replyform::ErrorKind::{self, Invalid, Limit, Truncated};
use replyform::{Parser, Structured};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::table::*;

fn nested(open: &str, core: &str, close: &str, levels: usize) -> String {
    open.repeat(levels) + core + &close.repeat(levels)
}

/// Runs `work` on the stack that a spawned thread has by default.
pub(crate) fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

fn kind(parser: &Parser<Value>, reply: &str) -> Option<ErrorKind> {
    parser.report(reply).err().map(|error| error.kind())
}

#[test]
fn each_limit_is_exact() {
    assert_eq!(kind(&anything().max_bytes(6), "[1, 2]"), None);
    assert_eq!(anything().parse(" ".repeat((16 << 20) + 1)).unwrap_err().kind(), Limit);
    refuses(&anything().max_bytes(5), Limit, &["[1, 2]"]);
    refuses(&anything().max_depth(1), Limit, &["[[1]]", "{\"a\": [1]}"]);
    for (parser, most) in
        [(anything(), 128), (anything().max_depth(1), 1), (anything().max_depth(9999), 256)]
    {
        assert_eq!(kind(&parser, &nested("[", "1", "]", most)), None);
        assert_eq!(kind(&parser, &nested("[", "1", "]", most + 1)), Some(Limit));
    }
    assert_eq!(kind(&anything().max_depth(0), "[]"), Some(Limit));
}

#[test]
fn the_greatest_depth_fits_a_small_stack() {
    let own = json!({"$ref": "#"});
    let object = |extra: Value| json!({"type": "object", "properties": {"a": own, "b": extra}, "required": ["a"]});
    let schemas = [
        json!({"type": ["object", "integer"], "additionalProperties": own}),
        json!({"anyOf": [{"type": "integer"}, object(json!({"type": "string"})), object(json!({}))]}),
        json!({"oneOf": [{"type": "integer"}, {"anyOf": [{"type": "null"}, object(json!({}))], "not": {"const": 0}}]}),
        json!({"type": ["object", "integer"], "properties": {"a": own}, "propertyNames": {"maxLength": 1}}),
    ];
    on_small_stack(move || {
        for schema in schemas {
            let parser = parser(schema).max_depth(256);
            assert_eq!(kind(&parser, &nested("{\"a\":", "1", "}", 256)), None);
            assert_eq!(kind(&parser, &nested("{a:", "'1'", ",}", 256)), None);
            assert_eq!(kind(&parser, &nested("{\"a\":", "1.5", "}", 256)), Some(Invalid));
        }
    });
}

#[test]
fn a_recursive_type_at_the_greatest_depth_fits_a_small_stack() {
    #[derive(Deserialize, Structured)]
    #[serde(untagged)]
    enum Tree {
        Leaf(u8),
        Branch { a: Option<Box<Tree>> },
    }
    on_small_stack(|| {
        let parser = Parser::<Tree>::new().max_depth(256);
        let mut tree = parser.report(nested("{a:", "'7'", "}", 256)).unwrap().into_value();
        let mut depth = 0;
        while let Tree::Branch { a: Some(inner) } = tree {
            (tree, depth) = (*inner, depth + 1);
        }
        assert!(matches!((tree, depth), (Tree::Leaf(7), 256)));
    });
}

#[test]
fn unions_stacked_at_every_level_end_in_a_limit() {
    let mut schema = json!({"type": "array", "items": {"$ref": "#"}});
    for _ in 0..12 {
        schema = json!({"oneOf": [schema, {"type": "array", "minItems": 5}]});
    }
    on_small_stack(move || {
        let parser = parser(schema).max_depth(256);
        assert_eq!(kind(&parser, &nested("[", "", "]", 4)), None);
        assert_eq!(kind(&parser, &nested("[", "", "]", 256)), Some(Limit));
    });
}

#[test]
fn repeated_openers_get_an_error() {
    for (unit, expected) in
        [("[", Limit), ("{\"a\":", Limit), ("{ //", Truncated), ("{/*", Truncated)]
    {
        assert_eq!(kind(&trip(), &unit.repeat(20_000)), Some(expected), "{unit}");
    }
}

#[test]
fn large_replies_are_read_whole() {
    let prose = "a {stray} \"quote and [1] ".repeat(2000) + "\n{\"city\": \"Oslo\"}";
    all_read_as(&trip(), json!({"city": "Oslo"}), &[&prose]);
    let quoted = "say \"hi\" and ".repeat(2000);
    all_read_as(&trip(), json!({"city": quoted}), &[&format!("{{\"city\": \"{quoted}\"}}")]);
    let wide: Value = (0..5000).map(|n| (format!("k{n}"), json!(n))).collect();
    all_read_as(&anything(), wide.clone(), &[&wide.to_string()]);
}
