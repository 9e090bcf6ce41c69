"""Manual pages, from the programs' own help."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path

from packager.helps import helps
from packager.target import NATIVE, PROGRAMS, VERSION, Target


def _escaped(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return re.sub(r"(?m)^\.", r"\\&.", text)


def _body(text: str) -> Iterator[str]:
    """Options and commands become tagged paragraphs, and the rest stays as it is laid out."""
    for paragraph in text.strip().split("\n\n"):
        title, _, rest = paragraph.partition("\n")
        if title not in ("Options:", "Positionals:", "Settings:", "Subcommands:"):
            yield from (".PP", ".nf", _escaped(paragraph), ".fi")
            continue
        yield from (".PP", title)
        for entry in re.split(r"\n(?=  \S)", rest):
            tag, meaning = [*re.split(r"\s{2,}", entry.strip(), maxsplit=1), ""][:2]
            yield from (".TP", f"\\fB{_escaped(tag)}\\fR", _escaped(" ".join(meaning.split())))


def write_pages(folder: Path) -> None:
    for name in PROGRAMS:
        section = 8 if name == "mortised" else 1
        (_, own), *commands = helps([str(Target(NATIVE).folder / "bin" / name)])
        lines = [f'.TH {name.upper()} {section} "" "Mortise {VERSION}"', ".SH NAME"]
        lines += [_escaped(f"{name} - {own.splitlines()[0]}"), ".SH DESCRIPTION", *_body(own)]
        lines += [".SH COMMANDS"] * bool(commands)
        for command, text in commands:
            lines += [f".SS {_escaped(command)}", *_body(text)]
        lines += [".SH SEE ALSO", "The manual, in share/doc/mortise beside these pages.", ""]
        page = folder / f"man{section}/{name}.{section}.gz"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))
