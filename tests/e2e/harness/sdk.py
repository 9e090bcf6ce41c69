"""Builds the Python, Go and browser clients as their users do, with the tools of install-deps."""

import contextlib
import functools
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import programs
from harness.programs import ROOT

TOOLS = Path.home() / ".cache/mortise/sdk/bin"
# A first Go build compiles gRPC.
BUILD_PATIENCE = 900

_scratch = tempfile.TemporaryDirectory(prefix="mortise-sdk-")


def call(*command: object, cwd: Path = ROOT, stdin: str = "", **env: object) -> str:
    """Runs a command, which must succeed, and returns its output."""
    result = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=programs.environment({"PYTHONDONTWRITEBYTECODE": 1, **env}),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=BUILD_PATIENCE,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@contextlib.contextmanager
def running(*command: object, **env: object) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(
        [str(word) for word in command],
        env=programs.environment(env),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def manual(page: str, language: str) -> list[str]:
    """The blocks of code in a page of docs/."""
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert blocks
    return blocks


def go_project(folder: Path, source: str) -> Path:
    """Builds a program by the manual's commands."""
    (folder / "main.go").write_text(source)
    call("go", "mod", "init", "outside", cwd=folder)
    call("bash", "-ec", manual("go.md", "sh")[0], cwd=folder, CHECKOUT=ROOT)
    call("go", "build", "-ldflags=-s -w", cwd=folder)
    return folder / "outside"


def copy_of_checkout(to: Path, *folders: str) -> Path:
    unwanted = shutil.ignore_patterns("dist", "node_modules", "_calls.py", "*_pb2.*", ".*_cache")
    for folder in folders:
        shutil.copytree(ROOT / folder, to / folder, ignore=unwanted)
    return to


def install_beside_tools(what: Path, target: Path) -> Path:
    """Installs a package for TOOLS's Python, which has its dependencies, to find by PYTHONPATH."""
    alone = ["--no-deps", "--no-build-isolation", "--no-compile", "--no-index"]
    call(TOOLS / "pip", "install", *alone, "--target", target, what)
    return target


@functools.cache
def python_path() -> Path:
    """The Python client, installed from the checkout."""
    checkout = copy_of_checkout(Path(_scratch.name, "checkout"), "client/python", "proto")
    return install_beside_tools(checkout / "client/python", Path(_scratch.name, "site"))


def python(*arguments: object, cwd: Path = ROOT, **env: object) -> str:
    return call(TOOLS / "python", *arguments, cwd=cwd, PYTHONPATH=python_path(), **env)


@functools.cache
def browser_package() -> Path:
    """A built copy of client/browser."""
    checkout = copy_of_checkout(Path(_scratch.name, "web"), "client/browser", "core")
    shutil.copy(ROOT / "LICENSE", checkout)
    call(
        "npm", "run", "build", cwd=checkout / "client/browser", PATH=f"{os.environ['PATH']}:{TOOLS}"
    )
    return checkout / "client/browser"
