//! The request fields that carry a schema.

use replyform_core::{Envelope, Parser};
use serde_json::{Value, json};

fn titled(title: &str) -> Parser<Value> {
    let properties = json!({"why": {"type": "string"}, "amount": {"type": "integer"}});
    let schema = json!({"title": title, "type": "object", "properties": properties});
    Parser::from_schema(&schema).unwrap()
}

#[test]
fn each_api_gets_the_schema_where_it_expects_it_with_its_fields_in_order() {
    let parser = titled("Claim");
    for (envelope, format, tool) in [
        (Envelope::OpenAiChat, "/response_format/json_schema/schema", "/function/parameters"),
        (Envelope::OpenAiResponses, "/text/format/schema", "/parameters"),
        (Envelope::Anthropic, "/output_config/format/schema", "/input_schema"),
        (
            Envelope::Gemini,
            "/generationConfig/responseJsonSchema",
            "/functionDeclarations/0/parametersJsonSchema",
        ),
        (Envelope::Ollama, "/format", "/function/parameters"),
    ] {
        let native = Value::from(envelope.output_format(&parser));
        let call = Value::from(envelope.tool_call(&parser));
        for schema in [native.pointer(format), call["tools"][0].pointer(tool)] {
            assert_eq!(schema.unwrap().to_string(), parser.schema().to_string(), "{envelope}");
        }
        let bytes = native.to_string();
        assert!(bytes.find("why") < bytes.find("amount"), "{bytes}");
    }
}

#[test]
fn any_title_gives_a_name_that_every_provider_takes() {
    for (title, name) in [
        ("Invoice", "Invoice"),
        ("Array_of_Page<Line item>", "Array_of_Page_Line_item"),
        ("1099-K form", "_1099-K_form"),
        ("請求書", "answer"),
        (&"a".repeat(70), &"a".repeat(64)),
    ] {
        let fields = Envelope::Anthropic.tool_call(&titled(title));
        assert_eq!(fields["tools"][0]["name"], name);
        assert_eq!(fields["tool_choice"], json!({"type": "tool", "name": name}));
    }
}
