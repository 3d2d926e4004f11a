"""Field types and annotations that say more than Pydantic's can."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from functools import cached_property, reduce
from operator import or_
from typing import Annotated, Any, Generic, TypeVar, get_args

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler, ValidationError
from pydantic_core import core_schema

from . import _native
from ._errors import Issue, ReplyError, from_json
from ._faults import faults_in
from ._offsets import Offsets

T = TypeVar("T")

# In a core schema's metadata: its validator needs a `Reading` as the context.
NEEDS_READING = "replyform_needs_reading"


def mark(schema: dict[str, Any], name: str, value: object) -> dict[str, Any]:
    """Sets one of the library's markers on a JSON Schema."""
    schema["x-replyform"] = {**schema.get("x-replyform", {}), name: value}
    return schema


class Reading(dict[str, Any]):
    """The texts that byte offsets point into. To a user's validator it is an empty context."""

    def __init__(self, reply: str, source: str | None) -> None:
        self._reply, self._source = reply, source

    @cached_property
    def in_reply(self) -> Offsets:
        return Offsets(self._reply)

    @cached_property
    def in_source(self) -> Offsets:
        return Offsets(self._source or "")


@dataclass(frozen=True)
class _Marker:
    name: str

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> Any:
        return mark(dict(handler(schema)), self.name, True)


Forced = _Marker("forced")
"""In `Annotated`: a choice that must be made, so the model cannot say "not stated"."""

Composed = _Marker("composed")
"""In `Annotated`: the model writes this field itself, so doubt does not seek it in the source."""


@dataclass(frozen=True)
class Quote:
    """A passage that the model copied, and that stands at `source[start:end]`."""

    text: str
    start: int
    end: int

    def __str__(self) -> str:
        return self.text

    @classmethod
    def __get_pydantic_core_schema__(cls, _: Any, handler: GetCoreSchemaHandler) -> Any:
        def build(stated: Any, info: core_schema.ValidationInfo) -> Quote:
            match stated:
                case Quote():
                    return stated
                case {"text": str(text), "start": int(start), "end": int(end)}:
                    if isinstance(info.context, Reading):
                        start, end = info.context.in_source.span(stated)
                    return cls(text, start, end)
            raise ValueError("expected a quote with its place, as a replyform parser gives it")

        return core_schema.with_info_plain_validator_function(
            build,
            metadata={NEEDS_READING: True},
            serialization=core_schema.plain_serializer_function_ser_schema(asdict),
        )

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: GetJsonSchemaHandler) -> Any:
        return mark({"type": "string"}, "quote", True)


@dataclass(frozen=True)
class Answered(Generic[T]):
    """The model looked, and this is what it said."""

    value: T
    reason: str


@dataclass(frozen=True)
class Unable:
    """The model could not look, so there is no value to misuse."""

    reason: str


def _on_the_wire(answer: Any) -> Any:
    match answer:
        case Answered(value, reason):
            return {"reason": reason, "assessed": True, "value": value}
        case Unable(reason):
            return {"reason": reason, "assessed": False, "value": None}
    return answer


class _AssessedForm:
    def __get_pydantic_core_schema__(self, union: Any, handler: GetCoreSchemaHandler) -> Any:
        (inner,) = get_args(get_args(union)[0])
        fields = {
            "reason": core_schema.str_schema(),
            "assessed": core_schema.bool_schema(),
            "value": core_schema.nullable_schema(handler.generate_schema(inner)),
        }
        wire = core_schema.typed_dict_schema(
            {name: core_schema.typed_dict_field(it) for name, it in fields.items()}
        )

        def build(stated: Any, validate: Any) -> Any:
            it = validate(_on_the_wire(stated))
            return Answered(it["value"], it["reason"]) if it["assessed"] else Unable(it["reason"])

        def schema(_: Any, generate: GetJsonSchemaHandler) -> Any:
            form = _native.assessed_schema()
            value: Any = fields["value"]
            form["properties"]["value"]["anyOf"][0] = generate(value["schema"])
            return mark(form, "skips_undeclared", True)

        return core_schema.no_info_wrap_validator_function(
            build,
            wire,
            metadata={"pydantic_js_functions": [schema]},
            serialization=core_schema.plain_serializer_function_ser_schema(_on_the_wire),
        )


Assessed = Annotated[Answered[T] | Unable, _AssessedForm()]
"""An answer that the model may be unable to give. Take it apart with `match`."""


@dataclass(frozen=True)
class Failed:
    """A value that failed by itself: its error, and its text as the model wrote it."""

    error: ReplyError
    raw: str


def _stored(stated: Any, validate: Any) -> Any:
    """A value or a failure that comes from a program, such as one that was dumped."""
    try:
        return stated if isinstance(stated, Failed) else validate(stated)
    except ValidationError:
        match stated:
            case {"error": str(error), "raw": str(raw)}:
                kind, _, message = error.partition(": ")
                return Failed(ReplyError(kind, message), raw)
        raise


class _FallibleForm:
    def __get_pydantic_core_schema__(self, union: Any, handler: GetCoreSchemaHandler) -> Any:
        inner = reduce(or_, (it for it in get_args(union) if it is not Failed))

        def build(stated: Any, validate: Any, info: core_schema.ValidationInfo) -> Any:
            if not isinstance(info.context, Reading):
                return _stored(stated, validate)
            if "error" in stated:
                return Failed(from_json(stated["error"], info.context.in_reply), stated["raw"])
            try:
                return validate(stated["value"])
            except ValidationError as error:
                return Failed(invalid_item(error, stated["value"]), json.dumps(stated["value"]))

        def dump(value: Any, serialize: Any) -> Any:
            is_failed = isinstance(value, Failed)
            return {"error": str(value.error), "raw": value.raw} if is_failed else serialize(value)

        schema = handler.generate_schema(inner)
        return core_schema.with_info_wrap_validator_function(
            build,
            schema,
            metadata={NEEDS_READING: True},
            serialization=core_schema.wrap_serializer_function_ser_schema(dump, schema=schema),
        )

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> Any:
        return mark(dict(handler(schema)), "fallible", True)


Fallible = Annotated[T | Failed, _FallibleForm()]
"""A `T`, or else a `Failed`. Its fault does not fail the rest of the answer."""


def invalid_item(error: ValidationError, item: Any) -> ReplyError:
    """The error of one item that a validator refused. Its paths start at that item."""
    issues = tuple(Issue(path, "check", message) for path, message in faults_in(error, item))
    message = "; ".join(": ".join([*map(str, it.path), it.message]) for it in issues)
    return ReplyError("invalid", message, issues, message)
