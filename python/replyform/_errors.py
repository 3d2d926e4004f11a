"""Why a reply, or a type, gave no value."""

from __future__ import annotations

from typing import Any, NamedTuple

from . import _native
from ._offsets import Offsets

Path = tuple[str | int, ...]
Faults = list[tuple[Path, str]]


class Issue(NamedTuple):
    """One fault: its place in the answer, the rule that it breaks, and its place in the reply."""

    path: Path
    code: str
    message: str
    span: tuple[int, int] | None = None
    expected: str | None = None
    found: str | None = None


class ReplyError(ValueError):
    """No value came back. `issues` is for code, and `feedback` is for the model.

    `kind` is one of the library's, such as `invalid`, `ambiguous`, `truncated` or `refused`.
    It is `schema` for a type that cannot be used, and `input` for another fault of the caller's.
    """

    def __init__(
        self, kind: str, message: str, issues: tuple[Issue, ...] = (), feedback: str = ""
    ) -> None:
        # With every argument here, the error pickles.
        super().__init__(kind, message, issues, feedback)
        self.kind = kind
        self.message = message
        self.issues = issues or (Issue((), "reply", message),)
        self.feedback = feedback

    @property
    def is_not_stated(self) -> bool:
        """Whether the model said that its input does not state a field. Do not ask it again."""
        return any(issue.code == "not_stated" for issue in self.issues)

    def __repr__(self) -> str:
        return f"ReplyError({self.kind!r}, {self.message!r})"

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}"


def from_json(error: dict[str, Any], reply: str | Offsets) -> ReplyError:
    """The error that the library wrote about `reply`."""
    offsets = Offsets(reply) if isinstance(reply, str) else reply
    issues = tuple(
        Issue(
            _native.steps(it["path"]),
            it["code"],
            it["message"],
            it["span"] and offsets.span(it["span"]),
            it["expected"],
            it["found"],
        )
        for it in error["issues"]
    )
    return ReplyError(error["kind"], error["message"], issues, error["feedback"])
