"""Servers that a benchmark starts, and what they cost."""

import contextlib
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Process = subprocess.Popen[bytes]


@contextlib.contextmanager
def running(*command: object, **options: Any) -> Iterator[Process]:
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def await_condition(process: Process, ready: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not ready():
        if process.poll() is not None or time.monotonic() > deadline:
            raise subprocess.CalledProcessError(process.returncode or 1, str(process.args))
        time.sleep(0.01)


def cpu_microseconds(process: Process) -> float:
    """What the process, with all its threads, has spent so far."""
    clock = ~process.pid << 3 | 2  # As clock_getcpuclockid makes it.
    return time.clock_gettime(clock) * 1e6


def mebibytes(process: Process, field: str = "VmRSS") -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.findall(rf"{field}:\s+(\d+)", status)[0]) / 1024
