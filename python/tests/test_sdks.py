"""The loop that asks again, through the official SDKs."""

import asyncio
import json
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel
from support import APIS, Booking, places, sender

from replyform import Composed, Forced, Parser, ReplyError

ADA = '{"guest": "Ada", "seats": 2}'


def ask(api, model, target=Booking, **options):
    talk, send = (
        Parser(target).conversation("Ada, for 2.", provider=api, **options),
        sender(api, model),
    )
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
    assert talk.changed == [("guest",)]
    first, second = map(json.dumps, model.requests)
    assert "Read the booking." in first and ("properties" in first) == (mode != "prompt")
    assert "that is not a guest's name" in second


@pytest.mark.parametrize("api", APIS)
def test_the_same_loop_is_async(api, model):
    async def run():
        talk, send = (
            Parser(Booking).conversation("?", provider=api),
            sender(api, model.says(ADA), True),
        )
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
    assert places(caught.value) == [(("seats",), "not_stated")] and caught.value.is_not_stated
    (request,) = map(json.dumps, model.requests)
    assert '"maximum"' not in request and '"null"' in request


@pytest.mark.parametrize("api", ["openai-chat", "openai-responses"])
def test_json_mode_sends_no_schema(api, model):
    talk = ask(api, model.says(ADA), mode="json")
    assert (talk.value.seats, talk.changed) == (2, [])
    (request,) = map(json.dumps, model.requests)
    assert "json_object" in request and "properties" not in request


@pytest.mark.parametrize("provider", ["groq", "llamacpp", "ollama", "openrouter", "vllm"])
def test_the_request_for_a_compatible_server_suits_openais_sdk(provider, model):
    assert ask(provider, model.says(ADA)).value.guest == "Ada"


def test_a_forced_choice_has_no_way_out(model):
    choice = Literal["same", "other"]
    with pytest.raises(ReplyError) as caught:
        _ = ask("openai-chat", model.says('{"value": null}'), choice).value
    assert caught.value.is_not_stated
    model.says('{"value": null}').says('{"value": "same"}')
    assert ask("openai-chat", model, Annotated[choice, Forced]).value == "same"
    assert ["null" in json.dumps(it) for it in model.requests[:2]] == [True, False]


def test_a_composed_field_is_not_sought_in_the_input(model):
    class Note(BaseModel):
        copied: str
        written: Annotated[str, Composed]

    model.says('{"copied": "Zebedee Quill", "written": "Yolanda Marsh"}')
    assert [it.path for it in ask("anthropic", model, Note).report.doubtful] == [("copied",)]


@pytest.mark.parametrize(
    "options",
    [
        {"provider": "nobody"},
        {"mode": "loud"},
        {"mode": "json"},
        {"max_iterations": 0},
        {"history": [{"role": "system", "content": "Be brief."}]},
    ],
)
def test_a_setting_that_cannot_work_is_refused_at_once(options):
    with pytest.raises(ReplyError, match="^input"):
        Parser(Booking).conversation("?", **{"provider": "anthropic", **options})


def test_a_conversation_says_when_it_is_misused(model):
    talk = Parser(Booking).conversation(
        "?", provider="anthropic", history=[{"role": "user", "content": "Hi"}]
    )
    assert "Hi" in json.dumps(talk.request())
    for misuse in (lambda: talk.value, lambda: talk.receive(7), lambda: talk.receive("<html>")):
        with pytest.raises(ReplyError):
            misuse()
    assert not talk.done
    with pytest.raises(ReplyError, match="has ended"):
        ask("anthropic", model.says(ADA)).request()
