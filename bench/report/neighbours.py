"""A light caller, alone and while other users take all that they can of the benchmark's daemon."""

import contextlib
import itertools
import os
import resource
import socket
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from report import manual, processes, stand
from report.stand import CALLER, HELPER, Row, Waits, at_most, rule

HEADER = struct.Struct(">IIBBHI")
CALL, OPEN, MESSAGE = 1, 2, 3
CRYPTO, KEYS = "/mortise.v1.CryptoService/", "/mortise.v1.KeyService/"
WATCH = "/grpc.health.v1.Health/Watch"
REFLECT = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
SIGN = f'key {{ name: "bench/1" }} digest: "{"d" * 32}"'

STRANGER, UNREAD, STREAMS, CROWD, LISTER, LARGE, RSA, MEMORY, UPDATER, SIGNER = range(62001, 62011)
RULES = "".join(
    [rule(user, ["nothing"], ["sign"]) for user in (UNREAD, STREAMS, CROWD, LISTER)]
    + [rule(user, ["*"], ["sign", "create", "update"]) for user in range(LARGE, SIGNER + 1)]
)


def _encode(message: str, text: str) -> bytes:
    files = "mortise/v1/crypto.proto", "mortise/v1/keys.proto"
    command = "protoc", "-I.", f"--encode=mortise.v1.{message}", *files
    return subprocess.check_output(command, input=text.encode(), cwd=manual.ROOT / "proto")


def _frame(kind: int, call: int, path: str = "", payload: bytes = b"") -> bytes:
    return HEADER.pack(len(payload), call, kind, 0, len(path), 0) + path.encode() + payload


def _creations(prefix: str, fields: str) -> Iterator[bytes]:
    rest = _encode("CreateKeyRequest", fields)
    names = (f"{prefix}/{n}".encode() for n in itertools.count())
    return (b"\x0a" + bytes([len(name)]) + name + rest for name in names)


class Hogs:
    """They stop when the stack closes their connections."""

    def __init__(self, path: Path, stack: contextlib.ExitStack) -> None:
        self._path, self._stack = path, stack
        self._jobs: list[Callable[[], None]] = []
        self.answers: dict[str, int] = {}  # To the calls of keep_asking.

    def _dial(self, user: int) -> socket.socket:
        connection = self._stack.enter_context(socket.socket(socket.AF_UNIX))
        os.seteuid(user)
        try:
            connection.connect(str(self._path))
        finally:
            os.seteuid(0)
        self._stack.callback(connection.shutdown, socket.SHUT_RDWR)
        with contextlib.suppress(ConnectionError):
            connection.sendall(b"MORTISE\x01")
        return connection

    def send_and_never_read(self, user: int, connections: int, frames: Iterable[bytes]) -> None:
        data = b"".join(frames)
        for _ in range(connections):
            connection = self._dial(user)
            if data:
                self._jobs.append(partial(connection.sendall, data))

    def keep_asking(
        self, name: str, user: int, depth: int, path: str, requests: Iterator[bytes]
    ) -> None:
        """Sends `depth` calls, reads their results, and starts again."""
        connection = self._dial(user)
        self.answers[name] = 0

        def ask() -> None:
            with connection.makefile("rb") as results:
                results.read(8)
                while True:
                    calls = (_frame(CALL, n + 1, path, next(requests)) for n in range(depth))
                    connection.sendall(b"".join(calls))
                    for _ in range(depth):
                        size, _, _, _, name_size, _ = HEADER.unpack(results.read(HEADER.size))
                        results.read(size + name_size)
                        self.answers[name] += 1

        self._jobs.append(ask)

    def start(self) -> None:
        def until_closed(job: Callable[[], None]) -> None:
            with contextlib.suppress(OSError, ValueError, struct.error):
                job()

        for job in self._jobs:
            threading.Thread(target=until_closed, args=(job,), daemon=True).start()


def _prepare(hogs: Hogs) -> None:
    def again(message: str, text: str) -> Iterator[bytes]:
        return itertools.repeat(_encode(message, text))

    calls = range(1, 251)
    random = _encode("GenerateRandomRequest", "length: 65536")
    hogs.send_and_never_read(
        UNREAD, 16, (_frame(CALL, n, CRYPTO + "GenerateRandom", random) for n in calls)
    )
    hogs.send_and_never_read(
        STRANGER, 8, (_frame(OPEN, n, WATCH) + _frame(MESSAGE, n) for n in calls)
    )
    half_sent = _frame(CALL, 1, CRYPTO + "Sign", bytes(4_000_000))[:-1]
    for user in STRANGER, CROWD:
        hogs.send_and_never_read(user, 4, [half_sent])
    for path in CRYPTO + "Pipeline", REFLECT:
        hogs.send_and_never_read(STREAMS, 2, (_frame(OPEN, n, path) for n in calls))

    create = KEYS + "CreateKey"
    for n in range(5):
        rsa = _creations(f"rsa-{n}", 'algorithm: "rsa-sign-4096"')
        hogs.keep_asking("RSA keys", RSA, 250, create, rsa)
    brief = 'algorithm: "aes256-gcm" policy { lifetime { seconds: 600 } }'
    hogs.keep_asking("memory-only keys", MEMORY, 250, create, _creations("brief", brief))
    update = again("UpdateKeyRequest", 'name: "bench/2" update_mask { paths: "labels" }')
    hogs.keep_asking("updates", UPDATER, 64, KEYS + "UpdateKey", update)
    hogs.keep_asking("lists", LISTER, 64, KEYS + "ListKeys", itertools.repeat(b""))
    hogs.keep_asking("signatures", SIGNER, 250, CRYPTO + "Sign", again("SignRequest", SIGN))
    batch = again("BatchRequest", f"operations {{ sign {{ {SIGN} }} }}" * 256)
    hogs.keep_asking("batches", SIGNER, 8, CRYPTO + "Batch", batch)
    hogs.send_and_never_read(CROWD, 1100, ())


def rows(bench: stand.Stand) -> Iterator[Row]:
    if not stand.IS_ROOT:
        print(
            "bench: the neighbours are left out, since only root can be several users",
            file=sys.stderr,
        )
        return
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    store, seconds = bench.many, 50 * bench.seconds
    tls, metrics = stand.spare_port(), stand.spare_port()
    config = f'[tls]\nlisten = "127.0.0.1:{tls}"\nprivate_key = "{bench.key_file}"\n'
    config += f'certificate = "{bench.certificate}"\nclient_ca = "{bench.certificate}"\n'
    config += stand.rules(10_000) + RULES

    echo_socket = bench.folder / "unpinned-echo.socket"

    def light(server: Path = store.socket) -> Waits:
        return Waits.of(manual.output(HELPER, "frames", server, seconds, CALLER, 1, 2000))

    with (
        store.serving("prlimit", "--nofile=1024:1024", config=config, metrics=metrics) as daemon,
        processes.running(HELPER, "echo", echo_socket) as echo,
        contextlib.ExitStack() as stack,
    ):
        processes.await_condition(echo, echo_socket.exists)
        echo_socket.chmod(0o666)
        alone = light()
        hogs = Hogs(store.socket, stack)
        _prepare(hogs)
        for port in (tls, metrics) * 300:
            idle = stack.enter_context(socket.socket())
            idle.setblocking(False)
            idle.connect_ex(("127.0.0.1", port))
        large = HELPER, "grpc", store.socket, 3 * seconds + 5, LARGE, 8, 3 << 20
        stack.enter_context(processes.running(*large))
        hogs.start()
        time.sleep(seconds / 4)
        beset, floor = light(), light(echo_socket)
        peak = processes.mebibytes(daemon, "VmHWM")
        print(f"bench: the neighbours' calls that were answered: {hogs.answers}", file=sys.stderr)

    detail = f": {beset.p99:,.0f} µs over {alone.p99:,.0f}"
    detail += f"; medians {beset.median:,.0f} and {alone.median:,.0f}"
    detail += f"; an echo's p99 among them is {floor.p99:,.0f}"
    yield at_most(
        "A light caller's p99 among greedy ones, over alone",
        beset.p99 / alone.p99,
        5,
        detail=detail,
    )
    refused, calls = alone.failures + beset.failures, alone.calls + beset.calls
    yield Row("Its calls that were refused", f"{refused:,.0f} of {calls:,.0f}", "none", not refused)
    yield at_most("Peak memory in that run", peak, 128, "MiB")
