"""A capability for Pydantic AI."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from pydantic import create_model
from pydantic_ai import ModelRetry, RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelResponse
from pydantic_ai.output import OutputContext

from . import Parser, ReplyError

# Pydantic AI asks for a type that is not an object under this key.
_WRAPPER = "response"


@lru_cache(maxsize=256)
def _wrapped(output_type: Any) -> Parser[Any]:
    fields: dict[str, Any] = {_WRAPPER: output_type}
    return Parser(create_model("Output", **fields))


def _with_way_out(schema: dict[str, Any]) -> dict[str, Any]:
    """`schema` without bounds to enforce, and with a way to say "not stated" for each field."""
    # This dialect has no stand-ins, so the type's own parser reads what the model writes to it.
    return Parser(schema, dialect="llamacpp").schema()


@dataclass
class Checked(AbstractCapability[Any]):
    """`Agent(model, output_type=Booking, capabilities=[Checked()])` reads each output with us."""

    async def before_model_request(self, ctx: RunContext[Any], request_context: Any) -> Any:
        asked = request_context.model_request_parameters
        tools = [
            replace(it, parameters_json_schema=_with_way_out(it.parameters_json_schema))
            for it in asked.output_tools
        ]
        shape = asked.output_object
        shape = shape and replace(shape, json_schema=_with_way_out(shape.json_schema))
        asked = replace(asked, output_tools=tools, output_object=shape)
        return replace(request_context, model_request_parameters=asked)

    async def wrap_output_validate(
        self, ctx: RunContext[Any], *, output_context: OutputContext, output: Any, handler: Any
    ) -> Any:
        if ctx.partial_output or output_context.object_def is None:
            return await handler(output)
        text = output if isinstance(output, str) else json.dumps(output or {})
        last = next((it for it in reversed(ctx.messages) if isinstance(it, ModelResponse)), None)
        is_cut = last is not None and last.finish_reason in ("length", "content_filter", "error")
        finish = last.finish_reason if last and is_cut else None
        output_type: Any = output_context.output_type
        schema = output_context.object_def.json_schema
        try:
            if output_type is None or output_context.has_function:
                return await handler(Parser(schema).parse(text, finish=finish))
            parser: Parser[Any] = Parser(output_type)
            keys = list(schema.get("properties", ()))
            if keys == [_WRAPPER] and keys != list(parser.schema().get("properties", ())):
                return getattr(_wrapped(output_type).parse(text, finish=finish), _WRAPPER)
            return parser.parse(text, finish=finish)
        except ReplyError as error:
            # Asking again for what the input does not state would only press for an invention.
            if error.is_not_stated or not error.feedback or error.kind in ("truncated", "refused"):
                raise
            raise ModelRetry(error.feedback) from error
