"""The daemon's figures, each beside its target."""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from report import manual, neighbours, processes, races, stand, web
from report.stand import CALLER, HELPER, Row, Stand, at_least, at_most


def _threads(bench: Stand) -> Iterator[Row]:
    program = manual.BIN / "mortise-bench-keystore"
    report = manual.output(program, "threads", bench.folder / "threads", 10)
    gain, bare = map(float, re.findall(r"([\d.]+) times", report))
    detail = f"; the arithmetic alone gains {bare:.2f}"
    yield at_least("The key store on two threads, over one", gain, 1.85, detail)


def _memory(bench: Stand) -> Iterator[Row]:
    store, keys = bench.many, bench.many_keys
    with store.serving() as daemon:
        manual.output(HELPER, "client", store.socket, 0, CALLER, 1, 0)
        yield at_most("Resident memory, idle", processes.mebibytes(daemon), 30, "MiB")
        uses = ({"sign": {"key": {"name": f"bench/{n}"}, "message": "aGk="}} for n in range(keys))
        store.cli("batch", stdin="\n".join(map(json.dumps, uses)))
        manual.output(HELPER, "client", store.socket, 10 * bench.seconds, CALLER, 32, 64)
        measure = f"Its peak, after using {keys:,} keys and under 32 callers"
        yield at_most(measure, processes.mebibytes(daemon, "VmHWM"), 64, "MiB")


def _start_milliseconds(store: stand.Store) -> float:
    with processes.running(HELPER, "first", store.socket, stdout=subprocess.PIPE) as first:
        assert first.stdout is not None
        first.stdout.readline()
        start = time.monotonic()
        with store.serving():
            return (float(first.stdout.readline()) - start) * 1000


def _start(bench: Stand) -> Iterator[Row]:
    for keys, store in (10, bench.few), (bench.many_keys, bench.many):
        taken = statistics.median(_start_milliseconds(store) for _ in range(bench.rounds))
        yield at_most(f"Start to first signature, {keys:,} keys", taken, 100, "ms")
    stripped = bench.folder / "stripped"
    manual.run("strip", "-o", stripped, manual.BIN / "mortised")
    yield at_most("The stripped daemon", stripped.stat().st_size / 2**20, 8, "MiB")


# The neighbours come last, since they add keys to a store.
_ALONE = {"threads": _threads, "memory": _memory, "start": _start, "neighbours": neighbours.rows}
GROUPS = *races.GROUPS, *_ALONE, "nginx"


def add_options(add: Callable[..., object]) -> None:
    add("--rows", nargs="+", choices=GROUPS, metavar="GROUP", help=f"only of {', '.join(GROUPS)}")
    add("--turn", type=float, default=0.2, metavar="SECONDS", help="a turn's length (0.2)")
    add("--rounds", type=int, default=7, help="the turns that each contestant takes (7)")
    add("--keys", type=int, default=100_000, help="in the large store (100000)")


def measure(options: argparse.Namespace) -> dict[str, str]:
    if options.turn <= 0 or options.rounds < 1 or options.keys < 10:
        raise SystemExit("bench: --turn and --rounds must be above 0, and --keys at least 10")
    helpers = "mortise-pkcs11-bench", "mortise-bench-keystore", HELPER.name
    manual.build("mortised", "mortise", "mortise-pkcs11", *helpers)
    chosen = options.rows or GROUPS
    os.umask(0o022)  # Callers are other users, who must reach the sockets.
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o755)
        bench = Stand(Path(scratch), options.turn, options.rounds, options.keys)
        rows = races.rows(bench, chosen)
        rows += [row for name, group in _ALONE.items() if name in chosen for row in group(bench)]
        cells = [(*row[:3], "yes" if row.met else "**no**") for row in rows]
        tables = {"service": manual.table("measure|figure|target|met", cells)} if rows else {}
        return tables | ({"nginx": web.table(bench)} if "nginx" in chosen else {})
