"""Finds and runs the built programs.

MORTISE_BIN names their folder, and MORTISE_EMULATOR a command to put in front of them.
"""

import os
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
BIN = Path(os.environ.get("MORTISE_BIN", ROOT / "build/release/bin")).resolve()
EMULATOR = shlex.split(os.environ.get("MORTISE_EMULATOR", ""))
# Seconds after which a wait has failed. Generous, since no test measures speed.
PATIENCE = 300 if EMULATOR else 120

# Other builds take the same load, but only this one's memory is judged.
JUDGES_MEMORY = BIN.parent.name == "release"

_KERNEL_CHOICE = ("MORTISE_PORTABLE", "MORTISE_MASK_FEATURES")


def command(program: str | Path, *arguments: object) -> list[str]:
    return [*EMULATOR, str(BIN / program), *map(str, arguments)]


def environment(extra: Mapping[str, object] | None = None) -> dict[str, str]:
    """This process's environment without the developer's own Mortise settings, plus `extra`."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("MORTISE_") or name in _KERNEL_CHOICE
    }
    return inherited | {name: str(value) for name, value in (extra or {}).items()}


def run(
    program: str | Path,
    *arguments: object,
    stdin: bytes = b"",
    env: Mapping[str, object] | None = None,
    status: int | None = 0,
    timeout: float = PATIENCE,
    **options: Any,
) -> subprocess.CompletedProcess[bytes]:
    """Runs a program to its end, which must be exit code `status` unless that is None."""
    result = subprocess.run(
        command(program, *arguments),
        input=stdin,
        env=environment(env),
        capture_output=True,
        timeout=timeout,
        **options,
    )
    assert status in (None, result.returncode), (
        f"{shlex.join(result.args)} exited with {result.returncode}, not {status}:\n"
        + result.stderr.decode(errors="replace")
    )
    return result
