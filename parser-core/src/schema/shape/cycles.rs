//! Refuses a schema that applies itself to the same value without end, such as `{"$ref": "#"}`.

use std::collections::HashMap;

use serde_json::Value;

use super::document::{Schema, place_of, resolve};
use crate::Error;

/// How many references and unions may lead from one to the next with no value between them.
const LONGEST_CHAIN: usize = 64;

pub(super) struct CycleCheck<'a> {
    root: &'a Value,
    /// The longest chain that starts at each schema already seen.
    chains: HashMap<*const Schema, usize>,
}

impl<'a> CycleCheck<'a> {
    /// Gives the count of objects in the document, all of which it visits.
    pub(super) fn run(root: &'a Value) -> Result<usize, Error> {
        let mut check = Self { root, chains: HashMap::new() };
        let (mut todo, mut objects) = (vec![root], 0);
        while let Some(value) = todo.pop() {
            match value {
                Value::Object(members) => {
                    if members.get("$ref").is_some_and(Value::is_string) {
                        check.chain(members, 0)?;
                    }
                    todo.extend(members.values());
                    objects += 1;
                }
                Value::Array(items) => todo.extend(items),
                _ => {}
            }
        }
        Ok(objects)
    }

    fn chain(&mut self, schema: &'a Schema, behind: usize) -> Result<usize, Error> {
        let known = self.chains.get(&std::ptr::from_ref(schema)).copied();
        if behind + known.unwrap_or(0) > LONGEST_CHAIN {
            let why = format!(
                "references form a cycle, or a chain of more than {LONGEST_CHAIN}, with no field or item between them"
            );
            return Err(Error::schema_at(place_of(self.root, schema), why));
        }
        if let Some(known) = known {
            return Ok(known);
        }
        let mut next: Vec<&Value> = Vec::new();
        for (keyword, value) in schema {
            match (keyword.as_str(), value) {
                ("$ref", Value::String(reference)) => next.extend(resolve(self.root, reference)),
                ("allOf" | "anyOf" | "oneOf", Value::Array(items)) => next.extend(items),
                ("dependentSchemas" | "dependencies", Value::Object(members)) => {
                    next.extend(members.values())
                }
                ("not" | "if" | "then" | "else", inner) => next.push(inner),
                _ => {}
            }
        }
        let mut longest = 0;
        for inner in next.into_iter().filter_map(Value::as_object) {
            longest = longest.max(1 + self.chain(inner, behind + 1)?);
        }
        self.chains.insert(schema, longest);
        Ok(longest)
    }
}
