//! The four types that the model is asked for.

#![expect(dead_code, reason = "answers are compared as JSON")]

use replyform_core::Assessed;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::trial::{Failure, Trial, Turn};

#[derive(Deserialize, JsonSchema)]
struct Booking {
    /// Who is booking
    name: String,
    guests: u32,
    /// Null if no number is given
    phone: Option<String>,
    seating: Seating,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Seating {
    Inside,
    Outside,
}

#[derive(Deserialize, JsonSchema)]
struct Order {
    items: Vec<Item>,
}

#[derive(Deserialize, JsonSchema)]
struct Item {
    /// The word that the customer used
    product: String,
    quantity: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "lowercase")]
enum Command {
    /// Start a countdown
    Timer { minutes: u32 },
    /// Phone someone
    Call { person: String },
    /// Stop what is playing
    Stop,
}

#[derive(Deserialize, JsonSchema)]
struct Review {
    sentiment: Sentiment,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Sentiment {
    /// The customer is pleased
    Positive,
    /// The customer is displeased
    Negative,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Task {
    Booking,
    Order,
    Command,
    Review,
}

impl Task {
    pub(crate) const ALL: [Self; 4] = [Self::Booking, Self::Order, Self::Command, Self::Review];

    pub(crate) fn ask(self, trial: &Trial, input: &str) -> Result<Vec<Turn>, Failure> {
        match self {
            Self::Booking => trial.ask::<Booking>("Extract the restaurant booking.", input),
            Self::Order => trial.ask::<Order>("Extract the customer's order.", input),
            Self::Command => trial.ask::<Command>("Turn the user's words into a command.", input),
            Self::Review => trial.ask::<Assessed<Review>>("Classify the product review.", input),
        }
    }
}
