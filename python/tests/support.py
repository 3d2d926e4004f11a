from pathlib import Path

import anthropic
import openai
import pytest
from pydantic import BaseModel, Field, field_validator

from replyform import Parser, ReplyError

ROOT = Path(__file__).parents[2]
APIS = ["openai-chat", "openai-responses", "anthropic"]


class Booking(BaseModel):
    """A table at the restaurant."""

    guest: str
    """Who the table is for."""
    seats: int = Field(ge=1, le=8)

    @field_validator("guest")
    @classmethod
    def is_known(cls, guest):
        if guest == "Nobody":
            raise ValueError("that is not a guest's name")
        if guest == "Bug":
            raise KeyError("a bug in the validator")
        return guest


def refusal(target, text, **options):
    with pytest.raises(ReplyError) as caught:
        Parser(target).parse(text, **options)
    return caught.value


def places(error):
    return [(issue.path, issue.code) for issue in error.issues]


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
