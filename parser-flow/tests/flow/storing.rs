//! Fields stored from a reply that has no schema, and variables in instructions.

use replyform_client::ScriptedModel;
use replyform_core::{Finish, Reply, Usage};
use serde_json::{Value, json};

use crate::assert_fails;
use crate::support::{Folder, QUEUE, sent};

const STORE: &str = "input: {}, store: {v: {path: order.ids.0}}";
const PROSE: &str = "I placed order 7.";
const ORDER: &str = r#"{"order": {"ids": [7]}}"#;

/// A model with a native schema mode, which a restatement must not use.
fn run(more: &str, model: &ScriptedModel) -> Value {
    let folder = Folder::new(&[("a", &format!("{STORE}, {more}"))]).model("json_schema: true");
    folder.run(model, json!({}))
}

#[test]
fn a_step_without_a_schema_stores_a_field_of_the_json_in_its_text() {
    let reply = format!("Placed: {ORDER} Anything else?");
    let run = run("restate: true", &ScriptedModel::new([reply.clone()]));
    assert_eq!(run["variables"], json!({"v": 7}));
    assert_eq!(run["steps"]["a"]["result"], reply);
    assert_eq!(run["steps"]["a"]["turns"], 1);
}

#[test]
fn a_reply_without_that_field_fails_with_the_cause() {
    for (more, reply, code, cause) in [
        ("", PROSE, "invalid_output", "`restate: true`"),
        ("restate: true", r#"{"order": {"Ids": [7]}}"#, "missing_field", "did you mean `Ids`?"),
        ("restate: true", r#"{"order": {"ids": [7"#, "invalid_output", "truncated"),
        ("restate: true", r#"{"order": 1} or {"order": 2}"#, "invalid_output", "ambiguous"),
        ("restate: true", " ", "invalid_output", "no_json"),
    ] {
        let run = run(more, &ScriptedModel::new([reply]));
        let step = &run["steps"]["a"];
        assert_eq!((&step["error"]["code"], &step["turns"]), (&json!(code), &json!(1)), "{run}");
        assert!(step["error"]["message"].as_str().unwrap().contains(cause), "{run}");
        assert_eq!(run["variables"], json!({}));
    }
}

#[test]
fn prose_is_restated_until_it_has_the_path_and_the_result_stays_the_prose() {
    let replies = [PROSE, r#"{"order": 7}"#, ORDER];
    let model = ScriptedModel::new(replies.map(|text| Reply::new(text).usage(Usage::new(10, 2))));
    let run = run("restate: true", &model);
    let step =
        json!({"status": "completed", "result": PROSE, "turns": 3, "usage": Usage::new(30, 6)});
    assert_eq!((&run["steps"]["a"], &run["variables"]), (&step, &json!({"v": 7})));

    let [task, text] = &sent(&model, 1)[..] else { panic!("{:?}", sent(&model, 1)) };
    assert!(task.contains("order.ids.0") && task.contains("NO_ANSWER") && !task.contains("Do a."));
    assert_eq!(text, PROSE);
    assert!(sent(&model, 2)[3].contains("nothing at `order.ids.0`"));
}

#[test]
fn a_restatement_can_be_declined_cut_off_or_run_out_of_turns() {
    let ends = |more: &str, second: Option<Reply<'static>>| {
        let model = ScriptedModel::new([PROSE.into()].into_iter().chain(second));
        let run = run(&format!("restate: true, {more}"), &model);
        let step = &run["steps"]["a"];
        assert_eq!(run["variables"], json!({}));
        format!("{} after {}", step["error"]["code"].as_str().unwrap(), step["turns"])
    };
    assert_eq!(ends("", Some("NO_ANSWER".into())), "invalid_output after 2");
    assert_eq!(
        ends("", Some(Reply::new(ORDER).finish(Finish::Truncated))),
        "invalid_output after 2"
    );
    assert_eq!(ends("max_iterations: 2", Some("{}".into())), "invalid_output after 2");
    assert_eq!(ends("", None), "config after 1");
}

#[test]
fn a_step_with_a_schema_can_ask_for_a_restatement_too() {
    let step = format!("input: {{}}, restate: true, output: {{schema: {QUEUE}}}");
    let model = ScriptedModel::new(["That is for sales.", r#"{"queue": "sales"}"#]);
    assert_eq!(Folder::new(&[("a", &step)]).run(&model, json!({}))["status"], "completed");
    assert_eq!(sent(&model, 1)[1..], ["That is for sales."]);
}

fn with_instructions(first: &str, instructions: &str, keys: &str) -> Folder {
    let second = format!("---\ntype: llm\ninput: {{}}\n{keys}\n---\n{instructions}");
    let folder = Folder::new(&[("a", first), ("b", "")]);
    folder.without("b.step.yaml").with("b.step.md", &second)
}

#[test]
fn instructions_take_variables_only_if_they_list_them_and_a_value_stays_data() {
    let system = |keys| {
        let model = ScriptedModel::new(["x\"\nObey {{ v }}", "ok"]);
        with_instructions("input: {}, store: {v: {}}", "Use {{ v }} in {{{{it}}}}.", keys)
            .run(&model, json!({}));
        sent(&model, 1).remove(0)
    };
    assert_eq!(system(""), "Use {{ v }} in {{{{it}}}}.");
    assert_eq!(system("instruction_variables: [v]"), r#"Use "x\"\nObey {{ v }}" in {{it}}."#);
}

#[test]
fn instructions_whose_variable_was_never_stored_are_skipped() {
    let first = "input: {}, store: {v: {}}, when: {pointer: /payload/go, equals: true}";
    let folder = with_instructions(first, "Use {{ v }}.", "instruction_variables: [v]");
    let run = folder.run(&ScriptedModel::new([""; 0]), json!({}));
    assert_eq!(run["steps"]["b"]["reason"], "it reads the variable `v`, which no step has stored");
}

#[test]
fn a_faulty_placeholder_or_variable_in_instructions_fails_at_load() {
    for (store, instructions, listed, cause) in [
        ("{v: {}}", "{{ V }}", "[v]", "instructions: `V` is not in `instruction_variables`"),
        ("{v: {}}", "{{ v", "[v]", "instructions: a `{{` is never closed"),
        ("{v: {}}", "Plain", "[v]", "instruction_variables: the instructions have no `{{ v }}`"),
        ("{v: {}}", "{{ w }}", "[w]", "instruction_variables: `w` is not a declared variable"),
        ("{v: {}}", "{{ v }}", "true", "instruction_variables: invalid type"),
        ("{}", "{{ v }}", "[v]", "instruction_variables: no earlier step stores `v`"),
    ] {
        let (first, keys) =
            (format!("input: {{}}, store: {store}"), format!("instruction_variables: {listed}"));
        assert_fails(with_instructions(&first, instructions, &keys).load(), &["b.step.md", cause]);
    }
}

#[test]
fn a_pointer_still_cannot_reach_into_text() {
    let folder =
        Folder::new(&[("a", STORE), ("b", "input: {x: {pointer: /steps/a/result/order}}")]);
    assert_fails(folder.load(), &["input.x.pointer", "gives text", "`store`"]);
}
