use replyform::Structured;
use serde::Deserialize;

/// A request for a table.
#[derive(Debug, PartialEq, Deserialize, Structured)]
pub struct Booking {
    /// Who the table is for.
    pub guest_name: String,
    /// How many people are coming.
    #[structured(range(min = 1, max = 8))]
    pub seats: u8,
    /// What the kitchen must avoid.
    #[structured(missing = "Use null")]
    pub allergy: Option<String>,
}
