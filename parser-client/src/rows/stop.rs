//! Tells a failure of one row from one that every later row would meet too.

use replyform_core::{AskError, AskErrorKind};

/// So many rows in a row that are lost mean that the server is down.
const MOST_LOST: usize = 20;
/// Gemini refuses a key, and Anthropic an account without credit, with a plain 400.
const ACCOUNT_WORDS: [&str; 2] = ["api key", "credit balance"];

#[derive(Default)]
pub(super) struct Watch {
    has_replied: bool,
    lost: usize,
}

impl Watch {
    /// Notes a row that the model replied to, in this run or an earlier one.
    pub(super) fn replied(&mut self) {
        *self = Self { has_replied: true, lost: 0 };
    }

    /// Notes a technical failure, and gives it back as an error if the run must stop.
    pub(super) fn failed(&mut self, error: &AskError) -> Result<(), AskError> {
        let words = error.message().to_lowercase();
        match (error.kind(), error.status()) {
            (AskErrorKind::Quota | AskErrorKind::Config | AskErrorKind::Schema, _)
            | (_, Some(401)) => return Err(error.clone()),
            (_, Some(400 | 403)) if ACCOUNT_WORDS.iter().any(|it| words.contains(it)) => {
                return Err(error.clone());
            }
            // Once the key and the address have worked, these can be about one row's content.
            (_, Some(300..=399 | 403..=405)) if !self.has_replied => return Err(error.clone()),
            (_, Some(400 | 413 | 422)) if self.has_replied => {}
            _ => self.lost += 1,
        }
        if self.lost < MOST_LOST {
            return Ok(());
        }
        let why = format!("{MOST_LOST} rows in a row have failed; the last: {}", error.message());
        Err(AskError::new(error.kind(), why))
    }
}
