"""A type or a JSON Schema, with its schema for the library and the builder of its objects."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from . import _native
from ._errors import Faults, ReplyError
from ._faults import faults_of
from ._schema import json_schema
from ._types import Reading
from ._validator import Validators

Build = Callable[[bytes], Any]


class Target:
    invalid = ValidationError
    faults = staticmethod(faults_of)

    def __init__(self, schema: object, validators: Validators | None) -> None:
        self.schema = schema
        self._schema_text = json.dumps(schema)
        self.has_quotes = '"quote": true' in self._schema_text
        self._validators = validators
        self._parsers: dict[tuple[bool, str | None, str | None], _native.Parser] = {}
        # What builds an object from JSON alone. There is none if that takes a `Reading` too.
        self.plain_build: Build | None = json.loads
        if validators is not None:
            self.plain_build = None if validators.need_reading else validators.whole.validate_json

    def parser(self, strict: bool, dialect: str | None, tool_name: str | None) -> _native.Parser:
        options = (strict, dialect, tool_name)
        if options not in self._parsers:
            self._parsers[options] = _native.Parser(self._schema_text, *options)
        return self._parsers[options]

    def build(self, data: bytes, reply: str, source: str | None) -> Any:
        """The object for `data`, which was read from `reply`. Raises Pydantic's own error."""
        if self._validators is None:
            return json.loads(data)
        context = Reading(reply, source) if self._validators.need_reading else None
        return self._validators.whole.validate_json(data, context=context)

    def item_builder(self, path: str, reading: Reading) -> Build:
        """What builds one item of the list at `path`."""
        if self._validators is None:
            return json.loads
        validator = self._validators.of_item(_native.steps(path))
        context = reading if self._validators.need_reading else None
        return lambda data: validator.validate_json(data, context=context)

    def value(self, read: _native.Report, source: str | None) -> Any:
        """The object for `read`. Raises `ReplyError` if a validator refuses it."""
        try:
            return self.build(read.data(), read.text, source)
        except ValidationError as error:
            faults = faults_of(error, read.data())
        raise self.refusal(read, faults)

    @staticmethod
    def refusal(read: _native.Report, faults: Faults) -> ReplyError:
        try:
            read.refuse(faults)
        except ReplyError as error:
            return error
        raise AssertionError("a validation error has at least one fault")


def target_of(target: object) -> Target:
    if isinstance(target, Mapping):
        try:
            return Target(json.loads(json.dumps(dict(target))), None)
        except (TypeError, ValueError) as error:
            raise ReplyError("schema", f"a dict must be a JSON Schema: {error}") from error
    if isinstance(target, str):
        raise ReplyError("schema", "expected a type, or a JSON Schema as a dict, but found text")
    try:
        hash(target)
    except TypeError:
        return _of_type.__wrapped__(target, "")
    # Unions that differ in their order are equal, and so are `Literal[1]` and `Literal[True]`.
    return _of_type(target, repr(target))


@lru_cache(maxsize=256)
def _of_type(target: Any, _spelling: str) -> Target:
    try:
        adapter: TypeAdapter[Any] = TypeAdapter(target)
        adapter.rebuild(raise_errors=True)
        return Target(json_schema(adapter.core_schema), Validators(adapter.core_schema))
    except (PydanticUserError, NameError) as error:
        raise ReplyError("schema", str(error)) from error
