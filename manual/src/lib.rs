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
    production: "docs/production.md",
    providers: "docs/providers.md",
    python: "docs/python.md",
    questions: "docs/questions.md",
    reading_rules: "docs/reading-rules.md",
    review: "docs/review.md",
    rows: "docs/rows.md",
    streaming: "docs/streaming.md",
    tools: "docs/tools.md",
    types: "docs/types.md",
    walkthrough: "docs/walkthrough.md",
}

/// The programs of the last release's manual. One is edited only by its upgrade step in CHANGELOG.md.
#[cfg(doctest)]
mod released {
    #[doc = include_str!("../released/readme.md")]
    mod readme {}
    #[doc = include_str!("../released/backends.md")]
    mod backends {}
    #[doc = include_str!("../released/classify.md")]
    mod classify {}
    #[doc = include_str!("../released/cli.md")]
    mod cli {}
    #[doc = include_str!("../released/designing-a-schema.md")]
    mod designing_a_schema {}
    #[doc = include_str!("../released/dialects.md")]
    mod dialects {}
    #[doc = include_str!("../released/documents.md")]
    mod documents {}
    #[doc = include_str!("../released/doubt.md")]
    mod doubt {}
    #[doc = include_str!("../released/evaluation.md")]
    mod evaluation {}
    #[doc = include_str!("../released/flows.md")]
    mod flows {}
    #[doc = include_str!("../released/notations.md")]
    mod notations {}
    #[doc = include_str!("../released/providers.md")]
    mod providers {}
    #[doc = include_str!("../released/questions.md")]
    mod questions {}
    #[doc = include_str!("../released/reading-rules.md")]
    mod reading_rules {}
    #[doc = include_str!("../released/streaming.md")]
    mod streaming {}
    #[doc = include_str!("../released/tools.md")]
    mod tools {}
    #[doc = include_str!("../released/types.md")]
    mod types {}
    #[doc = include_str!("../released/walkthrough.md")]
    mod walkthrough {}
}
