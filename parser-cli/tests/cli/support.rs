//! A folder of sample files, and ways to run the binary in it.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const INVOICE: &str = "\
name: Invoice
fields:
  - {name: vendor, type: str, description: Company that issued the invoice}
  - {name: total, type: int, description: Amount due in cents}
";
const EVIDENCE: &str = "name: Finding\nfields: [{name: evidence, type: quote}]";
pub(crate) const REPLY: &str = r#"{"vendor": "Acme", "total": 12}"#;

pub(crate) fn invoice() -> Value {
    json!({"vendor": "Acme", "total": 12})
}

/// Holds `invoice.yaml`, `evidence.yaml`, `numbers.json` and `any.json`.
pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
            .with("invoice.yaml", INVOICE)
            .with("evidence.yaml", EVIDENCE)
            .with("numbers.json", r#"{"type": "array", "items": {"type": "integer"}}"#)
            .with("any.json", "{}")
    }

    pub(crate) fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.0.path().join(name), content).unwrap();
        self
    }

    /// The binary, with `line` split at spaces as its arguments, and no key, proxy or colour setting.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_replyform"));
        command.args(line.split_whitespace()).current_dir(self.0.path()).env_clear();
        // Windows cannot open a socket without it.
        command.envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn run(&self, line: &str, input: impl AsRef<[u8]>) -> Ran {
        finish(&mut self.command(line), input)
    }
}

pub(crate) fn run(line: &str, input: impl AsRef<[u8]>) -> Ran {
    Folder::new().run(line, input)
}

pub(crate) fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = command.spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_owned());
    // The command may end without reading it all.
    thread::spawn(move || stdin.write_all(&input));
    child.wait_with_output().unwrap().into()
}

pub(crate) fn closed_pipe() -> io::PipeWriter {
    io::pipe().unwrap().1
}

#[derive(Debug, PartialEq)]
pub(crate) struct Ran {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<Output> for Ran {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: status.code().unwrap(), stdout: text(stdout), stderr: text(stderr) }
    }
}

impl Ran {
    /// Standard output of a run that succeeded and said nothing else.
    #[track_caller]
    pub(crate) fn text(&self) -> &str {
        assert_eq!((self.code, self.stderr.as_str()), (0, ""));
        &self.stdout
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(self.text()).unwrap()
    }

    pub(crate) fn lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Standard error of a run that failed so, and printed no result.
    #[track_caller]
    pub(crate) fn failure(&self, code: i32, kind: &str) -> &str {
        assert!(self.stderr.starts_with(&format!("error[{kind}]")), "{self:?}");
        assert_eq!((self.code, self.stdout.as_str()), (code, ""), "{}", self.stderr);
        &self.stderr
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in {text}");
}

/// A running command whose input stays open.
pub(crate) struct Dialogue {
    child: Child,
    lines: Receiver<String>,
}

impl Dialogue {
    pub(crate) fn start(folder: &Folder, line: &str) -> Self {
        let mut child = folder.command(line).spawn().unwrap();
        let (stdout, (sender, lines)) = (child.stdout.take().unwrap(), mpsc::channel());
        let mut stdout = BufReader::new(stdout).lines().map_while(Result::ok);
        thread::spawn(move || stdout.try_for_each(|line| sender.send(line)));
        Self { child, lines }
    }

    pub(crate) fn say(&mut self, text: &str) {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    /// The wait only turns a hang into a failure.
    pub(crate) fn hear(&self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(Duration::from_secs(60)).unwrap()).unwrap()
    }

    /// Closes the input, and gives the exit status and the remaining lines.
    pub(crate) fn end(mut self) -> (i32, Vec<Value>) {
        let code = self.child.wait().unwrap().code().unwrap();
        (code, self.lines.iter().map(|line| serde_json::from_str(&line).unwrap()).collect())
    }
}
