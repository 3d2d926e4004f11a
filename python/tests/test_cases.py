"""The scoring cases give here just what they give on the command line."""

import json
import os
import subprocess

import pytest
from support import ROOT

from replyform import Parser, ReplyError

CASES = ROOT.parent / "shared" / "cases"
COMMAND = os.environ.get("REPLYFORM_COMMAND")
FILES = [
    "replies",
    "suites",
    "promises",
    "answers",
    "notations",
    "reports",
    "field",
    "meaning",
    "logged",
    "quotes",
]


def outcome(case):
    try:
        parser = Parser(case["schema"], tool_name=case.get("tool"))
        return {
            "value": parser.parse(
                case["reply"], finish=case.get("finish"), source=case.get("source")
            )
        }
    except ReplyError as error:
        return {"error": error.kind}


@pytest.mark.skipif(not (COMMAND and CASES.is_dir()), reason="needs the command and the cases")
@pytest.mark.parametrize("name", FILES)
def test_the_package_and_the_command_agree(name):
    cases = [json.loads(line) for line in (CASES / f"{name}.jsonl").read_bytes().splitlines()]
    cases = [{**case, "source": case.get("document")} for case in cases]
    lines = "".join(json.dumps(case) + "\n" for case in cases)
    ran = subprocess.run([COMMAND, "parse", "--jsonl"], input=lines.encode(), capture_output=True)
    for case, line in zip(cases, map(json.loads, ran.stdout.splitlines()), strict=True):
        expected = {"error": line["error"]["kind"]} if "error" in line else {"value": line["value"]}
        assert json.dumps(outcome(case)) == json.dumps(expected), case["id"]
