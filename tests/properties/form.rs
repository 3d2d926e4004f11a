//! Shapes such as programs ask for, and values that fit them.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use replyform::Parser;
use serde_json::{Value, json};

const KEYS: [&str; 6] = ["name", "due_date", "items", "type", "größe", "a b"];
const LABELS: [&str; 4] = ["IN_STOCK", "Sold out", "née", "A+"];

/// Pieces of text that mean something outside a string.
pub(crate) const TRAPS: [&str; 40] = [
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    ",",
    ":",
    "\"",
    "'",
    "`",
    "“",
    "”",
    "’",
    "\\",
    "\n",
    "\t",
    " ",
    "\u{a0}",
    "//",
    "/*",
    "*/",
    "# ",
    "```",
    "\"\"\"",
    "<think>",
    "</think>",
    "...",
    "$",
    "name",
    "\"name\":",
    "null",
    "True",
    "1",
    "-2.5e3",
    "é",
    "😀",
    "\\u",
    "\\frac",
    "Answer: ",
];

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Text,
    Integer,
    Number,
    Boolean,
    Label,
    Optional(Box<Form>),
    List(Box<Form>),
    Map(Box<Form>),
    Struct(Vec<(&'static str, Form)>),
    /// The inner form, or text.
    Union(Box<Form>),
    Any,
}

impl Form {
    pub(crate) fn schema(&self) -> Value {
        match self {
            Self::Text => json!({"type": "string"}),
            Self::Integer => json!({"type": "integer"}),
            Self::Number => json!({"type": "number"}),
            Self::Boolean => json!({"type": "boolean"}),
            Self::Label => json!({"enum": LABELS}),
            Self::Optional(inner) => json!({"anyOf": [inner.schema(), {"type": "null"}]}),
            Self::List(item) => json!({"type": "array", "items": item.schema()}),
            Self::Map(value) => json!({"type": "object", "additionalProperties": value.schema()}),
            Self::Struct(fields) => {
                let properties: Value =
                    fields.iter().map(|(key, form)| (*key, form.schema())).collect();
                let required: Vec<_> = fields.iter().map(|(key, _)| key).collect();
                json!({"type": "object", "properties": properties, "required": required})
            }
            Self::Union(inner) => json!({"anyOf": [inner.schema(), {"type": "string"}]}),
            Self::Any => json!({}),
        }
    }

    pub(crate) fn parser(&self) -> Parser<Value> {
        Parser::from_schema(&self.schema()).unwrap()
    }

    /// The form of the member `key` of a value of this form. A list's items have no key.
    pub(crate) fn member(&self, key: &str) -> &Self {
        match self {
            Self::Optional(inner) => inner.member(key),
            Self::List(inner) | Self::Map(inner) => inner,
            Self::Struct(fields) => &fields.iter().find(|(name, _)| *name == key).unwrap().1,
            _ => &Self::Any,
        }
    }

    pub(crate) fn values(&self) -> BoxedStrategy<Value> {
        match self {
            Self::Text => text().prop_map_into().boxed(),
            Self::Integer => integer().boxed(),
            Self::Number => float().boxed(),
            Self::Boolean => any::<bool>().prop_map_into().boxed(),
            Self::Label => select(&LABELS).prop_map_into().boxed(),
            Self::Optional(inner) => prop_oneof![Just(Value::Null), inner.values()].boxed(),
            Self::List(item) => {
                // A last item of `...` says that the list goes on.
                let is_whole = |items: &Vec<Value>| {
                    let last = items.last().and_then(Value::as_str);
                    last.is_none_or(|it| !it.contains("...") || it.contains(char::is_alphabetic))
                };
                vec(item.values(), 0..4).prop_filter("whole", is_whole).prop_map_into().boxed()
            }
            Self::Map(value) => {
                btree_map(key(), value.values(), 0..3).prop_map(Value::from_iter).boxed()
            }
            Self::Struct(fields) => {
                let members = fields.iter().map(|(key, form)| (Just(*key), form.values()));
                members.collect::<Vec<_>>().prop_map(Value::from_iter).boxed()
            }
            Self::Union(inner) => prop_oneof![inner.values(), Self::Text.values()].boxed(),
            Self::Any => any_json(),
        }
    }
}

pub(crate) fn trap_text(pieces: std::ops::Range<usize>) -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        9 => select(&TRAPS).prop_map(str::to_owned),
        1 => any::<char>().prop_map(String::from),
    ];
    vec(piece, pieces).prop_map(|pieces| pieces.concat())
}

fn text() -> impl Strategy<Value = String> {
    let word = select(&["the", "red", "Ada's", "\"big\"", "\"no way\"", "größer", "cats,", "(so)"]);
    prop_oneof![vec(word, 1..5).prop_map(|words| words.join(" ")), trap_text(0..6)]
}

fn key() -> impl Strategy<Value = String> {
    prop_oneof![3 => select(&KEYS).prop_map(str::to_owned), 1 => trap_text(0..3)]
}

fn integer() -> impl Strategy<Value = Value> {
    prop_oneof![
        (-9..9999).prop_map_into(),
        any::<i64>().prop_map_into(),
        any::<u64>().prop_map_into()
    ]
}

fn float() -> impl Strategy<Value = Value> {
    let cents = (-99_999..99_999).prop_map(|cents| f64::from(cents) / 100.0);
    prop_oneof![cents, any::<f64>()].prop_map_into()
}

fn any_json() -> BoxedStrategy<Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        Form::Boolean.values(),
        integer(),
        float(),
        Form::Text.values()
    ];
    leaf.prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map_into(),
            btree_map(key(), inner, 0..3).prop_map(Value::from_iter),
        ]
    })
    .boxed()
}

fn containers(inner: BoxedStrategy<Form>) -> impl Strategy<Value = Form> {
    let fields = (subsequence(&KEYS, 1..5), vec(inner.clone(), 4));
    prop_oneof![
        4 => fields.prop_map(|(keys, forms)| Form::Struct(keys.into_iter().zip(forms).collect())),
        2 => inner.clone().prop_map(|item| Form::List(item.into())),
        1 => inner.prop_map(|value| Form::Map(value.into())),
    ]
}

fn forms(unions: bool) -> BoxedStrategy<Form> {
    use Form::{Any, Boolean, Integer, Label, Number, Text};
    let leaf = select(vec![Text, Text, Text, Integer, Number, Boolean, Label, Any]);
    leaf.prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![
            4 => containers(inner.clone()),
            1 => inner.clone().prop_map(|inner| Form::Optional(inner.into())),
            1 => inner.prop_map(move |inner| if unions { Form::Union(inner.into()) } else { inner }),
        ]
    })
    .boxed()
}

fn with_value(forms: impl Strategy<Value = Form>) -> impl Strategy<Value = (Form, Value)> {
    forms.prop_flat_map(|form| (Just(form.clone()), form.values()))
}

/// Any form, with a value that fits it.
pub(crate) fn answers() -> impl Strategy<Value = (Form, Value)> {
    with_value(forms(true))
}

/// The same for an object or a list.
pub(crate) fn documents(unions: bool) -> impl Strategy<Value = (Form, Value)> {
    with_value(containers(forms(unions)))
}
