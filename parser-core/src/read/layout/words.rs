//! Every word of a human language that the layout knows. Lists are in lower case.

/// Words of a key, a label or a tag that say nothing of the value under them.
const NEUTRAL: &[&str] = &[
    "result",
    "output",
    "response",
    "answer",
    "data",
    "json",
    "value",
    "item",
    "property",
    "parameter",
    "argument",
    "input",
    "tool",
    "function",
    "call",
    "name",
];

/// Labels and tags of a remark on the answer, which does not make the answer a member of a document.
pub(super) const REMARKS: &[&str] = &[
    "note",
    "explanation",
    "reason",
    "reasoning",
    "rationale",
    "justification",
    "analysis",
    "thought",
    "thinking",
    "think",
    "scratchpad",
    "confidence",
    "source",
    "observation",
    "comment",
    "summary",
];

/// Tags that say that what they hold is not the answer.
pub(super) const DISCLAIMERS: &[&str] =
    &["example", "sample", "previous", "old", "error", "rejected", "wrong"];

/// What may stand between a key and its value, as in `total should be 210`.
pub(super) const LINKS: &[&str] = &[
    "is", "are", "be", "been", "to", "equals", "becomes", "read", "reads", "ist", "est", "es", "é",
    "è", "为", "是", "成",
];
pub(super) const FILLERS: &[&str] = &[
    "should",
    "must",
    "have",
    "actually",
    "really",
    "now",
    "in fact",
    "field",
    "value",
    "needs",
    "set",
    "changed",
    "corrected",
    "updated",
    "应该",
    "应",
    "改",
    "更正",
    "其实",
];

/// Words that start a new clause after a value, as in `total: 210 instead`.
pub(super) const CONJUNCTIONS: &[&str] =
    &["not", "instead", "rather", "because", "since", "as", "and", "but", "after", "sorry"];

/// Words after which a sentence only supposes or illustrates what it says.
pub(super) const SUPPOSITIONS: &[&str] = &[
    "if", "unless", "whether", "suppose", "would", "might", "example", "instance", "e.g", "例如",
    "比如", "如果", "假设",
];

/// What shows a value to be a sample, directly before it and directly after it.
pub(super) const BEFORE_SAMPLE: &[&str] =
    &[", like", "(like", "something like", "such as", "in the form"];
pub(super) const AFTER_SAMPLE: &[&str] = &["for example", "for instance"];

/// Words after which a clause denies what it says.
pub(super) const DENIALS: &[&str] = &["not", "wrong", "incorrect", "ruled", "错误", "不是"];

/// Words that show a correction, where a series of lines might be supposed.
pub(super) const CORRECTIONS: &[&str] = &[
    "correct",
    "corrected",
    "correction",
    "final",
    "new",
    "actual",
    "actually",
    "updated",
    "update",
    "revised",
    "fixed",
    "real",
    "right",
    "true",
];

/// Words by which a paragraph says that it corrects the answer.
pub(super) const APOLOGIES: &[&str] =
    &["correction", "corrections", "corrected", "sorry", "oops", "更正", "訂正"];

/// What a sentence opens with when it takes back what came before.
pub(super) const RETRACTIONS: &[&str] = &[
    "wait",
    "but wait",
    "actually",
    "on reflection",
    "on second thought",
    "correction",
    "sorry",
    "oops",
    "hmm",
    "no,",
    "scratch that",
    "等等",
    "不对",
    "更正",
];

/// Words that mark an answer wherever they stand, and those that do only on the first or last line.
pub(super) const MARKS: &[&str] =
    &["answer", "verdict", "decision", "答案", "结论", "判定", "决定"];
pub(super) const EDGE_MARKS: &[&str] = &["result", "score", "结果", "得分", "评分"];

/// What may stand before a mark in its clause.
pub(super) const BEFORE_MARK: &[&str] = &[
    "the",
    "my",
    "our",
    "final",
    "correct",
    "so",
    "thus",
    "therefore",
    "hence",
    "因此",
    "所以",
    "故选",
    "故",
    "综上所述",
    "综上",
    "本题",
    "我",
    "的",
    "正确",
    "最终",
];

/// The tags of fences that hold a program.
pub(super) const LANGUAGES: &[&str] = &[
    "python",
    "py",
    "python3",
    "javascript",
    "js",
    "jsx",
    "typescript",
    "ts",
    "tsx",
    "rust",
    "rs",
    "go",
    "java",
    "kotlin",
    "swift",
    "c",
    "cpp",
    "csharp",
    "cs",
    "ruby",
    "php",
    "perl",
    "lua",
    "r",
    "scala",
    "sql",
    "bash",
    "sh",
    "shell",
    "zsh",
    "powershell",
    "toml",
    "yaml",
    "yml",
];

/// The words of a name in any case style: `toolCall`, `tool_call` or `$TOOL CALL`.
pub(super) fn words_of(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut previous = ' ';
    for c in name.chars() {
        if !c.is_alphanumeric() || (c.is_uppercase() && previous.is_lowercase()) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| c.is_alphanumeric()) {
            word.extend(c.to_lowercase());
        }
        previous = c;
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Whether `word` is `singular` or its plural.
pub(super) fn is_form_of(word: &str, singular: &str) -> bool {
    matches!(word.strip_prefix(singular), Some("" | "s" | "es"))
        || word.strip_suffix("ies").is_some_and(|stem| singular.strip_suffix('y') == Some(stem))
}

pub(super) fn is_neutral(word: &str) -> bool {
    is_among(word, NEUTRAL)
}

pub(super) fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|singular| is_form_of(word, singular))
}

/// What follows the longest of `words` that `text` starts with, in any case.
pub(super) fn after_any<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
    let rests = words.iter().filter_map(|word| {
        let (start, rest) = text.split_at_checked(word.len())?;
        let goes_on = !word.starts_with(is_ideograph) && rest.starts_with(char::is_alphanumeric);
        (start.eq_ignore_ascii_case(word) && !goes_on).then_some(rest)
    });
    rests.min_by_key(|rest| rest.len())
}

/// Whether one of `words` stands anywhere in `text`.
pub(super) fn has_any(text: &str, words: &[&str]) -> bool {
    text.char_indices().any(|(at, c)| {
        (is_ideograph(c) || !text[..at].ends_with(char::is_alphanumeric))
            && after_any(&text[at..], words).is_some()
    })
}

/// Whether `c` is of a script that puts no space between words.
pub(super) fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9fff}')
}
