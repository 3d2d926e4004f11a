"""Asking a model until its reply gives a value, with the caller's own client."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from . import _native
from ._errors import Faults, Path, ReplyError
from ._faults import faults_of
from ._report import Report
from ._target import Target

T = TypeVar("T")

Dialect = Literal["openai", "anthropic", "gemini", "llamacpp"]
Mode = Literal["native", "tool", "prompt", "json"]
Response = BaseModel | Mapping[str, Any] | str | bytes


def body_of(response: Response) -> str:
    """The JSON that an SDK's response object was made from."""
    match response:
        case BaseModel():
            return response.model_dump_json(by_alias=True, exclude_unset=True, warnings=False)
        case bytes():
            return response.decode(errors="surrogateescape")
        case str():
            return response
        case Mapping():
            return json.dumps(dict(response))
    why = "expected an SDK's response, a dict or a body; await a coroutine, and gather a stream"
    raise ReplyError("input", f"{why}, but found {type(response).__name__}")


class Conversation(Generic[T]):
    """Sends nothing itself: pass `request()` to your client, and its response to `receive`.

    A reply with a fault goes back with its feedback, and so do the messages of your validators.
    """

    def __init__(self, native: _native.Conversation, target: Target, source: str) -> None:
        self._native, self._target, self._source = native, target, source
        self._value: Any = None

    @property
    def done(self) -> bool:
        """Whether the asking has ended, with a value or with an error."""
        return self._native.is_done()

    def request(self) -> dict[str, Any]:
        """The messages and the schema of the next request, as your SDK's keyword arguments."""
        return self._native.request()

    def receive(self, response: Response) -> None:
        """Takes the provider's response, and with it the reason why the model stopped."""
        self._native.receive(body_of(response), self._validate)

    @property
    def value(self) -> T:
        """The answer. Raises the `ReplyError` that ended the asking, if one did."""
        return self.report.value

    @property
    def report(self) -> Report[T]:
        """The answer, with its repairs and its doubt."""
        return Report(self._value, self._native.report(), self._native.doubt)

    @property
    def changed(self) -> list[Path]:
        """The places that the model gave another value after feedback, perhaps only to fit."""
        return self._native.changed()

    def _validate(self, data: bytes, reply: str) -> Faults:
        try:
            self._value = self._target.build(data, reply, self._source)
        except ValidationError as error:
            return faults_of(error, data)
        return []
