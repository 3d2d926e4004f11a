"""Tools from functions and models, called through an SDK or in text."""

import json
import pickle

import pytest
from pydantic import BaseModel, Field
from support import APIS, Booking, sender

from replyform import ReplyError, Tools

RAN = []


def read_file(path: str, json: bool = False, limit: int = 10) -> str:
    """Reads a file."""
    RAN.append(path)
    return f"{path} {json} {limit}"


@pytest.mark.parametrize("api", APIS)
def test_a_call_is_checked_and_runs_only_when_told(api, model):
    RAN.clear()
    tools = pickle.loads(pickle.dumps(Tools([read_file, Booking], provider=api)))
    model.says('{"path": "a.txt", "json": "true"}', tool="read_file")
    said = (
        {"input": "Go."}
        if api == "openai-responses"
        else {"messages": [{"role": "user", "content": "Go."}]}
    )
    (call,) = tools.parse(sender(api, model)(**said, **tools.request()))
    assert (call.name, call.id, call.value) == ("read_file", "t1", {"path": "a.txt", "json": True})
    assert not RAN and call.run() == "a.txt True 10"
    assert "Reads a file." in json.dumps(model.requests[0]["tools"])


def test_each_call_in_text_has_its_value_or_its_own_error():
    tools = Tools([read_file, Booking])
    calls = [
        ("Booking", {"guest": "Ada", "seats": 2}),
        ("Booking", {"guest": "Nobody", "seats": 2}),
        ("Booking", {"guest": "Bo", "seats": 2, "dog": True}),
        ("read_file", {"path": "a", "recursive": True}),
        ("delete_file", {"path": "a"}),
    ]
    text = "\n".join(
        f"<tool_call>{json.dumps({'name': n, 'arguments': a})}</tool_call>" for n, a in calls
    )
    sound, *faulty = tools.parse(text)
    assert sound.run() == Booking(guest="Ada", seats=2)
    assert [it.error.issues[0].code for it in faulty] == [
        "check",
        "unknown_field",
        "unknown_field",
        "label",
    ]
    with pytest.raises(ReplyError):
        faulty[0].run()
    assert tools.parse("No tool is needed.") == []
    assert "read_file" in tools.instructions and "argument_" not in tools.instructions


def call_of(tool, **arguments):
    written = json.dumps({"name": tool.__name__, "arguments": arguments})
    (call,) = Tools([tool]).parse(f"<tool_call>{written}</tool_call>")
    return call


def test_a_field_as_a_default_gives_its_rules_and_its_default():
    def repeat(word: str = Field(description="What to say"), times: int = Field(2, ge=1)):
        return word * times

    assert "What to say" in Tools([repeat]).instructions
    assert call_of(repeat, word="a").run() == "aa"
    assert call_of(repeat, word="a", times=0).error.issues[0].code == "range"
    assert call_of(repeat, times=1).error.issues[0].code == "missing_field"


class Plant(BaseModel):
    """Plants a tree."""

    branches: list["Plant"]


def test_a_tool_that_holds_itself_is_like_any_other():
    (offered,) = Tools([Plant], provider="anthropic").request()["tools"]
    assert offered["description"] == "Plants a tree."
    assert call_of(Plant, branches=[{"branches": []}]).value.branches == [Plant(branches=[])]
    assert call_of(Plant, branches=[], force=True).error.issues[0].code == "unknown_field"


@pytest.mark.parametrize("tool", [{"name": "wait"}, lambda days: days, lambda *days: days])
def test_what_cannot_be_a_tool_is_refused_at_once(tool):
    with pytest.raises(ReplyError, match="^schema"):
        Tools([tool])


TURN = """<think>The user wants a file.</think>Ich öffne sie.
<tool_call><function=read_file><parameter=path>ä.txt</parameter></function></tool_call>"""


def test_a_turn_has_calls_words_and_reasoning():
    turn = Tools([read_file]).read(TURN)
    assert [(call.name, call.value) for call in turn.calls] == [("read_file", {"path": "ä.txt"})]
    assert (turn.text, turn.reasoning) == ("Ich öffne sie.", "The user wants a file.")
    (cut,) = Tools([read_file]).parse(TURN, finish="length")
    assert cut.error.kind == "truncated"


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_a_turn_is_shown_as_it_arrives(size):
    tools = Tools([read_file])
    reader = tools.reader()
    events = [it for at in range(0, len(TURN), size) for it in reader.push(TURN[at : at + size])]
    events += reader.end_input()
    shown = {it.kind: "".join(e.text for e in events if e.kind == it.kind) for it in events}
    assert [(it.call, it.name) for it in events if it.kind == "call"] == [(0, "read_file")]
    assert json.loads(shown["arguments"]) == {"path": "ä.txt"}
    turn = reader.finish("stop")
    assert (shown["text"], shown["reasoning"]) == (turn.text, turn.reasoning)
    assert turn == tools.read(TURN)


def test_a_format_of_ones_own_is_read_and_pickled():
    own = {"call": ["[[run {name}]]", "[[end]]"], "argument": ["[[{key}=", "]]"]}
    tools = pickle.loads(pickle.dumps(Tools([read_file], formats=[own])))
    (call,) = tools.parse("[[run read_file]] [[path=a]] [[limit=3]] [[end]]")
    assert call.value == {"path": "a", "limit": 3}


def test_a_response_is_never_mistaken_for_text():
    response = {"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]}
    native = Tools([read_file], provider="openai-chat")
    assert native.read(response).text == "Hi"
    for misuse in (
        lambda: Tools([read_file]).read(response),
        lambda: native.read(response, finish="length"),
        native.reader,
    ):
        with pytest.raises(ReplyError, match="^input"):
            misuse()
