from pathlib import Path

import pytest
from pydantic import BaseModel, Field, field_validator

from replyform import Parser, ReplyError

ROOT = Path(__file__).parents[2]


class Booking(BaseModel):
    """A table at the restaurant."""

    guest: str
    """Who the table is for."""
    seats: int = Field(ge=1, le=8)

    @field_validator("guest")
    @classmethod
    def is_known(cls, guest):
        if guest == "Nobody":
            raise ValueError("that is not a guest's name")
        if guest == "Bug":
            raise KeyError("a bug in the validator")
        return guest


def refusal(target, text, **options):
    with pytest.raises(ReplyError) as caught:
        Parser(target).parse(text, **options)
    return caught.value


def places(error):
    return [(issue.path, issue.code) for issue in error.issues]
