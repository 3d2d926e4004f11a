//! `replyform ask`.

use std::path::PathBuf;
use std::time::Duration;

use replyform::client::{BlockingClient, Client, Mode, Provider};
use replyform::{AskError, Attempt, Error, Question, Usage};
use serde::Deserialize;
use serde::de::value::{self, StrDeserializer};

use crate::exit::{Exit, Failure, Outcome};
use crate::input::{INPUT_BYTES, Input};
use crate::shape::Shape;
use crate::{diagnostic, output};

const EXAMPLES: &str = "\
Example:
  replyform ask --schema invoice.yaml --model anthropic/claude-sonnet-5-5 email.txt
  replyform ask --schema invoice.yaml --model openai-chat/qwen3:4b --base-url http://127.0.0.1:11434/v1 email.txt";

/// Ask a model about a text, and ask again with feedback until its answer fits
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    shape: Shape,
    /// The task, which goes before the description of the answer
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    instructions: String,
    /// The document that quotes in the answer must come from, if not the input
    #[arg(long, value_name = "FILE")]
    source: Option<PathBuf>,
    /// The most model turns, the first included: 1 to 1024 [default: 4]
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,
    /// Have a reply with no readable JSON restated as JSON
    #[arg(long)]
    restate: bool,
    /// Show each turn's faults or repairs, and the tokens used, on standard error
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    model: Model,
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Model")]
struct Model {
    /// The provider is openai-chat, openai-responses, anthropic or gemini
    #[arg(long, value_name = "PROVIDER/NAME", value_parser = provider_and_name)]
    model: (Provider, String),
    /// Another server that speaks the provider's API. It gets no key without --api-key-env
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Send the key in this environment variable, to --base-url too
    #[arg(long, value_name = "VARIABLE")]
    api_key_env: Option<String>,
    /// How the schema reaches the model: native, tool or prompt
    #[arg(long, default_value = "native", value_parser = mode)]
    mode: Mode,
    /// The most tokens that the model may write in one turn
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
    /// The sampling temperature
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,
    /// The longest silence of the server [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// The time for all turns, retries and waits [default: 900]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    deadline: Option<Duration>,
    /// How often one request is sent again after a passing failure [default: 2]
    #[arg(long, value_name = "N")]
    max_retries: Option<usize>,
}

pub(crate) fn run(args: Args) -> Outcome {
    if args.model.mode == Mode::Prompt && args.shape.dialect().is_some() {
        let why = "--dialect cannot be used with --mode prompt, which sends no schema";
        return Err(Failure::new(Exit::Unusable, "usage", why));
    }
    let parser = args.shape.parser()?;
    let client = client(&args)?;
    let asked = client.ask_with(&parser, question(&args)?);
    match &asked {
        Ok(answer) if args.explain => explain(answer.attempts(), answer.usage()),
        Err(error) if args.explain => explain(error.attempts(), error.usage()),
        _ => {}
    }
    output::print_json(asked?.value())?;
    Ok(Exit::Done)
}

fn client(args: &Args) -> Result<BlockingClient, AskError> {
    let (options, (provider, name)) = (&args.model, &args.model.model);
    let mut builder = Client::builder(*provider, name).mode(options.mode);
    builder = set(builder, options.base_url.as_ref(), |it, url| it.base_url(url));
    builder = set(builder, options.api_key_env.as_ref(), |it, name| it.api_key_env(name));
    builder = set(builder, args.shape.dialect(), |it, dialect| it.dialect(dialect));
    builder = set(builder, options.max_tokens, |it, tokens| it.max_tokens(tokens));
    builder = set(builder, options.temperature, |it, degree| it.temperature(degree));
    builder = set(builder, options.timeout, |it, time| it.timeout(time));
    builder = set(builder, options.deadline, |it, time| it.deadline(time));
    builder = set(builder, options.max_retries, |it, retries| it.max_retries(retries));
    builder.build()?.into_blocking()
}

fn question(args: &Args) -> Result<Question, Error> {
    let source = args.source.as_deref().map(|path| Input::file(path).read(INPUT_BYTES));
    let question = Question::new(args.input.read(INPUT_BYTES)?);
    let question = set(question, source.transpose()?, Question::source);
    let question = question.instructions(&args.instructions).restate(args.restate);
    args.max_iterations.into_iter().try_fold(question, Question::max_iterations)
}

/// Leaves the library's default where a flag is absent.
fn set<B, T>(builder: B, flag: Option<T>, setter: impl FnMut(B, T) -> B) -> B {
    flag.into_iter().fold(builder, setter)
}

fn explain(attempts: &[Attempt], usage: Usage) {
    for (index, turn) in attempts.iter().enumerate() {
        let (origin, reply) = (diagnostic::turn(index), turn.reply().text());
        let shown = match turn.error() {
            Some(error) => diagnostic::issues(error, &origin, reply),
            None => diagnostic::repairs(turn.repairs(), &origin, reply),
        };
        output::tell(&format!("{shown}\n"));
    }
    let (read, written) = (usage.input_tokens(), usage.output_tokens());
    output::tell(&diagnostic::note(&format!("tokens used: {read} in, {written} out")));
}

fn provider_and_name(model: &str) -> Result<(Provider, String), String> {
    let (provider, name) = model.split_once('/').ok_or("write it as PROVIDER/NAME")?;
    Ok((provider.parse().map_err(|error: AskError| error.message().to_owned())?, name.to_owned()))
}

fn mode(name: &str) -> Result<Mode, value::Error> {
    Mode::deserialize(StrDeserializer::new(name))
}

fn seconds(number: &str) -> Result<Duration, &'static str> {
    let time = number.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0")
}
