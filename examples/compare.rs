//! Prints the instructions for a type, then reads a messy reply, an unassessed one and a cut-off one.

use replyform::{Assessed, Structured};
use serde::Deserialize;

/// Whether two listings describe one physical item.
#[derive(Deserialize, Structured)]
struct Comparison {
    /// Features that both listings share.
    #[structured(missing = "Use an empty list if there are none")]
    matching_features: Vec<String>,
    verdict: Verdict,
    /// How sure you are of the verdict.
    #[structured(range(min = 0.0, max = 1.0))]
    confidence: f64,
}

#[derive(Debug, Deserialize, Structured)]
#[serde(rename_all = "UPPERCASE")]
#[structured(literal)]
enum Verdict {
    /// Brand, model and serial number agree.
    Same,
    /// At least one identifying feature conflicts.
    Different,
}

const MESSY: &str = r#"<think>The plates could differ... no, they match.</think>
Here is my comparison:
```json
{
  reason: "Both plates read "Mk II" with serial 4471",
  assessed: True,
  value: {matchingFeatures: ['brand', 'serial',], verdict: same, confidence: "0.9"}, // fairly sure
}
```"#;

const UNASSESSED: &str =
    r#"{"reason": "The second listing has no photo or text", "assessed": false, "value": null}"#;

const CUT_OFF: &str =
    r#"{"reason": "The serials agree", "assessed": true, "value": {"matching_features": ["bra"#;

fn main() {
    println!("{}", replyform::instructions::<Assessed<Comparison>>());
    for reply in [MESSY, UNASSESSED, CUT_OFF] {
        println!("\n--- The model replies:\n{reply}");
        match replyform::parse::<Assessed<Comparison>>(reply) {
            Ok(Assessed::Answered { value, reason }) => {
                let Comparison { matching_features, verdict, confidence } = value;
                println!("=> {verdict:?}, {confidence} sure, on {matching_features:?}: {reason}");
            }
            Ok(Assessed::Unable { reason }) => println!("=> No verdict: {reason}"),
            Err(error) => println!("=> Error, {error}"),
        }
    }
}

#[test]
fn the_type_lints_clean() {
    assert_eq!(replyform::Parser::<Assessed<Comparison>>::new().lint().warnings(), Ok(vec![]));
}
