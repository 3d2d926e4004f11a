//! The name of the tool whose arguments a JSON value is, where a chat template writes it before them.

use super::{last_line, tail};
use crate::read::notation::is_in_name;

/// How far before the arguments a name is looked for, in bytes.
const REACH: usize = 256;

/// What stands before a name, and between it and the arguments, in each template.
const FRAMES: &[(&str, &[&str])] = &[
    ("<function=", &[">", ""]),
    ("<tool_call>", &[""]),
    ("[TOOL_CALLS]", &["[ARGS]", ""]),
    ("<|tool_call_begin|>", &["<|tool_call_argument_begin|>"]),
    ("<｜tool▁call▁begin｜>", &["<｜tool▁sep｜>"]),
    ("<｜tool▁sep｜>", &[""]),
    ("Action:", &["Action Input:"]),
];

/// The name at the end of `before`, and all of `before` that precedes its mark.
pub(super) fn name_at_end(before: &str) -> Option<(&str, &str)> {
    let near = tail(before, REACH);
    let precedes = |rest: &str| &before[..before.len() - near.len() + rest.len()];
    if let Some(header) = near.trim_ascii_end().strip_suffix("<|message|>") {
        let (rest, after) =
            header.rsplit_once("to=").filter(|(_, after)| !after.contains("<|message|>"))?;
        return Some((without_namespace(after.split(|c| !is_in_name(c)).next()?), precedes(rest)));
    }
    let (rest, name) = split_name(near);
    if let Some(rest) = rest.strip_suffix("call:").filter(|_| !name.is_empty()) {
        return Some((name, precedes(rest)));
    }
    let near = near.trim_ascii_end();
    let near = if last_line(near).starts_with("```") {
        &near[..near.len() - last_line(near).len()]
    } else {
        near
    };
    let last = near.trim_ascii_end();
    if !(last.ends_with(['>', ']']) || last.ends_with("Input:") || last.ends_with(is_in_name)) {
        return None;
    }
    FRAMES.iter().find_map(|(opener, joints)| {
        joints.iter().find_map(|joint| {
            let named = near.trim_ascii_end().strip_suffix(joint)?.trim_ascii_end();
            // Kimi numbers its calls.
            let unnumbered = named.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(':');
            let (rest, name) = split_name(unnumbered.unwrap_or(named));
            let rest = rest.trim_ascii_end().strip_suffix(opener).filter(|_| !name.is_empty())?;
            Some((without_namespace(name), precedes(rest)))
        })
    })
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(is_in_name).len())
}

/// `name` without the namespace that gpt-oss, Kimi and Gemini put all tools in.
pub(super) fn without_namespace(name: &str) -> &str {
    ["functions.", "default_api."].iter().find_map(|space| name.strip_prefix(space)).unwrap_or(name)
}
