//! The bodies of System One and of OpenAI's Decisions. The first has maps where the second has lists.

use serde_json::{Map, Value, json};

use super::Decisions;
use super::questions::Closed;
use super::written::{self, Decided};
use crate::ask::envelope::builder::{ReplyBuilder, Stop};
use crate::ask::envelope::formats::fields;
use crate::{Provider, Usage};

/// Jev rounds each probability to hundredths.
const ROUNDING: f64 = 0.005;

pub(super) fn request(
    Decisions { provider, input, questions, .. }: &Decisions,
) -> Map<String, Value> {
    fields(if *provider == Provider::SystemOne {
        let questions = questions.iter().map(|it| (it.name.clone(), for_system_one(it)));
        json!({"state": input, "questions": Map::from_iter(questions)})
    } else {
        json!({"input": input, "questions": Value::from_iter(questions.iter().map(for_openai))})
    })
}

fn for_system_one(question: &Closed) -> Value {
    if question.is_predicate() {
        return json!({"type": "noul", "instructions": question.instructions});
    }
    let criteria = question.options.iter().map(|it| (it.name.clone(), json!(it.description)));
    json!({"type": "choice", "instructions": question.instructions, "criteria": Map::from_iter(criteria)})
}

fn for_openai(question: &Closed) -> Value {
    let Closed { name, instructions, options, .. } = question;
    if question.is_predicate() {
        return json!({"type": "predicate", "name": name, "instructions": instructions});
    }
    let choices = options.iter().map(|option| match &option.description {
        Some(description) => json!({"value": option.name, "description": description}),
        None => json!({"value": option.name}),
    });
    json!({"type": "choice", "name": name, "instructions": instructions, "choices": Value::from_iter(choices)})
}

impl Decisions {
    /// Reads a response body.
    pub(in crate::ask::envelope) fn add(
        &self,
        document: &str,
        reply: &mut ReplyBuilder,
    ) -> serde_json::Result<()> {
        let body: Value = serde_json::from_str(document)?;
        if let Some(detail) = body.get("detail") {
            reply.fail(&error(detail));
        }
        let Some(answers) = body.get("answers") else { return Ok(()) };
        if reply.ended {
            return Err(serde::de::Error::custom("it has two sets of answers"));
        }
        (reply.recognised, reply.ended) = (true, true);
        let count = |place: &str| body["usage"].pointer(place)?.as_u64();
        reply.usage = count("/input_tokens").map(|input| {
            Usage::new(input, count("/output_tokens").unwrap_or_default())
                .with_cached_tokens(count("/input_tokens_details/cached_tokens"))
        });
        let decide =
            |it: &Closed| decided(it, answers).map_err(|why| format!("{}: {why}", it.name));
        match self.questions.iter().map(decide).collect::<Result<Vec<_>, _>>() {
            Ok(decided) => written::write(self, &decided, reply),
            Err(why) => reply.stop = Some(Stop::failed(&why, json!({"message": why}))),
        }
        Ok(())
    }
}

/// Jev's error in the form that others have. A 422 lists the faulty places.
fn error(detail: &Value) -> Value {
    let fault = |it: &Value| format!("{}: {}", it["loc"], it["msg"].as_str().unwrap_or_default());
    match detail {
        Value::Array(faults) => Vec::from_iter(faults.iter().map(fault)).join("; ").into(),
        _ if detail["message"].is_string() => {
            json!({"code": detail["error_type"], "message": detail["message"]})
        }
        other => other.clone(),
    }
}

/// The one entry for `name`: a map's member, or the item of a list that has it under `key`.
fn entry<'a>(all: &'a Value, key: &str, name: &str) -> Option<&'a Value> {
    let Value::Array(items) = all else { return all.get(name) };
    let mut named = items.iter().filter(|it| it[key] == name);
    named.next().filter(|_| named.next().is_none())
}

fn probability(number: &Value) -> Option<f64> {
    number.as_f64().filter(|it| (0.0..=1.0).contains(it))
}

/// What the model said to `question`, or how the response contradicts itself or the request.
fn decided(question: &Closed, answers: &Value) -> Result<Decided, String> {
    let answer = entry(answers, "name", &question.name)
        .ok_or("the response does not have one answer to it")?;
    match (answer["type"].as_str().unwrap_or_default(), question.is_predicate()) {
        ("refusal", _) => Ok(None),
        (kind @ ("noul" | "predicate"), true) => {
            let yes = probability(&answer[if kind == "noul" { kind } else { "probability" }]);
            yes.map(|yes| Some(vec![yes, 1.0 - yes]))
                .ok_or_else(|| "its probability is not from 0 to 1".into())
        }
        ("choice", false) => distribution(question, answer).map(Some),
        _ => Err(format!("its answer is of the type {}, which was not asked for", answer["type"])),
    }
}

fn distribution(Closed { options, .. }: &Closed, answer: &Value) -> Result<Vec<f64>, String> {
    let given = &answer["probabilities"];
    let of = |name: &str| {
        let entry = entry(given, "value", name).map(|it| it.get("probability").unwrap_or(it));
        entry
            .and_then(probability)
            .ok_or_else(|| format!("`{name}` does not have one probability from 0 to 1"))
    };
    let all = options.iter().map(|it| of(&it.name)).collect::<Result<Vec<_>, _>>()?;
    if given.as_array().map(Vec::len).or(given.as_object().map(Map::len)) != Some(all.len()) {
        return Err("it has a probability for an option that was not offered".into());
    }
    // A zero may have been rounded down, but not up.
    let slack = |count: usize| ROUNDING * count as f64 + 1e-9;
    let (sum, above_zero) = (all.iter().sum::<f64>(), all.iter().filter(|it| **it > 0.0).count());
    if !(1.0 - slack(all.len())..=1.0 + slack(above_zero)).contains(&sum) {
        return Err(format!("its probabilities add up to {sum:.2}"));
    }
    match options.iter().position(|it| answer["choice"] == *it.name) {
        Some(chosen) if all.iter().all(|other| *other <= all[chosen]) => Ok(all),
        Some(_) => Err(format!("its choice {} is not the likeliest option", answer["choice"])),
        None => Err(format!("its choice {} was not offered", answer["choice"])),
    }
}
