//! Results to standard output, everything else to standard error.
//!
//! Use these in place of `println!`, which panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, Write};

use replyform::text::is_unprintable;
use replyform::{Error, ErrorKind};
use serde::Serialize;

/// Prints `text` and a line end. A closed pipe is no error, so the command keeps its exit status.
pub(crate) fn print(text: &str) -> Result<(), Error> {
    send(&format!("{text}\n")).map(drop)
}

/// Writes and flushes whole `lines`, and says whether anyone is still reading.
pub(crate) fn send(lines: &str) -> Result<bool, Error> {
    let mut stdout = io::stdout().lock();
    delivered(stdout.write_all(lines.as_bytes()).and_then(|()| stdout.flush()))
}

fn delivered(written: io::Result<()>) -> Result<bool, Error> {
    match written {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(unwritable(error)),
    }
}

/// Prints to standard error. Colours are dropped off a terminal, and under `NO_COLOR`.
pub(crate) fn tell(text: &str) {
    // There is nowhere left to report that this failed.
    let _ = writeln!(anstream::stderr().lock(), "{text}");
}

/// Prints `value` as indented JSON.
pub(crate) fn print_json(value: &impl Serialize) -> Result<(), Error> {
    // Written as it is made, since indenting can make a deep value a hundred times as long.
    let mut out = Escaping(io::BufWriter::new(io::stdout().lock()));
    let written = serde_json::to_writer_pretty(&mut out, value).map_err(io::Error::from);
    delivered(written.and_then(|()| writeln!(out)).and_then(|()| out.flush())).map(drop)
}

/// Applies [`escaped`] to what serde_json writes, which is always whole characters.
struct Escaping<W>(W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, json: &[u8]) -> io::Result<usize> {
        if json.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\n')) {
            return self.0.write(json);
        }
        let text = String::from_utf8(json.to_vec()).map_err(io::Error::other)?;
        self.0.write_all(escaped(text).as_bytes()).map(|()| json.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Prints one line for each item: its JSON, or else its `Display`, which must be printable.
pub(crate) fn print_each(items: &[impl Serialize + Display], json: bool) -> Result<(), Error> {
    let line = |item| if json { json_line(item) } else { Ok(format!("{item}\n")) };
    send(&items.iter().map(line).collect::<Result<String, _>>()?).map(drop)
}

/// `value` as JSON on one line, with its line end.
pub(crate) fn json_line(value: &impl Serialize) -> Result<String, Error> {
    Ok(escaped(serde_json::to_string(value).map_err(unwritable)?) + "\n")
}

/// The same JSON with nothing that a terminal acts on. serde_json escapes only the C0 controls.
fn escaped(json: String) -> String {
    let is_safe = |c: char| matches!(c, '\n' | '\t') || !is_unprintable(c);
    if json.chars().all(is_safe) {
        return json;
    }
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            _ if is_safe(c) => safe.push(c),
            // Raw, it can only stand between the tokens of an echoed value.
            '\r' => safe.push(' '),
            _ => safe += &format!("\\u{:04x}", u32::from(c)),
        }
    }
    safe
}

fn unwritable(cause: impl Display) -> Error {
    Error::new(ErrorKind::Input, format!("standard output cannot be written: {cause}"))
}
