//! Generated calls in every format, amid words and reasoning: whole, streamed, cut and damaged.

use std::ops::Range;

use replyform_core::Tools;
use serde_json::{Value, json};

use super::in_text::Shown;

const M3: &str = "]<]minimax[>[";

/// How a call's arguments are written.
#[derive(Clone, Copy)]
enum Arguments {
    Json,
    Python,
    /// Keys are bare, and strings stand between this token.
    Quoted(&'static str),
    /// Each is this, with `KEY`, `VALUE`, and `TYPE` or `IS_TEXT`.
    Each(&'static str),
    Nested,
}
use Arguments::{Each, Json, Nested, Python, Quoted};

/// What opens the calls, one call, what parts two, and what closes them.
type Format = ([&'static str; 4], Arguments);

const HERMES: &str = r#"{"name": "NAME", "arguments": ARGS}"#;
const PAIR: Arguments = Each("<arg_key>KEY</arg_key>\n<arg_value>VALUE</arg_value>\n");

/// Written as the models' chat templates write them. The first two have no mark.
#[rustfmt::skip]
const FORMATS: &[Format] = &[
    (["[", "NAME(ARGS)", ", ", "]"], Python),
    (["", r#"{"name": "NAME", "parameters": ARGS}"#, "; ", ""], Json),
    (["<tool_call>\n", HERMES, "\n</tool_call>\n<tool_call>\n", "\n</tool_call>"], Json),
    (["<tool_calls>[", HERMES, ", ", "]</tool_calls>"], Json),
    (["<function_call> ", HERMES, "\n<function_call> ", ""], Json),
    (["<|tool_call|>[", HERMES, ", ", "]"], Json),
    (["functools[", HERMES, ", ", "]"], Json),
    (["<|python_tag|>", HERMES, ";", "<|eom_id|>"], Json),
    (["<TOOLCALL>[", HERMES, ", ", "]</TOOLCALL>"], Json),
    (["<longcat_tool_call>", HERMES, "</longcat_tool_call><longcat_tool_call>", "</longcat_tool_call>"], Json),
    (["<|action_start|><|plugin|>", HERMES, "<|action_end|><|action_start|><|plugin|>", "<|action_end|>"], Json),
    (["<|function_call|>", HERMES, "<|message_sep|>\n\nfunction call<|role_sep|>\n", "</s>"], Json),
    (["[TOOL_CALLS][", r#"{"arguments": ARGS, "name": "NAME", "id": "abcdefgh0"}"#, ", ", "]"], Json),
    (["", "[TOOL_CALLS]NAME[ARGS]ARGS", "", ""], Json),
    (["", "[TOOL_CALLS]NAME[CALL_ID]abcdefgh0[ARGS]ARGS", "", ""], Json),
    (["", "<function=NAME>ARGS</function>", "", ""], Json),
    (["", ">>>NAME\nARGS", "", ""], Json),
    (["", "Action: NAME\nAction Input: ARGS", "\n", ""], Json),
    (["", "<|message_model|>NAME<|content_invoke_tool_json|>{\"name\":\"NAME\",\"args\":ARGS}<|end_message|>", "", ""], Json),
    (["<|tools_prefix|>[", r#"{"NAME": ARGS}"#, ", ", "]<|tools_suffix|>"], Json),
    (["<|START_ACTION|>[\n", r#"{"tool_call_id": "0", "tool_name": "NAME", "parameters": ARGS}"#, ",\n", "\n]<|END_ACTION|>"], Json),
    (["<|tool_calls|>", "<|tool_call:begin|>a1<|tool_call:name|>NAME<|tool_call:args|>ARGS<|tool_call:end|>", "", "<|calls|>"], Json),
    (["", "<|start|>assistant to=functions.NAME<|channel|>commentary json<|message|>ARGS<|call|>", "", ""], Json),
    (["", "<|channel|>analysis to=functions.NAME <|constrain|>json<|message|>ARGS<|call|>", "<|start|>assistant", ""], Json),
    (["<｜tool▁calls▁begin｜>", "<｜tool▁call▁begin｜>function<｜tool▁sep｜>NAME\n```json\nARGS\n```<｜tool▁call▁end｜>", "\n", "<｜tool▁calls▁end｜>"], Json),
    (["<｜tool▁calls▁begin｜>", "<｜tool▁call▁begin｜>NAME<｜tool▁sep｜>ARGS<｜tool▁call▁end｜>", "", "<｜tool▁calls▁end｜>"], Json),
    (["<|tool_calls_section_begin|>", "<|tool_call_begin|>functions.NAME:0<|tool_call_argument_begin|>ARGS<|tool_call_end|>", "", "<|tool_calls_section_end|>"], Json),
    (["", "<use_mcp_tool>\n<server_name>s</server_name>\n<tool_name>NAME</tool_name>\n<arguments>\nARGS\n</arguments>\n</use_mcp_tool>", "\n", ""], Json),
    (["<|tool_call_start|>[", "NAME(ARGS)", ", ", "]<|tool_call_end|>"], Python),
    (["<|python_start|>[", "NAME(ARGS)", ",", "]<|python_end|>"], Python),
    (["<function_calls>", "NAME(ARGS)", "\n", "</function_calls>"], Python),
    (["", "<|tool_call>call:NAMEARGS<tool_call|>", "", ""], Quoted("<|\"|>")),
    (["", "<start_function_call>call:NAMEARGS<end_function_call>", "", ""], Quoted("<escape>")),
    (["", "<tool_call>\n<function=NAME>\nARGS</function>\n</tool_call>", "\n", ""], Each("<parameter=KEY>\nVALUE\n</parameter>\n")),
    (["", "<tool_call>NAME\nARGS</tool_call>", "\n", ""], PAIR),
    (["<tool_calls>\n", "<tool_call>NAME<tool_sep>\nARGS</tool_call>", "\n", "\n</tool_calls>"], PAIR),
    (["<ifm|tool_calls>", "<ifm|tool_call>NAME\nARGS</ifm|tool_call>", "", "</ifm|tool_calls>"], Each("<ifm|arg_key>KEY</ifm|arg_key><ifm|arg_type>TYPE</ifm|arg_type><ifm|arg_value>VALUE</ifm|arg_value>")),
    (["", "<tool_call:6a>NAMEARGS</tool_call:6a>", "", ""], Each("<arg_key:6a>KEY</arg_key:6a><arg_value:6a>VALUE</arg_value:6a>")),
    (["<minimax:tool_call>\n", "<invoke name=\"NAME\">\nARGS</invoke>", "\n", "\n</minimax:tool_call>"], Each("<parameter name=\"KEY\">VALUE</parameter>\n")),
    (["<｜DSML｜tool_calls>\n", "<｜DSML｜invoke name=\"NAME\">\nARGS</｜DSML｜invoke>", "\n", "\n</｜DSML｜tool_calls>"], Each("<｜DSML｜parameter name=\"KEY\" string=\"IS_TEXT\">VALUE</｜DSML｜parameter>\n")),
    (["<｜DSML｜ calls>\n", "<｜DSML｜ invoke name=\"NAME\">\nARGS</｜DSML｜ invoke>", "\n", "\n</｜DSML｜ calls>"], Each("<｜DSML｜ parameter name=\"KEY\" string=\"IS_TEXT\">VALUE</｜DSML｜ parameter>\n")),
    (["<｜tool_calls_begin｜>", "<｜tool_call_begin｜>function<｜tool_sep｜><steptml:invoke name=\"NAME\">ARGS</steptml:invoke><｜tool_call_end｜>", "", "<｜tool_calls_end｜>"], Each("<steptml:parameter name=\"KEY\">VALUE</steptml:parameter>")),
    (["", "<|start|>assistant to=NAME<|message|><atem:function_calls>\n<atem:invoke name=\"NAME\">\nARGS</atem:invoke>\n</atem:function_calls>", "<|eom|>", ""], Each("<atem:parameter name=\"KEY\">VALUE</atem:parameter>\n")),
    (["", "<function name=\"NAME\">ARGS</function>", "\n", ""], Each("<param name=\"KEY\"><![CDATA[VALUE]]></param>")),
    (["<|open|>tools<|sep|>", "<|open|>call tool=\"NAME\" index=\"1\"<|sep|>ARGS<|close|>call<|sep|>", "", "<|close|>tools<|sep|>"], Each("<|open|>argument key=\"KEY\" type=\"TYPE\"<|sep|>VALUE<|close|>argument<|sep|>")),
    (["]<]minimax[>[<tool_call>\n", "]<]minimax[>[<invoke name=\"NAME\">ARGS]<]minimax[>[</invoke>", "\n", "\n]<]minimax[>[</tool_call>"], Nested),
];

const REASONING: &[[&str; 2]] = &[
    ["<think>", "</think>"],
    ["[THINK]", "[/THINK]"],
    ["<|channel>thought\n", "<channel|>"],
    ["<|channel|>analysis<|message|>", "<|end|>"],
    ["<|open|>think<|sep|>", "<|close|>think<|sep|>"],
];
const THOUGHTS: &[&str] = &["a < b, so", "Try <tool_call>list_files</tool_call>?", "考え\n\n中"];
const WORDS: &[&str] = &["", "On it.", "See [1] & `a.rs`:\n\n- x > 1", "好的。"];
const TEXTS: &[&str] = &[
    "a.txt",
    "42",
    " padded ",
    "two\n\nlines",
    "say \"hi\", it's",
    "<b>&amp;</b>",
    "{\"a\": [1]}",
    "back\\slash",
    "é😀",
    "```\nx\n```",
    "</think> <tool_call>",
    "list_files()",
];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())]
    }

    fn call(&mut self) -> (&'static str, Value) {
        let (text, other) = (self.pick(TEXTS), self.pick(TEXTS));
        match self.below(5) {
            0 => ("list_files", json!({})),
            1 => ("tag", json!({"names": [text, other], "limit": self.below(1000)})),
            2 => ("tag", json!({"names": [], "at": {"line": -3, "is_last": true}})),
            _ => ("write_file", json!({"path": other, "content": format!("{text}{other}")})),
        }
    }
}

fn tools() -> Tools<Value> {
    let [text, integer] = ["string", "integer"].map(|it| json!({"type": it}));
    let at =
        json!({"type": "object", "properties": {"line": integer, "is_last": {"type": "boolean"}}});
    let names = json!({"type": "array", "items": text});
    Tools::from_definitions(&json!({
        "list_files": {"type": "object", "properties": {}},
        "tag": {"properties": {"names": names, "limit": integer, "at": at}, "required": ["names"]},
        "write_file": {"properties": {"path": text, "content": text}, "required": ["path", "content"]},
    }))
    .unwrap()
}

fn written(value: &Value, style: Arguments, is_outermost: bool) -> String {
    let inner = |value| written(value, style, false);
    let members = |write: &dyn Fn(&str, &Value) -> String, joint| {
        let members = value.as_object().unwrap().iter().map(|(key, value)| write(key, value));
        members.collect::<Vec<_>>().join(joint)
    };
    let element = |key: &str, value: &Value| {
        format!("{M3}<{key}>{}{M3}</{key}>", written(value, Nested, false))
    };
    match (style, value) {
        (Python, _) if is_outermost => members(&|key, value| format!("{key}={value}"), ", "),
        (Quoted(quote), Value::String(text)) => format!("{quote}{text}{quote}"),
        (Quoted(_), Value::Array(all)) => {
            format!("[{}]", Vec::from_iter(all.iter().map(inner)).join(","))
        }
        (Quoted(_), Value::Object(_)) => {
            format!(
                "{{{}}}",
                members(&|key, value| format!("{key}:{}", written(value, style, false)), ",")
            )
        }
        (Each(_) | Nested, Value::String(text)) => text.clone(),
        (Each(template), _) if is_outermost => members(
            &|key, value| {
                let kind = if value.is_string() { "string" } else { "object" };
                let typed = template
                    .replace("TYPE", kind)
                    .replace("IS_TEXT", &value.is_string().to_string());
                typed.replace("KEY", key).replace("VALUE", &written(value, style, false))
            },
            "",
        ),
        (Nested, Value::Array(all)) => all.iter().map(|item| element("item", item)).collect(),
        (Nested, Value::Object(_)) => members(&element, ""),
        _ => value.to_string(),
    }
}

struct Case {
    reply: String,
    calls: Vec<(String, Value)>,
    /// Where each call is written. In a format with no special token only the name shows that
    /// it is a call, so there it is the part after the name.
    spans: Vec<Range<usize>>,
    text: String,
    reasoning: &'static str,
}

fn cases(seeds: Range<u64>) -> impl Iterator<Item = (Case, Random)> {
    let seeds = seeds.flat_map(|seed| (0..FORMATS.len()).map(move |format| (seed, format)));
    seeds.map(|(seed, index)| {
        let mut random = Random(seed << 8 | index as u64);
        let (([first, template, joint, last], style), is_bare) = (FORMATS[index], index < 2);
        let ([opener, closer], thought) = (random.pick(REASONING), random.pick(THOUGHTS));
        let reasoning = random.pick(&["", thought]);
        let mut reply =
            if reasoning.is_empty() { String::new() } else { [opener, reasoning, closer].concat() };
        let (before, after) = (if is_bare { "" } else { random.pick(WORDS) }, random.pick(WORDS));
        reply.extend([before, "\n", first]);
        let (mut calls, mut spans) = (Vec::new(), Vec::new());
        for at in 0..1 + random.below(3) {
            let (name, arguments) = random.call();
            reply += if at > 0 { joint } else { "" };
            let (head, tail) = template.rsplit_once("ARGS").unwrap();
            let has_token = !is_bare && [first, head].iter().any(|it| it.contains(['<', '[']));
            let after_name = head.find("NAME").map_or(0, |at| at + name.len() + 1);
            let start = reply.len() + if has_token { 0 } else { after_name };
            reply.extend([head.replace("NAME", name), written(&arguments, style, true)]);
            reply += &tail.replace("NAME", name);
            spans.push(start..reply.len());
            calls.push((name.to_owned(), arguments));
        }
        reply.extend([last, "\n", after]);
        let text = format!("{before}\n{after}").trim().to_owned();
        (Case { reply, calls, spans, text, reasoning }, random)
    })
}

/// The sound calls, and whether there is any fault.
fn sound(tools: &Tools<Value>, reply: &str) -> (Vec<(String, Value)>, bool) {
    let Ok(calls) = tools.parse(reply) else { return (Vec::new(), true) };
    let sound =
        calls.iter().filter_map(|it| Some((it.name().to_owned(), it.value().ok()?.clone())));
    (sound.collect(), calls.iter().any(|call| call.value().is_err()))
}

#[test]
fn the_whole_gives_the_calls_back_and_a_stream_agrees() {
    let tools = tools();
    for (Case { reply, calls, text, reasoning, .. }, mut random) in cases(0..10) {
        assert_eq!(sound(&tools, &reply), (calls.clone(), false), "{reply}");
        let turn = tools.read(&reply).unwrap();
        assert_eq!((turn.text(), turn.reasoning()), (&*text, reasoning), "{reply}");
        for piece_length in [1, 2 + random.below(20), reply.len()] {
            let shown = Shown::of(&tools, &reply, piece_length);
            assert_eq!((&*shown.text, &*shown.reasoning), (&*text, reasoning), "{reply}");
            let parsed =
                |(name, json): (_, String)| (name, serde_json::from_str(&json).expect(&reply));
            assert_eq!(Vec::from_iter(shown.calls.into_iter().map(parsed)), calls, "{reply}");
        }
    }
}

#[test]
fn no_prefix_gives_another_call() {
    let tools = tools();
    for (Case { reply, calls, spans, .. }, _) in cases(0..2) {
        for (end, _) in reply.char_indices() {
            let (found, has_fault) = sound(&tools, &reply[..end]);
            assert!(calls.starts_with(&found), "{found:?} from {}", &reply[..end]);
            let whole = spans.iter().filter(|span| span.end <= end).count();
            assert!(found.len() >= whole || has_fault, "{found:?} from {}", &reply[..end]);
        }
    }
}

#[test]
fn a_damaged_call_never_vanishes() {
    let (tools, mut failures) = (tools(), Vec::new());
    for (Case { reply, calls, spans, .. }, mut random) in cases(2..4) {
        let span = spans[random.below(spans.len())].clone();
        for (at, c) in reply.char_indices().filter(|(at, _)| span.contains(at)) {
            let in_its_place = random.pick(&["", "", "x", " ", "\"", "<", "}"]);
            let damaged = [&reply[..at], in_its_place, &reply[at + c.len_utf8()..]].concat();
            let (found, has_fault) = sound(&tools, &damaged);
            let others = found.iter().filter(|call| !calls.contains(call)).count();
            if others > 1 || !(has_fault || found.len() == calls.len()) {
                failures.push(damaged);
                break;
            }
            if random.below(8) == 0 {
                let [piecemeal, whole] =
                    [1, damaged.len()].map(|it| Shown::of(&tools, &damaged, it));
                assert_eq!(
                    (piecemeal.text, piecemeal.calls.len()),
                    (whole.text, whole.calls.len()),
                    "{damaged}"
                );
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
