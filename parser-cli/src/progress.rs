//! Progress on standard error, shown only when that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Counts `things` as they are done, as a bar if their `total` is known. It vanishes when dropped.
pub(crate) fn counter(things: &'static str, total: Option<u64>) -> ProgressBar {
    let template = match total {
        Some(_) => "{wide_bar} {human_pos}/{human_len} {prefix}, {eta} left {msg}",
        None => "{spinner} {human_pos} {prefix} in {elapsed} {msg}",
    };
    let style = ProgressStyle::with_template(template);
    total
        .map_or_else(ProgressBar::no_length, ProgressBar::new)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_prefix(things)
        .with_finish(ProgressFinish::AndClear)
}
