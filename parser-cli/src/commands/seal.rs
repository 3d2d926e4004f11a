//! Tells whether an output table is still as it was written, since people correct it in place.
//!
//! A table has no room for a mark of ours, so its digest is kept in a hidden file beside it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde_json::json;
use sha2::{Digest, Sha256};

/// Notes that `path` is about to hold what `written` does.
pub(super) fn record(path: &Path, written: &Path) -> io::Result<()> {
    fs::write(beside(path), seal_of(written)?)
}

/// Without a record, nothing is known to be unchanged.
pub(super) fn is_unchanged(path: &Path) -> bool {
    fs::read_to_string(beside(path)).is_ok_and(|kept| seal_of(path).is_ok_and(|now| now == kept))
}

fn beside(path: &Path) -> PathBuf {
    let name = [".".as_ref(), path.file_name().unwrap_or_default(), ".replyform".as_ref()];
    path.with_file_name(OsString::from_iter(name))
}

fn seal_of(path: &Path) -> io::Result<String> {
    let (mut file, mut digest) = (BufReader::new(File::open(path)?), Sha256::new());
    while let bytes @ [_, ..] = file.fill_buf()? {
        digest.update(bytes);
        let length = bytes.len();
        file.consume(length);
    }
    let digest = String::from_iter(digest.finalize().iter().map(|byte| format!("{byte:02x}")));
    Ok(json!({"version": 1, "sha256": digest}).to_string())
}
