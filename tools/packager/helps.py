"""A program's help, command by command, for its manual page and for the tests."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path


def helps(program: Sequence[str], *words: str) -> Iterator[tuple[str, str]]:
    """The name and the help of this command, and then those of the commands under it.

    `program` is its path, after any emulator.
    """
    text = subprocess.check_output([*program, *words, "--help"], text=True)
    yield " ".join([Path(program[-1]).name, *words]), text
    listing = text.partition("Subcommands:\n")[2].split("\n\n")[0]
    for subcommand in re.findall(r"(?m)^  (\S+)", listing):
        yield from helps(program, *words, subcommand)
