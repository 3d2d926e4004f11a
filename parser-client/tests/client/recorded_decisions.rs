//! Recorded exchanges with real decision models, which are kept outside the repository.

use replyform_client::Provider;
use replyform_core::{Answer, AskError, AskErrorKind, ErrorKind, Parser, Path};
use serde_json::{Map, Value, json};

use crate::server::{Response, Server, blocking};

/// The members of a map, or the items of a list by what they have under `key`.
fn named<'a>(all: &'a Value, key: &str) -> Vec<(&'a str, &'a Value)> {
    match all {
        Value::Array(items) => items.iter().map(|it| (it[key].as_str().unwrap(), it)).collect(),
        map => map.as_object().unwrap().iter().map(|(name, it)| (name.as_str(), it)).collect(),
    }
}

/// The type of a field that is asked as `question`. A score's levels are a range of integers.
fn schema_of(question: &Value) -> Value {
    let options = ["criteria", "choices", "levels"].iter().find_map(|it| question.get(it));
    match question["type"].as_str().unwrap() {
        "choice" => {
            let labels = named(options.unwrap(), "value").into_iter().map(|(label, _)| label);
            json!({"enum": Value::from_iter(labels), "x-replyform": {"forced": true}})
        }
        "score" => {
            let levels = options.unwrap().as_array().unwrap().len();
            json!({"type": "integer", "minimum": 0, "maximum": levels - 1, "x-replyform": {"forced": true}})
        }
        _ => json!({"type": "boolean"}),
    }
}

/// Asks for an object with a field for each question, where a dot in a name leads into another.
fn replay(
    case: &Value,
    provider: Provider,
    questions: &[(&str, &Value)],
) -> Result<Answer<Value>, AskError> {
    let mut schema = json!({});
    for (name, question) in questions {
        let field = name.split('.').fold(&mut schema, |object, key| {
            let known = object["properties"].as_object().into_iter().flat_map(Map::keys);
            let mut required = Vec::from_iter(known.filter(|it| *it != key).cloned());
            required.push(key.to_owned());
            (object["type"], object["required"]) = ("object".into(), required.into());
            &mut object["properties"][key]
        });
        *field = schema_of(question);
    }
    let status = case["status"].as_u64().unwrap().try_into().unwrap();
    let server = Server::start([Response::new(status, &[], &case["response"])]);
    blocking(server.builder(provider)).ask_with(&Parser::from_schema(&schema).unwrap(), "x")
}

fn assert_as_recorded(answer: &Answer<Value>, name: &str, recorded: &Value) {
    let (value, probability) = match recorded.get("noul").or(recorded.get("probability")) {
        Some(yes) => yes.as_f64().map(|yes| (json!(yes > 0.5), yes.max(1.0 - yes))).unwrap(),
        None => {
            let all = named(&recorded["probabilities"], "value");
            let (_, own) = all.iter().find(|(label, _)| recorded["choice"] == *label).unwrap();
            (recorded["choice"].clone(), own.get("probability").unwrap_or(own).as_f64().unwrap())
        }
    };
    assert_eq!(answer.value().pointer(&Path::from(name).to_pointer()), Some(&value), "{name}");
    assert!((answer.probability(name).unwrap() - probability).abs() < 1e-6, "{name}");
}

#[test]
#[ignore = "needs REPLYFORM_DECISION_CASES, the path of a JSON Lines file of recordings"]
fn every_exchange_reads_as_recorded_or_is_refused_for_its_reason() {
    let path = std::env::var("REPLYFORM_DECISION_CASES").expect("REPLYFORM_DECISION_CASES");
    let (mut exchanges, mut values) = (0, 0);
    for line in std::fs::read_to_string(path).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let Ok(provider) = case["api"].as_str().unwrap().parse() else { continue };
        let (response, all) = (&case["response"], named(&case["request"]["questions"], "name"));
        let failure = |questions| replay(&case, provider, questions).unwrap_err();
        exchanges += 1;
        if case["status"] != 200 {
            let (error, told) =
                (failure(&all), response.get("error").unwrap_or(&response["detail"]));
            assert_eq!(
                (error.kind(), json!(error.status())),
                (AskErrorKind::Http, case["status"].clone())
            );
            assert!(error.message().contains(told["message"].as_str().unwrap()), "{error}");
            println!("{}: the server's error", case["id"]);
            continue;
        }
        let answers = Map::from_iter(
            named(&response["answers"], "name")
                .into_iter()
                .map(|(name, it)| (name.to_owned(), it.clone())),
        );
        let mut sound = Vec::new();
        for (at, (name, _)) in all.iter().enumerate() {
            match answers[*name]["type"].as_str().unwrap() {
                // A score is a mean, and no level that the model chose.
                "score" => {
                    assert!(failure(&all[at..=at]).message().contains("\"score\""), "{name}")
                }
                "refusal" => {
                    assert_eq!(failure(&all).parse_error().unwrap().kind(), ErrorKind::Refused)
                }
                _ => sound.push(all[at]),
            }
        }
        if !sound.is_empty() {
            let answer = replay(&case, provider, &sound).unwrap();
            sound.iter().for_each(|(name, _)| assert_as_recorded(&answer, name, &answers[*name]));
            assert_eq!(answer.usage().input_tokens(), response["usage"]["input_tokens"]);
            assert_eq!(answer.attempts()[0].reply().model(), response["model"].as_str());
        }
        println!("{}: {} of {} answers give a value", case["id"], sound.len(), all.len());
        values += sound.len();
    }
    println!("{exchanges} exchanges, {values} values as recorded");
    assert!(values > 0, "the file has no cases");
}
