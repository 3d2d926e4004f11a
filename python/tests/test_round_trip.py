"""An object's own JSON parses to an equal object, for generated types and values."""

import enum
import random
from dataclasses import make_dataclass
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Literal
from uuid import UUID

import pytest
from pydantic import Field, TypeAdapter, create_model

from replyform import Parser

Level = enum.Enum("Level", ["LOW", "HIGH"])
Tone = enum.Enum("Tone", {"WARM": "warm", "COLD": "cold"})
TEXTS = ["", "null", "42", 'a "b"', "é😀\n\t", "C:\\dir", " pad ", "{x: 1}", "```json", "true"]


def moment(rng):
    start = datetime(
        2000, 1, 1, tzinfo=rng.choice([None, timezone.utc, timezone(timedelta(hours=2))])
    )
    return start + timedelta(seconds=rng.randrange(10**9), microseconds=rng.choice([0, 123456]))


LEAVES = [
    (int, lambda rng: rng.choice([0, -1, rng.getrandbits(20), -rng.getrandbits(100)])),
    (float, lambda rng: rng.choice([0.0, 1e300, rng.random(), -rng.random() * 1e-20])),
    (bool, lambda rng: rng.random() < 0.5),
    (str, lambda rng: rng.choice(TEXTS)),
    (Decimal, lambda rng: Decimal(rng.getrandbits(70)).scaleb(rng.randrange(-28, 3))),
    (datetime, moment),
    (date, lambda rng: moment(rng).date()),
    (time, lambda rng: moment(rng).timetz()),
    (timedelta, lambda rng: timedelta(seconds=rng.randrange(-(10**8), 10**8))),
    (UUID, lambda rng: UUID(int=rng.getrandbits(128))),
    (Level, lambda rng: rng.choice(list(Level))),
    (Tone, lambda rng: rng.choice(list(Tone))),
    (Literal["a", "b", 3], lambda rng: rng.choice(["a", "b", 3])),
    (int | str, lambda rng: rng.choice([7, "7", "x"])),
]


def generated(rng, depth):
    """A type, and what makes a value of it."""
    if depth == 0 or rng.random() < 0.25:
        return rng.choice(LEAVES)
    inner, make = generated(rng, depth - 1)
    other, make_other = generated(rng, depth - 1)
    key, make_key = rng.choice([LEAVES[0], LEAVES[3], LEAVES[10], LEAVES[11]])
    name = f"T{rng.getrandbits(32)}"
    model = create_model(
        name, first=(inner, Field(alias="First Field")), second=(other | None, None)
    )
    record = make_dataclass(f"D{name}", [("a", inner), ("b", other)])
    return rng.choice(
        [
            (list[inner], lambda rng: [make(rng) for _ in range(rng.randrange(3))]),
            (tuple[inner, other], lambda rng: (make(rng), make_other(rng))),
            (
                dict[key, inner],
                lambda rng: {make_key(rng): make(rng) for _ in range(rng.randrange(3))},
            ),
            (inner | None, lambda rng: rng.choice([None, make(rng)])),
            (model, lambda rng: model(**{"First Field": make(rng)}, second=make_other(rng))),
            (record, lambda rng: record(make(rng), make_other(rng))),
        ]
    )


@pytest.mark.parametrize("seed", range(300))
def test_an_objects_own_json_parses_to_an_equal_object(seed):
    rng = random.Random(seed)
    annotation, make = generated(rng, 3)
    holder = create_model("Holder", value=(annotation, ...))
    parser, adapter = Parser(holder), TypeAdapter(holder)
    for by_alias in (True, False, True, False):
        value = holder(value=make(rng))
        text = adapter.dump_json(value, by_alias=by_alias).decode()
        assert repr(parser.parse(text)) == repr(parser.parse(f"Here:\n```json\n{text}\n```"))
        assert parser.parse(text) == value, text
