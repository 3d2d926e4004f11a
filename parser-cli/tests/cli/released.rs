//! What each release stored still opens, and what it printed is still printed.
//!
//! A folder of `released/` holds one release's stored files, the `cases.json` that use them, and
//! under `output/` what that release's binary gave for each case.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use replyform::client::{AnswerStream, Client, Provider};
use replyform::{Parser, Reply};
use replyform_flow::Runner;
use serde::Deserialize;
use serde_json::{Deserializer, Value, json};
use tempfile::TempDir;

use crate::server::{Response, Server};
use crate::support::finish;

/// Stands for the test's server in stored files.
const BASE_URL: &str = "http://127.0.0.1:0/v1";
/// Keys whose text we word, and may improve.
const WORDING: [&str; 5] = ["message", "feedback", "expected", "found", "remedy"];
/// Keys that hold what the model stated, to which nothing may be added.
const ANSWERS: [&str; 2] = ["value", "result"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    name: String,
    command: String,
    input: String,
    /// What the model says in each turn: text, or the body of an HTTP 400.
    replies: Vec<Value>,
    /// A file that the command writes.
    writes: Option<String>,
    /// A stored file that the command may add to, and must lose nothing of.
    keeps: Option<String>,
    /// Where recording keeps that file, or else standard output, for later cases to open.
    stored_as: Option<String>,
    /// More keys like those of `WORDING`.
    wording: Vec<String>,
    /// More keys like those of `ANSWERS`.
    exact: Vec<String>,
    /// Text of the stored files that must show, however we word what surrounds it.
    mentions: Vec<String>,
}

impl Case {
    /// Runs in a copy of `release`. Gives the outcome, the text that the command produced, and what
    /// it sent to the model.
    fn run(&self, binary: &Path, release: &Path) -> (Value, String, Value) {
        let server = Server::start(self.replies.iter().map(|reply| match reply.clone() {
            Value::String(text) => Response::Says(text.leak()),
            body => Response::Body(400, body),
        }));
        let folder = TempDir::new().unwrap();
        copy(release, folder.path(), &server.url);

        let mut command = Command::new(binary);
        command
            .args(self.command.replace(BASE_URL, &server.url).split_whitespace())
            .current_dir(&folder)
            .env_clear();
        command.envs(env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let ran = finish(&mut command, &self.input);

        let mut outcome = json!({"status": ran.code, "stdout": documents(&ran.stdout)});
        if let Some((kind, _)) = ran.stderr.strip_prefix("error[").and_then(|it| it.split_once(']'))
        {
            outcome["error"] = kind.into();
        }
        if let Some(file) = &self.keeps {
            outcome["kept"] =
                read(&folder.path().join(file)).starts_with(&read(&release.join(file))).into();
        }
        let written = self.writes.as_ref().map(|file| read(&folder.path().join(file)));
        if let Some(text) = &written {
            outcome["written"] = documents(text);
        }
        let sent = server.requests().into_iter().map(|it| it.body).collect();
        (outcome, written.unwrap_or(ran.stdout), sent)
    }

    /// Where `today` no longer holds what was `released`, both being under `key`.
    fn losses(&self, place: &str, key: &str, released: &Value, today: &Value) -> Vec<String> {
        let is_among = |usual: &[&str], more: &[String]| {
            usual.contains(&key) || more.iter().any(|other| other == key)
        };
        let changed = || vec![format!("{place}: was {released}, is {today}")];
        match (released, today) {
            _ if is_among(&ANSWERS, &self.exact) && released != today => changed(),
            (Value::String(_), Value::String(text))
                if is_among(&WORDING, &self.wording) && !text.is_empty() =>
            {
                vec![]
            }
            // Models write fields in the order shown.
            (Value::Object(old), Value::Object(new))
                if key == "properties" && !old.keys().eq(new.keys()) =>
            {
                changed()
            }
            (Value::Object(old), Value::Object(new)) => old
                .iter()
                .flat_map(|(key, old)| match new.get(key) {
                    Some(new) => self.losses(&format!("{place}/{key}"), key, old, new),
                    None => vec![format!("{place}/{key}: was {old}, is gone")],
                })
                .collect(),
            (Value::Array(old), Value::Array(new)) if old.len() == new.len() => (0..old.len())
                .flat_map(|at| self.losses(&format!("{place}/{at}"), "", &old[at], &new[at]))
                .collect(),
            _ if released == today => vec![],
            _ => changed(),
        }
    }
}

/// What a command printed in a release's manual and no longer does. Text that is not JSON is wording.
pub(crate) fn lost_from(shown: &str, printed: &str) -> Vec<String> {
    match documents(shown) {
        Value::String(_) => Vec::new(),
        shown => Case::default().losses("", "", &shown, &documents(printed)),
    }
}

/// The JSON documents of `text`, or else the text itself.
fn documents(text: &str) -> Value {
    let documents = Deserializer::from_str(text).into_iter::<Value>();
    documents.collect::<Result<_, _>>().unwrap_or_else(|_| text.into())
}

fn read(file: &Path) -> String {
    fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn copy(from: &Path, to: &Path, base_url: &str) {
    for path in entries(from).filter(|path| !path.ends_with("output")) {
        let target = to.join(path.file_name().unwrap());
        if path.is_dir() {
            fs::create_dir(&target).unwrap();
            copy(&path, &target, base_url);
        } else {
            fs::write(target, read(&path).replace(BASE_URL, base_url)).unwrap();
        }
    }
}

fn releases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/released")
}

/// Each case, with the file of its released outcome.
fn cases(release: &Path) -> impl Iterator<Item = (PathBuf, Case)> {
    let cases: Vec<Case> = serde_json::from_str(&read(&release.join("cases.json"))).unwrap();
    cases.into_iter().map(|case| (release.join(format!("output/{}.json", case.name)), case))
}

#[test]
fn stored_files_open_and_output_holds_all_that_was_released() {
    let (mut losses, mut count) = (Vec::new(), 0);
    for release in entries(&releases()) {
        for (file, case) in cases(&release) {
            let released = serde_json::from_str(&read(&file)).unwrap();
            let (today, _, sent) = case.run(env!("CARGO_BIN_EXE_replyform").as_ref(), &release);
            let place = format!("{}#", file.strip_prefix(releases()).unwrap().display());
            losses.extend(case.losses(&place, "", &released, &today));
            let shown = format!("{today}{sent}");
            let unshown = case.mentions.iter().filter(|text| !shown.contains(*text));
            losses.extend(unshown.map(|text| format!("{place}: {text:?} is not mentioned")));
            count += 1;
        }
    }
    assert!(count > 0 && losses.is_empty(), "in {count} cases:\n{}", losses.join("\n"));
}

#[test]
fn a_stored_recording_opens_and_its_replies_read_back_whole() {
    let path = releases().join("16b18fb/recording.jsonl");
    Client::builder(Provider::OpenAiChat, "m").replay(&path).build().unwrap();
    for line in documents(&read(&path)).as_array().unwrap() {
        let reply = Reply::deserialize(&line["reply"]).unwrap();
        assert_eq!(Case::default().losses("", "", &line["reply"], &json!(reply)), [""; 0]);
    }
}

#[test]
fn only_added_fields_and_new_wording_are_no_loss() {
    for (released, today, losses) in [
        (json!({"a": [{"b": 1}]}), json!({"c": 2, "a": [{"b": 1, "d": 3}]}), 0),
        (json!({"message": "old"}), json!({"message": "new"}), 0),
        (json!({"message": "old"}), json!({"message": null}), 1),
        (json!({"kind": "old", "a": null}), json!({"kind": "new"}), 2),
        (json!([1]), json!([1, 2]), 1),
        (json!({"value": {"a": 1}}), json!({"value": {"a": 1, "b": 2}}), 1),
        (json!({"value": {"message": "old"}}), json!({"value": {"message": "new"}}), 1),
        (json!({"properties": {"a": 1, "b": 2}}), json!({"properties": {"b": 2, "a": 1}}), 1),
    ] {
        let found = Case::default().losses("", "", &released, &today);
        assert_eq!(found.len(), losses, "{released} to {today}: {found:?}");
    }
}

#[test]
#[ignore = "writes fixtures; .ci/record-release runs it"]
fn record() {
    let setting = |name| env::var_os(name).expect("run .ci/record-release");
    let (binary, release) =
        (setting("RELEASE_BINARY"), releases().join(setting("RELEASE_VERSION")));
    fs::create_dir_all(release.join("output")).unwrap();
    for (file, case) in cases(&release) {
        let (outcome, text, _) = case.run(binary.as_ref(), &release);
        fs::write(file, format!("{outcome:#}\n")).unwrap();
        if let Some(stored) = case.stored_as {
            fs::write(release.join(stored), text).unwrap();
        }
    }
}

/// Compiles only while these futures are `Send`.
const _: fn(&Client, AnswerStream<Value>, &Runner, &Parser<Value>) =
    |client, mut stream, runner, parser| {
        fn sendable(_: impl Send) {}
        sendable(client.ask::<Value>(""));
        sendable(client.ask_text(""));
        sendable(client.ask_with(parser, ""));
        sendable(stream.next());
        sendable(stream.finish());
        sendable(runner.run(&Value::Null));
        sendable(runner.score(&[], NonZeroUsize::MIN, |_| ()));
    };
