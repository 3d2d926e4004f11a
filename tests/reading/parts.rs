//! Values that are a part of a program, a table, a document or a call, and those that only look so.

use replyform::ErrorKind::{Invalid, NoJson};
use serde_json::json;

use crate::table::*;

#[test]
fn a_literal_in_a_program_or_a_table_is_no_answer() {
    refuses(
        &integers(),
        NoJson,
        &[
            "```python\nsizes = [4, 6]\nsizes.append(8)\n```",
            "```js\nimport x from 'y';\nconst sizes = [4, 6];\n```",
            "def sizes():\n    return [4, 6]",
            "sizes = [4, 6]\nsizes += more()",
            "assert sizes() != [4, 6]",
            "for size in [4, 6]:",
            "Take [4, 6] + rest.",
            "| shop | sizes |\n|---|---|\n| North | [4, 6] |",
        ],
    );
}

#[test]
fn an_argument_or_a_member_is_no_answer() {
    refuses(
        &integers(),
        Invalid,
        &[
            "resize(image, [4, 6])",
            "resize(sizes=[4, 6])",
            "resize(\n  [4, 6],\n  image)",
            "print(sorted([4, 6]))",
            "I might call resize([4, 6]) later.",
            "shop: North\nsizes: [4, 6]\nstock: 3",
            "shop:\n  sizes: [4, 6]",
            "result:\n  [4, 6]\nstatus: failed",
            "script: |\n  [4, 6]\n",
            "<shop><name>North</name><sizes>[4, 6]</sizes></shop>",
            "<example>[4, 6]</example>",
            "```yaml\nsizes: [4, 6]\n```",
        ],
    );
    refuses(
        &trip(),
        Invalid,
        &[
            r#"cancel(trip={"city": "Oslo"}, fee=3)"#,
            r#"<function=cancel><parameter=trip>{"city": "Oslo"}</parameter></function>"#,
            "A tag such as <city>Oslo</city> names it.",
            "<log><entry><city>Oslo</city></entry><entry><city>Rome</city></entry></log>",
        ],
    );
}

#[test]
fn a_value_that_is_all_that_its_frame_holds_is_the_answer() {
    all_read_as(
        &integers(),
        json!([4, 6]),
        &[
            "```ts\n// The sizes\nexport const sizes: number[] = [4, 6];\n```",
            "```python\n[4, 6]  # in stock\n```",
            "```python\nfinal_answer([4, 6])\n```",
            "sizes = [4, 6]",
            "Shop: North\nSizes: [4, 6]",
            "Sizes: [4, 6]\nNote: both in stock",
            "Action Input: [4, 6]\nObservation: pending",
            "<analysis>Two fit.</analysis>\n<sizes>[4, 6]</sizes>",
            "The sizes (in cm) are [4, 6].",
            "```python\nsizes = [1, 2]\nsizes = grow(sizes)\n```\nThat gives:\n[4, 6]",
            "[4, 6]\n```python\nprint(sizes[0])\n```",
        ],
    );
}

#[test]
fn every_document_is_extracted_whatever_it_is_a_part_of() {
    let found = replyform::extract_all(r#"cancel(trip={"city": "Oslo"}, fee=3)"#).unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(|one| one.value())), [&json!({"city": "Oslo"})]);
}
