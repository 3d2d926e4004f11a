//! What a named host is sent that another is not.

use replyform_client::{Client, ClientBuilder, Effort, Mode, Provider, ScriptedModel};
use replyform_core::{Attachment, Dialect, Envelope, Parser, Question, Reply, ToolCall, Tools};
use serde_json::{Value, json};

use crate::server::{Response, Server, blocking, chat_stream};
use crate::{GOOD, Order, three_pens};

fn body_for(builder: ClientBuilder, question: impl Into<Question>) -> Value {
    let client = builder.script(&ScriptedModel::new([""; 0])).build().unwrap();
    client.first_request(&Parser::<Order>::new(), question).unwrap().body().clone()
}

fn host(name: &str) -> ClientBuilder {
    Client::builder(name.parse().unwrap(), "m")
}

#[test]
fn each_host_gets_its_own_cap_format_and_stream() {
    for (name, cap, format, asks_for_usage) in [
        ("azure", "max_completion_tokens", "json_schema", true),
        ("openrouter", "max_tokens", "json_schema", true),
        ("groq", "max_completion_tokens", "json_object", false),
        ("deepseek", "max_tokens", "json_object", true),
        ("mistral", "max_tokens", "json_schema", false),
        ("together", "max_tokens", "json_schema", false),
        ("zai", "max_tokens", "json_object", false),
        ("ollama", "max_tokens", "json_schema", true),
        ("vllm", "max_tokens", "json_schema", true),
        ("llamacpp", "max_tokens", "json_schema", true),
    ] {
        let server = Server::start([Response::ok(chat_stream(GOOD))]);
        let client = blocking(host(name).base_url(&server.url).max_tokens(9));
        let answer = client.stream(&Parser::<Order>::new(), "x").unwrap().finish().unwrap();
        assert_eq!((answer.value(), answer.model()), (&three_pens(), Some(&*format!("{name}/m"))));
        let sent = &server.received()[0];
        assert_eq!(sent.target, "POST /v1/chat/completions");
        assert_eq!(
            (&sent.body[cap], &sent.body["response_format"]["type"]),
            (&json!(9), &json!(format)),
            "{name}"
        );
        assert_eq!(sent.body.get("stream_options").is_some(), asks_for_usage, "{name}");
        assert_eq!(sent.body["provider"]["require_parameters"] == true, name == "openrouter");
    }
}

#[test]
fn openai_chat_at_a_named_hosts_address_is_sent_that_hosts_cap() {
    let body = body_for(
        host("openai-chat").base_url(Provider::Mistral.base_url().unwrap()).max_tokens(9),
        "x",
    );
    assert_eq!((&body["max_tokens"], body.get("max_completion_tokens")), (&json!(9), None));
}

#[test]
fn a_schema_with_optional_fields_is_not_called_strict() {
    let local = || host("openai-chat").base_url("http://127.0.0.1:4000/v1");
    let tools = ScriptedModel::new(["Hello"]);
    let set =
        Tools::from_definitions(&json!({"f": {"properties": {"a": {"type": "string"}}}})).unwrap();
    blocking(local().script(&tools)).ask_tools(&set, "x").unwrap();
    let offered = tools.requests()[0].body().clone();
    for body in [body_for(local(), "x"), body_for(local().mode(Mode::Tool), "x"), offered] {
        assert!(!body.to_string().contains("strict"), "{body}");
    }
    assert_eq!(body_for(host("vllm"), "x")["response_format"]["json_schema"]["strict"], true);
}

#[test]
fn effort_is_one_setting() {
    for (name, effort, place, value) in [
        ("openai-chat", Effort::None, "/reasoning_effort", json!("none")),
        ("openai-responses", Effort::High, "/reasoning/effort", json!("high")),
        ("anthropic", Effort::Low, "/output_config/effort", json!("low")),
        ("anthropic", Effort::None, "/thinking/type", json!("disabled")),
        (
            "gemini",
            Effort::Medium,
            "/generationConfig/thinkingConfig/thinkingLevel",
            json!("MEDIUM"),
        ),
        ("gemini", Effort::None, "/generationConfig/thinkingConfig/thinkingBudget", json!(0)),
        ("deepseek", Effort::None, "/thinking/type", json!("disabled")),
        ("together", Effort::None, "/reasoning/enabled", json!(false)),
        ("llamacpp", Effort::None, "/chat_template_kwargs/enable_thinking", json!(false)),
    ] {
        let body = body_for(host(name).effort(effort), "x");
        assert_eq!(body.pointer(place), Some(&value), "{name}");
        assert_eq!(body_for(host(name), "x").pointer(place), None, "{name}");
    }
    assert!(
        body_for(host("anthropic").effort(Effort::Low), "x")["output_config"]["format"].is_object()
    );
}

#[test]
fn the_cache_is_marked_after_what_questions_share() {
    let question =
        || Question::new("x").example("1 cap", &json!({"product": "cap", "count": 1})).unwrap();
    for (name, places) in [
        ("anthropic", ["/system/0", "/messages/1/content/0"]),
        ("openrouter", ["/messages/0/content/0", "/messages/2/content/0"]),
    ] {
        let body = body_for(host(name).cache(true), question());
        for place in places {
            assert_eq!(body.pointer(place).unwrap()["cache_control"], json!({"type": "ephemeral"}));
        }
        assert_eq!(body.to_string().matches("cache_control").count(), 2);
    }
    assert_eq!(body_for(host("groq").cache(true), question()), body_for(host("groq"), question()));
}

#[test]
fn a_long_answer_from_anthropic_is_streamed() {
    assert_eq!(body_for(host("anthropic").max_tokens(64_000), "x")["stream"], true);
    assert_eq!(body_for(host("anthropic"), "x").get("stream"), None);
}

#[test]
fn what_a_server_may_take_is_left_to_it() {
    let attached = |name, file: Result<Attachment, _>| {
        body_for(host(name), Question::new("\n").attach(file.unwrap()))
    };
    let linked = || Attachment::from_url("http://127.0.0.1/a.pdf", None);
    let file = &attached("openrouter", linked())["messages"][1]["content"][0];
    assert_eq!(file["file"]["file_data"], "http://127.0.0.1/a.pdf");
    let file = &attached("mistral", linked())["messages"][1]["content"][0];
    assert_eq!(file, &json!({"type": "document_url", "document_url": "http://127.0.0.1/a.pdf"}));
    for (bytes, kind) in [
        ("GIF89a", "gif"),
        ("\0\0\0\x18ftypheic", "heic"),
        ("\0\0\0\x18ftypavif", "avif"),
        ("BM\0\0\0\0\0\0\0\0", "bmp"),
    ] {
        let part = &attached("gemini", Attachment::from_bytes(bytes))["contents"][0]["parts"][0];
        assert_eq!(part["inlineData"]["mimeType"], format!("image/{kind}"));
    }
    assert!(Attachment::from_bytes("BMW sales, 2026").is_err());
    // Anthropic would refuse the line break as a block of its own.
    let blocks = &attached("anthropic", linked())["messages"][0]["content"];
    assert_eq!(blocks.as_array().unwrap().len(), 1);
}

#[test]
fn a_name_of_gemini_is_one_segment_unless_it_is_a_resource() {
    for (name, path) in [
        ("publishers/google/models/g-3", "publishers/google/models/g-3"),
        ("models/g-3", "models/g-3"),
        ("models/../a?b", "models/models%2F..%2Fa%3Fb"),
    ] {
        let server = Server::start([Response::new(400, &[], "")]);
        let builder =
            Client::builder(Provider::Gemini, name).base_url(format!("{}?v=1", server.url));
        blocking(builder).ask_text("x").unwrap_err();
        assert_eq!(server.received()[0].target, format!("POST /v1/{path}:generateContent?v=1"));
    }
}

#[test]
fn what_an_api_refuses_at_the_top_of_a_tool_is_described_and_still_checked() {
    let text = json!({"type": "string"});
    let branch = |name: &str| json!({"properties": {name: text}, "required": [name]});
    let either = json!({"type": "object", "oneOf": [branch("id"), branch("due date")]});
    // Past its twentieth tool Anthropic is sent plain schemas.
    let mut definitions = Value::from_iter((0..20).map(|at| (format!("t{at}"), json!({}))));
    definitions["find"] = either;
    let tools = Tools::from_definitions(&definitions).unwrap();
    let call = |arguments| Reply::new("").tool_call(ToolCall::new("find", arguments));
    let model = ScriptedModel::new([
        call(r#"{"id": "7", "due date": "May"}"#),
        call(r#"{"due date": "May"}"#),
    ]);
    let answer = blocking(host("anthropic").script(&model)).ask_tools(&tools, "x").unwrap();
    assert_eq!(Vec::from_iter(answer.value().values()), [&json!({"due date": "May"})]);

    let sent = model.requests()[0].body()["tools"][20]["input_schema"].clone();
    assert_eq!((sent.get("oneOf"), &sent["properties"]), (None, &json!({"id": {"anyOf": [text]}})));
    assert!(sent["description"].as_str().unwrap().contains(r#""required":["due date"]"#), "{sent}");
    let sent = &Envelope::OpenAiChat.tools(&tools)["tools"][20]["function"]["parameters"];
    assert!(sent.get("oneOf").is_none() && sent["properties"]["due date"].is_object(), "{sent}");
}

#[test]
fn anthropic_gets_an_odd_key_only_below_the_top_of_a_tool() {
    let schema = json!({"type": "object", "properties": {"发票号": {"type": "integer"}}});
    let model = ScriptedModel::new([r#"{"value": {"发票号": 7}}"#]);
    let client = blocking(host("anthropic").mode(Mode::Tool).script(&model));
    let answer = client.ask_with(&Parser::from_schema(&schema).unwrap(), "x").unwrap();
    assert_eq!(answer.value(), &json!({"发票号": 7}));
    let tool = model.requests()[0].body()["tools"][0].clone();
    assert_eq!(
        (&tool["input_schema"]["required"], &tool["strict"]),
        (&json!(["value"]), &json!(true))
    );
}

#[test]
fn openais_dialect_lifts_anthropics_limit_on_optional_fields() {
    let fields = Value::from_iter((0..45).map(|at| (format!("f{at}"), json!({"type": "string"}))));
    let parser = Parser::from_schema(&json!({"type": "object", "properties": fields})).unwrap();
    let first = |builder: ClientBuilder| {
        builder.script(&ScriptedModel::new([""; 0])).build().unwrap().first_request(&parser, "x")
    };
    assert!(first(host("anthropic")).is_err());
    let request = first(host("anthropic").dialect(Dialect::OpenAi)).unwrap();
    assert!(request.body()["output_config"]["format"]["schema"]["properties"]["f44"].is_object());
}
