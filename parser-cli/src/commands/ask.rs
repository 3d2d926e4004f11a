//! `replyform ask`.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use replyform::client::{Client, ClientBuilder, Mode, Provider};
use replyform::{Answer, AskError, Attachment, Attempt, Error, Question, Usage};
use serde::Deserialize;
use serde::de::value::{self, StrDeserializer};
use serde_json::json;

use super::documents::Long;
use super::doubt::Doubted;
use crate::exit::{Exit, Failure, Outcome};
use crate::input::{INPUT_BYTES, Input};
use crate::page::PageFile;
use crate::shape::{Form, load_tools};
use crate::{diagnostic, examples, output};

const EXAMPLES: &str = "\
Example:
  replyform ask --schema invoice.yaml --model anthropic/claude-sonnet-5-5 email.txt
  replyform ask --schema invoice.yaml --model gemini/gemini-3-flash --attach scan.pdf
  replyform ask --schema terms.yaml --model gemini/gemini-3-flash --chunk-size 8000 --html review.html contract.txt
  replyform ask --schema invoice.yaml --model openai-chat/qwen3:4b --base-url http://127.0.0.1:11434/v1 email.txt";

/// Ask a model about a text, and ask again with feedback until its answer fits
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A JSON Schema or a field list, as JSON or YAML
    #[arg(long, value_name = "FILE", required_unless_present = "tools")]
    schema: Option<PathBuf>,
    /// Offer these tools in place of a schema, and print the calls; none is run
    #[arg(long, value_name = "FILE", conflicts_with_all = ["schema", "assessed", "restate", "patch", "doubt"])]
    tools: Option<PathBuf>,
    /// Send an image or a PDF with the input; may be repeated. A URL is passed on, not fetched
    #[arg(long, value_name = "FILE")]
    attach: Vec<PathBuf>,
    /// The document that quotes in the answer must come from, if not the input
    #[arg(long, value_name = "FILE")]
    source: Option<PathBuf>,
    /// Show each turn's faults or repairs, and the tokens used, on standard error
    #[arg(long)]
    explain: bool,
    /// Write a page that shows the answer beside the document, with its quotes highlighted
    #[arg(long, value_name = "FILE", conflicts_with = "tools")]
    html: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    long: Long,
}

/// How to ask, whatever the input.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Setup {
    #[command(flatten)]
    pub(super) form: Form,
    /// The task, which goes before the description of the answer
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    instructions: String,
    /// Worked examples, each {"input", "output"}: JSON Lines, or a list in JSON or YAML
    #[arg(long, value_name = "FILE")]
    examples: Option<PathBuf>,
    /// The most model turns, the first included: 1 to 1024 [default: 4]
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,
    /// Have a reply with no readable JSON restated as JSON
    #[arg(long)]
    restate: bool,
    /// Ask again for the faulty fields alone, and join them to the rest of the reply
    #[arg(long)]
    patch: bool,
    /// Say which fields to doubt
    #[arg(long)]
    doubt: bool,
    /// How many replies --doubt compares, the first included: 1 to 16 [default: 1]
    #[arg(long, value_name = "N", requires = "doubt")]
    samples: Option<usize>,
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
    /// How the schema reaches the model: native, tool, prompt or json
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
    /// Ask for token log-probabilities, which inform --doubt
    #[arg(long, requires = "doubt")]
    logprobs: bool,
    /// Read a reply that has no finish reason, though a cut may then go unseen
    #[arg(long)]
    allow_missing_finish: bool,
}

pub(crate) fn run(args: Args) -> Outcome {
    let client = || Ok::<_, Failure>(args.setup.client()?.into_blocking()?);
    if let Some(schema) = &args.schema {
        let parser = args.setup.form.load(schema)?;
        let page = PageFile::new(args.html.as_deref())?;
        if let Some(size) = args.long.chunk_size {
            let (exit, usage) = args.long.run(size, &args.setup, &parser, &args.input, page)?;
            if args.explain {
                explain(&[], usage);
            }
            return Ok(exit);
        }
        let (client, (question, document)) = (client()?, question(&args)?);
        let answer = explained(&args, client.ask_with(&parser, question))?;
        if args.explain {
            diagnostic::quotes(answer.quotes()).for_each(|note| output::tell(&note));
        }
        if let fields @ [_, ..] = answer.patched() {
            let from = format!("the value comes from two turns; the second gave {}", json!(fields));
            output::tell(&diagnostic::note(&from));
        }
        match answer.doubt() {
            Some(doubt) => output::print_json(&Doubted { value: answer.json().clone(), doubt }),
            None => output::print_json(answer.value()),
        }?;
        page.map_or(Ok(()), |page| page.write(&answer.review_page(&document)))?;
        return Ok(Exit::Done);
    }
    // clap lets only `--tools` go without a schema.
    let tools = load_tools(&args.tools.clone().unwrap_or_default())?;
    let turn = explained(&args, client()?.ask_tools(&tools, question(&args)?.0))?.into_value();
    let mut printed = json!({"calls": turn.calls()});
    if !turn.text().trim().is_empty() {
        printed["text"] = turn.text().into();
    }
    output::print_json(&printed)?;
    Ok(Exit::failed_if(turn.values().count() < turn.calls().len()))
}

fn explained<T>(args: &Args, asked: Result<Answer<T>, AskError>) -> Result<Answer<T>, AskError> {
    match &asked {
        Ok(answer) if args.explain => explain(answer.attempts(), answer.usage()),
        Err(error) if args.explain => explain(error.attempts(), error.usage()),
        _ => {}
    }
    asked
}

impl Setup {
    /// How many replies are compared, if doubt is wanted.
    pub(super) fn samples(&self) -> Option<usize> {
        self.doubt.then_some(self.samples.unwrap_or(1))
    }

    /// What makes the question for an input.
    pub(super) fn asker(&self) -> Result<impl Fn(&str) -> Result<Question, Error> + use<>, Error> {
        let examples =
            self.examples.as_deref().map(examples::load).transpose()?.unwrap_or_default();
        let (task, restate, turns) = (self.instructions.clone(), self.restate, self.max_iterations);
        let patch = self.patch;
        Ok(move |input: &str| {
            let question = Question::new(input).instructions(&task).restate(restate).patch(patch);
            let question = turns.into_iter().try_fold(question, Question::max_iterations)?;
            examples
                .iter()
                .try_fold(question, |question, it| question.example(it.input.as_str(), &it.output))
        })
    }

    pub(super) fn client(&self) -> Result<Client, Failure> {
        Ok(self.builder()?.build()?)
    }

    pub(super) fn builder(&self) -> Result<ClientBuilder, Failure> {
        if self.model.mode == Mode::Prompt && self.form.dialect().is_some() {
            let why = "--dialect cannot be used with --mode prompt, which sends no schema";
            return Err(Failure::new(Exit::Unusable, "usage", why));
        }
        let (options, (provider, name)) = (&self.model, &self.model.model);
        let mut builder =
            Client::builder(*provider, name).mode(options.mode).logprobs(options.logprobs);
        builder = set(builder, options.base_url.as_ref(), |it, url| it.base_url(url));
        builder = set(builder, options.api_key_env.as_ref(), |it, name| it.api_key_env(name));
        builder = set(builder, self.form.dialect(), |it, dialect| it.dialect(dialect));
        builder = set(builder, options.max_tokens, |it, tokens| it.max_tokens(tokens));
        builder = set(builder, options.temperature, |it, degree| it.temperature(degree));
        builder = set(builder, options.timeout, |it, time| it.timeout(time));
        builder = set(builder, options.deadline, |it, time| it.deadline(time));
        builder = set(builder, options.max_retries, |it, retries| it.max_retries(retries));
        Ok(builder.allow_missing_finish(options.allow_missing_finish))
    }
}

/// The question, and the document that it is about.
fn question(args: &Args) -> Result<(Question, String), Error> {
    let source = args.source.as_deref().map(|path| Input::file(path).read(INPUT_BYTES));
    let attachments: Vec<_> = args.attach.iter().map(attachment).collect::<Result<_, _>>()?;
    // Attachments can be the whole input, and then nobody is about to type one.
    let is_typed = args.input.name() == "<stdin>" && std::io::stdin().is_terminal();
    let is_wanted = attachments.is_empty() || !is_typed;
    let input = if is_wanted { args.input.read(INPUT_BYTES)? } else { String::new() };
    let question = attachments.into_iter().fold(args.setup.asker()?(&input)?, Question::attach);
    let source = source.transpose()?;
    let question = set(question, source.as_deref(), Question::source);
    let question = args.setup.samples().into_iter().try_fold(question, Question::doubt)?;
    Ok((question, source.unwrap_or(input)))
}

fn attachment(path: impl AsRef<std::path::Path>) -> Result<Attachment, Error> {
    match path.as_ref().to_str().filter(|it| it.contains("://")) {
        Some(url) => Attachment::from_url(url, None),
        None => Attachment::from_path(path),
    }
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
    let share =
        |count: Option<u64>, what| count.filter(|n| *n > 0).map(|n| format!(" ({n} {what})"));
    let cached = share(usage.cached_tokens(), "cached").unwrap_or_default();
    let reasoning = share(usage.reasoning_tokens(), "reasoning").unwrap_or_default();
    let (read, written) = (usage.input_tokens(), usage.output_tokens());
    output::tell(&diagnostic::note(&format!(
        "tokens used: {read} in{cached}, {written} out{reasoning}"
    )));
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
