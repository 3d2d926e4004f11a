//! `lint` and `diff`.

use serde_json::json;

use crate::support::{Folder, INVOICE, assert_has, closed_pipe, finish, run};

const CARELESS: &str = "name: Review\nfields: [{name: score, type: float}]";

#[test]
fn lint_warns_with_the_path_and_exits_1() {
    assert_eq!(run("lint --schema invoice.yaml", "").text(), "");
    let folder = Folder::new().with("review.yaml", CARELESS);
    let ran = folder.run("lint --schema review.yaml", "");
    assert!(ran.code == 1 && ran.stdout.starts_with("score: "), "{ran:?}");
    assert_has(&ran.stdout, "[unstated_scale]\n");
}

#[test]
fn rules_are_allowed_one_by_one() {
    let folder = Folder::new().with("review.yaml", CARELESS);
    let lint = "lint --schema review.yaml --allow missing_description";
    let left = folder.run(&format!("{lint} --json"), "").lines();
    assert_eq!((left.len(), &left[0]["rule"]), (1, &json!("unstated_scale")));
    assert_eq!(folder.run(&format!("{lint} --allow unstated_scale"), "").text(), "");
    assert_eq!(folder.run(&format!("{lint},unstated_scale"), "").text(), "");
    let unknown = folder.run(&format!("{lint},unheard_of"), "");
    assert!(unknown.code == 2 && unknown.stderr.contains("unstated_scale"), "{unknown:?}");
}

#[test]
fn lint_warns_of_what_a_dialect_cannot_take() {
    assert_eq!(run("lint --schema any.json", "").text(), "");
    let ran = run("lint --schema any.json --dialect openai", "");
    assert!(ran.code == 1 && ran.stdout.contains("[unsupported_by_dialect]"), "{ran:?}");
}

#[test]
fn diff_exits_1_only_for_a_breaking_change() {
    let diff = |flags: &str, new: &str| {
        Folder::new().with("new.yaml", new).run(&format!("diff {flags} invoice.yaml new.yaml"), "")
    };
    assert_eq!(diff("", INVOICE).text(), "");
    assert!(diff("", &INVOICE.replace("cents", "pence")).text().starts_with("wording: total: "));
    let retyped = INVOICE.replace("type: int", "type: str");
    let ran = diff("", &retyped);
    assert!(ran.code == 1 && ran.stdout.starts_with("breaking: total: "), "{ran:?}");
    assert_eq!(diff("--json", &retyped).lines()[0]["kind"], "type_changed");
}

#[test]
fn a_missing_schema_exits_2() {
    run("lint --schema gone.json", "").failure(2, "schema");
    run("diff any.json gone.json", "").failure(2, "schema");
}

#[test]
fn a_closed_pipe_leaves_the_verdict() {
    for command in ["diff invoice.yaml numbers.json", "lint --schema any.json --dialect openai"] {
        let ran = finish(Folder::new().command(command).stdout(closed_pipe()), "");
        assert_eq!((ran.code, ran.stderr.as_str()), (1, ""));
    }
}
