use replyform_client::{Mode, ScriptedModel};
use replyform_flow::Flow;
use serde_json::json;

use crate::assert_fails;
use crate::support::{Folder, QUEUE, sent};

fn one_step() -> Folder {
    Folder::new(&[("a", "input: {}")])
}

fn with_schema(schema: &str) -> Folder {
    Folder::new(&[("a", &format!("input: {{}}, output: {{schema: {schema}}}"))])
}

#[test]
fn a_faulty_step_is_named_with_its_file_and_key() {
    let first = format!("input: {{}}, output: {{schema: {QUEUE}}}");
    let fails = |keys: &str, parts: &[&str]| {
        let folder = Folder::new(&[("first", &first), ("b", keys), ("last", "input: {}")]);
        assert_fails(folder.load(), &[&["b.step.yaml: "], parts].concat());
    };
    fails("", &["missing field `input`"]);
    fails("input: {x: {pointr: /payload}}", &["input.x.pointr", "`pointer`"]);
    fails(
        "input: {x: {pointer: /payload}}, prompt: '{{ X }}'",
        &["prompt: `X` is not a declared input"],
    );
    for (keys, parts) in [
        ("ouput: {}", ["ouput", "`output`"]),
        ("prompt: '{{ v }}'", ["prompt", "not a declared input"]),
        ("prompt: '{{ x'", ["prompt", "never closed"]),
        ("model: M", ["model", "did you mean `m`?"]),
        ("max_iterations: 0", ["max_iterations", "from 1 to 1024"]),
        ("store: {V: {}}", ["store", "did you mean `v`?"]),
        ("store: {v: {path: x..y}}", ["store.v.path", "not a dot path"]),
        ("restate: true, store: {v: {}}", ["restate", "needs no JSON"]),
        ("restate: true, store: {v: {path: x}}, max_iterations: 1", ["restate", "second turn"]),
        ("restate: sure", ["restate", "boolean"]),
        (
            &format!("output: {{schema: {QUEUE}}}, store: {{v: {{path: queu}}}}"),
            ["store.v.path", "`queue`?"],
        ),
        (
            "when: {pointer: /steps/first/result/queue, equals: biling}",
            ["when.equals", "\"billing\"`?"],
        ),
        ("when: {pointer: /steps/first/result/Queue, equals: sales}", ["when.pointer", "`queue`?"]),
        ("when: {pointer: /payload/x}", ["when", "missing field `equals`"]),
    ] {
        fails(&format!("input: {{}}, {keys}"), &parts);
    }
    for (pointer, cause) in [
        ("payload", "must start with"),
        ("/env/HOME", "must start with"),
        ("/steps/first", "must start with"),
        ("/steps/first/status", "must start with"),
        ("/payload/a~b", "`~0`"),
        ("/steps/frist/result", "did you mean `first`?"),
        ("/steps/b/result", "not an earlier step"),
        ("/steps/last/result", "not an earlier step"),
        ("/steps/first/result/queue/name", "not a field"),
        ("/variables/w", "not a declared variable"),
        ("/variables/v", "no earlier step stores `v`"),
    ] {
        fails(&format!("input: {{x: {{pointer: {pointer}}}}}"), &["input.x.pointer", cause]);
    }
}

#[test]
fn a_pointer_that_a_result_can_satisfy_is_accepted() {
    let schema = json!({"type": "object", "$defs": {"node": {"properties": {"id": {"type": "integer"}}}}, "properties": {
        "list": {"type": "array", "items": {"$ref": "#/$defs/node"}},
        "map": {"type": "object", "additionalProperties": {"type": "string"}},
        "either": {"anyOf": [{"type": "null"}, {"$ref": "#/$defs/node"}]},
        "both": {"allOf": [{"$ref": "#/$defs/node"}], "properties": {"x": {}}},
        "a/b": {"type": "string", "x-replyform": {"quote": true}},
    }});
    let load = |place: &str| {
        let first = format!("input: {{}}, output: {{schema: {schema}}}");
        let second = format!("input: {{x: {{pointer: /steps/a/result/{place}}}}}");
        Folder::new(&[("a", &first), ("b", &second)]).load()
    };
    for place in ["list/3/id", "map/any", "either/id", "both/id", "a~1b/text"] {
        load(place).unwrap();
    }
    assert_fails(load("list/0/ID"), &["did you mean `id`?"]);
}

#[test]
fn a_faulty_flow_file_is_named_with_its_key() {
    for (flow, cause) in [
        ("", "expected keys with values"),
        ("steps: []", "steps: the list is empty"),
        ("steps: [a, a]", "listed twice"),
        ("steps: [a, b]", "neither b.step.yaml nor b.step.md"),
        ("steps: [../a]", "not a name"),
        ("{steps: [a], variable: []}", "unknown field `variable`"),
        ("{steps: [a], defaults: {model: x}}", "defaults.model: `x` is not a declared model"),
        ("{steps: [a], models: {x: {provider: acme, name: n}}}", "models.x.provider"),
        ("{version: 2, stages: []}", "version: 2 is newer"),
    ] {
        assert_fails(one_step().with("flow.yaml", flow).load(), &["flow.yaml: ", cause]);
    }
    assert_fails(one_step().model("timeout: 0").load(), &["workflow.yaml: models.m.timeout"]);
    assert_fails(
        one_step().without("../workflow.yaml").load(),
        &["a.step.yaml: model", "defaults.model"],
    );
}

#[test]
fn a_file_cannot_choose_a_key() {
    for keys in ["api_key_env: OPENAI_API_KEY", "api_key: x"] {
        assert_fails(one_step().model(keys).load(), &["models.m", "--api-key-env"]);
    }
    assert_fails(one_step().model("headers: {a: b}").load(), &["unknown field `headers`"]);
}

#[test]
fn the_flows_own_models_come_before_those_of_the_workflow() {
    let asked = |flow: &str| {
        let model = ScriptedModel::new(["ok"]);
        one_step().with("flow.yaml", flow).run(&model, json!({}));
        model.requests()[0].model().to_owned()
    };
    let own = "{provider: openai-chat, name: own}";
    assert_eq!(asked("steps: [a]"), "shared");
    assert_eq!(asked(&format!("{{steps: [a], models: {{m: {own}}}}}")), "own");
    assert_eq!(asked(&format!("{{steps: [a], models: {{x: {own}}}}}")), "shared");
    assert_eq!(
        asked(&format!("{{steps: [a], models: {{x: {own}}}, defaults: {{model: x}}}}")),
        "own"
    );
}

#[test]
fn a_step_has_exactly_one_source_of_instructions() {
    let markdown = |text: &str| one_step().without("a.step.yaml").with("a.step.md", text);
    let model = ScriptedModel::new(["ok"]);
    markdown("\u{feff}---\r\ntype: llm\r\ninput:\r\n---\r\nOne.\r\n---\r\n{{ two }}\r\n")
        .run(&model, json!({}));
    assert_eq!(sent(&model, 0), ["One.\n---\n{{ two }}", "{}"]);

    markdown("---\rtype: llm\rinput:\r---\rOne.").load().unwrap();

    let head = "---\ntype: llm\ninput: {}\n";
    assert_fails(markdown(&format!("{head}---\n")).load(), &["a.step.md: instructions", "none"]);
    assert_fails(markdown(&format!("{head}instructions: A\n---\nB")).load(), &["only one source"]);
    assert_fails(markdown(&format!("{head}type: llm\n---\nB")).load(), &["line 4", "duplicate"]);
    assert_fails(markdown(head).load(), &["front matter"]);
    assert_fails(
        one_step().with("a.step.md", "").load(),
        &["only one of a.step.yaml and a.step.md"],
    );
    assert_fails(one_step().with("a.step.yaml", "{type: shell}").load(), &["type", "`llm`"]);
}

#[test]
fn a_remote_or_escaping_reference_is_refused() {
    for (reference, cause) in [
        ("http://127.0.0.1:1/s.json", "nothing is ever fetched"),
        ("/s.json", "only relative paths"),
        ("../outside.json", "leads out of"),
        ("absent.json", "cannot be read"),
    ] {
        for schema in [json!(reference), json!({"$ref": reference})] {
            let folder = with_schema(&schema.to_string()).with("../outside.json", "{}");
            assert_fails(folder.load(), &["a.step.yaml: output.schema", cause]);
        }
    }
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_does_not_lead_out_of_the_folder() {
    let folder = with_schema("link.json").with("../outside.json", "{}");
    std::os::unix::fs::symlink("../outside.json", folder.path("link.json")).unwrap();
    assert_fails(folder.load(), &["leads out of the flow's folder"]);
}

#[test]
fn a_schema_step_needs_schema_support_or_prompt_mode() {
    for keys in ["", "json_schema: false", "mode: tool"] {
        assert_fails(with_schema(QUEUE).model(keys).load(), &["output.schema", "`mode: prompt`"]);
        one_step().model(keys).load().unwrap();
    }
    for (keys, mode) in [("json_schema: true", Mode::Native), ("mode: prompt", Mode::Prompt)] {
        let model = ScriptedModel::new([r#"{"queue": "sales"}"#]);
        assert_eq!(with_schema(QUEUE).model(keys).run(&model, json!({}))["status"], "completed");
        assert_eq!(model.requests()[0].mode(), mode);
    }
}

#[test]
fn a_schema_that_the_dialect_cannot_express_fails_at_load() {
    let open =
        || with_schema("{properties: {a: {type: string}}, additionalProperties: {type: string}}");
    let native = open().model("json_schema: true, dialect: anthropic");
    assert_fails(native.load(), &["output.schema", "cannot take this schema"]);
    open().load().unwrap();
}

#[test]
fn a_flow_is_named_after_its_folder_however_that_is_written() {
    let folder = one_step();
    std::fs::create_dir(folder.path("inner")).unwrap();
    for path in ["", ".", "inner/.."] {
        assert_eq!(Flow::load(folder.path(path)).unwrap().name(), "demo");
    }
}
