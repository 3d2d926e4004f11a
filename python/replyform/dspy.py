"""An adapter for DSPy."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, cast

from dspy import JSONAdapter, Signature
from dspy.utils.exceptions import AdapterParseError
from pydantic import BaseModel, Field, create_model

from . import Parser, ReplyError


@lru_cache(maxsize=256)
def _parser(signature: type[Signature]) -> Parser[BaseModel]:
    fields: dict[str, Any] = {}
    for name, field in signature.output_fields.items():
        about = cast("dict[str, Any]", field.json_schema_extra).get("desc")
        # DSPy describes a field that has no description as `${name}`.
        about = None if about == f"${{{name}}}" else about
        default: Any = ... if field.is_required() else field.get_default(call_default_factory=True)
        fields[name] = (field.rebuild_annotation(), Field(default, description=about))
    return Parser(create_model("Outputs", **fields))


class Adapter(JSONAdapter):
    """`dspy.configure(adapter=Adapter())`: our instructions, and our reading of the outputs."""

    def format_field_structure(self, signature: type[Signature]) -> str:
        return _parser(signature).instructions

    def user_message_output_requirements(self, signature: type[Signature]) -> str:
        return "Reply with the JSON object that the instructions describe."

    def parse(self, signature: type[Signature], completion: str) -> dict[str, Any]:
        return self._read(signature, completion, None)

    def _read(self, signature: type[Signature], text: str, finish: str | None) -> dict[str, Any]:
        try:
            return dict(_parser(signature).parse(text, finish=finish))
        except ReplyError as error:
            raise AdapterParseError("replyform", signature, text, str(error)) from error

    def _prepare_response_format(self, *_: Any, **__: Any) -> None:
        """DSPy's own schema has no way to say "not stated", so enforcing it would force a value."""

    def _call_postprocess(self, processed: Any, original: Any, responses: list[Any]) -> Any:
        # `parse` is not told why the model stopped, and a reply that was cut off can look whole.
        for response in responses:
            if response.finish_reason in ("length", "content_filter", "error"):
                self._read(original, response.text or "", response.finish_reason)
        return super()._call_postprocess(processed, original, responses)
