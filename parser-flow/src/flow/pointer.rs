//! The pointers by which a step reaches the payload, earlier results and variables.

use serde::Deserialize;

use crate::error::{Error, Result};

/// A JSON Pointer to something that a step may see.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Pointer {
    pub(super) text: String,
    pub(super) target: Target,
}

#[derive(Clone, Debug)]
pub(super) enum Target {
    Payload,
    Result { step: String, keys: Vec<String> },
    AllVariables,
    Variable(String),
}

impl TryFrom<String> for Pointer {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        if text.split('~').skip(1).any(|escaped| !escaped.starts_with(['0', '1'])) {
            return Err(Error::new(format_args!("`{text}`: write `~0` for `~`, and `~1` for `/`")));
        }
        let unescaped = |key: &&str| key.replace("~1", "/").replace("~0", "~");
        let target = match Vec::from_iter(text.split('/')).as_slice() {
            ["", "payload", ..] => Target::Payload,
            ["", "steps", step, "result", keys @ ..] => {
                Target::Result { step: unescaped(step), keys: keys.iter().map(unescaped).collect() }
            }
            ["", "variables"] => Target::AllVariables,
            ["", "variables", name, ..] => Target::Variable(unescaped(name)),
            _ => {
                return Err(Error::new(format_args!(
                    "`{text}` must start with `/payload`, `/steps/ID/result` or `/variables`"
                )));
            }
        };
        Ok(Self { text, target })
    }
}
