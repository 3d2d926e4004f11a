//! Schemas that other people wrote, which are kept outside the project.

use replyform::Parser;
use serde_json::Value;

use crate::{DIALECTS, rules, writer};

/// Whether `parsed` is `value`. Where a field may be both, null and absent are one answer.
fn is_same(parsed: &Value, value: &Value) -> bool {
    match (parsed, value) {
        (Value::Object(a), Value::Object(b)) => {
            a.keys().chain(b.keys()).all(|key| is_same(&parsed[key], &value[key]))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Number(a), Value::Number(b)) => a == b || a.as_f64() == b.as_f64(),
        _ => parsed == value,
    }
}

#[test]
#[ignore = "reads the JSON lines file named by REPLYFORM_SCHEMA_CASES"]
fn every_schema_that_is_sent_keeps_the_rules_and_carries_its_instances() {
    let lines = std::fs::read_to_string(std::env::var("REPLYFORM_SCHEMA_CASES").unwrap()).unwrap();
    let (mut faults, mut carried, mut formless) = (Vec::new(), 0, 0);
    for line in lines.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let plain = Parser::from_schema(&case["schema"]).unwrap();
        for (dialect, parser) in
            DIALECTS.iter().filter_map(|it| Some((it, plain.dialect(*it).ok()?)))
        {
            let mut fail = |why: String| faults.push(format!("{} in {dialect}: {why}", case["id"]));
            rules::broken(parser.schema(), *dialect).into_iter().for_each(&mut fail);
            let oracle = jsonschema::validator_for(parser.schema()).unwrap();
            for value in case["valid"].as_array().unwrap() {
                // A dialect closes objects, so it has no form for an undeclared key.
                let Some(reply) = writer::reply(value, parser.schema()) else {
                    println!("no form: {} in {dialect}", case["id"]);
                    formless += 1;
                    continue;
                };
                match parser.clone().strict(true).parse(reply.to_string()) {
                    _ if !oracle.is_valid(&reply) => fail(format!("{reply} is not valid")),
                    Ok(parsed) if is_same(&parsed, value) => carried += 1,
                    other => fail(format!("{reply} gave {other:?}")),
                }
            }
        }
    }
    println!("{carried} instances came back equal, and {formless} had no form");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(carried > 5 * formless, "{formless} instances had no form");
}
