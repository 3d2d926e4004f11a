//! Sets of tools, from an enum or from definitions, and the reading of their calls.

mod generated;
mod in_text;

use std::collections::BTreeMap;
use std::fmt::Debug;

use replyform_core::{
    Dialect, Envelope, Error, ErrorKind, Finish, Parser, Quote, Reply, Structured, ToolCall, Tools,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Action {
    /// Reads a file.
    ReadFile {
        path: String,
    },
    DeleteFile {
        path: String,
    },
    /// Lists the files.
    ListFiles,
    Label(Labelling),
}

/// Puts labels on files.
#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Labelling {
    labels: BTreeMap<String, Colour>,
    limit: Option<u8>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Colour {
    Red,
    Green,
}

pub(crate) fn calling(calls: &[(&str, &str)]) -> Reply<'static> {
    let calls = calls.iter().map(|(name, arguments)| ToolCall::new(*name, *arguments));
    calls.fold(Reply::new("").finish(Finish::Complete), Reply::tool_call)
}

fn read<T: serde::de::DeserializeOwned>(
    tools: &Tools<T>,
    name: &str,
    arguments: &str,
) -> Result<T, Error> {
    tools.parse(calling(&[(name, arguments)])).unwrap().remove(0).into_value()
}

#[test]
fn each_variant_is_a_tool_with_its_doc_comment_and_fields() {
    let definitions = Tools::<Action>::new().unwrap().definitions();
    let by_name = |name: &str| definitions.iter().find(|it| it["name"] == name).unwrap();
    assert_eq!(by_name("read_file")["description"], "Reads a file.");
    assert_eq!(by_name("read_file")["inputSchema"]["required"], json!(["path"]));
    assert_eq!(by_name("read_file")["inputSchema"].get("$defs"), None);
    assert_eq!(by_name("delete_file").get("description"), None);
    assert_eq!(by_name("list_files")["inputSchema"], json!({"type": "object", "properties": {}}));
    assert_eq!(by_name("label")["description"], "Puts labels on files.");
    assert_eq!(by_name("label")["inputSchema"]["$defs"]["Colour"]["enum"], json!(["Red", "Green"]));
    assert_eq!(definitions.len(), 4);
}

#[test]
fn the_name_alone_chooses_the_variant() {
    let tools = Tools::<Action>::new().unwrap();
    let path = || "a".to_owned();
    assert_eq!(
        read(&tools, "delete_file", "{path: 'a',}"),
        Ok(Action::DeleteFile { path: path() })
    );
    assert_eq!(
        read(&tools, "read_file", r#"{"path": "a"}"#),
        Ok(Action::ReadFile { path: path() })
    );
    assert_eq!(read(&tools, "list_files", "{}"), Ok(Action::ListFiles));
    let error = read(&tools, "ReadFile", r#"{"path": "a"}"#).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(error.feedback().contains("are: read_file, delete_file, list_files, label"), "{error}");
    assert!(read(&tools, "", r#"{"path": "a"}"#).is_err());
}

#[test]
fn every_tagging_gives_the_same_arguments() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Point {
        x: u8,
    }
    macro_rules! check {
        ($($tagging:tt)*) => {{
            #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
            #[serde($($tagging)*)]
            enum Tool { Go { to: Point }, Mark(Point), Stop, Wait }
            let tools = Tools::<Tool>::new().unwrap();
            for tools in [tools.dialect(Dialect::OpenAi), tools] {
                assert_eq!(read(&tools, "Go", r#"{"to": {"x": 1}}"#), Ok(Tool::Go { to: Point { x: 1 } }));
                assert_eq!(read(&tools, "Mark", r#"{"x": "2"}"#), Ok(Tool::Mark(Point { x: 2 })));
                assert_eq!(read(&tools, "Wait", "{}"), Ok(Tool::Wait));
                assert_eq!(read(&tools, "Stop", r#"{"tool": "Wait"}"#).unwrap_or(Tool::Stop), Tool::Stop);
                assert!(!json!(tools.definitions()).to_string().contains("\"tool\""));
            }
        }};
    }
    check!(deny_unknown_fields);
    check!(tag = "tool");
    check!(tag = "tool", content = "with");
}

#[test]
fn arguments_keep_their_digits_quotes_and_recursion() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    enum Tool {
        Pay { cents: u128 },
        Cite { quote: Quote },
        Repeat { times: u8, then: Vec<Tool> },
    }
    let tools = Tools::<Tool>::new().unwrap();
    let most = format!(r#"{{"cents": {}}}"#, u128::MAX);
    assert_eq!(read(&tools, "Pay", &most), Ok(Tool::Pay { cents: u128::MAX }));
    let nested = calling(&[("Repeat", r#"{"times": 2, "then": [{"Pay": {"cents": 1}}]}"#)]);
    let nested = tools.parse(nested.source("")).unwrap().remove(0).into_value();
    assert_eq!(nested, Ok(Tool::Repeat { times: 2, then: vec![Tool::Pay { cents: 1 }] }));
    let reply = calling(&[("Cite", r#"{"quote": "is due"}"#), ("Cite", r#"{"quote": "is free"}"#)]);
    let calls = tools.parse(reply.source("Rent is due.")).unwrap();
    assert!(matches!(calls[0].value(), Ok(Tool::Cite { quote }) if quote.range() == (5..11)));
    assert!(calls[1].value().is_err());
}

#[test]
fn a_type_that_names_no_tools_is_refused() {
    #[derive(Debug, Deserialize, JsonSchema)]
    #[allow(dead_code)]
    enum Bare {
        Search(String),
    }
    #[derive(Debug, Deserialize, JsonSchema)]
    #[serde(untagged)]
    #[allow(dead_code)]
    enum Untagged {
        A { a: u8 },
        B { b: u8 },
    }
    fn refusal<T: Structured + Debug>() -> String {
        Tools::<T>::new().unwrap_err().to_string()
    }
    assert!(refusal::<Bare>().starts_with("tool `Search`: its arguments must be an object"));
    for message in
        [refusal::<Untagged>(), refusal::<Labelling>(), refusal::<u8>(), refusal::<Value>()]
    {
        assert!(message.contains("no enum with a tag"), "{message}");
    }
}

#[test]
fn checks_and_run_time_labels_apply_to_calls() {
    let parser = Parser::<Action>::new().check(|action, findings| {
        if matches!(action, Action::DeleteFile { path } if path == "/") {
            findings.error("delete_file.path", "not the root");
        }
    });
    let parser = parser.with_labels("read_file.path", [("a.txt", "The notes")]).unwrap();
    let tools = Tools::from_parser(&parser).unwrap();
    let error = read(&tools, "delete_file", r#"{"path": "/"}"#).unwrap_err();
    assert_eq!(error.to_string(), "invalid: path: not the root");
    assert!(read(&tools, "read_file", r#"{"path": "a.txt"}"#).is_ok());
    assert!(read(&tools, "read_file", r#"{"path": "b.txt"}"#).is_err());
}

#[test]
fn a_dialect_encodes_each_tool_and_leaves_plain_what_it_cannot() {
    let tools = Tools::<Action>::new().unwrap().dialect(Dialect::OpenAi);
    let value =
        read(&tools, "label", r#"{"labels": [{"key": "a", "value": "Red"}], "limit": null}"#);
    let labels = [("a".to_owned(), Colour::Red)].into();
    assert_eq!(value, Ok(Action::Label(Labelling { labels, limit: None })));

    let free = json!({"run": {"properties": {"anything": {}}, "additionalProperties": {"type": "string"}}, "stop": {"additionalProperties": false}});
    let tools = Tools::from_definitions(&free).unwrap().dialect(Dialect::OpenAi);
    let sent = &Envelope::OpenAiResponses.tools(&tools)["tools"];
    assert_eq!((&sent[0]["strict"], &sent[1]["strict"]), (&json!(false), &json!(true)));
    assert_eq!(read(&tools, "run", r#"{"anything": [1]}"#), Ok(json!({"anything": [1]})));
}

#[test]
fn anthropics_allowance_is_shared_by_all_tools() {
    let strict = |schema: Value| {
        let all: Value = (0..30).map(|n| (format!("t{n}"), schema.clone())).collect();
        let tools = Tools::from_definitions(&all).unwrap().dialect(Dialect::Anthropic);
        let sent = Envelope::Anthropic.tools(&tools);
        assert_eq!(sent["tools"].as_array().unwrap().len(), 30);
        sent["tools"].as_array().unwrap().iter().filter(|tool| tool["strict"] == true).count()
    };
    assert_eq!(strict(json!({"additionalProperties": false})), 20);
    let nullable = json!({"type": ["string", "null"]});
    assert_eq!(
        strict(json!({"properties": {"a": nullable, "b": nullable}, "required": ["a", "b"]})),
        7
    );
}

#[test]
fn every_form_of_definition_gives_the_same_tool() {
    let schema = json!({"type": "object", "properties": {"n": {"type": "integer"}}});
    let flat = |key: &str| json!({"name": "f", "description": "Counts.", key: schema});
    let mut described = schema.clone();
    described["description"] = "Counts.".into();
    for definitions in [
        json!([{"type": "function", "function": flat("parameters")}]),
        json!([flat("parameters")]),
        json!([flat("input_schema")]),
        json!({"tools": [flat("inputSchema")], "nextCursor": null}),
        json!([{"functionDeclarations": [flat("parametersJsonSchema")]}]),
        flat("parameters"),
        json!({"f": described}),
    ] {
        let tools = Tools::from_definitions(&definitions).unwrap();
        assert_eq!(tools.definitions()[0]["description"], "Counts.");
        assert_eq!(read(&tools, "f", r#"{"n": "4"}"#), Ok(json!({"n": 4})), "{definitions}");
    }
}

#[test]
fn faulty_definitions_name_the_tool() {
    for (definitions, cause) in [
        (json!([]), "there are no tools"),
        (json!("f"), "expected a list of tool definitions"),
        (json!([{"name": "f"}, {}]), "tool 2 has no `name`"),
        (json!([{"name": "f"}, {"name": "f"}]), "tool `f`: another tool has this name"),
        (json!({"a.b": {}, "a_b": {}}), "is sent under it"),
        (json!([{"name": "f", "params": {}}]), "tool `f`: `params` is unknown"),
        (json!({"f": {"city": {"type": "string"}}}), "tool `f`: `city` is no keyword"),
        (json!({"f": {"type": "string"}}), "tool `f`: its arguments must be an object"),
        (json!({"type": "object"}), "tool `type`: its schema is not an object"),
        (json!([{"type": "web_search_1", "name": "f"}]), "a provider's own tool"),
    ] {
        let message = Tools::from_definitions(&definitions).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_name_that_providers_refuse_is_sent_as_one_they_take() {
    let tools = Tools::from_definitions(&json!({"files.read": {}})).unwrap();
    assert_eq!(tools.definitions()[0]["name"], "files_read");
    let calls = tools.parse(calling(&[("files_read", "{}"), ("files.read", "{}")])).unwrap();
    assert!(calls.iter().all(|call| call.name() == "files.read" && call.value().is_ok()));
}

#[test]
fn only_the_cap_spares_the_calls_before_the_last() {
    let tools = Tools::<Action>::new().unwrap();
    let reply = calling(&[("list_files", "{}"), ("list_files", "{}")]);
    let calls = tools.parse(reply.clone().finish(Finish::Truncated)).unwrap();
    assert_eq!(calls[0].value(), Ok(&Action::ListFiles));
    assert_eq!(calls[1].value().unwrap_err().kind(), ErrorKind::Truncated);
    for finish in [Finish::Refused, Finish::Filtered, Finish::Error] {
        assert!(tools.parse(reply.clone().finish(finish)).is_err());
    }
    assert!(tools.parse(calling(&[]).finish(Finish::Truncated)).is_err());
}

#[test]
fn calls_are_read_from_text_in_any_notation_but_not_from_a_body() {
    let tools = Tools::<Action>::new().unwrap();
    let hermes = |name| {
        format!(
            "<tool_call>\n{{\"name\": \"{name}\", \"arguments\": {{\"path\": \"a\"}}}}\n</tool_call>\n"
        )
    };
    let tags =
        |name| format!("<function={name}>\n<parameter=path>\na\n</parameter>\n</function>\n");
    let names = ["delete_file", "move_file", "read_file"];
    for text in [
        format!("I will see to it.\n{}", names.map(hermes).concat()),
        names.map(tags).concat(),
        names.map(|name| format!("{name}(path='a')\n")).concat(),
        format!("[{}]", names.map(|name| format!("{name}(path='a')")).join(", ")),
        format!(
            "[TOOL_CALLS]{}",
            json!(names.map(|name| json!({"name": name, "arguments": {"path": "a"}})))
        ),
    ] {
        let calls = tools.parse(&text).unwrap();
        assert_eq!(Vec::from_iter(calls.iter().map(|call| call.name())), names, "{text}");
        assert_eq!(calls[0].value(), Ok(&Action::DeleteFile { path: "a".into() }), "{text}");
        assert_eq!(calls[1].value().unwrap_err().kind(), ErrorKind::Invalid);
        assert_eq!(calls[2].value(), Ok(&Action::ReadFile { path: "a".into() }), "{text}");

        let body = Envelope::OpenAiChat
            .read(crate::bodies::chat(json!({"content": text}), "stop"))
            .unwrap();
        let left_in_text = tools.parse(&body).unwrap();
        assert!(left_in_text.len() >= 2 && left_in_text.iter().all(|call| call.value().is_err()));
        assert_eq!(json!(tools.in_prompt().parse(&body).unwrap()), json!(calls));
    }
    for text in [
        "list_files()",
        "<function=list_files>\n</function>",
        r#"{"name": "list_files", "arguments": {}}"#,
    ] {
        assert_eq!(tools.parse(text).unwrap()[0].value(), Ok(&Action::ListFiles), "{text}");
    }
    assert_eq!(tools.parse("[list_files(), read_file(path='a')]").unwrap().len(), 2);
    let spoken_of = tools.parse("I could call read_file(path='a') if you like.").unwrap();
    assert_eq!(spoken_of[0].value().unwrap_err().kind(), ErrorKind::Ambiguous);
}

#[test]
fn a_parser_never_merges_the_calls_of_different_tools() {
    let reply =
        calling(&[("keep", r#"{"n": 1}"#), ("drop", r#"{"n": 2}"#), ("keep", r#"{"n": 3}"#)]);
    let parser = Parser::<Vec<BTreeMap<String, u8>>>::new();
    assert_eq!(parser.parse(&reply).unwrap_err().kind(), ErrorKind::Ambiguous);
    assert_eq!(
        json!(parser.clone().tool_name("keep").parse(&reply).unwrap()),
        json!([{"n": 1}, {"n": 3}])
    );
    assert_eq!(parser.tool_name("add").report(&reply).unwrap_err().kind(), ErrorKind::Invalid);
}
