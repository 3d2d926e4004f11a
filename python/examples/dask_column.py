"""Parses a column of logged replies in local Dask workers: `pip install "dask[complete]"`."""

from __future__ import annotations

from typing import Any

import dask.dataframe as dd
import pandas as pd
from dask.distributed import Client
from pydantic import BaseModel, Field

from replyform import Parser, ReplyError

REPLIES = [
    '{"guest": "Ada", "seats": 4}',
    "Sure! {guest: 'Bo', seats: '2',}",
    '{"guest": "Cy", "seats": 12}',
    '{"guest": "Di", "seats": 3',
]


class Booking(BaseModel):
    guest: str
    seats: int = Field(ge=1, le=8)


def row(reply: str, parser: Parser[Booking]) -> dict[str, Any]:
    try:
        return parser.parse(reply).model_dump()
    except ReplyError as error:
        return {"error": error.kind}


def parse_column(replies: pd.Series[str], parser: Parser[Booking]) -> pd.DataFrame:
    rows = [row(reply, parser) for reply in replies]
    table = pd.DataFrame(rows, index=replies.index, columns=["guest", "seats", "error"])
    return table.astype({"guest": "string", "seats": "Int64", "error": "string"})


def main() -> None:
    parser = Parser(Booking)
    columns = parse_column(pd.Series([], dtype="string"), parser)
    with Client(n_workers=2, host="127.0.0.1", dashboard_address=None):
        replies = dd.from_pandas(pd.Series(REPLIES), npartitions=2)
        print(replies.map_partitions(parse_column, parser, meta=columns).compute())


if __name__ == "__main__":
    main()
