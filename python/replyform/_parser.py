"""The parser: the library reads the reply, and Pydantic builds the object."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from . import _native
from ._errors import ReplyError

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    import typing_extensions

    from ._conversation import Conversation, Dialect, Mode
    from ._report import Report
    from ._stream import Stream

    T = typing_extensions.TypeVar("T", default=Any)
else:
    T = TypeVar("T")


class Parser(Generic[T]):
    """Turns a model's reply into a `T`, or says why it cannot. Threads may share one.

    `target` is a Pydantic model, a dataclass, a `TypedDict`, an `Enum`, a `Literal`, a list or
    union of those, or a JSON Schema. With `strict`, nothing is found or repaired. A `dialect` puts
    the schema in the form that a provider can enforce. With `tool_name`, a tool call is read only
    under that name.

    Raises `ReplyError` of the kind `schema` if the type cannot be read without guessing.
    """

    @overload
    def __init__(
        self,
        target: typing_extensions.TypeForm[T],
        *,
        strict: bool = False,
        dialect: Dialect | None = None,
        tool_name: str | None = None,
    ) -> None: ...

    @overload
    def __init__(
        self,
        target: object,
        *,
        strict: bool = False,
        dialect: Dialect | None = None,
        tool_name: str | None = None,
    ) -> None: ...

    def __init__(
        self,
        target: object,
        *,
        strict: bool = False,
        dialect: Dialect | None = None,
        tool_name: str | None = None,
    ) -> None:
        from ._target import target_of

        self._arguments = (target, strict, dialect, tool_name)
        self._target = target_of(target)
        self._native = self._target.parser(strict, dialect, tool_name)
        self._build = self._target.plain_build

    @property
    def instructions(self) -> str:
        """The text for the prompt: a sketch of the answer, with every description and limit."""
        return self._native.instructions()

    def schema(self) -> dict[str, Any]:
        """The JSON Schema, in the parser's dialect if it has one."""
        return self._native.schema()

    def parse(self, text: str, *, finish: str | None = None, source: str | None = None) -> T:
        """The value that `text` states. Raises `ReplyError` wherever that would be a guess.

        `finish` is why the model stopped, in its provider's word: a reply that was cut off can
        look whole. `source` is the document that quotes must come from.
        """
        if self._build is None:
            return self.report(text, finish=finish, source=source).value
        data = self._native.parse(text, finish, source)
        try:
            return self._build(data)  # type: ignore[no-any-return]
        except self._target.invalid as error:
            faults = self._target.faults(error, data)
        raise self._target.refusal(self._native.report(text, finish, source), faults)

    def report(
        self,
        text: str,
        *,
        finish: str | None = None,
        source: str | None = None,
        others: Sequence[str] = (),
    ) -> Report[T]:
        """As `parse`, with the repairs and the doubt. `others` are replies to the same question."""
        from ._report import Report

        if isinstance(others, str):
            raise ReplyError("input", "`others` is a list of replies, and not one reply")
        read, others = self._native.report(text, finish, source), list(others)
        value = self._target.value(read, source)
        return Report(value, read, lambda: self._native.doubt(text, source, others))

    def stream(self, *, items: str | None = None, source: str | None = None) -> Stream[T]:
        """Starts reading a reply that arrives in chunks.

        `items` is the path of a list, such as `"order.lines"`, or `""` where the answer is one.
        Each of its items is then given as an object as soon as it closes.
        """
        from ._stream import Stream

        return Stream(self, _native.Stream(self._native, source, items), items, source)

    def conversation(
        self,
        input: str,
        *,
        provider: str,
        instructions: str = "",
        mode: Mode | None = None,
        source: str | None = None,
        history: Iterable[Mapping[str, Any]] = (),
        attachments: Iterable[bytes] = (),
        max_iterations: int = 4,
    ) -> Conversation[T]:
        """Starts asking a model about `input`, with any client for `provider`.

        `provider` is one of the library's names, such as `openai-chat`, `anthropic` or `ollama`.
        `instructions` is the task. `mode` says how the schema is sent, and by default is the
        provider's strongest. `history` holds `{"role", "content"}` dicts, and `attachments` the
        bytes of images or PDFs. Quotes come from `source`, or else from `input`.
        """
        import json

        from ._conversation import Conversation

        messages = [dict(message) for message in history]
        if any(message.get("role") == "system" for message in messages):
            raise ReplyError("input", "history: give a system message as `instructions`")
        asked = {
            "input": input,
            "instructions": instructions,
            "source": source,
            "history": json.dumps(messages),
            "attachments": list(attachments),
            "max_iterations": max_iterations,
        }
        native = _native.Conversation(self._native, provider, mode, self._arguments[2], asked)
        return Conversation(native, self._target, input if source is None else source)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, self._arguments

    def __repr__(self) -> str:
        return f"Parser({self._arguments[0]!r})"


def _unpickled(
    target: object, strict: bool, dialect: Dialect | None, tool_name: str | None
) -> Parser[Any]:
    return Parser(target, strict=strict, dialect=dialect, tool_name=tool_name)
