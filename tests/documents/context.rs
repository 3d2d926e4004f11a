//! What is sent with a part.

use replyform::documents::Parts;
use replyform::{Conversation, Message, Parser, Question, Role};
use serde_json::{Value, json};

/// The messages for the last part of `document`, after the instructions.
fn last_messages(document: &str, question: impl Fn(&str) -> Question) -> Vec<Message> {
    let mut parts = Parts::new(&Parser::<Vec<u32>>::new(), document, 1000, 100).unwrap();
    let part = std::iter::from_fn(|| parts.next_part()).last().unwrap();
    let asking = Conversation::new(parts.parser(), part.question(question(part.text()))).unwrap();
    assert_eq!(asking.messages().last().unwrap().content(), part.text());
    asking.messages()[1..].to_vec()
}

fn context(document: &str) -> String {
    let [context, _] = &last_messages(document, |it| it.into())[..] else { panic!("no context") };
    assert_eq!(context.role(), Role::User);
    context.content().to_owned()
}

#[test]
fn a_part_is_told_the_opening_and_the_heading_that_it_stands_under() {
    let text = "It is agreed, as before, that all stays.\n\n".repeat(60);
    for [old, new] in [["# Rent", "## Pets"], ["1. Rent", "2. Pets"], ["RENT", "PETS"]] {
        let told = context(&format!("Lease of Elm House\n\n{text}{old}\n\n{text}{new}\n{text}"));
        assert!(
            told.contains("Lease of Elm House") && told.ends_with(new) && !told.contains(old),
            "{told}"
        );
    }
    assert_eq!(last_messages("Lease of Elm House", |it| it.into()).len(), 1);
}

#[test]
fn a_part_is_told_the_header_of_its_own_table_across_page_breaks() {
    for mark in [",", ";", "\t", " | ", "   "] {
        let [first, second] =
            ["day,debit,credit", "day,credit,debit"].map(|it| it.replace(',', mark));
        let (rows, prose) =
            ("2026-01-02,10,20\n".replace(',', mark).repeat(90), "It follows.\n".repeat(9));
        let told = context(&format!("{prose}{first}\n{rows}{second}\n{rows}Page 2\n\u{c}{rows}"));
        assert!(told.contains(&second) && !told.contains(&first), "{told}");
    }
}

#[test]
fn the_opening_holds_no_row_of_a_table() {
    let told = context(&format!("Prices\n\nitem,price\n{}", "Tea,3\n".repeat(400)));
    assert!(told.ends_with("Prices\nitem,price"), "{told}");
}

#[test]
fn the_items_of_an_example_gain_their_starts() {
    let input = "Sizes\nShirt 1,200\nHat 7\nCap 7";
    let written = |answer: Value| {
        let messages =
            last_messages("Coat 9", |it| Question::new(it).example(input, &answer).unwrap());
        serde_json::from_str::<Value>(messages[1].content()).unwrap()
    };
    let placed = [(1200, "Shirt 1,200"), (7, "Hat 7"), (7, "Cap 7")];
    let placed = Value::from_iter(placed.map(|(item, starts)| crate::placed(item, starts)));
    assert_eq!(written(json!([1200, 7, 7])), placed);
    assert_eq!(written(placed.clone()), placed);
    assert_eq!(written(json!([14])), json!([14]));
}
