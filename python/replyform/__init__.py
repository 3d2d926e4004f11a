"""Typed answers from language models. A value that comes back is the value the model stated."""

from importlib import import_module

# A name's module is loaded on first use, since `typing` and Pydantic take longer than all the rest.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._conversation import Conversation
    from ._errors import Issue, ReplyError
    from ._parser import Parser
    from ._report import FieldDoubt, Repair, Report
    from ._stream import Event, Item, Reset, Stream, Text, Value
    from ._tools import Call, ReplyEvent, TextReader, Tools, Turn
    from ._types import Answered, Assessed, Composed, Failed, Fallible, Forced, Quote, Unable

__all__ = [
    "Answered",
    "Assessed",
    "Call",
    "Composed",
    "Conversation",
    "Event",
    "Failed",
    "Fallible",
    "FieldDoubt",
    "Forced",
    "Issue",
    "Item",
    "Parser",
    "Quote",
    "Repair",
    "ReplyError",
    "ReplyEvent",
    "Report",
    "Reset",
    "Stream",
    "Text",
    "TextReader",
    "Tools",
    "Turn",
    "Unable",
    "Value",
]

if not TYPE_CHECKING:
    _MODULES = ("_errors", "_parser", "_types", "_report", "_stream", "_conversation", "_tools")

    def __getattr__(name: str) -> object:
        if name in __all__:
            for module in _MODULES:
                found = vars(import_module(f"{__name__}.{module}"))
                if name in found:
                    return globals().setdefault(name, found[name])
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
