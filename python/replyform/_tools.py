"""Tools made from functions and models, and their checked calls."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, get_type_hints

from pydantic import ConfigDict, Field, create_model

from . import _native
from ._conversation import Api, Dialect, Response, body_of, dialect_of
from ._errors import ReplyError
from ._target import Target, target_of


@dataclass(frozen=True)
class Call:
    """One call. Its `value` is a model's instance, or a function's arguments by name.

    A faulty call has an `error` in place of that, whose `feedback` is the result to send back.
    """

    name: str
    id: str | None
    value: Any = None
    error: ReplyError | None = None
    _function: Callable[..., Any] | None = field(default=None, repr=False, compare=False)

    def run(self) -> Any:
        """Calls the function, or gives the model's instance. Raises the error of a faulty call."""
        if self.error is not None:
            raise self.error
        return self.value if self._function is None else self._function(**self.value)


class Tools:
    """The tools that a model may call, and the reader of its calls. It runs nothing.

    Each is a function with type hints, or a class that `Parser` takes. Its name and docstring are
    the tool's. With an `api`, calls are read from that API's responses, and otherwise from text.
    """

    def __init__(
        self,
        tools: Iterable[Callable[..., Any]],
        *,
        api: Api | None = None,
        dialect: Dialect | None = None,
    ) -> None:
        self._arguments = (list(tools), api, dialect)
        self._tools: dict[str, tuple[Target, Callable[..., Any] | None]] = {}
        definitions = []
        for tool in self._arguments[0]:
            function = None if isinstance(tool, type) else tool
            target = target_of(tool if function is None else _arguments_of(function))
            self._tools[tool.__name__] = (target, function)
            schema = _as_object(target.schema)
            about = schema.pop("description", None) if function is None else inspect.getdoc(tool)
            definitions.append({"name": tool.__name__, "description": about, "parameters": schema})
        self._native = _native.Tools(
            json.dumps(definitions), api, dialect or (api and dialect_of(api))
        )

    @property
    def instructions(self) -> str:
        """The text that offers these tools in a prompt, to a model that has only text."""
        return self._native.instructions()

    def request(self) -> dict[str, Any]:
        """The keyword arguments that offer these tools through the `api`."""
        return self._native.request()

    def parse(
        self, reply: Response, *, finish: str | None = None, source: str | None = None
    ) -> list[Call]:
        """The calls in `reply`, in order. There are none if the model only talked.

        Raises `ReplyError` if no call may be used, as when the model refused.
        """
        calls = self._native.parse(body_of(reply), finish, source)
        return [self._call(*call, source) for call in calls]

    def _call(
        self, name: str, id: str | None, read: _native.Report | ReplyError, source: str | None
    ) -> Call:
        if isinstance(read, ReplyError):
            return Call(name, id, error=read)
        target, function = self._tools[name]
        try:
            value = target.value(read, source)
        except ReplyError as error:
            return Call(name, id, error=error)
        if function is not None:
            # What the model left out is left to the function's own defaults.
            fields = type(value).model_fields
            value = {
                fields[it].alias: getattr(value, it)
                for it in fields
                if it in value.model_fields_set
            }
        return Call(name, id, value, None, function)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, self._arguments


def _unpickled(tools: list[Callable[..., Any]], api: Api | None, dialect: Dialect | None) -> Tools:
    return Tools(tools, api=api, dialect=dialect)


def _as_object(schema: Any) -> dict[str, Any]:
    """A copy that refuses an argument which the tool does not declare, and so would be lost."""
    return {"additionalProperties": False, **schema} if "properties" in schema else dict(schema)


def _arguments_of(function: Callable[..., Any]) -> type:
    """A model of the function's parameters. Pydantic's validator for a function would run it."""
    hints = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise ReplyError(
                "schema", f"{function.__name__}: `{parameter}` cannot be given by name"
            )
        if name not in hints:
            raise ReplyError("schema", f"{function.__name__}: `{name}` needs a type hint")
        default = ... if parameter.default is parameter.empty else parameter.default
        # A parameter may have a name that a model keeps for itself, such as `json` or `_id`.
        fields[f"argument_{len(fields)}"] = (hints[name], Field(default, alias=name))
    return create_model(function.__name__, __config__=ConfigDict(extra="forbid"), **fields)
