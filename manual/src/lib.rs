//! Runs the manual's Rust blocks as doctests. `tests/pages.rs` checks that none is left out, and
//! the command line's tests run the `console` blocks.

mod booking;

pub use booking::Booking;

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {
        /// The pages whose Rust blocks are run, from the root of the repository.
        pub const PAGES: &[&str] = &[$($path),*];

        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../", $path))]
            mod $name {}
        )*
    };
}

pages! {
    readme: "README.md",
    architecture: "docs/architecture.md",
    backends: "docs/backends.md",
    classify: "docs/classify.md",
    cli: "docs/cli.md",
    compatibility: "docs/compatibility.md",
    designing_a_schema: "docs/designing-a-schema.md",
    dialects: "docs/dialects.md",
    documents: "docs/documents.md",
    doubt: "docs/doubt.md",
    evaluation: "docs/evaluation.md",
    flows: "docs/flows.md",
    instructions: "docs/instructions.md",
    measurements: "docs/measurements.md",
    notations: "docs/notations.md",
    providers: "docs/providers.md",
    questions: "docs/questions.md",
    reading_rules: "docs/reading-rules.md",
    streaming: "docs/streaming.md",
    tools: "docs/tools.md",
    types: "docs/types.md",
    walkthrough: "docs/walkthrough.md",
}
