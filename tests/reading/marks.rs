//! Answers that are marked as judges and exam takers mark them.

use replyform::ErrorKind::{Ambiguous, Invalid, NoJson};
use serde_json::json;

use crate::table::*;

const MARKED: [&str; 18] = [
    "#### Decision: B\n\nAnswer A is shorter, but B is right.",
    "It is close.\n\n**Verdict:**\nB\n\nThanks for asking.",
    "A is wrong, so the correct answer is (B).",
    "## Final answer\n**B**",
    "Grade: B",
    "Result: B\n\nA has a slip.",
    "Step 1\nResult: A\n\nVerdict: B.",
    "A 不对。因此，正确答案为B。",
    "【答案】B. 三分之一 <eoa>",
    "[正确答案]B<eoa>",
    "Put it in \\boxed{}:\n\\[\n\\boxed{\\text{B}}\n\\]",
    "First \\boxed{A}.\n\nOn the whole $\\boxed{\\textbf{(B)}}$ holds.",
    "私の評価は[[B]]です。",
    "Both are fine.\n\n[[B]]",
    "It looks like [[B]].",
    "[[B]], for example because it cites its source.",
    "Hm. <answer> B </answer>",
    "A is too short.\n\nB",
];

#[test]
fn a_mark_gives_a_label_or_the_only_field() {
    let labels = json!({"title": "Grade", "enum": ["A", "B", "C"]});
    all_read_as(&parser(labels.clone()), json!("B"), &MARKED);
    let graded =
        parser(json!({"type": "object", "required": ["grade"], "properties": {"grade": labels}}));
    all_read_as(&graded, json!({"grade": "B"}), &MARKED);
    refuses(&graded, Ambiguous, &["{\"grade\": \"A\"}\n\nFinal answer: B"]);
    refuses(&graded, Invalid, &["{\"grade\": \"D\"}\n\nFinal answer: B"]);
}

#[test]
fn a_mention_is_no_answer() {
    refuses(
        &parser(json!({"enum": ["A", "B", "C"]})),
        NoJson,
        &[
            "Wrong answer: A",
            "The student's answer: A",
            "For example, answer: A",
            "例如， 答案：A",
            "Send them, and I will reply with a letter, like [[A]].",
            "I will box it ($\\boxed{A}$, for example).",
            "My verdict will be in the form \"[[A]]\".",
            "Ruled out:\nA",
            "I would write [[A]] if it were better.",
            "It is not \\boxed{A}.",
            "\\boxed{A}\n\nBut that ignores friction.",
            "One.\nResult: A\nTwo.",
            "Verdict: A\n\nWait, I misread it.",
            "It is hard.\nA. Or not",
        ],
    );
}

#[test]
fn marks_that_disagree_give_nothing() {
    refuses(
        &parser(json!({"enum": ["A", "B", "C"]})),
        Ambiguous,
        &[
            "Verdict: A\n\nDecision: B\nSo it is.",
            "答案：A\n答案：B",
            "\\boxed{A} or \\boxed{B}",
            "Result: A\nResult: B",
            "Decision: A\nDecision: A or C\nDone.",
            "The options:\nA\nB",
            "\\boxed{D} or \\boxed{B}",
        ],
    );
}

#[test]
fn a_marked_number_is_one_value() {
    let integer = parser(json!({"type": "integer"}));
    all_read_as(
        &integer,
        json!(1200),
        &["Score: 1,200", "So $\\boxed{1200}$ cups.", "答案：１２００", "Rating: [[1200]]"],
    );
    refuses(
        &integer,
        Invalid,
        &[
            "Score: 4/5",
            "\\boxed{\\frac{8}{3}}",
            "Score: 5.5",
            "Verdict: (5)",
            "Verdict:\n1. Add\n2. Halve",
        ],
    );
    refuses(
        &integer,
        NoJson,
        &["Add them up.\n12", "So \\boxed{2}\\sqrt{3} it is", "So 1 + \\boxed{2} = 3"],
    );
}
