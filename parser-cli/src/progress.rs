//! Progress on standard error, shown only when that is a terminal.

use std::io::{self, IsTerminal};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use replyform::client::Progress;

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

/// Shows a run's count, failures and tokens.
pub(crate) fn show(bar: &ProgressBar, progress: Progress) {
    bar.set_position(progress.done() as u64);
    bar.set_message(format!("| {} failed | {}", progress.failed(), tokens(progress)));
}

pub(crate) fn tokens(progress: Progress) -> String {
    let usage = progress.usage();
    format!("tokens: {} in, {} out", usage.input_tokens(), usage.output_tokens())
}

/// Keeps the bar out of what `print` writes, where both go to a terminal.
pub(crate) fn around<T>(bar: &ProgressBar, print: impl FnOnce() -> T) -> T {
    if io::stdout().is_terminal() { bar.suspend(print) } else { print() }
}
