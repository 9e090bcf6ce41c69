"""Starts a daemon, or another program, at another time of day."""

import atexit
import ctypes
import functools
import glob
import os
import secrets
import time
from multiprocessing.shared_memory import SharedMemory

import pytest

from harness import programs
from harness.daemon import Daemon


@functools.cache
def _shared_objects() -> str:
    """The names of a semaphore and a page for libfaketime, which last until the tests end.

    Left to itself, it names them by process id. A killed program leaves them behind, a subshell
    removes its parent's, and a child that then has the id of a leftover cannot start.
    """
    name = f"/mortise-clock-{secrets.token_hex(8)}"
    page = SharedMemory(name[1:], create=True, size=4096)
    atexit.register(page.unlink)
    # A fixed offset needs no lock, and with such a count no killed holder can block the others.
    libc = ctypes.CDLL(None, use_errno=True)
    libc.sem_open.restype = ctypes.c_void_p
    opened = libc.sem_open(name.encode(), os.O_CREAT | os.O_EXCL, 0o600, 1 << 20)
    assert opened, os.strerror(ctypes.get_errno())
    atexit.register(libc.sem_unlink, name.encode())
    return f"{name} {name}"


def environment_at(seconds: int) -> dict[str, object]:
    """For a program whose clock runs on from this many seconds since 1970."""
    libraries = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    if programs.EMULATOR or not libraries:
        pytest.skip("libfaketime is missing, or cannot be loaded under an emulator")
    return {
        "LD_PRELOAD": libraries[0],
        "FAKETIME": f"{seconds - int(time.time()):+d}",
        "FAKETIME_DONT_FAKE_MONOTONIC": 1,
        "FAKETIME_SHARED": _shared_objects(),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }


def restart_at(daemon: Daemon, seconds: int) -> None:
    daemon.restart(env=environment_at(seconds))
