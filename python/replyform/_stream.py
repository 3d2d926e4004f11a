"""Reading a reply as it arrives."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pydantic import ValidationError

from . import _native
from ._errors import Issue, Path, ReplyError, from_json
from ._types import Reading, invalid_item

if TYPE_CHECKING:
    from ._parser import Parser

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Text:
    """Text was appended to the string at `path`."""

    path: Path
    text: str


@dataclass(frozen=True, slots=True)
class Value:
    """The value at `path` is complete and fits the schema. It is plain JSON."""

    path: Path
    value: Any


@dataclass(frozen=True, slots=True)
class Item:
    """An item of the chosen list has closed. It has a validated `value`, or else an `error`."""

    index: int
    value: Any = None
    error: ReplyError | None = None


@dataclass(frozen=True, slots=True)
class Reset:
    """All events so far were of something that is not the answer, such as a draft."""


Event = Text | Value | Item | Reset


class Stream(Generic[T]):
    """One reply, chunk by chunk. Events are provisional until `finish` gives the value."""

    def __init__(
        self, parser: Parser[T], native: _native.Stream, items: str | None, source: str | None
    ) -> None:
        self._parser, self._native, self._source = parser, native, source
        if source is None and parser._target.has_quotes:
            raise ReplyError("input", "the answer has quotes, so its stream needs a `source`")
        self._reading = Reading("", source)
        self._build = None if items is None else parser._target.item_builder(items, self._reading)
        self._chunks: list[str] = []
        self._unshown: list[Event] = []
        # The snapshot is its one item, so that a path's first step is like any other.
        self._shown: list[Any] = [None]

    def push(self, chunk: str | None) -> list[Event]:
        """Reads the next chunk, and gives what it decides. An SDK's `None` is an empty chunk."""
        chunk = "" if chunk is None else chunk
        events = self._native.push(chunk)
        self._chunks.append(chunk)
        return self._events(events)

    def end_input(self) -> list[Event]:
        """Says that no chunk follows, and gives the events that only the end could decide."""
        return self._events(self._native.push(None))

    def snapshot(self) -> Any:
        """What the events so far have shown, as dicts and lists, or None before the first.

        It is updated in place, so that asking after every chunk is cheap. Copy it to keep it.
        """
        for event in self._unshown:
            match event:
                case Reset():
                    self._shown[0] = None
                case Text(path, text):
                    holder, key = self._slot(path)
                    holder[key] = holder[key] + text if isinstance(holder[key], str) else text
                case Value(path, value):
                    holder, key = self._slot(path)
                    holder[key] = value
        self._unshown.clear()
        return self._shown[0]

    def finish(self, finish: str | None = None) -> T:
        """Just what `Parser.parse` gives for the whole text, given why the model stopped."""
        return self._parser.parse("".join(self._chunks), finish=finish, source=self._source)

    def _slot(self, path: Path) -> tuple[Any, Any]:
        holder: Any = self._shown
        key: str | int = 0
        for step in path:
            if not isinstance(holder[key], list if isinstance(step, int) else dict):
                holder[key] = [] if isinstance(step, int) else {}
            holder, key = holder[key], step
            if isinstance(key, int):
                holder.extend([None] * (key + 1 - len(holder)))
            else:
                holder.setdefault(key, None)
        return holder, key

    def _events(self, read: list[tuple[str, Any, Any]]) -> list[Event]:
        events = [self._event(*it) for it in read]
        self._unshown += events
        return events

    def _event(self, kind: str, place: Any, content: Any) -> Event:
        match kind:
            case "text":
                return Text(place, content)
            case "value":
                return Value(place, content if self._source is None else self._requoted(content))
            case "item" if self._build is not None:
                try:
                    return Item(place, self._build(content))
                except ValidationError as error:
                    return Item(place, error=invalid_item(error, json.loads(content)))
            case "fault":
                # Finding a span's code points would take a pass over the reply for each item.
                fault = from_json(content, "")
                issues = tuple(Issue(*it[:3], None, *it[4:]) for it in fault.issues)
                return Item(
                    place, error=ReplyError(fault.kind, fault.message, issues, fault.feedback)
                )
        return Reset()

    def _requoted(self, value: Any) -> Any:
        """`value` with each quote as its text alone, since the library's offsets are in bytes."""
        if isinstance(value, list):
            return [self._requoted(it) for it in value]
        if not isinstance(value, dict):
            return value
        if self._parser._target.has_quotes and list(value) == ["text", "start", "end"]:
            return value["text"]
        return {key: self._requoted(it) for key, it in value.items()}
