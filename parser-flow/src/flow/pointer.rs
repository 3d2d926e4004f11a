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
        let keys = match jsonptr::Pointer::parse(&text) {
            Ok(pointer) => pointer.tokens().map(|token| token.decoded().into_owned()).collect(),
            Err(error) if error.is_no_leading_slash() => Vec::new(),
            Err(_) => {
                return Err(Error::input(format_args!(
                    "`{text}`: write `~0` for `~`, and `~1` for `/`"
                )));
            }
        };
        let target = match Vec::from_iter(keys.iter().map(String::as_str))[..] {
            ["payload", ..] => Target::Payload,
            ["steps", step, "result", ..] => {
                Target::Result { step: step.to_owned(), keys: keys[3..].to_vec() }
            }
            ["variables"] => Target::AllVariables,
            ["variables", name, ..] => Target::Variable(name.to_owned()),
            _ => {
                return Err(Error::input(format_args!(
                    "`{text}` must start with `/payload`, `/steps/ID/result` or `/variables`"
                )));
            }
        };
        Ok(Self { text, target })
    }
}
