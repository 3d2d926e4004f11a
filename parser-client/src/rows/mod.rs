//! One type asked of many rows: a table in, and a value or an error out for each.

mod batch;
mod cells;
#[cfg(feature = "extractor")]
mod chunks;
mod header;
mod input;
mod kept;
mod row;
mod stop;
mod table;

pub use batch::Rows;
#[cfg(feature = "eval")]
pub(crate) use header::{is_error_column, same_name, unguarded};
pub use input::Input;
pub use row::Row;
pub use table::Table;
