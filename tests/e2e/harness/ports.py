"""TCP ports for servers that are told their port before they start, or restart on the same one."""

import contextlib
import itertools
import socket
from collections.abc import Iterator

BLOCK = 200


def _own_ports() -> Iterator[int]:
    """A block that no other test process has, below the ports that Linux hands out unasked."""
    for first in range(20_000, 32_000, BLOCK):
        with socket.socket(socket.AF_UNIX) as claim, contextlib.suppress(OSError):
            claim.bind(f"\0mortise-test-ports-{first}")
            yield from itertools.cycle(range(first, first + BLOCK))


_ports = _own_ports()


def free_port() -> int:
    for port in itertools.islice(_ports, BLOCK):
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("every port for the tests is taken")
