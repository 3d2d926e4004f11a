"""Tools made from functions and models, and their checked calls."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple, get_type_hints

from pydantic import Field
from pydantic.fields import FieldInfo
from typing_extensions import TypedDict

from . import _native
from ._conversation import Dialect, Response, body_of
from ._errors import ReplyError
from ._target import Target, target_of


@dataclass(frozen=True)
class Call:
    """One call. Its `value` is a model's instance, or a function's arguments by name.

    A faulty call has an `error` in place of that, whose text is the result to send back.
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


@dataclass(frozen=True)
class Turn:
    """One reply: its calls in order, the words outside them, and the model's reasoning."""

    calls: list[Call]
    text: str
    reasoning: str


class ReplyEvent(NamedTuple):
    """A piece of a reply, for display: nothing in it is checked. A `reset` withdraws all before it.

    `call` gives a call's position, `name` and `id`, and `arguments` more of its JSON as `text`.
    """

    kind: Literal["text", "reasoning", "call", "arguments", "reset"]
    text: str
    call: int | None
    name: str | None
    id: str | None


class TextReader:
    """Tells words, reasoning and calls apart in text that arrives in chunks."""

    def __init__(self, tools: Tools, source: str | None) -> None:
        self._tools, self._native, self._source = tools, tools._native.reader(), source
        self._chunks: list[str] = []

    def push(self, chunk: str | None) -> list[ReplyEvent]:
        """Reads the next chunk, and gives what it decides. An SDK's `None` is an empty chunk."""
        chunk = "" if chunk is None else chunk
        events = self._native.push(chunk)
        self._chunks.append(chunk)
        return [ReplyEvent(*it) for it in events]

    def end_input(self) -> list[ReplyEvent]:
        """Says that no chunk follows, and gives the events that were held back."""
        return [ReplyEvent(*it) for it in self._native.push(None)]

    def finish(self, finish: str | None = None) -> Turn:
        """Just what `Tools.read` gives for the whole text, given why the model stopped."""
        return self._tools.read("".join(self._chunks), finish=finish, source=self._source)


class Tools:
    """The tools that a model may call, and the reader of its calls. It runs nothing.

    Each is a function with type hints, or a class that `Parser` takes. Its name and docstring are
    the tool's. With a `provider`, calls are read from its responses. Otherwise they are read from
    text, in any known format or one of `formats`, such as `{"call": ["[run {name}]", "[end]"]}`.
    """

    def __init__(
        self,
        tools: Iterable[Callable[..., Any]],
        *,
        provider: str | None = None,
        dialect: Dialect | None = None,
        formats: Iterable[Mapping[str, Any]] = (),
    ) -> None:
        self._provider, formats = provider, [dict(it) for it in formats]
        self._arguments = (list(tools), provider, dialect, formats)
        self._tools: dict[str, tuple[Target, Callable[..., Any] | None]] = {}
        definitions = []
        for tool in self._arguments[0]:
            if not (callable(tool) and hasattr(tool, "__name__")):
                raise ReplyError("schema", f"a tool is a function or a class, and not {tool!r}")
            function = None if isinstance(tool, type) else tool
            target = target_of(tool if function is None else _arguments_of(function))
            self._tools[tool.__name__] = (target, function)
            schema = _as_object(target.schema)
            about = schema.pop("description", None) if function is None else inspect.getdoc(tool)
            definitions.append({"name": tool.__name__, "description": about, "parameters": schema})
        written = json.dumps({"tools": definitions, "formats": formats})
        self._native = _native.Tools(written, provider, dialect)

    @property
    def instructions(self) -> str:
        """The text that offers these tools in a prompt, to a model that has only text."""
        return self._native.instructions()

    def request(self) -> dict[str, Any]:
        """The keyword arguments that offer these tools through the `provider`."""
        return self._native.request()

    def read(
        self, reply: Response, *, finish: str | None = None, source: str | None = None
    ) -> Turn:
        """Takes `reply` apart. It has no calls if the model only talked.

        `finish` is for text, since a response says why the model stopped. Raises `ReplyError` if
        no call may be used, as when the model refused.
        """
        if self._provider is None and not isinstance(reply, (str, bytes)):
            raise ReplyError("input", "expected text; to read a response, name its `provider`")
        if self._provider is not None and finish is not None:
            raise ReplyError("input", "`finish` is for text; a response has its own")
        calls, text, reasoning = self._native.read(body_of(reply), finish, source)
        return Turn([self._call(*call, source) for call in calls], text, reasoning)

    def parse(
        self, reply: Response, *, finish: str | None = None, source: str | None = None
    ) -> list[Call]:
        """The calls alone of what `read` gives."""
        return self.read(reply, finish=finish, source=source).calls

    def reader(self, *, source: str | None = None) -> TextReader:
        """Starts on text that arrives in chunks."""
        if self._provider is not None:
            raise ReplyError("input", "these tools read a provider's responses, and not text")
        return TextReader(self, source)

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
            stated = read.json()
            for key, parameter in inspect.signature(function).parameters.items():
                is_own = parameter.default is not parameter.empty
                if is_own and key not in stated and not isinstance(parameter.default, FieldInfo):
                    value.pop(key, None)
        return Call(name, id, value, None, function)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, self._arguments


def _unpickled(
    tools: list[Callable[..., Any]], provider: str | None, dialect: Dialect | None, formats: Any
) -> Tools:
    return Tools(tools, provider=provider, dialect=dialect, formats=formats)


def _as_object(schema: Any) -> dict[str, Any]:
    """A copy that refuses an argument which the tool does not declare, and so would be lost."""
    if "$ref" in schema:
        # A class that holds itself stands among the definitions.
        defined = schema["$defs"]
        schema = {**defined[schema["$ref"].removeprefix("#/$defs/")], "$defs": defined}
    return {"additionalProperties": False, **schema} if "properties" in schema else dict(schema)


def _arguments_of(function: Callable[..., Any]) -> object:
    """The function's parameters as a type. Pydantic's validator for a function would run it."""
    hints = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise ReplyError(
                "schema", f"{function.__name__}: `{parameter}` cannot be given by name"
            )
        if name not in hints:
            raise ReplyError("schema", f"{function.__name__}: `{name}` needs a type hint")
        fields[name] = hints[name]
        if isinstance(parameter.default, FieldInfo):
            fields[name] = Annotated[hints[name], parameter.default]
        elif parameter.default is not parameter.empty:
            fields[name] = Annotated[hints[name], Field(parameter.default)]
    make: Any = TypedDict
    return make(function.__name__, fields)
