//! Every page is tested and can be reached, no block escapes its test, and no link is broken.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use bookings::PAGES;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeStream};

/// A comment that starts so shows the line which asks a real provider.
const LIVE: &str = "// With a real model: ";

#[derive(Default)]
struct Page {
    /// Each block's info string and text.
    blocks: Vec<(String, String)>,
    anchors: Vec<String>,
    links: Vec<String>,
}

impl Page {
    fn read(path: impl AsRef<Path>) -> Self {
        Self::parse(&fs::read_to_string(root().join(path)).unwrap())
    }

    fn parse(markdown: &str) -> Self {
        let (mut page, mut text, mut info) = (Self::default(), String::new(), String::new());
        for event in TextMergeStream::new(Parser::new_ext(markdown, Options::ENABLE_TABLES)) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    text.clear();
                    info = match kind {
                        CodeBlockKind::Fenced(info) => info.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                }
                Event::Text(part) | Event::Code(part) => text.push_str(&part),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::End(TagEnd::CodeBlock) => page.blocks.push((info.clone(), text.clone())),
                _ => {}
            }
        }
        page
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let is_kept = |c: &char| c.is_alphanumeric() || matches!(c, '-' | '_');
    heading.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()
}

/// Why a block would not be tested as its reader expects.
fn block_fault(info: &str, text: &str) -> Option<&'static str> {
    let has_line = |start: &str| text.lines().any(|line| line.trim_start().starts_with(start));
    match info {
        "rust" | "rust,no_run" if text.contains("test]") => Some("a test needs `test_harness`"),
        "rust,no_run" if !text.contains("Client::builder") => Some("`no_run` needs no server"),
        "rust" | "rust,no_run" | "rust,test_harness" => {
            has_line("# ").then_some("a line that rustdoc hides is shown to the reader")
        }
        "sh" => (has_line("replyform ") || text.contains("| replyform "))
            .then_some("a command of ours belongs in a `console` block"),
        "console" | "csv" | "json" | "jsonl" | "python" | "text" | "toml" | "yaml" => None,
        _ => Some("no test knows this kind of block"),
    }
}

fn is_broken(from: &str, link: &str) -> bool {
    if link.contains("://") {
        return false;
    }
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let from = root().join(from);
    let target = if file.is_empty() { from } else { from.with_file_name(file) };
    !target.exists() || !anchor.is_empty() && !Page::read(target).anchors.contains(&anchor.into())
}

/// Fails with all that `faults` finds on any page.
#[track_caller]
fn assert_none(faults: impl Fn(&str, Page) -> Vec<String>) {
    let on_page = |path: &&'static str| {
        let path = *path;
        faults(path, Page::read(path)).into_iter().map(move |fault| format!("{path}: {fault}"))
    };
    let found = Vec::from_iter(PAGES.iter().flat_map(on_page));
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn every_page_is_a_doctest_and_the_readme_links_to_it() {
    let names = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let paths = names.map(|name| format!("docs/{}", name.display()));
    let links = BTreeSet::from_iter(Page::read("README.md").links);
    for path in paths.filter(|path| path.ends_with(".md")) {
        assert!(PAGES.contains(&path.as_str()), "add {path} to manual/src/lib.rs");
        assert!(links.contains(&path), "add {path} to the README's tables");
    }
}

#[test]
fn no_block_escapes_its_test() {
    assert_none(|_, page| {
        let described = |(info, text): &(String, String)| {
            Some(format!("{}:\n```{info}\n{text}```", block_fault(info, text)?))
        };
        page.blocks.iter().filter_map(described).collect()
    });
}

#[test]
fn every_relative_link_leads_somewhere() {
    assert_none(|path, page| page.links.into_iter().filter(|link| is_broken(path, link)).collect());
}

#[test]
fn the_walkthrough_shows_the_type_that_its_programs_use() {
    let blocks = Page::read("docs/walkthrough.md").blocks;
    let (_, shown) = blocks.iter().find(|(info, _)| info == "rust").unwrap();
    assert!(shown.lines().eq(include_str!("../src/booking.rs").lines()));
}

#[test]
fn a_live_line_in_a_comment_is_one_that_the_walkthrough_compiles() {
    let blocks = Page::read("docs/walkthrough.md").blocks;
    let (_, compiled) = blocks.iter().find(|(info, _)| info == "rust,no_run").unwrap();
    assert_none(|_, page| {
        let lines = page.blocks.iter().flat_map(|(_, text)| text.lines());
        let live = lines.filter_map(|line| line.trim().strip_prefix(LIVE));
        live.filter(|line| !compiled.contains(line)).map(str::to_owned).collect()
    });
}

#[test]
fn the_checks_find_what_they_are_for() {
    let page = Page::parse("```rust,ignore\nx\n```\n\n```\nx\n```\n\n```sh\nreplyform lint\n```");
    assert_eq!(page.blocks.iter().filter_map(|(info, text)| block_fault(info, text)).count(), 3);
    for link in ["docs/gone.md", "docs/cli.md#gone", "#gone"] {
        assert!(is_broken("README.md", link), "{link}");
    }
    assert!(!is_broken("docs/cli.md", "../README.md#install"));
}
