#!/usr/bin/env -S python3 -B
"""Runs rustdoc with its warnings denied, and fails if the released API is no longer whole."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from listing import Api
from signatures import Json

HERE = Path(__file__).resolve().parent
RELEASED = HERE / "released.txt"
# Each comes after those that it re-exports.
PACKAGES = ["replyform-derive", "replyform-core", "replyform-client", "replyform-flow", "replyform"]
FORMAT_VERSION = 57


def documented(target: Path) -> dict[str, Json]:
    """rustdoc's JSON for each library of the workspace in the current folder."""
    flags = "-D warnings -Z unstable-options --output-format json"
    command = "cargo doc --workspace --exclude replyform-cli --all-features --no-deps --locked"
    if subprocess.call(command.split(), env=os.environ | {"RUSTDOC": str(HERE / "rustdoc"), "RUSTDOCFLAGS": flags}):
        sys.exit("rustdoc failed.")
    names = (package.replace("-", "_") for package in PACKAGES)
    crates = {name: json.loads((target / "doc" / f"{name}.json").read_bytes()) for name in names}
    if (version := crates["replyform"]["format_version"]) != FORMAT_VERSION:
        print(f"warning: rustdoc wrote format {version}, and this was written for {FORMAT_VERSION}.", file=sys.stderr)
    return crates


def features(package: Json) -> Iterator[str]:
    for feature, enabled in package["features"].items():
        path = f"{package['name']}/{feature}"
        yield f"{path}: feature"
        for other in enabled:
            if other in package["features"] or other.partition("/")[0] in PACKAGES:
                yield f"{path}: enables {other}"


def current() -> set[str]:
    metadata = json.loads(subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version", "1"]))
    lines = set(Api(documented(Path(metadata["target_directory"]))).lines())
    return lines.union(*(features(package) for package in metadata["packages"] if package["name"] in PACKAGES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--renew", action="store_true", help="record the current folder's API as the released one")
    parser.add_argument("--added", action="store_true", help="also print what is new since the release")
    arguments = parser.parse_args()

    lines = current()
    if arguments.renew:
        RELEASED.write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")
    released = set(RELEASED.read_text(encoding="utf-8").splitlines())
    gone, added = released - lines, lines - released
    broken = {line.partition(": ")[0] for line in gone}
    shown = {line for line in added if arguments.added or line.partition(": ")[0] in broken}
    for line in sorted(gone | shown):
        print("-" if line in gone else "+", line)
    if gone:
        sys.exit(f"The released API is broken: {len(gone)} of the {len(released)} lines of {RELEASED} no longer hold.")
    print(f"All {len(released)} lines of the released API hold, and {len(added)} are new.")


if __name__ == "__main__":
    main()
