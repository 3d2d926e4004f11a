#!/usr/bin/env python3
"""CPU time of the command for ten times the input: `benches/growth.py BINARY`.

It exits 1 if any of these once quadratic jobs takes over 25 times as long.
"""

import json
import resource
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

MOST_GROWTH = 25
# Below this, the time is that of starting the process.
LEAST_SECONDS = 0.02
TEXT = {"type": "string"}


class Job(NamedTuple):
    command: list[str]
    schema: object
    text: str = ""
    reply: object = None


def record(fields: dict[str, object]) -> object:
    return {"type": "object", "properties": fields, "required": list(fields)}


def many_fields(count: int) -> Job:
    answer = {f"field{at}": f"word {at}" for at in range(count)}
    case = json.dumps({"input": "Words.", "expected": answer})
    schema = record(dict.fromkeys(answer, TEXT))
    return Job(["eval", "--doubt", "input.jsonl"], schema, case, answer)


def many_variants(count: int) -> Job:
    tags = [f"tag{at}" for at in range(count)]
    variants = [record({"tag": {"const": tag}, "note": TEXT}) for tag in tags]
    reply = json.dumps([{"tag": tag, "note": "seen"} for tag in tags])
    schema = {"type": "array", "items": {"oneOf": variants}}
    line = json.dumps({"replies": [reply]})
    return Job(["doubt", "--jsonl", "input.jsonl"], schema, line)


def many_objects(count: int) -> Job:
    inner = {"type": "object", "properties": {"name": TEXT, "note": TEXT}}
    schema = record({f"object{at}": inner for at in range(count)})
    return Job(["schema", "--dialect", "openai"], schema)


def much_space(count: int) -> Job:
    command = ["ask", "--chunk-size", "8000", "input.jsonl"]
    text = "Start" + " " * count + "\n" * count + "end"
    return Job(command, record({"note": TEXT}), text, {"note": "seen"})


def seconds(binary: Path, job: Job) -> float:
    choice = {"message": {"content": json.dumps(job.reply)}, "finish_reason": "stop"}

    class Model(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadingHTTPServer(("127.0.0.1", 0), Model) as server,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        Path(folder, "schema.json").write_text(json.dumps(job.schema))
        Path(folder, "input.jsonl").write_text(job.text)
        command = [str(binary), *job.command, "--schema=schema.json"]
        if job.reply is not None:
            url = f"http://127.0.0.1:{server.server_port}/v1"
            command += ["--model=openai-chat/m", "--mode=prompt", f"--base-url={url}"]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        server.shutdown()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(binary: Path) -> bool:
    jobs: list[tuple[str, Callable[[int], Job], int]] = [
        ("Fields in `eval --doubt`", many_fields, 500),
        ("Variants and items in `doubt`", many_variants, 300),
        ("Inner objects in the `openai` dialect", many_objects, 250),
        ("White space in a long document", much_space, 100_000),
    ]
    print("| Job | Size | For 10x the size |\n|---|---|---|")
    worst = 0.0
    for name, job, size in jobs:
        small, large = (seconds(binary, job(count)) for count in (size, 10 * size))
        growth = large / max(small, LEAST_SECONDS)
        worst = max(worst, growth)
        print(f"| {name} | {size:,} | {growth:.1f}x |", flush=True)
    return worst > MOST_GROWTH


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
