//! The marks that models put around their reasoning and their tool calls.

/// How far a harmony header may run before its `<|message|>`.
const LONGEST_HEADER: usize = 200;

/// What ends the reasoning of gpt-oss once its special tokens are stripped.
pub(super) const STRIPPED_FINAL: &str = "assistantfinal";

/// What a mark says of the text that follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    /// It is reasoning, up to one of these.
    Reasoning(&'static [&'static str]),
    /// It is the answer, and all before it was reasoning.
    ReasoningEnded,
    /// It is harmony's answer, or the arguments of harmony's tool call.
    Channel,
    /// It is a tool call, with a name and arguments.
    Call,
    /// Nothing: the mark is a special token.
    Token,
}

/// Each opener of reasoning, and its closer, which also ends reasoning that had no opener.
const REASONING: &[(&str, &str)] = &[
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel>", "<channel|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<reasoning>", "</reasoning>"),
    ("<thought>", "</thought>"),
    ("<scratchpad>", "</scratchpad>"),
    ("<seed:think>", "</seed:think>"),
    ("<mm:think>", "</mm:think>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
];

const OTHER_MARKS: &[(&str, Mark)] = &[
    ("<tool_call>", Mark::Call),
    ("[TOOL_CALLS]", Mark::Call),
    ("<|tool_call>", Mark::Call),
    ("<|tool_call_start|>", Mark::Call),
    ("<|python_tag|>", Mark::Call),
    ("</tool_call>", Mark::Token),
    ("<tool_call|>", Mark::Token),
    ("<|tool_call_end|>", Mark::Token),
    ("[ARGS]", Mark::Token),
    ("<|START_RESPONSE|>", Mark::Token),
    ("<|END_RESPONSE|>", Mark::Token),
    ("<|start|>assistant", Mark::Token),
    ("<|end|>", Mark::Token),
    ("<|return|>", Mark::Token),
    ("<|call|>", Mark::Token),
    ("<|im_end|>", Mark::Token),
    ("<|eot_id|>", Mark::Token),
    ("<|endoftext|>", Mark::Token),
    ("<end_of_turn>", Mark::Token),
    ("<|begin_of_solution|>", Mark::Token),
    ("<|end_of_solution|>", Mark::Token),
];

fn marks() -> impl Iterator<Item = (&'static str, Mark)> {
    let reasoning = REASONING.iter().flat_map(|(opener, closer)| {
        [(*opener, Mark::Reasoning(std::slice::from_ref(closer))), (*closer, Mark::ReasoningEnded)]
    });
    reasoning.chain(OTHER_MARKS.iter().copied())
}

/// Whether `<name>` opens reasoning.
pub(super) fn is_reasoning_tag(name: &str) -> bool {
    REASONING.iter().any(|(opener, _)| opener[1..opener.len() - 1].eq_ignore_ascii_case(name))
}

/// Whether something stands at a place, or whether the text ends too soon to tell.
pub(super) enum Seen<T> {
    Yes(T),
    No,
    NotYet,
}

fn starts(text: &[u8], word: &str) -> Seen<()> {
    let shared = text.len().min(word.len());
    match text[..shared].eq_ignore_ascii_case(&word.as_bytes()[..shared]) {
        true if shared == word.len() => Seen::Yes(()),
        true => Seen::NotYet,
        false => Seen::No,
    }
}

/// The first of `words` that `text` starts with, and its length.
pub(super) fn one_of<T>(
    text: &[u8],
    words: impl IntoIterator<Item = (&'static str, T)>,
) -> Seen<(T, usize)> {
    for (word, meaning) in words {
        match starts(text, word) {
            Seen::Yes(()) => return Seen::Yes((meaning, word.len())),
            Seen::NotYet => return Seen::NotYet,
            Seen::No => {}
        }
    }
    Seen::No
}

/// The mark at `at`, and its length. One in single backticks is only being spoken of.
pub(super) fn mark(text: &[u8], at: usize) -> Seen<(Mark, usize)> {
    let (before, rest) = text.split_at(at);
    // harmony's recipient may also stand before the channel.
    let has_recipient = || {
        let near = before[at.saturating_sub(LONGEST_HEADER)..].trim_ascii_end();
        let word = near.rsplit(|byte| matches!(byte, b' ' | b'>')).next();
        rest.starts_with(b"<|channel|>") && word.is_some_and(|word| word.starts_with(b"to="))
    };
    match leading_mark(rest) {
        Seen::Yes((Mark::Reasoning(_), length)) if has_recipient() => {
            Seen::Yes((Mark::Channel, length))
        }
        Seen::Yes(found) if before.ends_with(b" `") => match rest.get(found.1) {
            Some(b'`') => Seen::No,
            Some(_) => Seen::Yes(found),
            None => Seen::NotYet,
        },
        seen => seen,
    }
}

fn leading_mark(text: &[u8]) -> Seen<(Mark, usize)> {
    if text
        .get(1)
        .is_some_and(|second| !second.is_ascii_alphabetic() && !matches!(second, b'/' | b'|'))
    {
        return Seen::No;
    }
    match starts(text, "<|channel|>") {
        Seen::Yes(()) => harmony_header(text),
        Seen::NotYet => Seen::NotYet,
        Seen::No => one_of(text, marks()),
    }
}

fn harmony_header(text: &[u8]) -> Seen<(Mark, usize)> {
    const BODY: &[u8] = b"<|message|>";
    let find = |text: &[u8], word: &[u8]| memchr::memmem::find(text, word);
    let Some(end) = find(&text[..text.len().min(LONGEST_HEADER)], BODY) else {
        return if text.len() < LONGEST_HEADER { Seen::NotYet } else { Seen::No };
    };
    let header = &text["<|channel|>".len()..end];
    let is_call = find(header, b"to=").is_some()
        || (header.starts_with(b"commentary") && find(header, b"json").is_some());
    let mark = if header.starts_with(b"final") || is_call {
        Mark::Channel
    } else {
        Mark::Reasoning(&["<|end|>", "<|call|>", "<|return|>", "<|start|>assistant"])
    };
    Seen::Yes((mark, end + BODY.len()))
}

/// Whether the reply opens with gpt-oss's channel name run into its first sentence.
pub(super) fn opens_stripped_analysis(text: &[u8]) -> Seen<()> {
    match text.strip_prefix(b"analysis") {
        Some([next, ..]) if next.is_ascii_uppercase() => Seen::Yes(()),
        _ if b"analysis".starts_with(text) => Seen::NotYet,
        _ => Seen::No,
    }
}
