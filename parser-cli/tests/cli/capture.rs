//! `capture`.

use crate::support::{Folder, assert_has};

const ORDER: &str = "capture --rules rules.yaml --state state.json --action order";
const SEARCH: &str = "capture --rules rules.yaml --state state.json --action search";
const BLOCK: &str = "[Tool History Context]\norder → id: ord_1\n";

fn with_an_order() -> Folder {
    let rules =
        "order: {scalars: {id: data.id}}\nsearch: {collections: [{path: hits, keys: {id: id}}]}";
    let folder =
        Folder::new().with("rules.yaml", rules).with("order.json", r#"{"data": {"id": "ord_1"}}"#);
    assert_eq!(folder.run(&format!("{ORDER} order.json"), "").text(), BLOCK);
    folder
}

#[test]
fn the_history_lasts_only_through_its_state_file() {
    let (folder, hits) = (with_an_order(), r#"{"hits": [{"id": 7}]}"#);
    let found = "search → hits:\n  [0] id: 7\n";
    assert_eq!(folder.run(SEARCH, hits).text(), format!("{BLOCK}{found}"));
    let alone = folder.run("capture --rules rules.yaml --action search", hits);
    assert_eq!(alone.text(), format!("[Tool History Context]\n{found}"));
}

#[test]
fn valid_json_is_taken_as_it_is_and_other_text_is_searched() {
    let folder = with_an_order();
    assert_has(folder.run(ORDER, r#"{"data": {"id": "$5\times{"}}"#).text(), r#"id: "$5\times{""#);
    assert_eq!(folder.run(ORDER, r#"Created: {"data": {"id": "ord_1"}}"#).text(), BLOCK);
}

#[test]
fn an_error_response_is_a_warning_and_marks_the_values_as_earlier_ones() {
    let ran = with_an_order().run(ORDER, r#"{"error": "sold out"}"#);
    let note = "order → (these are from an earlier call; the latest gave none)\n";
    assert_eq!((ran.code, &ran.stdout), (0, &format!("{BLOCK}{note}")));
    assert_has(&ran.stderr, "order → id: nothing at `data.id`");
}

#[test]
fn a_cut_off_response_or_an_action_without_a_rule_changes_nothing() {
    let folder = with_an_order();
    folder.run(ORDER, r#"{"data": {"id": "ord_2""#).failure(1, "truncated");
    let ran = folder.run(&format!("{ORDER}s"), "no JSON");
    assert_eq!((ran.code, ran.stdout.as_str()), (0, BLOCK));
    assert_has(&ran.stderr, "did you mean `order`?");
}

#[test]
fn faulty_rules_or_state_exit_2() {
    let folder = with_an_order().with("state.json", r#"{"version": 2}"#);
    assert_has(folder.run(ORDER, "{}").failure(2, "input"), "2 is newer");
    let folder = folder.with("rules.yaml", "order: {scalars: {id: 'items[0].id'}}");
    assert_has(folder.run(ORDER, "{}").failure(2, "input"), "rules.yaml: order.scalars.id");
}

#[test]
fn a_failed_call_erases_nothing_if_a_flag_or_its_rule_says_so() {
    let folder = with_an_order();
    for response in [r#"{"error": "sold out"}"#, r#"{"data": {"id": "x"}}"#, "502 Bad Gateway"] {
        assert_eq!(folder.run(&format!("{ORDER} --failed"), response).text(), BLOCK);
    }
    let rules = "order: {scalars: {id: data.id}, failed_when: {path: error}}";
    let ran = folder.with("rules.yaml", rules).run(ORDER, r#"{"error": "sold out"}"#);
    assert_eq!((ran.code, ran.stdout.as_str()), (0, BLOCK));
    assert_has(&ran.stderr, "order → id: `error` shows that the call failed");
}

#[test]
fn an_integer_past_64_bits_lasts_through_the_state_file() {
    let folder = with_an_order();
    folder.run(ORDER, r#"{"data": {"id": 340282366920938463463374607431768211457}}"#).text();
    let ran = folder.run(SEARCH, r#"{"hits": []}"#);
    assert_has(ran.text(), "order → id: 340282366920938463463374607431768211457\n");
}
