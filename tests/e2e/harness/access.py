"""Access rules, and connections as other users."""

import contextlib
import json
import os
import queue
import selectors
import socket
import tempfile
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import pytest

from harness.api import Client, pb
from harness.daemon import Daemon
from harness.programs import PATIENCE

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")


def rule(identity: str, keys: Sequence[str] = (), rights: Sequence[str] = ()) -> str:
    fields = {"identities": [identity], "keys": keys, "rights": rights}
    return "[[rule]]\n" + "".join(f"{name} = {json.dumps(of)}\n" for name, of in fields.items())


def dial_as(daemon: Daemon, user: int, groups: Sequence[int] = ()) -> socket.socket:
    """Connects as `user`, whose primary group has the same number."""
    connection = socket.socket(socket.AF_UNIX)
    own_groups, own_group = os.getgroups(), os.getegid()
    try:
        os.setgroups(groups)
        os.setegid(user)
        os.seteuid(user)
        connection.connect(str(daemon.socket))
    finally:
        os.seteuid(0)
        os.setegid(own_group)
        os.setgroups(own_groups)
    return connection


def _relay(listener: socket.socket, far: socket.socket) -> None:
    with listener, far, contextlib.suppress(OSError), listener.accept()[0] as near:
        ready = selectors.PollSelector()
        for end in (near, far):
            ready.register(end, selectors.EVENT_READ)
        while True:
            for (source, *_), _ in ready.select():
                if not (data := source.recv(1 << 16)):
                    return
                (far if source is near else near).sendall(data)


@contextlib.contextmanager
def client_as(daemon: Daemon, user: int, groups: Sequence[int] = ()) -> Iterator[Client]:
    """gRPC connects when it likes, so it talks through a connection that was made as the user."""
    with tempfile.TemporaryDirectory(dir=daemon.folder) as folder:
        listener = socket.create_server(f"{folder}/relay", family=socket.AF_UNIX)
        far = dial_as(daemon, user, groups)
        threading.Thread(target=_relay, args=(listener, far), daemon=True).start()
        with contextlib.closing(Client(f"unix:{folder}/relay")) as client:
            yield client


class Pipeline:
    """An open stream, driven one message at a time."""

    def __init__(self, client: Client) -> None:
        self._requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        stub = client.stubs["CryptoService"]
        self._responses = stub.Pipeline(iter(self._requests.get, None), timeout=PATIENCE)

    def send(self, *operations: dict[str, Any]) -> Sequence[Any]:
        self._requests.put(pb.PipelineRequest(operations=operations))
        return next(self._responses).results

    def close(self) -> None:
        self._requests.put(None)
        assert list(self._responses) == []
