//! What names and descriptions say, as far as their English words tell.

const ABSENCE: [&str; 13] = [
    "null",
    "none",
    "empty",
    "absent",
    "omit",
    "omitted",
    "missing",
    "leave",
    "unknown",
    "otherwise",
    "default",
    "defaults",
    "nothing",
];
const OPEN_ENDED: [&str; 7] =
    ["e.g", "such as", "for example", "for instance", "etc", " like ", "..."];

/// The lower-case words of a name or a sentence, in snake case, camel case or prose.
fn words(text: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for c in text.chars() {
        if !c.is_alphanumeric() || (c.is_uppercase() && after_lower) {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase().filter(|c| c.is_alphanumeric()));
        after_lower = c.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

fn is_among(word: &str, known: &[&str]) -> bool {
    known.contains(&word) || word.strip_suffix('s').is_some_and(|one| known.contains(&one))
}

pub(super) fn mentions(text: &str, known: &[&str]) -> bool {
    words(text).iter().any(|word| is_among(word, known))
}

/// Whether the name's last word is one of `known`: a `risk_score` is a score, a `score_count` is not.
pub(super) fn names_a(name: &str, known: &[&str]) -> bool {
    let words = words(name);
    let head = words.iter().rfind(|word| !matches!(word.as_str(), "level" | "value" | "text"));
    head.is_some_and(|word| is_among(word, known))
}

pub(super) fn states_absence(description: &str) -> bool {
    description.contains("[]") || mentions(description, &ABSENCE)
}

pub(super) fn states_scale(description: &str) -> bool {
    let is_number = |word: &&str| word.contains(|c: char| c.is_ascii_digit());
    let numbers = description.split(|c: char| !c.is_ascii_digit() && c != '.').filter(is_number);
    numbers.count() >= if description.contains("out of") { 1 } else { 2 }
        || description.contains('%')
        || mentions(description, &["percent", "percentage"])
}

/// Whether some sentence ends in a closed list, such as `one of a, b` or `low, medium or high`.
pub(super) fn lists_choices(description: &str) -> bool {
    let text = description.to_lowercase();
    !OPEN_ENDED.iter().any(|mark| text.contains(mark))
        && text.split(['.', ';', '\n', ')']).any(is_list_of_choices)
}

fn is_list_of_choices(sentence: &str) -> bool {
    let after = |cue| sentence.split_once(cue).map(|(_, list)| list);
    let announced = ["one of", "either ", "must be "].into_iter().find_map(after);
    let list = announced.unwrap_or(sentence).rsplit([':', '(']).next().unwrap_or_default();
    let choices: Vec<&str> = list
        .split([',', '|'])
        .flat_map(|part| part.split(" or "))
        .map(str::trim)
        .filter(|choice| !choice.is_empty() && *choice != "null")
        .collect();
    let is_quoted = |choice: &&str| choice.ends_with(['"', '\'', '`']);
    let is_word = |choice: &&str| !choice.contains(' ');
    let has_alternatives = list.contains('|') || list.contains(" or ");
    match choices.len() {
        0 | 1 => false,
        _ if choices.iter().all(is_quoted) => true,
        _ if !choices.iter().all(is_word) => false,
        count => announced.is_some() || (has_alternatives && (count > 2 || list.contains('|'))),
    }
}
