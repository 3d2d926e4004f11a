//! `assert_schema` reads the environment, so each case runs it in a copy of this test program.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const FILE: &str = "SCHEMA_FILE_UNDER_TEST";
const UPDATE: &str = "REPLYFORM_UPDATE_SCHEMAS";
const THIS_TEST: &str = "snapshot::the_file_is_written_only_on_request";

fn run(file: &Path, update: &str) -> Result<(), String> {
    let mut test = Command::new(env::current_exe().unwrap());
    let output =
        test.args(["--exact", THIS_TEST]).env(FILE, file).env(UPDATE, update).output().unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stdout).unwrap()) }
}

#[test]
fn the_file_is_written_only_on_request() {
    if let Some(file) = env::var_os(FILE) {
        return replyform::assert_schema::<Vec<u8>>(file);
    }
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("schemas/sizes.json");
    assert!(run(&file, "").unwrap_err().contains("REPLYFORM_UPDATE_SCHEMAS=1"));
    assert!(!file.exists());
    assert_eq!((run(&file, "1"), run(&file, "")), (Ok(()), Ok(())));

    let wider =
        fs::read_to_string(&file).unwrap().replace("\"uint8\"", "\"uint16\"").replace("255", "999");
    fs::write(&file, &wider).unwrap();
    assert!(run(&file, "0").unwrap_err().contains("breaking: []: it was an integer (0 to 999)"));
    assert_eq!(fs::read_to_string(&file).unwrap(), wider);
    assert_eq!((run(&file, "1"), run(&file, "")), (Ok(()), Ok(())));
}
