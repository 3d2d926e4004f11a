//! Writes a value in a mix of the styles that models use.
//!
//! A style is used only where a person would still read the same value: bare text is plain words,
//! and unescaped inner quotes stand around words.

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::Value;

use crate::form::{Form, documents};

/// The text before and after the value. `%` stands for a draft.
const FRAMES: [(&str, &str); 9] = [
    ("", ""),
    ("```json\n", "\n```"),
    ("Here it is, as in [1]:\n\n", "\n\nFill in {name} yourself."),
    ("```\n", ""),
    ("<answer>", "</answer>"),
    ("<think>Perhaps %? \"No.</think>\n", ""),
    ("Perhaps %\n</think>\n", "\n"),
    ("[THINK]%[/THINK]", ""),
    ("<|channel|>analysis<|message|>%<|end|><|channel|>final<|message|>", "<|return|>"),
];

#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub form: Form,
    pub value: Value,
    pub reply: String,
}

pub(crate) fn cases() -> impl Strategy<Value = Case> {
    let die = prop_oneof![2 => Just(0), 1 => any::<u8>()];
    (documents(true), 0..FRAMES.len(), vec(die, 0..96)).prop_map(|((form, value), frame, dice)| {
        let (before, after) = FRAMES[frame];
        let draft = if value.is_array() { r#"["draft"]"# } else { r#"{"name": "draft"}"# };
        let mut writer = Writer { dice: dice.into_iter(), out: before.replace('%', draft) };
        writer.value(&form, &value);
        Case { form, value, reply: writer.out + after }
    })
}

struct Writer {
    /// One for each choice. Zero, and running out, choose plain JSON.
    dice: std::vec::IntoIter<u8>,
    out: String,
}

impl Writer {
    fn roll(&mut self, sides: usize) -> usize {
        usize::from(self.dice.next().unwrap_or(0)) % sides
    }

    fn one_of(&mut self, choices: &[&str]) {
        let choice = choices[self.roll(choices.len())];
        self.out += choice;
    }

    fn gap(&mut self) {
        self.one_of(&["", " ", "\n  ", "\r\n", "\u{a0}", " // it's \"so\"\n", " /* {a} */ "]);
    }

    fn value(&mut self, form: &Form, value: &Value) {
        match (form, value) {
            (_, Value::Null) => self.one_of(&["null", "None", "undefined"]),
            (Form::Optional(inner), _) => self.value(inner, value),
            (Form::Boolean, Value::Bool(true)) => self.one_of(&["true", "\"yes\"", "'True'"]),
            (Form::Boolean, Value::Bool(false)) => self.one_of(&["false", "no", "\"false\""]),
            (_, Value::Bool(true)) => self.one_of(&["true", "True"]),
            (_, Value::Bool(false)) => self.one_of(&["false", "False"]),
            (Form::Integer, _) => {
                self.one_of(&[&format!("{value}"), &format!("\"{value}\""), &format!("{value}.0")])
            }
            (Form::Number, _) => self.one_of(&[&format!("{value}"), &format!("'{value}'")]),
            (_, Value::Number(number)) => self.out += &number.to_string(),
            (Form::Label, Value::String(label)) => self.name(label),
            (_, Value::String(text)) => self.text(text),
            (_, Value::Array(items)) => {
                self.members(["[", "]"], items.iter(), |writer, item| {
                    writer.value(form.member(""), item)
                });
            }
            (_, Value::Object(members)) => {
                self.members(["{", "}"], members.iter(), |writer, (key, value)| {
                    if matches!(form, Form::Struct(_)) {
                        writer.name(key)
                    } else {
                        writer.text(key)
                    }
                    writer.one_of(&[": ", ":", " : ", ": ", ":\n", ": ", " "]);
                    writer.value(form.member(key), value);
                })
            }
        }
    }

    fn members<T>(
        &mut self,
        [opener, closer]: [&str; 2],
        members: impl ExactSizeIterator<Item = T>,
        write: impl Fn(&mut Self, T),
    ) {
        self.out += opener;
        let count = members.len();
        for (index, member) in members.enumerate() {
            self.gap();
            write(self, member);
            self.one_of(if index + 1 < count { &[",", " ,", "\n"] } else { &["", ","] });
        }
        self.gap();
        self.out += closer;
    }

    fn name(&mut self, name: &str) {
        let spellings = [name.to_owned(), name.to_lowercase(), name.replace([' ', '_'], "-")];
        let spelling = &spellings[self.roll(spellings.len())];
        self.text(spelling);
    }

    fn text(&mut self, text: &str) {
        let json = Value::from(text).to_string();
        let escaped = text.replace('\\', "\\\\");
        let is_word = |word: &str| {
            let word = word.trim_matches(['"', '(', ')', ',']);
            ["the", "red", "Ada's", "big", "no", "way", "größer", "cats", "so"].contains(&word)
        };
        let is_prose = text.split(' ').all(is_word);
        let is_plain = is_prose && !text.contains(['"', ',', '(']) && text != "no"
            || ["name", "due_date", "items", "type", "IN_STOCK", "Sold out"].contains(&text);
        let style = self.roll(8);
        self.out += &match style {
            1 => format!("'{}'", escaped.replace('\'', "\\'")),
            2 => format!("\"{}\"", escaped.replace('"', "\\\"")),
            3 if !text.contains(['“', '”']) => format!("“{escaped}”"),
            4 if !text.is_empty() => format!("`{}`", escaped.replace('`', "\\`")),
            5 if !text.contains('"') => format!("\"\"\"{text}\"\"\""),
            6 if is_prose => format!("\"{text}\""),
            7 if is_plain => text.to_owned(),
            _ => json,
        };
    }
}
