"""An output parser for LangChain."""

from __future__ import annotations

from typing import Any, TypeVar

from langchain_core.exceptions import OutputParserException
from langchain_core.output_parsers import BaseOutputParser
from langchain_core.outputs import ChatGeneration, Generation
from pydantic import ConfigDict

from . import Parser, ReplyError

T = TypeVar("T")


class OutputParser(BaseOutputParser[T]):
    """`prompt | model | OutputParser(Booking)`. It takes a type, or a `Parser` with its options."""

    model_config = ConfigDict(arbitrary_types_allowed=True)
    parser: Parser[T]

    def __init__(self, parser: type[T] | Parser[T] | object, **fields: Any) -> None:
        fields["parser"] = parser if isinstance(parser, Parser) else Parser(parser)
        super().__init__(**fields)

    def get_format_instructions(self) -> str:
        return self.parser.instructions

    def parse(self, text: str) -> T:
        return self.parse_result([Generation(text=text)])

    def parse_result(self, result: list[Generation], *, partial: bool = False) -> T:
        first = result[0]
        about = dict(first.generation_info or {})
        if isinstance(first, ChatGeneration):
            about |= first.message.response_metadata
        keys = ("finish_reason", "stop_reason", "done_reason", "status")
        finish = next((about[key] for key in keys if isinstance(about.get(key), str)), None)
        try:
            return self.parser.parse(first.text, finish=finish or None)
        except ReplyError as error:
            raise OutputParserException(
                str(error), error.feedback, first.text, bool(error.feedback and first.text)
            ) from error

    @property
    def OutputType(self) -> Any:
        return Any

    @property
    def _type(self) -> str:
        return "replyform"
