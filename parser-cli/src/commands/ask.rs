//! `replyform ask`.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use replyform::{Answer, AskError, Attachment, Attempt, Error, Question, Usage};
use serde_json::json;

use super::documents::Long;
use super::doubt::Doubted;
use super::rows;
use super::setup::Setup;
use crate::exit::{Exit, Failure, Outcome};
use crate::input::{INPUT_BYTES, Input};
use crate::page::PageFile;
use crate::shape::load_tools;
use crate::{diagnostic, output};

const EXAMPLES: &str = "\
Example:
  replyform ask --schema invoice.yaml --model anthropic/claude-sonnet-5-5 email.txt
  replyform ask --schema invoice.yaml --model gemini/gemini-3-flash --attach scan.pdf
  replyform ask --schema ticket.yaml --model gemini/gemini-3-flash --rows tickets.csv --input text --output out.csv --results run.jsonl
  replyform ask --schema terms.yaml --model gemini/gemini-3-flash --chunk-size 8000 --html review.html contract.txt
  replyform ask --schema invoice.yaml --model openai-chat/qwen3:4b --base-url http://127.0.0.1:11434/v1 email.txt";

/// Ask a model about a text, and ask again with feedback until its answer fits
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("many").multiple(true))]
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
    /// The most rows or parts that are asked about at once
    #[arg(
        long,
        value_name = "N",
        default_value = "4",
        requires = "many",
        help_heading = "Rows and long documents"
    )]
    jobs: NonZeroUsize,
    /// Add each answer to this file as it arrives, and do not ask again what it holds
    #[arg(long, value_name = "FILE", requires = "many", help_heading = "Rows and long documents")]
    results: Option<PathBuf>,
    #[command(flatten)]
    table: rows::Args,
    #[command(flatten)]
    long: Long,
}

pub(crate) fn run(args: Args) -> Outcome {
    if args.table.columns.are_named() && args.table.rows.is_none() {
        let why = "--input and --attach-column name the columns of --rows; give a text's file without a flag";
        return Err(Failure::new(Exit::Unusable, "usage", why));
    }
    let (jobs, results) = (args.jobs, args.results.as_deref());
    let client = || Ok::<_, Failure>(args.setup.client()?.into_blocking()?);
    if let Some(schema) = &args.schema {
        let parser = args.setup.form.load(schema)?;
        if let Some(path) = &args.table.rows {
            return args.table.run(path, &args.setup, &parser, args.long.chunks(), (jobs, results));
        }
        let page = PageFile::new(args.html.as_deref())?;
        if let Some(chunks) = args.long.chunks() {
            let (exit, usage) =
                args.long.run(chunks, &args.setup, &parser, &args.input, page, (jobs, results))?;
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
        for path in answer.changed() {
            let place = if path.is_root() { "the answer".into() } else { path.to_string() };
            output::tell(&diagnostic::note(&format!("{place} changed after feedback")));
        }
        match answer.doubt() {
            Some(doubt) => output::print_json(&Doubted { value: answer.json().clone(), doubt }),
            None => output::print_json(answer.value()),
        }?;
        if let Some(page) = page {
            let (doubt, file) = (answer.doubt(), args.source.as_deref().map(Input::file));
            let review = answer.report().review(&document).parser(&parser).doubt(doubt.as_ref());
            let model = Some(args.setup.model_name());
            page.write_review(review, file.as_ref().unwrap_or(&args.input), model)?;
        }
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
    super::model::tell_fallback(&asked);
    match &asked {
        Ok(answer) if args.explain => explain(answer.attempts(), answer.usage()),
        Err(error) if args.explain => explain(error.attempts(), error.usage()),
        _ => {}
    }
    asked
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
    let question = source.iter().fold(question, Question::source);
    let question = args.setup.samples().into_iter().try_fold(question, Question::doubt)?;
    Ok((question, source.unwrap_or(input)))
}

fn attachment(path: impl AsRef<std::path::Path>) -> Result<Attachment, Error> {
    match path.as_ref().to_str().filter(|it| it.contains("://")) {
        Some(url) => Attachment::from_url(url, None),
        None => Attachment::from_path(path),
    }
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
