"""Time from a reply to a validated model, as a multiple of `model_validate_json` on clean text.

Run it with a release build: `pip install ./python json_repair langchain-core`.
"""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import json_repair
from langchain_core.output_parsers import PydanticOutputParser
from pydantic import BaseModel

from replyform import Parser

ROUNDS = 21


class Line(BaseModel):
    description: str
    quantity: int
    unit_price: float


class Invoice(BaseModel):
    vendor: str
    number: str
    is_paid: bool
    total: float
    lines: list[Line]


Reader = Callable[[str], Invoice]


def replies(lines: int) -> dict[str, str]:
    """One invoice, in three forms."""
    items = [
        {"description": f"Oak shelf, {60 + n} cm", "quantity": n + 1, "unit_price": 19.5 + n}
        for n in range(lines)
    ]
    head = {"vendor": "Acme Joinery Ltd", "number": "INV-2041", "is_paid": False, "total": 1204.5}
    clean = messy = json.dumps({**head, "lines": items})
    for key in (*head, "lines", *items[0]):
        messy = messy.replace(f'"{key}"', key)
    messy = messy.replace('"', "'").replace("}", ",}")
    return {"clean": clean, "fenced": f"Here it is:\n```json\n{clean}\n```", "messy": messy}


def seconds(read: Reader, text: str, calls: int) -> float:
    start = time.thread_time()
    for _ in range(calls):
        read(text)
    return (time.thread_time() - start) / calls


def ratio(read: Reader, text: str, clean: str) -> str:
    """The median of interleaved rounds of about 20 ms, if `read` gives the right invoice."""
    baseline: Reader = Invoice.model_validate_json
    try:
        if read(text) != baseline(clean):
            return "wrong"
    except ValueError:
        return "fails"
    ours = max(1, int(0.02 / seconds(read, text, 20)))
    theirs = int(0.02 / seconds(baseline, clean, 200))
    rounds = (seconds(read, text, ours) / seconds(baseline, clean, theirs) for _ in range(ROUNDS))
    return f"{statistics.median(rounds):.2f}"


def milliseconds(statement: str) -> float:
    code = f"from time import process_time as t; s = t(); {statement}; print(t() - s)"
    runs = (float(subprocess.check_output([sys.executable, "-I", "-c", code])) for _ in range(11))
    return 1000 * statistics.median(runs)


def main() -> None:
    readers: dict[str, Reader] = {
        "replyform": Parser(Invoice).parse,
        "json_repair": lambda text: Invoice.model_validate(json_repair.loads(text)),
        "LangChain": PydanticOutputParser(pydantic_object=Invoice).parse,
    }
    print(f"| Reply | {' | '.join(readers)} |\n|---|---|---|---|")
    for forms in (replies(3), replies(40)):
        for form, text in forms.items():
            ratios = (ratio(read, text, forms["clean"]) for read in readers.values())
            print(f"| {form}, {len(text)} B | {' | '.join(ratios)} |")
    for statement in ("import replyform", "from replyform import Parser", "import typing"):
        print(f"`{statement}` takes {milliseconds(statement):.1f} ms.")


if __name__ == "__main__":
    main()
