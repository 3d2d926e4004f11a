//! `score`: a flow on many payloads whose results are known.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use replyform::ErrorKind;
use replyform::eval::Score;

use crate::exit::{Exit, Failure, Outcome};
use crate::flow::{FlowFolder, block_on};
use crate::{diagnostic, output, progress};

/// Run a flow on cases with expected results, and report its accuracy
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub(crate) struct Args {
    #[command(flatten)]
    flow: FlowFolder,
    /// One case a line: {"id"?, "payload", "expected": {STEP: RESULT}}
    #[arg(value_name = "CASES")]
    cases: PathBuf,
    #[command(flatten)]
    scoring: Scoring,
}

/// What `score` and `eval` share.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Scoring {
    /// The most cases that run at once
    #[arg(long, value_name = "N", default_value = "4")]
    pub(super) jobs: NonZeroUsize,
    /// Exit 1 if the accuracy of any field is under this share, from 0 to 1
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min: Option<f64>,
    /// Print JSON, with every miss and failure, in place of the table
    #[arg(long)]
    pub(super) json: bool,
    /// Exit 1 if more than this share of the cases is lost to technical failures; 0 allows none
    #[arg(long, value_name = "SHARE", value_parser = share)]
    max_failures: Option<f64>,
    /// Write a report as one HTML page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

const PAGE_START: &[u8] = b"<!doctype html>";

const HELP: &str = r#"Example:
  replyform score support-triage cases.jsonl --min 0.9

A line of cases.jsonl, in which null stands for a skipped step:
  {"payload": {"message": "It crashes."}, "expected": {"classify": {"queue": "technical"}, "extract": null}}"#;

pub(crate) fn run(args: Args) -> Outcome {
    let flow = args.flow.load()?;
    let cases = flow.read_cases(&args.cases)?;
    let runner = args.flow.connect(&flow)?;
    args.scoring.check_report()?;

    let bar = progress::counter("cases", Some(cases.len() as u64));
    let score =
        block_on(runner.score(&cases, args.scoring.jobs, |it| bar.set_position(it.done() as u64)))?;
    drop(bar);

    if args.scoring.json { output::print_json(&score) } else { output::print(&score.to_string()) }?;
    args.scoring.conclude(&score, || score.html(None, None))
}

impl Scoring {
    /// Refuses a report that would have no folder, or replace anything but a page, such as the
    /// cases. It is called before the run too, so that no model is paid in vain.
    pub(super) fn check_report(&self) -> Result<(), Failure> {
        let Some(path) = &self.report else { return Ok(()) };
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        if path.is_dir() || folder.is_some_and(|folder| !folder.is_dir()) {
            return Err(unwritable(path, "name a file in a folder that exists"));
        }
        let mut start = Vec::new();
        if path.is_file() {
            let read = |file: File| file.take(PAGE_START.len() as u64).read_to_end(&mut start);
            File::open(path).and_then(read).map_err(|error| unwritable(path, error))?;
        }
        if start.is_empty() || start == PAGE_START {
            return Ok(());
        }
        Err(unwritable(path, "it holds something other than a report; name another file"))
    }

    /// Writes the report, and holds the score against the bars.
    pub(super) fn conclude(&self, score: &Score, page: impl FnOnce() -> String) -> Outcome {
        let mut seen = Vec::new();
        for (step, code, message) in score.failures() {
            if !seen.contains(&code) {
                seen.push(code);
                let step = step.map(|id| format!(", in step `{id}`")).unwrap_or_default();
                output::tell(&diagnostic::note(&format!("the first `{code}`{step}: {message}")));
            }
        }
        self.check_report()?;
        if let Some(path) = &self.report {
            fs::write(path, page()).map_err(|error| unwritable(path, error))?;
        }
        if score.other_failures() == 1.0 {
            let why = "no case could be run, so nothing was measured";
            return Err(Failure::new(Exit::Unusable, "score", why));
        }
        if self.max_failures.is_some_and(|most| score.other_failures() > most) {
            let lost = 100.0 * score.other_failures();
            let why = format!("{lost:.1}% of the cases were lost to technical failures");
            return Err(Failure::new(Exit::Failed, "score", why));
        }
        let min = self.min.unwrap_or_default();
        let under = score.fields().filter(|(_, accuracy)| *accuracy < min).map(|(name, _)| name);
        match Vec::from_iter(under).as_slice() {
            [] => Ok(Exit::Done),
            under => Err(Failure::new(
                Exit::Failed,
                "score",
                format!("under {min}: {}", under.join(", ")),
            )),
        }
    }
}

fn unwritable(path: &Path, cause: impl Display) -> Failure {
    let why = format!("{}: cannot be written: {cause}", path.display());
    Failure::new(Exit::Unusable, ErrorKind::Input, why)
}

pub(super) fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or("expected a share from 0 to 1, such as 0.9")
}
