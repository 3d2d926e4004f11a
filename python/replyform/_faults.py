"""Pydantic's validation errors as faults at paths of the answer."""

from __future__ import annotations

import json
from typing import Any

from pydantic import ValidationError

from ._errors import Faults, Path


def faults_of(error: ValidationError, data: bytes) -> Faults:
    """What `error` says of the JSON in `data`."""
    return faults_in(error, json.loads(data))


def faults_in(error: ValidationError, answer: Any) -> Faults:
    errors = error.errors(include_url=False, include_input=False)
    # The library has checked the structure. So where Pydantic finds fault with that, it is
    # speaking of the branches of a union that the model did not mean.
    meant = [it for it in errors if not _is_structural(it["type"])] or errors
    faults = [(_path(it["loc"], answer), it["msg"].removeprefix("Value error, ")) for it in meant]
    return list(dict.fromkeys(faults))


def _is_structural(code: str) -> bool:
    return code in ("missing", "extra_forbidden", "literal_error") or code.endswith(
        ("_type", "_keyword_argument")
    )


def _path(location: Path, value: Any) -> Path:
    """The steps of `location` that lead into `value`. The others name branches and validators."""
    path = []
    for step in location:
        is_key = isinstance(value, dict) and step in value
        if is_key or (isinstance(value, list) and isinstance(step, int) and step < len(value)):
            path.append(step)
            value = value[step]
    return tuple(path)
