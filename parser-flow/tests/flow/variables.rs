use replyform_flow::Variables;
use serde_json::json;

use crate::assert_fails;

fn declared() -> Variables {
    Variables::new(["orderId", "note"]).unwrap()
}

#[test]
fn a_variable_holds_the_whole_text_or_one_typed_field() {
    let mut variables = declared();
    variables.store_text("note", "Sure! {\"id\": 7}\n").unwrap();
    variables.store_field("orderId", &json!({"order": {"id": 7}}), "order.id").unwrap();
    assert_eq!(json!(variables), json!({"orderId": 7, "note": "Sure! {\"id\": 7}\n"}));

    variables.store_field("orderId", &json!({"id": null}), "id").unwrap();
    assert_eq!(variables.get("orderId"), Some(&json!(null)));
}

#[test]
fn names_are_case_sensitive_and_declared_first() {
    let mut variables = declared();
    let hint = ["`orderid` is not a declared variable", "did you mean `orderId`?"];
    assert_fails(variables.store_text("orderid", "x"), &hint);
    assert_fails(variables.store_field("orderid", &json!({"a": 1}), "a"), &hint);
    assert_fails(variables.render("{{ orderid }}"), &hint);
    assert_fails(variables.store_text("zzz", "x"), &["one of: orderId, note"]);

    assert!(Variables::new(["id", "ID"]).is_ok());
    assert_fails(Variables::new(["id", "id"]), &["declared twice"]);
    assert_fails(Variables::new(["a/b"]), &["not a name"]);
}

#[test]
fn a_path_that_is_not_there_suggests_the_nearest_key_and_stores_nothing() {
    let (mut variables, response) = (declared(), json!({"order": {"status": "new"}}));
    let mut store = |path| variables.store_field("note", &response, path);
    assert_fails(store("order.Status"), &["nothing at `order.Status`", "did you mean `status`?"]);
    assert_fails(store("ordre.status"), &["did you mean `order`?"]);
    assert_fails(store("order.status.code"), &["`order.status` is text"]);
    assert_eq!(json!(variables), json!({}));
    assert_fails(variables.render("{{ note }}"), &["nothing is stored in `note`"]);
}

#[test]
fn values_are_inserted_once_as_json() {
    let mut variables = declared();
    variables.store_text("note", "{{ orderId }} \"é\"\n{{{{").unwrap();
    variables.store_field("orderId", &json!({"id": [1, 2]}), "id").unwrap();
    assert_eq!(
        variables.render("é {{note}} {\"a\": {{  orderId }}}").unwrap(),
        r#"é "{{ orderId }} \"é\"\n{{{{" {"a": [1,2]}"#
    );
}

#[test]
fn four_braces_give_two_and_a_broken_placeholder_is_an_error() {
    let variables = declared();
    assert_eq!(variables.render("{{{{ note }}}} {a: {b}}").unwrap(), "{{ note }} {a: {b}}");
    assert_fails(variables.render("{{ note"), &["never closed", "write `{{{{` for a literal `{{`"]);
    assert_fails(variables.render("{{ note | upper }}"), &["not a name"]);
}
