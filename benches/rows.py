#!/usr/bin/env python3
"""Runs `ask --rows` against a model on loopback: `benches/rows.py BINARY [ROWS...]`. Linux only.

For each number of rows it prints the peak memory and CPU time of a whole run, and of one that finds
every result in its file. Then it kills a run twice, and exits 1 unless the output is the same.
"""

import asyncio
import contextlib
import json
import re
import resource
import sys
import tempfile
from pathlib import Path

JOBS = 8
SCHEMA = (
    "name: Order\nfields: [{name: number, type: int}, {name: total, type: decimal}]"
)


class Model:
    """Answers with the number in the input, and counts its requests."""

    def __init__(self) -> None:
        self.requests = 0

    async def serve(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                length = int(re.findall(rb"content-length: (\d+)", head)[0])
                request = await reader.readexactly(length)
                number = int(re.findall(rb"Order (\d+),", request)[-1])
                self.requests += 1
                text = json.dumps({"number": number, "total": f"{number}.50"})
                choice = {"message": {"content": text}, "finish_reason": "stop"}
                body = json.dumps({"choices": [choice]}).encode()
                writer.write(
                    b"HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n%b"
                    % (len(body), body)
                )
        writer.close()


async def run(command: list[str], model: Model, kill_after: int | None = None) -> str:
    """Gives the command's peak memory and CPU time."""
    start, peak = model.requests, 0
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    child = await asyncio.create_subprocess_exec(
        *command, stderr=asyncio.subprocess.DEVNULL
    )
    while child.returncode is None:
        if kill_after is not None and model.requests - start >= kill_after:
            child.kill()
            await child.wait()
            return ""
        # The peak that `wait` reports would include this script, from before the `exec`.
        with contextlib.suppress(OSError, IndexError):
            status = Path(f"/proc/{child.pid}/status").read_text()
            peak = int(re.findall(r"VmHWM:\s+(\d+)", status)[0])
        await asyncio.sleep(0.02)
    if child.returncode != 0 or kill_after is not None:
        sys.exit(f"the command ended with {child.returncode}: {' '.join(command)}")
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return f"{peak / 1024:.1f} MiB, {seconds:.1f} s"


async def main(binary: str, sizes: list[int], folder: Path) -> None:
    model = Model()
    server = await asyncio.start_server(model.serve, "127.0.0.1", 0)
    url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
    (folder / "order.yaml").write_text(SCHEMA)

    def command(rows: int, name: str) -> list[str]:
        flags = {
            "schema": folder / "order.yaml",
            "rows": folder / f"{rows}.csv",
            "input": "text",
            "output": folder / f"{name}-{rows}.csv",
            "results": folder / f"{name}-{rows}.jsonl",
            "jobs": JOBS,
            "model": "openai-chat/local",
            "base-url": url,
        }
        return [binary, "ask", *(f"--{flag}={value}" for flag, value in flags.items())]

    print("| Rows | Whole run | All from the results file |\n|---|---|---|")
    for rows in sizes:
        lines = (f'{at},"Order {at}, {"with thanks " * 10}"\n' for at in range(rows))
        (folder / f"{rows}.csv").write_text("id,text\n" + "".join(lines))
        fresh, resumed = [await run(command(rows, "whole"), model) for _ in range(2)]
        print(f"| {rows:,} | {fresh} | {resumed} |", flush=True)

    rows, start = sizes[0], model.requests
    for kill_after in (rows // 3, rows // 3, None):
        await run(command(rows, "killed"), model, kill_after)
    twice = model.requests - start - rows
    whole, killed = (folder / f"{name}-{rows}.csv" for name in ("whole", "killed"))
    is_same = whole.read_bytes() == killed.read_bytes()
    print(f"{rows:,} rows, killed twice: same output {is_same}, {twice} asked twice")
    if not is_same or twice > 2 * JOBS:
        sys.exit(1)


if __name__ == "__main__":
    counts = [int(count) for count in sys.argv[2:]] or [20_000, 200_000]
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(sys.argv[1], counts, Path(scratch)))
