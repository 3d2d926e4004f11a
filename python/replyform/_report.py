"""A value with the account of how it was read."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from . import _native
from ._errors import Path
from ._offsets import Offsets

T = TypeVar("T")


class Repair(NamedTuple):
    """One thing that was mended or left out, such as `trailing_comma`."""

    kind: str
    path: Path
    span: tuple[int, int]


class FieldDoubt(NamedTuple):
    """What speaks against one field. `doubt` ranks fields from 0 to 1, and is no probability."""

    path: Path
    doubt: float
    is_doubtful: bool
    reasons: list[str]


class Report(Generic[T]):
    """A value and how it was read. All but the value is worked out when you first look at it."""

    def __init__(self, value: T, read: _native.Report, doubt: Callable[[], list[Any]]) -> None:
        self.value = value
        self._read, self._doubt = read, doubt

    @cached_property
    def _offsets(self) -> Offsets:
        return Offsets(self._read.text)

    @cached_property
    def json(self) -> Any:
        """What the model stated, as the schema spells it."""
        return self._read.json()

    @cached_property
    def repairs(self) -> list[Repair]:
        """Every repair, in the order of the text."""
        return [
            Repair(it["kind"], _native.steps(it["path"]), self._offsets.span(it["span"]))
            for it in self._read.repairs()
        ]

    @cached_property
    def doubt(self) -> list[FieldDoubt]:
        """The doubt about each field, by the source, the repairs and any other replies."""
        return [FieldDoubt(*field) for field in self._doubt()]

    @property
    def doubtful(self) -> list[FieldDoubt]:
        """The fields that a person should look at."""
        return [field for field in self.doubt if field.is_doubtful]

    def span(self, *path: str | int) -> tuple[int, int] | None:
        """Where the reply states the value at `path`, unless the model left it out."""
        span = self._read.span(path)
        return span and (self._offsets.index(span[0]), self._offsets.index(span[1]))

    def __repr__(self) -> str:
        return f"Report({self.value!r})"
