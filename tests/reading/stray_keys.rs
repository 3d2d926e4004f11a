//! Keys that a Rust type does not declare, and the absent fields that they may be meant for.

use replyform::{IssueCode, Parser, Structured};
use serde::Deserialize;
use serde_json::Value;

use crate::table::outcome;

macro_rules! types {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* })*) => {$(
        #[derive(Debug, PartialEq, Deserialize, Structured)]
        struct $name { $($(#[$meta])* $field: $type),* }
    )*};
}

types! {
    Bill { total: f64, tip: Option<f64> }
    Task { title: String, due_date: Option<String>, #[serde(default)] tags: Vec<String> }
    Item { sku: String, quantity: Option<u32> }
    Order { id: u32, #[serde(default)] lines: Vec<Item> }
    Person { name: String, email: Option<String>, phone: Option<String> }
    Address { street: String, city: String }
    Customer { name: String, address: Option<Address> }
    Filters { max_price: Option<f64>, in_stock: Option<bool> }
    Search { query: String, filters: Option<Filters> }
    Basket { items: Vec<Item> }
    Page { size: Option<u8>, filters: Filters }
}

/// Each reply is refused, with feedback that names the stray key and the field.
#[track_caller]
fn refused<T: Structured + PartialEq + std::fmt::Debug>(rows: &[(&str, &str, &str)]) {
    for (reply, key, field) in rows {
        let error = outcome(&Parser::<T>::new(), reply).expect_err(reply);
        let issue = &error.issues()[0];
        assert_eq!(issue.code(), IssueCode::UnknownField, "{reply}");
        assert!(issue.path().to_string().contains(key), "{error}");
        assert!(error.feedback().contains(&format!("meant for \"{field}\"")), "{error}");
        assert!(Parser::<T>::new().skip_stray_keys(true).parse(*reply).is_ok(), "{reply}");
    }
}

#[track_caller]
fn skipped<T: Structured + PartialEq + std::fmt::Debug>(replies: &[&str]) {
    for reply in replies {
        let skipping = Parser::<T>::new().skip_stray_keys(true).parse(*reply).unwrap();
        assert_eq!(outcome(&Parser::<T>::new(), reply), Ok(skipping), "{reply}");
    }
}

#[test]
fn a_key_whose_value_fits_an_absent_field_is_refused() {
    refused::<Bill>(&[
        (r#"{"total": 48.2, "tips": 7.0}"#, "tips", "tip"),
        (r#"{"total": 48.2, "tips": "7 euros"}"#, "tips", "tip"),
        (r#"{"total": 48.2, "tax": 3.9}"#, "tax", "tip"),
    ]);
    refused::<Task>(&[
        (r#"{"title": "File the return", "deadline": "2025-04-30"}"#, "deadline", "due_date"),
        (r#"{"title": "File the return", "reasoning": "No deadline."}"#, "reasoning", "due_date"),
        (r#"{"title": "File the return", "due_date": null, "label": "tax"}"#, "label", "tags"),
    ]);
    refused::<Order>(&[
        (r#"{"id": 1, "line_items": [{"sku": "A"}]}"#, "line_items", "lines"),
        (
            r#"{"id": 1, "lines": [{"sku": "A", "quantity": 2}, {"sku": "B", "qty": 6}]}"#,
            "qty",
            "quantity",
        ),
    ]);
    refused::<Person>(&[
        (r#"{"name": "Lucía", "email": null, "teléfono": "612 345 678"}"#, "teléfono", "phone"),
        (r#"{"name": "Lucía", "email": null, "tel": 612345678}"#, "tel", "phone"),
        (r#"{"name": "Lucía", "phone": null, "nota": "sin teléfono"}"#, "nota", "email"),
    ]);
}

#[test]
fn so_is_one_that_stands_a_level_away_from_it() {
    refused::<Customer>(&[
        (r#"{"name": "Inès", "street": "12 Rue Oberkampf", "city": "Paris"}"#, "street", "street"),
        (r#"{"name": "Inès", "address.street": "12 Rue Oberkampf"}"#, "address.street", "street"),
    ]);
    let too_high = r#"{"query": "lamp", "filters": {"in_stock": true}, "max_price": 40}"#;
    refused::<Search>(&[(too_high, "max_price", "max_price")]);
    let too_low = r#"{"filters": {"max_price": 4, "in_stock": true, "size": 20}}"#;
    refused::<Page>(&[(too_low, "size", "size")]);
    let nested = r#"{"name": "Ana", "details": {"email": "ana@lima.br"}}"#;
    refused::<Person>(&[(nested, "details", "email")]);
}

#[test]
fn a_key_that_could_fill_no_absent_field_is_skipped() {
    skipped::<Bill>(&[
        r#"{"total": 48.2, "waiter": "Bo"}"#,
        r#"{"total": 48.2, "tips": null, "extras": []}"#,
        r#"{"total": 48.2, "tip": 7, "tax": 3.9}"#,
    ]);
    skipped::<Order>(&[r#"{"id": 1, "lines": [{"sku": "B", "colour": "red"}]}"#]);
    skipped::<Customer>(&[
        r#"{"name": "Inès", "address": {"street": "Rue A", "city": "Paris"}, "city": "Paris"}"#,
        r#"{"name": "Inès", "address": null, "address_note": "not given"}"#,
    ]);
    let paged = r#"{"query": "lamp", "filters": {"in_stock": true, "max_price": 40}, "page": 1}"#;
    skipped::<Search>(&[paged]);
    skipped::<Person>(&[
        r#"{"name": "Ana", "email": "a@b.br", "manager": {"name": "Rui", "email": "r@b.br"}}"#,
        r#"{"name": "Ana", "confidence": 0.9}"#,
    ]);
}

/// Whether `case` gives a value, which must then be its label's.
fn gives_value<T: Structured + PartialEq + std::fmt::Debug>(case: &Value) -> bool {
    let label = case["expect"].get("value").unwrap_or(&case["expect"]["either"]);
    let read = outcome(&Parser::<T>::new(), case["reply"].as_str().unwrap());
    read.map(|value| assert_eq!(value, T::deserialize(label).unwrap(), "{}", case["id"])).is_ok()
}

#[test]
fn no_trap_loses_a_key_and_one_twin_is_refused() {
    let mut missed = Vec::new();
    for line in include_str!("stray-keys.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let is_read = match case["schema"]["title"].as_str().unwrap() {
            "Bill" => gives_value::<Bill>(&case),
            "Task" => gives_value::<Task>(&case),
            "Order" => gives_value::<Basket>(&case),
            "Person" => gives_value::<Person>(&case),
            "Customer" => gives_value::<Customer>(&case),
            _ => gives_value::<Search>(&case),
        };
        if !is_read && case["expect"].get("value").is_some() {
            missed.push(case["id"].clone());
        }
    }
    // Its note is text, and so would fit the absent `email`.
    assert_eq!(missed, ["nearkey-translated-twin"]);
}
