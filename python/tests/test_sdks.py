"""The loop that asks again, and tools, through the official SDKs."""

import asyncio
import json
import pickle

import anthropic
import openai
import pytest
from support import Booking, places

from replyform import Parser, ReplyError, Tools

APIS = ["openai-chat", "openai-responses", "anthropic"]
ADA = '{"guest": "Ada", "seats": 2}'


def sender(api, model, is_async=False):
    if api == "anthropic":
        make = anthropic.AsyncAnthropic if is_async else anthropic.Anthropic
        create = make(base_url=model.url, api_key="none", max_retries=0).messages.create
        return lambda **request: create(model="m", max_tokens=100, **request)
    make = openai.AsyncOpenAI if is_async else openai.OpenAI
    client = make(base_url=f"{model.url}/v1", api_key="none", max_retries=0)
    create = (
        client.responses.create if api == "openai-responses" else client.chat.completions.create
    )
    return lambda **request: create(model="m", **request)


def ask(api, model, **options):
    talk, send = Parser(Booking).conversation("Ada, for 2.", api=api, **options), sender(api, model)
    while not talk.done:
        talk.receive(send(**talk.request()))
    return talk


@pytest.mark.parametrize("mode", ["native", "tool", "prompt"])
@pytest.mark.parametrize("api", APIS)
def test_a_validators_message_goes_back_to_the_model(api, mode, model):
    tool = "Booking" if mode == "tool" else None
    model.says(ADA.replace("Ada", "Nobody"), tool=tool).says(ADA, tool=tool)
    talk = ask(api, model, mode=mode, instructions="Read the booking.")
    assert talk.value == Booking(guest="Ada", seats=2)
    assert [field.path for field in talk.report.doubt] == [("guest",), ("seats",)]
    first, second = map(json.dumps, model.requests)
    assert "Read the booking." in first and ("properties" in first) == (mode != "prompt")
    assert "that is not a guest's name" in second


@pytest.mark.parametrize("api", APIS)
def test_the_same_loop_is_async(api, model):
    async def run():
        talk, send = Parser(Booking).conversation("?", api=api), sender(api, model.says(ADA), True)
        while not talk.done:
            talk.receive(await send(**talk.request()))
        return talk.value

    assert asyncio.run(run()).guest == "Ada"


@pytest.mark.parametrize("api", APIS)
def test_a_cut_reply_gives_no_value_though_it_looks_whole(api, model):
    with pytest.raises(ReplyError, match="^truncated"):
        _ = ask(api, model.says(ADA, is_cut=True)).value


@pytest.mark.parametrize("api", APIS)
def test_the_model_is_never_forced_to_state_a_value(api, model):
    with pytest.raises(ReplyError) as caught:
        _ = ask(api, model.says('{"guest": "Ada", "seats": null}')).value
    assert places(caught.value) == [(("seats",), "not_stated")]
    (request,) = map(json.dumps, model.requests)
    assert '"maximum"' not in request and '"null"' in request


def test_a_conversation_says_when_it_is_misused(model):
    talk = Parser(Booking).conversation(
        "?", api="anthropic", history=[{"role": "user", "content": "Hi"}]
    )
    assert "Hi" in json.dumps(talk.request())
    for misuse in (lambda: talk.value, lambda: talk.receive(7), lambda: talk.receive("<html>")):
        with pytest.raises(ReplyError):
            misuse()
    assert not talk.done
    with pytest.raises(ReplyError, match="has ended"):
        ask("anthropic", model.says(ADA)).request()


RAN = []


def read_file(path: str, json: bool = False, limit: int = 10) -> str:
    """Reads a file."""
    RAN.append(path)
    return f"{path} {json} {limit}"


@pytest.mark.parametrize("api", APIS)
def test_a_call_is_checked_and_runs_only_when_told(api, model):
    RAN.clear()
    tools = pickle.loads(pickle.dumps(Tools([read_file, Booking], api=api)))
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
