//! Measures how often a model's replies parse and are right, with replyform's instructions or with
//! the JSON Schema as the prompt. The cases are model-written and model-labelled.
//!
//! Each case goes to standard output as a JSON line with its replies, and the table of counts to
//! standard error.

mod score;
mod tasks;
mod trial;

use std::env::{self, VarError};
use std::fmt::Display;
use std::process::ExitCode;
use std::str::FromStr;
use std::time::Duration;
use std::{fs, panic, thread};

use replyform_client::{Client, Mode, Provider};

use score::{Case, Outcome};
use tasks::Task;
use trial::{Failure, Prompt, Trial};

const USAGE: &str = "\
usage: compare_prompts BASE_URL instructions|schema CASES.jsonl

BASE_URL is a server that speaks Chat Completions, such as http://127.0.0.1:8080/v1.
  COMPARE_MODEL       the model's name (local)
  COMPARE_API_KEY     the server's key (none)
  COMPARE_MAX_TOKENS  the cap on one reply (100)
  COMPARE_TURNS       the most turns with the instructions (2)";

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            eprintln!("{failure}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Failure> {
    let [url, prompt, path] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err(USAGE.into());
    };
    let prompt = match prompt.as_str() {
        "instructions" => Prompt::Instructions,
        "schema" => Prompt::Schema,
        _ => return Err(USAGE.into()),
    };
    let cases = read_cases(path).map_err(|error| format!("{path}: {error}"))?;
    let mut builder =
        Client::builder(Provider::OpenAiChat, setting("COMPARE_MODEL", "local".to_owned())?)
            .base_url(url)
            .mode(Mode::Prompt)
            .temperature(0.0)
            .timeout(Duration::from_secs(900))
            .max_tokens(setting("COMPARE_MAX_TOKENS", 100)?);
    if let Ok(key) = env::var("COMPARE_API_KEY") {
        builder = builder.api_key(key);
    }
    let client = builder.build()?.into_blocking()?;
    let trial = Trial { client, prompt, turns: setting("COMPARE_TURNS", 2)? };

    // One thread a type, so that each of a local server's slots keeps one prompt in its cache.
    let (trial, cases) = (&trial, &cases);
    let outcomes = thread::scope(|scope| {
        let threads = Task::ALL.map(|task| scope.spawn(move || ask_all(trial, task, cases)));
        let ended = threads.map(|it| it.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        ended.into_iter().collect::<Result<Vec<_>, _>>()
    })?;
    eprint!("{}", score::table(&outcomes.into_iter().flatten().collect::<Vec<_>>()));
    Ok(())
}

fn ask_all<'a>(trial: &Trial, task: Task, cases: &'a [Case]) -> Result<Vec<Outcome<'a>>, Failure> {
    let ask = |case: &'a Case| {
        let outcome = Outcome { case, turns: task.ask(trial, &case.input)? };
        println!("{}", serde_json::to_string(&outcome)?);
        Ok(outcome)
    };
    cases.iter().filter(|case| case.task == task).map(ask).collect()
}

fn read_cases(path: &str) -> Result<Vec<Case>, Failure> {
    let text = fs::read_to_string(path)?;
    Ok(serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>()?)
}

fn setting<T: FromStr<Err: Display>>(name: &str, default: T) -> Result<T, String> {
    match env::var(name) {
        Ok(text) => text.parse().map_err(|error| format!("{name}: {error}")),
        Err(VarError::NotPresent) => Ok(default),
        Err(error) => Err(format!("{name}: {error}")),
    }
}
