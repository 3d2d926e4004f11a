"""The manual's Python blocks and the example run, and the type hints say what they should."""

import importlib.util
import re
import subprocess
import sys

import pytest
from support import ROOT


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_blocks_of_a_page_run_in_order(page, model, tmp_path, monkeypatch):
    markdown = (ROOT / page).read_text()
    blocks = re.findall(r"^```python\n(.*?)^```$", markdown, re.M | re.S)
    replies = re.findall(r"<!-- python model: (.*?) -->", markdown)
    for reply in replies:
        model.says(reply)
    code = "\n".join(blocks).replace("http://127.0.0.1:8080", model.url)
    assert blocks and code.count("base_url=") == code.count(model.url)

    # From a file, so that docstrings can be read.
    (tmp_path / "page.py").write_text(code)
    spec = importlib.util.spec_from_file_location("page", tmp_path / "page.py")
    monkeypatch.setitem(sys.modules, "page", importlib.util.module_from_spec(spec))
    spec.loader.exec_module(sys.modules["page"])
    assert len(model.requests) == len(replies)


def test_a_column_is_parsed_in_dask_workers():
    printed = subprocess.check_output(
        [sys.executable, ROOT / "python/examples/dask_column.py"], text=True
    )
    rows = [line.split()[1:] for line in printed.splitlines()[1:]]
    assert rows == [
        ["Ada", "4", "<NA>"],
        ["Bo", "2", "<NA>"],
        ["<NA>", "<NA>", "invalid"],
        ["<NA>", "<NA>", "truncated"],
    ]


TYPED = """
from typing_extensions import assert_type
from pydantic import BaseModel
from replyform import Answered, Assessed, Failed, Fallible, Parser, Unable

class Cat(BaseModel):
    is_ill: Assessed[bool]
    ages: list[Fallible[int]]

cat = Parser(Cat).parse("")
assert_type(cat, Cat)
assert_type(cat.is_ill, Answered[bool] | Unable)
assert_type(cat.ages, list[int | Failed])
assert_type(Parser(list[Cat]).report("").value, list[Cat])
assert_type(Parser(Cat | int).stream().finish(), Cat | int)
assert_type(Parser(Cat).conversation("", provider="anthropic").value, Cat)
Parser({"type": "object"}).parse("")["anything"]
"""


def test_parse_returns_the_type_to_mypy():
    ran = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "-c", TYPED], capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stdout
