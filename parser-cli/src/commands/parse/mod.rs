//! `replyform parse`.

mod args;
pub(super) mod jsonl;
mod record;
mod single;
mod stream;
mod tools;

pub(crate) use args::{Args, Rules};

use crate::exit::Outcome;
use crate::input::Input;
use crate::shape::load_tools;

pub(crate) fn run(args: Args) -> Outcome {
    let parser = args.schema.as_deref().map(|schema| args.form.load(schema)).transpose()?;
    let parser = parser.map(|parser| args.rules.apply(parser));
    let source = args.source.as_deref().map(|path| Input::file(path).read(args.max_input_bytes));
    let source = source.transpose()?;
    if let Some(path) = &args.tools {
        let tools = load_tools(path)?.map_parsers(|_, parser| args.rules.apply(parser));
        let tools = args.form.dialect().into_iter().fold(tools, |tools, it| tools.dialect(it));
        return match args.jsonl {
            true => jsonl::run_tools(args, tools, source),
            false => tools::run(&args, &tools, source.as_deref()),
        };
    }
    match parser {
        Some(parser) if args.stream => stream::run(&args, &parser, source.as_deref()),
        Some(parser) if !args.jsonl => single::run(&args, &parser, source.as_deref()),
        // clap lets nothing else go without a schema.
        _ => jsonl::run(args, parser, source.map(Into::into)),
    }
}
