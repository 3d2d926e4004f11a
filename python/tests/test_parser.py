import enum
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated, Generic, Literal, TypeVar

import pytest
from pydantic import BaseModel, ConfigDict, TypeAdapter, field_validator
from support import Booking, places, refusal
from typing_extensions import NotRequired, TypedDict

import replyform
from replyform import Answered, Assessed, Failed, Fallible, Parser, Quote, ReplyError, Unable

T = TypeVar("T")


@dataclass
class Point:
    x: int
    """From the left."""
    y: int = 0


class Movie(TypedDict):
    title: str
    """As on the poster."""
    year: NotRequired[int]


class Tone(str, enum.Enum):
    WARM = "warm"
    """Glad to have come."""
    COLD = "cold"


class Tree(BaseModel, Generic[T]):
    leaf: T
    branches: list["Tree[T]"] = []


@pytest.mark.parametrize(
    ("target", "text", "value", "shown"),
    [
        (Booking, "Sure! {guest: 'Ada', seats: '4',}", Booking(guest="Ada", seats=4), "1 to 8"),
        (Point, "```yaml\nx: 1\n```", Point(1), "From the left."),
        (Movie, '{"title": "Up", "year": "2009"}', {"title": "Up", "year": 2009}, "the poster"),
        (Tone, "Warm", Tone.WARM, "Glad to have come."),
        (Literal["yes", "no"], '"no"', "no", "yes"),
        (list[Point], '[{"x": 1}, {"x": 2, "y": 3}]', [Point(1), Point(2, 3)], "x"),
        (Point | Movie, '{"title": "Up"}', {"title": "Up"}, "title"),
        (
            Tree[int],
            '{"leaf": 1, "branches": [{"leaf": "2"}]}',
            Tree[int](leaf=1, branches=[{"leaf": 2}]),
            "leaf",
        ),
        ({"type": "array", "items": {"type": "integer"}}, "So: [1, '2']", [1, 2], "int"),
    ],
)
def test_each_kind_of_type_is_described_read_and_pickled(target, text, value, shown):
    parser = Parser(target)
    assert shown in parser.instructions
    assert parser.parse(text) == value and type(parser.parse(text)) is type(value)
    assert pickle.loads(pickle.dumps(parser)).parse(text) == value


def test_options_hold_and_are_pickled():
    parser = pickle.loads(pickle.dumps(Parser(list[int], strict=True, dialect="openai")))
    assert parser.schema()["type"] == "object" and parser.parse('{"value": [1]}') == [1]
    with pytest.raises(ReplyError):
        parser.parse('Sure: {"value": [1]}')


def test_an_error_has_its_places_in_code_points_and_pickles():
    text = 'Voilà 😀: {"guest": "Nobody", "seats": 2}'
    error = pickle.loads(pickle.dumps(refusal(Booking, text)))
    (issue,) = error.issues
    assert (error.kind, issue.path, text[slice(*issue.span)]) == ("invalid", ("guest",), '"Nobody"')
    assert "guest: that is not a guest's name" in error.feedback
    assert str(error) == "invalid: guest: that is not a guest's name"
    long = "é" * 5000 + ' {"guest": "Ada", "seats": 3.7}'
    assert long[slice(*refusal(Booking, long).issues[0].span)] == "3.7"


@pytest.mark.parametrize(
    ("finish", "kind"),
    [("length", "truncated"), ("max_tokens", "truncated"), ("refusal", "refused"), ("?", "input")],
)
def test_a_reply_that_did_not_end_well_gives_no_value(finish, kind):
    assert refusal(list[int], "[1]", finish=finish).kind == kind
    assert Parser(list[int]).parse("[1]", finish="end_turn") == [1]


@pytest.mark.parametrize(
    "target",
    [{"type": "strnig"}, {"name": str}, Parser, '{"type": "object"}', list["Undefined"]],  # noqa: F821
)
def test_a_type_that_cannot_be_used_is_refused_at_once(target):
    with pytest.raises(ReplyError) as caught:
        Parser(target)
    assert caught.value.kind == "schema"


def test_validators_run_once():
    seen = []

    class Counted(BaseModel):
        n: int

        @field_validator("n")
        @classmethod
        def note(cls, n):
            seen.append(n)
            assert n > 0
            return n

    assert Parser(Counted).report("{n: 1}").repairs
    refusal(Counted, "{n: 0}")
    assert seen == [1, 0]


class Finding(BaseModel):
    evidence: Quote
    is_damaged: Assessed[bool]
    sizes: list[Fallible[int]] = []


def test_a_quote_is_checked_and_placed_in_code_points():
    source = "Größe 😀. The lid cracked."
    reply = '{"evidence": "%s", "is_damaged": {"reason": "Seen", "assessed": true, "value": true}}'
    finding = Parser(Finding).parse(reply % "The lid cracked", source=source)
    assert source[finding.evidence.start : finding.evidence.end] == "The lid cracked"
    assert finding.is_damaged == Answered(True, "Seen")
    assert Finding.model_validate_json(finding.model_dump_json()) == finding
    assert places(refusal(Finding, reply % "The lid held", source=source)) == [
        (("evidence",), "quote")
    ]
    assert refusal(Finding, reply % "The lid cracked").kind == "input"


def test_could_not_look_is_not_no():
    parser = Parser(Assessed[Booking])
    assert parser.parse('{"reason": "Blank", "assessed": false, "value": null}') == Unable("Blank")
    said = '{"reason": "Clear", "assessed": true, "value": {"guest": "%s", "seats": 2}}'
    assert parser.parse(said % "Ada") == Answered(Booking(guest="Ada", seats=2), "Clear")
    assert places(refusal(Assessed[Booking], said % "Nobody")) == [(("value", "guest"), "check")]
    assert (
        refusal(Assessed[bool], '{"reason": "?", "assessed": true, "value": null}').kind
        == "invalid"
    )


def test_an_item_fails_by_itself():
    text = 'é [{"guest": "Ada", "seats": 2}, {"guest": "Bo", "seats": 9}, '
    text += '{"guest": "Nobody", "seats": 1}]'
    good, too_many, unknown = Parser(list[Fallible[Booking]]).parse(text)
    assert good == Booking(guest="Ada", seats=2)
    assert isinstance(too_many, Failed) and too_many.raw == '{"guest": "Bo", "seats": 9}'
    assert text[slice(*too_many.error.issues[0].span)] == "9"
    assert "not a guest's name" in str(unknown.error)


def test_a_failed_item_is_stored_and_loaded():
    adapter = TypeAdapter(list[Fallible[int]])
    good, bad = items = Parser(list[Fallible[int]]).parse('[1, "x"]')
    kept, failed = adapter.validate_json(adapter.dump_json(items))
    assert (kept, failed.raw, str(failed.error)) == (good, bad.raw, str(bad.error))


def test_a_reply_with_no_text_is_a_reply_error():
    assert str(refusal(Booking, None)) == "input: expected text, but found NoneType"


def test_a_strict_model_takes_these_types_too():
    class Strict(BaseModel):
        model_config = ConfigDict(strict=True)
        point: Assessed[Point]
        pairs: list[Fallible[tuple[int, int]]]

    text = '{"point": {"reason": "r", "assessed": true, "value": {"x": 1}}, "pairs": [[1, 2]]}'
    value = Parser(Strict).parse(text)
    assert (value.point.value, value.pairs) == (Point(1), [(1, 2)])


def test_markers_reach_the_schema():
    class Verdict(BaseModel):
        tone: Annotated[Tone, replyform.Forced]
        why: Annotated[str, replyform.Composed]

    properties = Parser(Verdict).schema()["properties"]
    assert [it["x-replyform"] for it in properties.values()] == [
        {"forced": True},
        {"composed": True},
    ]


def test_a_report_has_repairs_spans_and_doubt():
    text = "Voilà: {guest: 'Ada', seats: 4}"
    report = Parser(Booking).report(
        text, source="Ada wants 6 seats.", others=['{"guest": "Ada", "seats": 6}']
    )
    assert report.json == {"guest": "Ada", "seats": 4}
    assert text[slice(*report.span("seats"))] == "4"
    assert text[slice(*report.repairs[0].span)] == "Voilà: "
    assert [field.path for field in report.doubtful] == [("seats",)]
    with pytest.raises(ReplyError, match="a list of replies"):
        Parser(Booking).report(text, others=text)


class Order(BaseModel):
    note: str
    bookings: list[Booking]


@pytest.mark.parametrize("size", [1, 4, 1000])
def test_a_stream_shows_text_items_and_snapshots(size):
    text = '{"note": "Grüße", "bookings": [{"guest": "Ada", "seats": 2}, '
    text += '{"guest": "Nobody", "seats": 1}, {"guest": "Bo", "seats": 9}]}'
    stream, events = Parser(Order).stream(items="bookings"), []
    for at in range(0, len(text), size):
        events += stream.push(text[at : at + size])
        stream.snapshot()
    items = [it for it in events if isinstance(it, replyform.Item)]
    assert [it.value for it in items] == [Booking(guest="Ada", seats=2), None, None]
    assert [it.error and it.error.issues[0].code for it in items] == [None, "check", "range"]
    assert stream.snapshot()["bookings"][0] == {"guest": "Ada", "seats": 2}
    assert stream.snapshot()["note"] == "Grüße"
    with pytest.raises(ReplyError):
        stream.finish("stop")


def test_a_stream_ends_in_what_the_whole_text_gives():
    stream = Parser(list[Quote]).stream(items="", source="é a b")
    assert stream.push(None) == [] and stream.snapshot() is None
    events = stream.push('["a", "') + stream.push("b")
    assert replyform.Item(0, Quote("a", 2, 3)) in events and stream.snapshot() == ["a"]
    stream.push('"]')
    assert stream.finish() == [Quote("a", 2, 3), Quote("b", 4, 5)]
    with pytest.raises(ReplyError, match="needs a `source`"):
        Parser(list[Quote]).stream()


def test_threads_share_a_parser():
    parser = Parser(list[int])
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parser.parse, (f"[{n}]" for n in range(200)))) == [
            [n] for n in range(200)
        ]


def test_other_threads_run_while_a_reply_is_read():
    parser, go, steps = Parser(list[int]), threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and steps.append("other"))
    other.start()
    interval = sys.getswitchinterval()
    # With so long a turn, the other thread runs only if this one gives up the GIL.
    sys.setswitchinterval(1000)
    try:
        go.set()
        for _ in range(1000):
            if not steps:
                parser.parse(str([1] * 10_000))
        assert steps == ["other"]
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_the_import_loads_neither_pydantic_nor_a_framework():
    code = "import sys, replyform; print(sorted({'pydantic', 'dspy', 'json'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
    assert all(getattr(replyform, name) for name in replyform.__all__)
