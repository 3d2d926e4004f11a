//! Measures a type's accuracy on labelled cases.

mod cases;
#[cfg(feature = "extractor")]
mod chunks;
mod columns;
mod compare;
mod coverage;
mod evaluation;
mod html;
mod items;
mod kinds;
mod outline;
mod results;
mod share;
mod steps;
mod tally;
mod trial;
mod values;
mod verdict;

pub use cases::Case;
pub use compare::Comparison;
pub use coverage::Threshold;
pub use evaluation::Evaluation;
pub use outline::Outline;
pub use steps::Steps;
pub use tally::Score;
