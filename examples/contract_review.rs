//! A contract reviewer whose evidence is verified: `cargo run --example contract_review --features client`.
//!
//! The scripted model invents a quote at first. It is told so, and corrects it on its second turn.

use replyform::client::{Client, ScriptedModel};
use replyform::{Answer, AskError, Assessed, Fallible, Parser, Question, Quote, Structured};
use serde::Deserialize;

const CONTRACT: &str = "\
1. The Customer pays 4,000 EUR a month, first on 2027-01-15.
2. The Supplier may raise the fee at any time
   without notice.
3. This agreement renews for five years unless ended by the last day of spring.";

/// What a customer should know before signing.
#[derive(Deserialize, Structured)]
struct Review {
    /// The terms that work against the customer.
    #[structured(missing = "Use an empty list if there are none")]
    findings: Vec<Finding>,
    /// Each date that binds the customer.
    #[structured(missing = "Use an empty list if there are none")]
    // One that cannot be read does not spoil the review.
    deadlines: Vec<Fallible<Deadline>>,
    verdict: Verdict,
}

#[derive(Deserialize, Structured)]
struct Finding {
    /// The words of the contract that show it.
    evidence: Quote,
    /// The harm, in one sentence.
    concern: String,
    /// From 1, a nuisance, to 5, a reason not to sign.
    #[structured(range(min = 1, max = 5))]
    severity: u8,
}

#[derive(Deserialize, Structured)]
struct Deadline {
    /// What is due.
    duty: String,
    /// When it is due.
    #[structured(format = "date")]
    date: String,
}

#[derive(Debug, PartialEq, Deserialize, Structured)]
#[serde(rename_all = "lowercase")]
#[structured(literal)]
enum Verdict {
    /// No finding is severe.
    Sign,
    /// Some term must change first.
    Negotiate,
}

fn parser() -> Parser<Assessed<Review>> {
    Parser::new().check(|answer: &Assessed<Review>, findings| {
        let Some(review) = answer.value() else { return };
        if review.verdict == Verdict::Sign && review.findings.iter().any(|it| it.severity == 5) {
            findings.error("value.verdict", "a finding of severity 5 rules out signing");
        }
    })
}

fn reply(evidence: &str) -> String {
    format!(
        r#"{{"reason": "I read all three clauses.", "assessed": true, "value": {{
          "findings": [{{"evidence": "{evidence}", "concern": "The fee has no ceiling.", "severity": 5}}],
          "deadlines": [{{"duty": "First payment", "date": "2027-01-15"}},
                        {{"duty": "Notice to end", "date": "last day of spring"}}],
          "verdict": "negotiate"}}}}"#
    )
}

fn model() -> ScriptedModel {
    ScriptedModel::new([
        reply("The Supplier may double the fee every year"),
        reply("may raise the fee at any time without notice"),
    ])
}

fn review(model: &ScriptedModel) -> Result<Answer<Assessed<Review>>, AskError> {
    // The input is also the source that quotes are checked against.
    let question = Question::new(CONTRACT).instructions("Review this contract for the customer.");
    Client::scripted(model).into_blocking()?.ask_with(&parser(), question)
}

fn main() -> Result<(), AskError> {
    let answer = review(&model())?;
    for error in answer.attempts().iter().filter_map(|attempt| attempt.error()) {
        println!("Sent back: {error}");
    }
    let Some(review) = answer.value().value() else {
        println!("Not reviewed: {:?}", answer.value().reason());
        return Ok(());
    };
    for Finding { evidence, concern, severity } in &review.findings {
        println!("Severity {severity}: {concern:?}, from {:?}", &CONTRACT[evidence.range()]);
    }
    for deadline in &review.deadlines {
        match deadline.as_result() {
            Ok(Deadline { duty, date }) => println!("Due {date}: {duty:?}"),
            Err(error) => println!("For a person to read: {error}"),
        }
    }
    println!("Verdict: {:?}", review.verdict);
    Ok(())
}

#[cfg(test)]
mod tests {
    use replyform::{Dialect, IssueCode, Reply};

    use super::*;

    #[test]
    fn the_invented_quote_is_caught_and_corrected_on_the_second_turn() {
        let model = model();
        let answer = review(&model).unwrap();
        let [first, second] = answer.attempts() else { panic!("not two turns") };
        let [issue] = first.error().unwrap().issues() else { panic!("not one issue") };
        assert_eq!((issue.code(), second.error()), (IssueCode::Quote, None));
        let feedback = model.requests()[1].messages().last().unwrap().content().to_owned();
        assert!(feedback.contains("value.findings[0].evidence"), "{feedback}");

        let review = answer.value().value().unwrap();
        let passage = &CONTRACT[review.findings[0].evidence.range()];
        assert_eq!(passage, "may raise the fee at any time\n   without notice");
        let read: Vec<bool> = review.deadlines.iter().map(|it| it.as_result().is_ok()).collect();
        assert_eq!(read, [true, false]);
    }

    #[test]
    fn a_verdict_against_the_findings_is_refused() {
        let reply = reply("may raise the fee").replace("negotiate", "sign");
        let error = parser().parse(Reply::new(reply).source(CONTRACT)).err().unwrap();
        assert_eq!(error.issues()[0].code(), IssueCode::Check);
    }

    #[test]
    fn the_schema_lints_clean() {
        let dialects = [Dialect::OpenAi, Dialect::Anthropic, Dialect::Gemini, Dialect::LlamaCpp];
        let lint = dialects.into_iter().fold(parser().lint(), replyform::Lint::dialect);
        assert_eq!(lint.warnings(), Ok(Vec::new()));
    }
}
