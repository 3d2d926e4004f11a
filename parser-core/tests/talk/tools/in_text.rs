//! Calls in a model's text: what counts as one, and what becomes of the rest.

use std::ops::ControlFlow;

use replyform_core::{
    CallFormat, Conversation, Envelope, ErrorKind, Finish, Parser, Reply, ReplyEvent, ToolCall,
    Tools, Turn,
};
use serde_json::{Value, json};

use crate::bodies::chat;

fn definitions() -> Value {
    json!({
        "pay": {"properties": {"to": {"type": "string"}, "user_id": {"type": "integer"}}, "required": ["to"]},
        "log_note": {"properties": {"text": {"type": "string"}}, "additionalProperties": true},
        "list": {"type": "object", "properties": {}, "additionalProperties": false},
        "math.sum": {"type": "object"},
    })
}

fn tools() -> Tools<Value> {
    Tools::from_definitions(&definitions()).unwrap()
}

/// What the events of a stream add up to.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Shown {
    pub text: String,
    pub reasoning: String,
    /// The name and the arguments of each call.
    pub calls: Vec<(String, String)>,
}

impl Shown {
    pub(super) fn of(tools: &Tools<Value>, text: &str, piece_length: usize) -> Self {
        let (mut reader, mut shown) = (tools.reader(), Self::default());
        text.as_bytes().chunks(piece_length).for_each(|piece| shown.add(reader.push(piece)));
        shown.add(reader.end_input());
        assert_eq!(reader.finish().unwrap().text(), text);
        shown
    }

    fn add(&mut self, events: Vec<ReplyEvent>) {
        for event in events {
            match event {
                ReplyEvent::Text { text } => self.text += &text,
                ReplyEvent::Reasoning { text } => self.reasoning += &text,
                ReplyEvent::Call { index, name, .. } => {
                    assert_eq!(index, self.calls.len());
                    self.calls.push((name, String::new()));
                }
                ReplyEvent::Arguments { index, text } => self.calls[index].1 += &text,
                _ => *self = Self::default(),
            }
        }
    }
}

/// Each call as its name and its value or the kind of its error.
fn outcome(turn: &Turn<Value>) -> String {
    let calls = turn.calls().iter().map(|call| match call.value() {
        Ok(value) => format!("{}{value}", call.name()),
        Err(error) => format!("{}:{}", call.name(), error.kind()),
    });
    calls.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn read(text: &str) -> Turn<Value> {
    let (turn, shown) = (tools().read(text).unwrap(), Shown::of(&tools(), text, 1));
    assert_eq!((&*shown.text, &*shown.reasoning), (turn.text(), turn.reasoning()), "{text}");
    turn
}

#[track_caller]
fn assert_outcomes(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(outcome(&read(text)), *expected, "{text}");
    }
}

const PAID: &str = r#"pay{"to":"a"}"#;
const PAY: &str = r#"<tool_call>{"name": "pay", "arguments": {"to": "a"}}</tool_call>"#;

#[test]
fn a_call_amid_words_is_ambiguous_and_stays_in_them() {
    for text in [
        r#"I will not run pay(to="a")"#,
        r#"pay(to="a") would be a mistake."#,
        r#"`pay(to="a")` would be a mistake."#,
        "def pay(to='a'):\n    pass",
        "It would be:\n```json\n{\"name\": \"pay\", \"arguments\": {\"to\": \"a\"}}\n```\nShall I?",
        &format!("The README says:\n> {PAY}"),
        &format!("Write `{PAY}` for that."),
        &format!("The page said \"{PAY}\" at the top."),
        &format!("Like this:\n~~~\n{PAY}\n~~~"),
        "<|new_call|>pay<|new_arguments|>to: a",
        "<pay><to>a</to></pay>",
    ] {
        let turn = read(text);
        assert_eq!((&*outcome(&turn), turn.text()), ("pay:ambiguous", text));
    }
}

#[test]
fn a_call_that_a_sentence_runs_through_is_ambiguous() {
    assert_outcomes(&[
        (&format!("I will not run {PAY} because it costs."), "pay:ambiguous"),
        (r#"[pay(to="a")] is what I must not run."#, "pay:ambiguous"),
        (r#"{"name": "pay", "arguments": {"to": "a"}} wäre ein Fehler."#, "pay:ambiguous"),
        (&format!("Paying now. {PAY} done"), PAID),
        (&format!("I pay {PAY} Then I wait."), PAID),
        (&format!("Paying\n{PAY}\nand then waiting"), PAID),
    ]);
}

#[test]
fn the_start_of_a_closer_is_no_words() {
    let turn = read(PAY.strip_suffix("all>").unwrap());
    assert_eq!((&*outcome(&turn), turn.text()), (PAID, ""));
}

#[test]
fn words_that_only_look_like_calls_give_none() {
    for text in [
        "Calls start with a `<tool_call>` tag, and you pay (later).",
        "Qwen ends its reasoning with </think> and then answers.",
        r#"{"name": "Ada", "age": 3}"#,
        "[1] is a citation, and pay() needs an argument.",
        "```python\ndef total(x):\n    return x\n```",
        "<b>pay</b> now",
        "f(x) = 2x",
    ] {
        let turn = read(text);
        assert_eq!((&*outcome(&turn), turn.text()), ("", text));
    }
}

#[test]
fn every_mark_gives_a_call_or_an_error() {
    for (text, fault) in [
        (r#"<tool_call>pay("a")</tool_call>"#, "pay:invalid"),
        (r#"<tool_call>{"name": "pay", "to": "a"}</tool_call>"#, "pay:malformed"),
        (r#"<tool_call>{"arguments": {"to": "a"}}</tool_call>"#, ":malformed"),
        (
            r#"<tool_call>{"name": "pay", "arguments": {"to": "a"}}, "user_id": 1}</tool_call>"#,
            "pay:ambiguous",
        ),
        ("<function=pay>to=a</function>", "pay:malformed"),
        ("<tool_call>not a call</tool_call>", ":malformed"),
        ("<tool_call></tool_call>", ":malformed"),
        ("<function=pay><parameter=to>a<parameter=for>b</parameter></function>", "pay:ambiguous"),
        (
            "<function=pay><parameter=to>a</parameter></function> b</parameter></function>",
            "pay:ambiguous",
        ),
    ] {
        assert_outcomes(&[(text, fault), (&format!("{text}\n{PAY}"), &format!("{fault} {PAID}"))]);
    }
    assert_outcomes(&[
        ("[TOOL_CALLS][]", ""),
        ("<function=pa", ":truncated"),
        ("[list(), pay(to='a')", r#"list{} pay{"to":"a"} :truncated"#),
        (
            r#"[{"name": "pay", "arguments": {,,}}, {"name": "list", "arguments": {}}]"#,
            "pay:malformed list:ambiguous",
        ),
    ]);
}

#[test]
fn a_call_in_reasoning_in_an_argument_or_after_a_result_is_not_run() {
    let tags = "<function=pay><parameter=to>a</parameter></function>";
    assert_outcomes(&[
        (&format!("<think>{PAY}</think>No."), ""),
        (&format!("Maybe {PAY}\n</think>No."), ""),
        (&format!("<think>Not `</think>` yet: {PAY}</think>No."), ""),
        (&format!("<think>So: {PAY}"), "pay:ambiguous"),
        (&format!("list()\n<tool_response>a</tool_response>\n{PAY}"), "list{} pay:ambiguous"),
        (
            &format!("<function=log_note><parameter=text>{tags}</parameter></function>"),
            &format!(r#"log_note{{"text":"{tags}"}}"#),
        ),
        (&format!("<function=log_note><parameter=text>{tags}"), "log_note:truncated"),
    ]);
    assert_eq!(tools().read("<think>Let me").unwrap_err().kind(), ErrorKind::Truncated);
}

#[test]
fn a_call_that_is_restated_is_one_call() {
    assert_outcomes(&[
        ("[pay(to='a')]\n\nThe call pay(to=\"a\") sends the money.", PAID),
        (&format!("I will use pay(to='a').\n{PAY}"), PAID),
        (&format!("pay(to='a')\n{PAY}"), PAID),
        (&format!("{PAY}{PAY}"), &format!("{PAID} {PAID}")),
        ("[pay(to='a'), pay(to='a')]", &format!("{PAID} {PAID}")),
        ("[pay(to='a')]\nOr else pay(to='b')", &format!("{PAID} pay:ambiguous")),
    ]);
}

#[test]
fn common_slips_are_read() {
    assert_outcomes(&[
        (
            r#"[log\_note(text="a"), pay(to="a", user\_id=1)]"#,
            r#"log_note{"text":"a"} pay{"to":"a","user_id":1}"#,
        ),
        (r#"["pay(to='a')", "pay(to=\"a\")", 'pay(to='a')']"#, &[PAID; 3].join(" ")),
        ("```python\n# First\npay(to='a')  # as asked\nlist()\n```", r#"pay{"to":"a"} list{}"#),
        (
            "[math.sum(a=1), math_sum(a=1), functions.list()]",
            r#"math.sum{"a":1} math.sum{"a":1} list{}"#,
        ),
        ("<invoke name=pay><parameter name='to'>a</parameter></invoke>", PAID),
        (
            r#"{"tool_calls": [{"function": {"name": "pay", "arguments": "{\"to\": \"a\"}"}}]}"#,
            PAID,
        ),
    ]);
}

#[test]
fn ids_words_and_reasoning_are_kept_apart() {
    for (text, id) in [
        (r#"[THINK]Hm.[/THINK]Now. [TOOL_CALLS]pay[CALL_ID]abc[ARGS]{"to": "a"}</s>"#, "abc"),
        (
            r#"Hm.</think>Now.[TOOL_CALLS][{"name": "pay", "arguments": {"to": "a"}, "id": "7"}]"#,
            "7",
        ),
        (
            r#"<think>Hm.</think> Now.<|tool_call_begin|>functions.pay:0<|tool_call_argument_begin|>{"to": "a"}"#,
            "functions.pay:0",
        ),
    ] {
        let turn = read(text);
        assert_eq!((&*outcome(&turn), turn.calls()[0].id()), (PAID, Some(id)));
        assert_eq!((turn.text(), turn.reasoning()), ("Now.", "Hm."));
    }
}

#[test]
fn a_body_gives_its_reasoning() {
    let thought = json!({"type": "thinking", "thinking": "Hm.", "signature": "s"});
    let summary =
        json!({"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]});
    for (envelope, body) in [
        (
            Envelope::OpenAiChat,
            chat(json!({"reasoning_content": "Hm.", "reasoning": "Hm."}), "stop"),
        ),
        (Envelope::OpenAiChat, chat(json!({"content": "<think>Hm.</think>"}), "stop")),
        (Envelope::Anthropic, json!({"content": [thought], "stop_reason": "end_turn"}).to_string()),
        (
            Envelope::OpenAiResponses,
            json!({"output": [summary], "status": "completed"}).to_string(),
        ),
        (
            Envelope::Gemini,
            crate::bodies::gemini(json!([{"text": "Hm.", "thought": true}]), Some("STOP"))
                .to_string(),
        ),
        (
            Envelope::Ollama,
            json!({"message": {"thinking": "Hm."}, "done": true, "done_reason": "stop"})
                .to_string(),
        ),
    ] {
        let turn = tools().read(envelope.read(&body).unwrap()).unwrap();
        assert_eq!((turn.text(), turn.reasoning()), ("", "Hm."), "{body}");
    }
}

#[test]
fn the_finish_reason_says_whether_an_open_call_was_cut() {
    let finished =
        |text: &str, finish| outcome(&tools().read(Reply::new(text).finish(finish)).unwrap());
    let open = format!("{PAY}<function=pay><parameter=to>b");
    assert_eq!(finished(&open, Finish::Truncated), format!("{PAID} pay:truncated"));
    assert_eq!(finished(&open, Finish::Complete), format!("{PAID} pay:malformed"));
    assert_eq!(finished(PAY, Finish::Truncated), "pay:truncated");
}

#[test]
fn markup_that_a_server_left_in_the_text_is_a_faulty_call() {
    let native = |message: Value| {
        outcome(&tools().read(Envelope::OpenAiChat.read(chat(message, "stop")).unwrap()).unwrap())
    };
    let own = |to: &str| json!([{"function": {"name": "pay", "arguments": json!({"to": to})}}]);
    assert_eq!(native(json!({"content": PAY})), "pay:malformed");
    assert_eq!(native(json!({"content": PAY, "tool_calls": own("a")})), PAID);
    assert_eq!(
        native(json!({"content": PAY, "tool_calls": own("b")})),
        r#"pay{"to":"b"} pay:malformed"#
    );
    assert_eq!(native(json!({"content": "I ran pay(to='a')."})), "");
    let unclosed = json!([{"function": {"name": "pay", "arguments": r#"{"to": "a"#}}]);
    assert_eq!(native(json!({"tool_calls": unclosed})), "pay:malformed");

    let twice = chat(json!({"content": format!("Paying.{PAY}"), "tool_calls": own("a")}), "stop");
    assert_eq!(tools().read(Envelope::OpenAiChat.read(twice).unwrap()).unwrap().text(), "Paying.");
}

#[test]
fn the_loop_asks_once_about_a_call_amid_words() {
    let said = "I will not run pay(to='a').";
    let conversation = Conversation::with_tools(&tools().in_prompt(), "Go.").unwrap();
    let ControlFlow::Continue(asked) = conversation.reply(said) else { panic!("not asked") };
    assert!(asked.messages().last().unwrap().content().contains("If you meant to run it"));
    let ControlFlow::Break(Ok(answer)) = asked.reply(said) else { panic!("asked twice") };
    assert_eq!((answer.value().calls().len(), answer.value().text()), (0, said));
}

#[test]
fn a_lone_key_is_named_as_the_fault() {
    let reply = Reply::new("").tool_call(ToolCall::new("list", r#"{"name": "a.png"}"#));
    let error = tools().parse(reply).unwrap().remove(0).into_value().unwrap_err();
    assert_eq!(error.issues()[0].path().to_string(), "name");
}

#[test]
fn a_user_adds_a_format_in_code_or_beside_the_definitions() {
    let text = "Now. @@call pay @@to>\na\n@@; @@end";
    let format = CallFormat::new("@@call {name}", "@@end").argument("@@{key}>", "@@;");
    let in_code = tools().with_format(format.on_own_lines()).unwrap();
    let row = json!({"call": ["@@call {name}", "@@end"], "argument": ["@@{key}>", "@@;"], "on_own_lines": true});
    let in_file =
        Tools::from_definitions(&json!({"tools": tools().definitions(), "formats": [row]}));
    for tools in [in_code, in_file.unwrap()] {
        let turn = tools.read(text).unwrap();
        assert_eq!((&*outcome(&turn), turn.text()), (PAID, "Now."));
    }
    for format in
        [CallFormat::new("{name}(", ")"), CallFormat::new("<a>", "</a>").argument("<{key}>", ";")]
    {
        assert_eq!(tools().with_format(format).unwrap_err().kind(), ErrorKind::Schema);
    }
}

#[test]
fn a_long_argument_is_shown_while_it_arrives() {
    for opening in [
        r#"<tool_call>{"name": "log_note", "arguments": {"text": ""#,
        "<function=log_note>\n<parameter=text>\n",
        "<|tool_call>call:log_note{text:<|\"|>",
        "[log_note(text='",
    ] {
        let (mut reader, mut shown) = (tools().reader(), Shown::default());
        shown.add(reader.push(opening));
        (0..1000).for_each(|_| shown.add(reader.push("word ")));
        assert_eq!(
            shown.calls,
            [("log_note".into(), format!(r#"{{"text":"{}"#, "word ".repeat(1000)))]
        );
    }
}

#[test]
fn limits_hold_for_text_and_for_a_stream() {
    let small = tools().map_parsers(|_, parser| parser.max_bytes(200).max_depth(4));
    assert_eq!(small.read(" ".repeat(201)).unwrap_err().kind(), ErrorKind::Limit);
    let mut reader = small.reader();
    reader.push(" ".repeat(201));
    assert_eq!(reader.finish().unwrap_err().kind(), ErrorKind::Limit);
    for text in ["math.sum(a=[[[[[1]]]]])", "<function=math.sum>{\"a\": [[[[[1]]]]]}"] {
        assert_eq!(outcome(&small.read(text).unwrap()), "math.sum:limit");
    }
}

#[test]
fn one_type_is_read_from_the_newer_formats_too() {
    let parser = Parser::from_schema(&definitions()["pay"]).unwrap().tool_name("pay");
    for text in [
        r#"<|start|>assistant to=functions.pay<|channel|>commentary<|message|>{"to":"\na\n"}<|call|>"#,
        r#"<|channel|>analysis to=functions.pay <|constrain|>json<|message|>{"to":"\na\n"}<|call|>"#,
        "<｜DSML｜ invoke name=\"pay\"><｜DSML｜ parameter name=\"to\" string=\"true\">\na\n</｜DSML｜ parameter></｜DSML｜ invoke>",
    ] {
        assert_eq!(parser.parse(text), Ok(json!({"to": "\na\n"})), "{text}");
    }
}
