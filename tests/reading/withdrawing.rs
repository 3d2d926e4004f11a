//! What is said after or before the answer: corrections, notes, earlier attempts and templates.

use replyform::ErrorKind::{self, Ambiguous, Invalid};
use replyform::Parser;
use serde_json::{Value, json};

use crate::table::*;

const ANSWER: &str = r#"{"guest": "Ada", "room_count": 2, "paid": false, "board": "half"}"#;

fn booking() -> Parser<Value> {
    parser(
        json!({"title": "Booking", "type": "object", "required": ["guest", "room_count"], "properties": {
            "guest": {"type": "string"},
            "room_count": {"type": "integer"},
            "paid": {"type": "boolean"},
            "board": {"enum": ["half", "full"]},
            "extras": {"type": "array", "items": {"type": "string"}}
        }}),
    )
}

/// Each frame, with the answer in place of its `@`, gives that answer or is refused as `kind`.
#[track_caller]
fn framed(kind: Option<ErrorKind>, frames: &[&str]) {
    let replies: Vec<String> = frames.iter().map(|frame| frame.replace('@', ANSWER)).collect();
    let replies: Vec<&str> = replies.iter().map(String::as_str).collect();
    match kind {
        Some(kind) => refuses(&booking(), kind, &replies),
        None => all_read_as(&booking(), serde_json::from_str(ANSWER).unwrap(), &replies),
    }
}

#[test]
fn a_later_statement_withdraws_the_answer_in_any_spelling() {
    framed(
        Some(Ambiguous),
        &[
            "@\nSorry: 'room_count': 3",
            "@\nMake that **Room Count** = 3.",
            "@\n- `roomCount` → 3 (I missed the twins)",
            "@\nActually paid should be true.",
            "@\nI changed room_count from 2 to 3",
            "@\nroom_count: 2 -> 3",
            "@\nroom_count = 2 + 1 = 3",
            "@\nroom_count: 2.5",
            "@\nroom_count\u{a0}=\u{a0}3",
            "@\nroom_count:\n3",
            "@\nCorrection:\n- guest: Grace",
            "@\nSorry, the room count is 3 rooms.",
            "@\npaid: ~~false~~ true 🙈",
            "@\n更正：board：full。",
            "@\nPardon, « guest » : « Grace ».",
            "@\nroom_count: $\\boxed{3}$",
            "@\n| field | value |\n|---|---|\n| board | full |",
            "@\n| guest | room_count |\n|---|---|\n| Ada | 3 |",
            "@\nAlso extras: [\"cot\"]",
            "@\nOld room_count: 2\nNew room_count: 3",
            "@\nCorrected room_count: 3\nFinal room_count: 4",
        ],
    );
}

#[test]
fn a_later_value_withdraws_the_answer_in_any_notation() {
    framed(
        Some(Ambiguous),
        &[
            "@\n<guest>Grace</guest>",
            "@\n```yaml\nguest: Grace\n```",
            "@\nRather Booking(guest=name, room_count=3)",
            "@\n<function=Booking><parameter=paid>true</parameter></function>",
            "@\n<booking room_count=\"3\"/>",
            "@\n```python\nbooking[\"room_count\"] = 3\n```",
        ],
    );
}

#[test]
fn a_note_that_repeats_explains_or_works_out_a_field_changes_nothing() {
    framed(
        None,
        &[
            "@\n- **guest**: the name on the card\n- **room_count**: 2\n- **board**: Half",
            "@\nThe guest is \"ADA\", and paid is false.",
            "@\nroom_count: 1 + 1",
            "@\nroom_count: 1 (single) + 1 (double) = 2",
            "@\nroom_count: 3 people share them",
            "@\nFloor 1 room_count: 1\nFloor 2 room_count: 1",
            "@\nIf paid is true, skip the reminder.",
            "@\nUnpaid: true. Prepaid: true. Half-board: full",
            "@\nextras: none",
            "@\n**room_count:**\n1. the single\n2. the double",
            "@\n| guest | room_count |\n|---|---|\n| Bo | 1 |\n| Cy | 1 |",
            "@\n```python\nBooking(guest=name, room_count=len(rooms))\n```",
            "@\n```rust\nstruct Booking { guest: String, room_count: u8 }\n```",
            "@\nThe form was guest: \"<guest>\", room_count: ___",
        ],
    );
}

#[test]
fn an_earlier_whole_answer_is_not_outvoted() {
    framed(
        Some(Ambiguous),
        &[
            "guest: Bo\nroom_count: 5\n\nAnother could be @",
            "- **Guest**: Ada\n- **Room count**: 5\n\n```json\n@\n```",
            "guest: Ada, room_count: 5\n@",
            "<guest>Bo</guest><room_count>2</room_count>\nAnother could be @",
            "```yaml\nguest: Ada\nroom_count: 5\n```\n@",
            "Booking(guest='Ada', room_count=5)\n@",
        ],
    );
    framed(
        Some(Invalid),
        &[
            "```yaml\nguest: Bo\nroom_count: some\n```\nAnother could be @",
            "save(row={\"guest\": \"Bo\", \"room_count\": 1})\nAnother could be @",
        ],
    );
}

#[test]
fn earlier_working_is_no_answer() {
    framed(
        None,
        &[
            "guest: Ada Lovelace\nroom_count: 2\n\n@",
            "room_count: 5\nNo, that counts beds.\n@",
            "guest: Ada\nroom_count: 5\nroom_count: 2\n@",
            "<guest>Ada L.</guest>\n<room_count>2</room_count>\n@",
            "```yaml\nguest: Bo\nroom_count: some\n```\nAgain:\n@",
        ],
    );
}

const TEMPLATES: [&str; 6] = [
    r#"{"guest": "___", "room_count": "_"}"#,
    r#"{"guest": "...", "extras": ["…"]}"#,
    r#"{"guest": "<guest>", "room_count": "<n>"}"#,
    r#"{"guest": "{{full name}}", "board": "{{board}}"}"#,
    r#"{"guest": "string", "room_count": "integer"}"#,
    "<guest>...</guest>",
];

#[test]
fn a_template_is_neither_an_answer_nor_a_rival() {
    refuses(&booking(), Invalid, &TEMPLATES);
    for template in TEMPLATES.into_iter().chain([r#"{"guest": "<guest>", "room_count": <count>}"#])
    {
        framed(None, &[&format!("{template}\n@"), &format!("@\nas in {template}")]);
    }
}

#[test]
fn text_that_only_looks_like_a_template_is_a_value() {
    let text = json!({"type": "string"});
    let fields = json!({"open": text, "close": text, "kind": {"enum": ["string", "..."]}});
    let marks = parser(json!({"type": "object", "properties": fields}));
    for reply in [
        r#"{"open": "<b>", "close": "</b>"}"#,
        r#"{"open": "<b>", "close": "<i>"}"#,
        r#"{"open": "string", "close": "integer"}"#,
        r#"{"open": "Fill the gap", "close": "___"}"#,
        r#"{"open": "string", "kind": "string"}"#,
        r#"{"open": "..."}"#,
        r#"{"open": "string"}"#,
    ] {
        reads(&marks, &[(reply, reply)]);
    }
    refuses(&marks, Invalid, &[r#"{"open": "__"}"#, r#"{"open": "<open>"}"#]);
}

#[test]
fn an_example_from_the_description_is_no_answer() {
    let about = r#"A stop, such as {"city": "Rome"} or the like"#;
    let stop = parser(json!({"description": about, "properties": {"city": {"type": "string"}}}));
    refuses(&stop, Invalid, &[about]);
    all_read_as(&stop, json!({"city": "Oslo"}), &[&format!("{about}\n{{\"city\": \"Oslo\"}}")]);
}

#[test]
fn the_fields_of_an_assessed_value_can_be_withdrawn() {
    let reply =
        |after| format!("{{\"reason\": \"r\", \"assessed\": true, \"value\": {ANSWER}}}\n{after}");
    let read = |after| booking().assessed().parse(reply(after)).err().map(|error| error.kind());
    assert_eq!(read("room_count: 2"), None);
    assert_eq!(read("room_count: 3"), Some(Ambiguous));
    assert_eq!(read("assessed: false"), Some(Ambiguous));
}

#[test]
fn a_key_that_ends_an_expression_is_given_no_value() {
    framed(
        None,
        &[
            "@\n90 * room_count = 180",
            "@\nThe price of each (180 / `room_count` = 90) is fair.",
            "@\nroom_count × room_count = 4",
        ],
    );
    framed(
        Some(Ambiguous),
        &[
            "@\n* room_count = 3",
            "@\nFloor 7 - room_count = 3",
            "@\nfloor = 7 / room_count = 3",
            "@\nSorry, floor 7 / room_count = 3",
        ],
    );
}

#[test]
fn a_rating_out_of_some_number_is_a_value_unless_it_gives_the_same() {
    framed(Some(Ambiguous), &["@\nRevised room_count: 3/10", "@\nroom_count: 1 / 5"]);
    framed(None, &["@\nroom_count: 2/10", "@\nroom_count = 5/3", "@\nroom_count: 1/50"]);
}
