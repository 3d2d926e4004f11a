use replyform::{Change, Fallible, Parser, Quote, schema};
use serde_json::{Value, json};

fn diff(old: &Value, new: &Value) -> Vec<Change> {
    Parser::from_schema(old).unwrap().diff(&Parser::from_schema(new).unwrap()).unwrap()
}

/// Asserts the changes each way, as `impact kind path`, and that neither differs from itself.
#[track_caller]
fn differ(old: Value, new: Value, forth: &str, back: &str) {
    let shown = |old, new| {
        let line = |it: &Change| format!("{} {} {}", it.impact(), it.kind(), it.path());
        diff(old, new).iter().map(|it| line(it).trim().to_owned()).collect::<Vec<_>>().join(", ")
    };
    assert_eq!((shown(&old, &new).as_str(), shown(&new, &old).as_str()), (forth, back));
    assert_eq!(shown(&old, &old) + &shown(&new, &new), "");
}

fn object(fields: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": fields, "required": required})
}

fn text() -> Value {
    json!({"type": "string"})
}

fn with(mut schema: Value, keyword: &str, value: impl Into<Value>) -> Value {
    schema[keyword] = value.into();
    schema
}

fn untitled<T: replyform::Structured>() -> Value {
    with(schema::<T>(), "title", "T")
}

#[test]
fn fields_come_and_go() {
    let (one, two) = (json!({"a": text()}), json!({"a": text(), "b": text()}));
    let removed = "breaking field_removed b";
    differ(
        object(one.clone(), &[]),
        object(two.clone(), &[]),
        "compatible optional_field_added b",
        removed,
    );
    differ(object(one, &[]), object(two, &["b"]), "breaking required_field_added b", removed);
}

#[test]
fn another_rule_for_combining_gives_another_result() {
    let rent =
        |rule| object(json!({"a": with(text(), "x-replyform", json!({"combine": rule}))}), &[]);
    let changed = "breaking reading_changed a";
    differ(rent("first"), rent("last"), changed, changed);
}

#[test]
fn a_rename_is_told_from_a_replacement() {
    let only = |name: &str, schema| object(json!({name: schema}), &[]);
    differ(
        only("a", text()),
        only("b", text()),
        "breaking field_renamed a",
        "breaking field_renamed b",
    );
    differ(
        only("a", text()),
        only("b", json!({"type": "boolean"})),
        "breaking field_removed a, compatible optional_field_added b",
        "breaking field_removed b, compatible optional_field_added a",
    );
}

#[test]
fn required_and_nullable() {
    let field = |required| object(json!({"a": text()}), required);
    differ(field(&[]), field(&["a"]), "breaking now_required a", "breaking now_optional a");
    let (forth, back) = ("breaking now_nullable", "breaking no_longer_nullable");
    differ(text(), json!({"type": ["string", "null"]}), forth, back);
    differ(
        untitled::<replyform::Assessed<bool>>(),
        untitled::<replyform::Assessed<Option<bool>>>(),
        &format!("{forth} value"),
        &format!("{back} value"),
    );
}

#[test]
fn types() {
    let changed = "breaking type_changed []";
    differ(untitled::<Vec<String>>(), untitled::<Vec<bool>>(), changed, changed);
    differ(untitled::<Vec<i32>>(), untitled::<Vec<f64>>(), changed, changed);
    let changed = "breaking type_changed [1]";
    differ(untitled::<(u8, String)>(), untitled::<(u8, bool)>(), changed, changed);
    let changed = "breaking type_changed";
    differ(json!({"minLength": 1}), with(text(), "minLength", 1), changed, changed);
}

#[test]
fn labels() {
    let of = |labels: &[&str]| json!({"enum": labels});
    differ(of(&["a"]), of(&["a", "b"]), "breaking label_added", "breaking label_removed");
    differ(
        of(&["a", "b"]),
        of(&["b", "a"]),
        "compatible order_changed",
        "compatible order_changed",
    );
    differ(of(&["a", "b"]), json!({"oneOf": [{"const": "a"}, {"const": "b"}]}), "", "");
}

#[test]
fn variants_are_paired_by_their_tags() {
    let variant = |tag, x| object(json!({"kind": {"const": tag}, "x": x}), &["kind"]);
    let [a, b, c] = ["a", "b", "c"].map(|tag| variant(tag, text()));
    differ(
        json!({"oneOf": [a, c]}),
        json!({"oneOf": [a, b, c]}),
        "breaking variant_added",
        "breaking variant_removed",
    );
    let changed = "breaking type_changed x, compatible order_changed";
    differ(
        json!({"oneOf": [a, b]}),
        json!({"oneOf": [variant("b", json!({"type": "boolean"})), a]}),
        changed,
        changed,
    );
    differ(
        text(),
        json!({"type": ["string", "boolean"]}),
        "breaking variant_added",
        "breaking variant_removed",
    );
}

#[test]
fn bounds() {
    let (tighter, looser) = ("breaking bound_tightened", "compatible bound_loosened");
    let number = |keyword, bound: f64| with(json!({"type": "number"}), keyword, bound);
    differ(number("maximum", 2.0), number("maximum", 1.0), tighter, looser);
    differ(number("minimum", 0.0), number("exclusiveMinimum", 0.0), tighter, looser);
    differ(text(), with(text(), "maxLength", 3), tighter, looser);
    differ(json!({"type": "array"}), json!({"type": "array", "minItems": 1}), tighter, looser);
    differ(untitled::<u64>(), untitled::<u32>(), tighter, looser);
    differ(untitled::<f64>(), untitled::<f32>(), tighter, looser);
    differ(untitled::<i32>(), untitled::<u32>(), tighter, tighter);
    differ(
        json!({"type": "integer", "minimum": 1}),
        json!({"type": "integer", "exclusiveMinimum": 0}),
        "",
        "",
    );
}

#[test]
fn no_validating_keyword_passes_for_wording() {
    let (added, removed) = ("breaking constraint_added", "compatible constraint_removed");
    let (list, record) = (json!({"type": "array"}), object(json!({"a": text()}), &[]));
    for (plain, keyword, value) in [
        (text(), "pattern", json!("a")),
        (text(), "format", json!("date")),
        (text(), "not", json!({"const": "a"})),
        (json!({"type": "integer"}), "multipleOf", json!(2)),
        (list.clone(), "uniqueItems", json!(true)),
        (list, "contains", text()),
        (record.clone(), "additionalProperties", json!(false)),
        (record.clone(), "unevaluatedProperties", json!(false)),
        (record.clone(), "propertyNames", json!({"maxLength": 1})),
        (record, "dependentRequired", json!({"a": ["b"]})),
    ] {
        differ(plain.clone(), with(plain, keyword, value), added, removed);
    }
    let pattern = |pattern| with(text(), "pattern", pattern);
    differ(pattern("a"), pattern("b"), added, added);
    differ(pattern("a"), json!({"allOf": [pattern("a"), pattern("b")]}), added, removed);
}

#[test]
fn a_rule_changes_with_what_it_refers_to() {
    let not =
        |banned| json!({"type": "string", "not": {"$ref": "#/$defs/B"}, "$defs": {"B": banned}});
    let changed = "breaking constraint_added";
    differ(not(json!({"const": "a"})), not(json!({"const": "b"})), changed, changed);
    differ(not(json!({"const": "a"})), not(json!({"const": "a", "title": "A"})), "", "");
}

#[test]
fn aliases() {
    let field = |aliases: &[&str]| {
        object(json!({"a": with(text(), "x-replyform", json!({"aliases": aliases}))}), &[])
    };
    differ(field(&[]), field(&["b"]), "compatible alias_added a", "breaking alias_removed a");
}

#[test]
fn readings() {
    let changed = "breaking reading_changed []";
    differ(untitled::<Vec<String>>(), untitled::<Vec<Quote>>(), changed, changed);
    differ(untitled::<Vec<u8>>(), untitled::<Vec<Fallible<u8>>>(), changed, changed);
    let [a, b] = ["a", "b"].map(|name| object(json!({name: text()}), &[]));
    let changed = "breaking reading_changed";
    differ(json!({"anyOf": [a, b]}), json!({"anyOf": [b, a]}), changed, changed);
}

#[test]
fn order_and_wording() {
    let changed = "compatible order_changed";
    differ(
        object(json!({"a": text(), "b": text()}), &[]),
        object(json!({"b": text(), "a": text()}), &[]),
        changed,
        changed,
    );
    let field = |schema| object(json!({"a": schema}), &[]);
    for (keyword, value) in [
        ("description", json!("A")),
        ("examples", json!(["a"])),
        ("x-replyform", json!({"missing": "None"})),
    ] {
        differ(
            field(text()),
            field(with(text(), keyword, value)),
            "wording reworded a",
            "wording reworded a",
        );
    }
}

#[test]
fn layout_is_no_change_and_recursion_ends() {
    let tree = |next: &str, name| object(json!({"name": name, "next": {"$ref": next}}), &[]);
    let defined = |name| json!({"$ref": "#/$defs/T", "$defs": {"T": tree("#/$defs/T", name)}});
    differ(tree("#", text()), defined(text()), "", "");
    let changed = "breaking type_changed name";
    differ(tree("#", text()), defined(json!({"type": "boolean"})), changed, changed);
}

#[test]
fn a_change_is_one_line_and_plain_data() {
    let changes = diff(&object(json!({"a": text()}), &[]), &object(json!({"b\n": text()}), &[]));
    let message = r#"it is now named "b\n""#;
    assert_eq!(changes[0].to_string(), format!("breaking: a: {message} [field_renamed]"));
    assert_eq!(
        json!(changes),
        json!([{"impact": "breaking", "kind": "field_renamed", "path": "a", "message": message}])
    );
}
