"""Running the benchmarks' programs, and putting their figures into the manual."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
# Programs that are named this way are measured as they are: nothing is built or installed.
PREBUILT = "MORTISE_BIN" in os.environ
BIN = Path(os.environ.get("MORTISE_BIN", ROOT / "build/release/bin")).resolve()
PAGE = ROOT / "docs/performance.md"


def run(*command: object) -> None:
    """Its output is progress, and so goes to standard error."""
    subprocess.run([str(word) for word in command], cwd=ROOT, check=True, stdout=sys.stderr)


def output(*command: object, **env: str) -> str:
    words = [str(word) for word in command]
    return subprocess.check_output(words, cwd=ROOT, env=os.environ | env, text=True)


def build(*targets: str, **settings: object) -> None:
    if PREBUILT:
        return
    defined = (f"-D{name}={value}" for name, value in settings.items())
    run("cmake", "--preset", "release", "--log-level=WARNING", *defined)
    run("cmake", "--build", "--preset", "release", "--target", *targets)


def table(header: str, rows: Iterable[Iterable[object]]) -> str:
    """`header` is the titles between bars. A column of numbers has a title that ends in a colon."""
    titles = header.split("|")
    rule = ["---:" if title.endswith(":") else "---" for title in titles]
    lines = [[title.rstrip(":") for title in titles], rule, *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def write(name: str, text: str) -> None:
    """A picture is a file beside the page. All else lies between two comments that name it."""
    if name.endswith(".svg"):
        PAGE.with_name(name).write_text(text)
        return
    start, end = f"<!-- {name} -->\n", f"<!-- /{name} -->"
    page, found = re.subn(f"(?s){start}.*?{end}", lambda _: start + text + end, PAGE.read_text())
    if found != 1:
        sys.exit(f"bench: {PAGE} has no place for '{name}'")
    PAGE.write_text(page)
