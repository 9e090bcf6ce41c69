"""The Python caller of `tools/bench service`: caller.py client|echo SOCKET SECONDS USER."""

import os
import socket
import struct
import sys
import time
from collections.abc import Callable

import mortise

DIGEST = b"d" * 32
HEADER = struct.Struct(">IIBBHI")


def by_client(path: str) -> Callable[[], object]:
    os.environ["MORTISE_ADDRESS"] = f"unix:{path}"
    client = mortise.Client()
    return lambda: client.sign("bench/0", digest=DIGEST)


def by_echo(path: str) -> Callable[[], object]:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(path)
    connection.sendall(b"MORTISE\x01")
    connection.recv(8, socket.MSG_WAITALL)
    name, payload = b"/mortise.v1.CryptoService/Sign", bytes(45)

    def call() -> bytes:
        connection.sendall(HEADER.pack(len(payload), 1, 1, 0, len(name), 0) + name + payload)
        reply = connection.recv(4096)
        if len(reply) != HEADER.size + HEADER.unpack_from(reply)[0]:
            sys.exit("the echo was cut short")
        return reply[HEADER.size :]

    return call


def main() -> None:
    way, path, seconds, user = sys.argv[1:]
    connect = {"client": by_client, "echo": by_echo}[way]
    if int(user) != os.geteuid():
        connect(path)()  # The other user may be unable to read what a first call imports.
        os.setgroups([])
        os.setgid(int(user))
        os.setuid(int(user))
    call, waits = connect(path), []
    end = time.perf_counter() + float(seconds)
    while (start := time.perf_counter()) < end or not waits:
        call()
        waits.append((time.perf_counter() - start) * 1e6)
    waits.sort()
    print(len(waits), 0, waits[len(waits) // 2], waits[len(waits) * 99 // 100])


main()
