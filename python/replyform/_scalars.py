"""Guards on text that Pydantic would take for a moment or a decimal that it does not state.

The library checks the form of such text. These are for where it cannot know the type: in a key,
beside another branch of a union, and behind a validator.
"""

from __future__ import annotations

import re
from decimal import Decimal, InvalidOperation
from typing import Any

from pydantic_core import SchemaValidator

# Pydantic takes a month for 30 days. It writes 365 days as a year itself, so years are read.
DURATION = "^-?P[^MT]*(T.*)?$"
MOMENTS = {
    "datetime": (r"\d{4}-\d\d-\d\d.\d\d:.*", "a date with a time of day, as 2024-05-01T09:30:00"),
    "date": (r"\d{4}-\d\d-\d\d", "a date, as 2024-05-01"),
    "time": (r"\d\d:.*", "a time of day, as 09:30:00"),
    "timedelta": (DURATION, "an ISO 8601 duration with no months, as P2DT1H30M"),
}


def in_iso_form(kind: str, stated: object) -> object:
    """Pydantic would take `"2024"` for seconds since 1970, and a date for its midnight."""
    pattern, expected = MOMENTS[kind]
    if isinstance(stated, str) and not re.fullmatch(pattern, stated):
        raise ValueError(f"expected {expected}")
    return stated


def moment(kind: str, validator: SchemaValidator, stated: Any) -> object:
    """The moment that text spells. As an object it fits its branch better than any `str` does."""
    is_text = isinstance(in_iso_form(kind, stated), str)
    return validator.validate_strings(stated) if is_text else stated


def decimal(stated: object) -> object:
    """The decimal that text spells, unless that would lose a part of it, as of `"007"`."""
    if not isinstance(stated, str):
        return stated
    try:
        number = Decimal(stated)
    except InvalidOperation:
        return stated
    if not number.is_finite() or "e" in stated.lower() or f"{number:f}" != stated:
        raise ValueError("expected a number in plain digits")
    return number
