//! What a question can carry: attachments, history, examples, and labels known at run time.

use std::collections::BTreeMap;

use replyform_core::Envelope::{Anthropic, Gemini, Ollama, OpenAiChat, OpenAiResponses};
use replyform_core::{
    AskErrorKind, Assessed, Attachment, Conversation, Dialect, Message, Parser, Question, Quote,
    Reply,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const DIALECTS: [Dialect; 4] =
    [Dialect::OpenAi, Dialect::Anthropic, Dialect::Gemini, Dialect::LlamaCpp];

fn file(bytes: &[u8]) -> Attachment {
    Attachment::from_bytes(bytes).unwrap()
}

fn at(url: &str) -> Attachment {
    Attachment::from_url(url, None).unwrap()
}

#[test]
fn each_api_gets_an_image_and_a_pdf_in_its_own_form() {
    let message = [Message::user("Read.").attach(file(b"\x89PNG")).attach(file(b"%PDF-1"))];
    let (png, pdf) = ("data:image/png;base64,iVBORw==", "data:application/pdf;base64,JVBERi0x");
    let source = |kind, data| json!({"type": "base64", "media_type": kind, "data": data});
    let inline = |kind, data| json!({"inlineData": {"mimeType": kind, "data": data}});
    for (envelope, place, parts) in [
        (
            OpenAiChat,
            "/messages/0/content",
            json!([
                {"type": "image_url", "image_url": {"url": png}},
                {"type": "file", "file": {"filename": "document.pdf", "file_data": pdf}},
                {"type": "text", "text": "Read."},
            ]),
        ),
        (
            OpenAiResponses,
            "/input/0/content",
            json!([
                {"type": "input_image", "image_url": png, "detail": "auto"},
                {"type": "input_file", "filename": "document.pdf", "file_data": pdf},
                {"type": "input_text", "text": "Read."},
            ]),
        ),
        (
            Anthropic,
            "/messages/0/content",
            json!([
                {"type": "image", "source": source("image/png", "iVBORw==")},
                {"type": "document", "source": source("application/pdf", "JVBERi0x")},
                {"type": "text", "text": "Read."},
            ]),
        ),
        (
            Gemini,
            "/contents/0/parts",
            json!([
                inline("image/png", "iVBORw=="), inline("application/pdf", "JVBERi0x"), {"text": "Read."},
            ]),
        ),
    ] {
        assert_eq!(json!(envelope.messages(&message).unwrap()).pointer(place), Some(&parts));
    }
    let sent = Ollama.messages(&[Message::user("").attach(file(b"\x89PNG"))]).unwrap();
    assert_eq!(sent["messages"][0]["images"], json!(["iVBORw=="]));
}

#[test]
fn what_an_api_cannot_take_is_refused() {
    let large = file(&[b"%PDF-".as_slice(), &vec![0; 24_000_000]].concat());
    for (envelope, attachment, cause) in [
        (Ollama, file(b"%PDF-"), "a PDF"),
        (Ollama, at("https://a.example/b.png"), "by URL"),
        (Ollama, at("https://a.example/b.PDF?page=1"), "a PDF"),
        (Anthropic, large, "32 MB"),
    ] {
        let error = envelope.messages(&[Message::user("").attach(attachment)]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    for (made, cause) in [
        (Attachment::from_bytes("hello"), "is not a PNG"),
        (Attachment::from_bytes(vec![0; 50_000_001]), "is over 50000000 bytes"),
        (Attachment::from_path("no/such.png"), "no/such.png cannot be read"),
        (Attachment::from_url("https://a.example/b", None), "no extension"),
        (Attachment::from_url("https://a.example/b", Some("text/html")), "must be of"),
        (Attachment::from_url("b.png", None), "must be like"),
    ] {
        assert!(made.unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn neither_bytes_nor_a_signed_url_reach_a_log() {
    let message =
        Message::user("x").attach(file(b"%PDF-1")).attach(at("https://a.example/b.png?sig=S"));
    let shown = format!("{message:?} {}", json!(message));
    assert!(["JVBERi0x", "37, 80", "sig="].iter().all(|it| !shown.contains(it)), "{shown}");
    assert!(shown.contains("application/pdf, 6 bytes"), "{shown}");
}

#[test]
fn examples_come_first_then_the_history_then_the_input() {
    let earlier = Conversation::new(&Parser::<u8>::new(), "1 + 1?").unwrap().messages().to_vec();
    let question =
        Question::new("And doubled?").history(earlier).history([Message::assistant("2")]);
    let question = question.example("3 + 4?", &7).unwrap();
    let typed = Conversation::new(&Parser::<u8>::new(), question.clone()).unwrap();
    for messages in [&typed.messages()[1..], Conversation::text(question).messages()] {
        let texts: Vec<_> = messages.iter().map(Message::content).collect();
        assert_eq!(texts, ["3 + 4?", "7", "1 + 1?", "2", "And doubled?"]);
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Mark {
    Dot,
    At(u8, f32),
    Counts(BTreeMap<u8, String>),
    Note {
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        tags: Vec<String>,
        text: String,
    },
}

#[test]
fn an_example_is_written_in_the_dialect_and_reads_back() {
    let note = Mark::Note { tags: vec![], text: "a".into() };
    let marks = vec![Mark::Dot, Mark::At(1, 0.1), Mark::Counts([(2, "b".into())].into()), note];
    let question = Question::new("x").example("y", &marks).unwrap();
    let written = |parser: &Parser<Vec<Mark>>| {
        Conversation::new(parser, question.clone()).unwrap().messages()[2].content().to_owned()
    };
    for dialect in DIALECTS {
        let parser = Parser::<Vec<Mark>>::new().dialect(dialect).unwrap().strict(true);
        assert_eq!(parser.parse(written(&parser)).as_ref(), Ok(&marks), "{dialect}");
    }
    let strict = json!({"value": [
        "Dot", {"At": {"item1": 1, "item2": 0.1}}, {"Counts": [{"key": 2, "value": "b"}]},
        {"Note": {"tags": null, "text": "a"}},
    ]});
    assert_eq!(written(&Parser::new().dialect(Dialect::OpenAi).unwrap()), strict.to_string());
}

#[test]
fn an_example_that_would_be_refused_stops_the_asking() {
    let parser = Parser::<Vec<Quote>>::new();
    let quotes = parser.parse(Reply::new(r#"["is due"]"#).source("Rent is due.")).unwrap();
    let question = Question::new("x").example("Tax is due.", &quotes).unwrap();
    assert_eq!(
        Conversation::new(&parser, question.clone()).unwrap().messages()[2].content(),
        r#"["is due"]"#
    );
    for bad in [json!(["is free"]), json!([[1]])] {
        let error =
            Conversation::new(&parser, question.clone().example("Tax", &bad).unwrap()).unwrap_err();
        assert!(
            error.kind() == AskErrorKind::Config && error.message().starts_with("example 2"),
            "{error}"
        );
    }
    assert!(Question::new("x").example("y", &u128::MAX).is_err());
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Item {
    kind: Option<String>,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Basket {
    items: Vec<Item>,
    gift: Item,
    notes: BTreeMap<String, String>,
}

const KINDS: [(&str, &str); 2] = [("fruit", "Grows on trees"), ("tool", "")];

#[test]
fn labels_limit_one_place_and_no_other() {
    let parser = Parser::<Basket>::new().with_labels("items[].kind", KINDS).unwrap();
    let basket = |kind: Value| {
        json!({"items": [{"kind": kind}], "gift": {"kind": "any"}, "notes": {"a": "b"}}).to_string()
    };
    assert_eq!(
        parser.parse(basket("Fruit".into())).unwrap().items[0].kind.as_deref(),
        Some("fruit")
    );
    assert_eq!(parser.parse(basket(Value::Null)).unwrap().items[0].kind, None);
    assert!(parser.parse(basket("toy".into())).unwrap_err().feedback().contains("\"fruit\""));
    assert!(parser.instructions().contains("Grows on trees"));
    assert!(parser.with_labels("notes.*", KINDS).unwrap().parse(basket(Value::Null)).is_err());
}

#[test]
fn labels_keep_the_dialect_and_the_checks() {
    let parser = Parser::<Assessed<String>>::new().check(|_, findings| findings.warn("", "seen"));
    for dialect in DIALECTS {
        let parser = parser.dialect(dialect).unwrap().with_labels("value", KINDS).unwrap();
        assert!(parser.schema().to_string().contains(r#""enum":["fruit","tool"]"#), "{dialect}");
        let reply = |value| json!({"reason": "r", "assessed": true, "value": value}).to_string();
        assert_eq!(parser.report(reply("tool")).unwrap().warnings().len(), 1);
        assert!(parser.parse(reply("toy")).is_err());
    }
}

#[test]
fn labels_that_cannot_apply_are_refused() {
    let parser = Parser::<Basket>::new();
    for (place, labels, cause) in [
        ("items.kind", &KINDS[..], "items.kind: the answer has no free text here"),
        ("items[]", &KINDS, "no free text"),
        ("gift.kind", &[], "no labels"),
        ("gift.kind", &[("a", ""), (" ", "")], "label 2 is blank"),
        ("gift.kind", &[("a", ""), ("a", "")], "\"a\" is given twice"),
    ] {
        let message = parser.with_labels(place, labels.iter().copied()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_fraction_given_as_text_is_shown_to_the_model_as_a_number() {
    let question = Question::new("And now?").example("Twelve and a half", &["12.5"]).unwrap();
    let conversation = Conversation::new(&Parser::<Vec<f64>>::new(), question).unwrap();
    assert_eq!(conversation.messages()[2].content(), "[12.5]");
}
