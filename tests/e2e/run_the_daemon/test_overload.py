"""The daemon outlives callers who exhaust its buffers. tools/overload makes the long form."""

import contextlib
import json
import os
import random
import select
import socket
import subprocess
import time

import grpc
import pytest

from harness import programs
from harness.access import dial_as
from harness.api import SERVING, Client, pb
from harness.daemon import wait_until
from harness.wire import RawCaller, message_on_the_wire

RUNS = int(os.environ.get("MORTISE_OVERLOAD_RUNS", "2"))
SECONDS = 10 if "MORTISE_OVERLOAD_RUNS" in os.environ else 2
BUFFERS, SMALLEST, LARGEST = 96 << 20, 1 << 10, (4 << 20) - 4096
# From the largest plaintext down, by equal ratios.
SIZES = [round(LARGEST * (SMALLEST / LARGEST) ** (i / max(RUNS - 1, 1))) for i in range(RUNS)]
ENCRYPT = "/mortise.v1.CryptoService/Encrypt"
STRANGER = 54321

pytestmark = pytest.mark.skipif(bool(programs.EMULATOR), reason="too slow to fill the buffers")


def encryption(size):
    return message_on_the_wire(pb.EncryptRequest(key={"name": "k"}, plaintext=bytes(size)))


def connect(daemon, as_stranger=False):
    """No rule names a stranger. Without root, the strangers are this user too."""
    if as_stranger and os.geteuid() == 0:
        return RawCaller(dial_as(daemon, STRANGER))
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(daemon.socket))
    return RawCaller(connection)


class Crowd:
    """Callers on bare connections, each of whom is replaced once it has played its role."""

    def __init__(self, daemon, size):
        self.daemon, self.chance = daemon, random.Random(size)
        self.message, self.largest = encryption(size), encryption(LARGEST)
        roles = [self.hoarder] * 12 + [self.leaver] * 8 + [self.finisher] * 8
        self.callers = [(role, role()) for role in roles]
        self.left = self.cancelled = 0

    def hoarder(self):
        """Stays, with large messages half sent. The hoarders together fill the buffers."""
        caller = connect(self.daemon, as_stranger=True)
        for _ in range(4):
            caller.call(ENCRYPT, self.largest, self.chance.randrange(LARGEST // 2, LARGEST))
        return caller

    def leaver(self):
        """Vanishes in the middle of its messages."""
        caller = connect(self.daemon, as_stranger=self.chance.random() < 0.5)
        for path in (ENCRYPT, "/mortise.v1.CryptoService/Pipeline"):
            caller.call(path, self.message, self.chance.randrange(1, len(self.message)))
        return caller

    def finisher(self):
        """Sends whole messages, which the daemon decodes and frees while its buffers are full."""
        caller = connect(self.daemon, as_stranger=False)
        caller.call(ENCRYPT, self.message, len(self.message))
        return caller

    def advance(self):
        select.select([caller.connection for _, caller in self.callers], [], [], 0.001)
        for place, (role, caller) in enumerate(self.callers):
            caller.advance()
            if caller.sending:
                continue
            if role == self.finisher and caller.open:
                caller.call(ENCRYPT, self.message, len(self.message))
            elif role != self.hoarder or caller.cancelled or not caller.open:
                self.left += role == self.leaver and caller.sent > 0
                self.cancelled += caller.cancelled
                caller.connection.close()
                self.callers[place] = role, role()

    def close(self):
        for _, caller in self.callers:
            caller.connection.close()


def overload(daemon, size):
    flags = ["--key", "k", "--size", size, "--concurrency", 128, "--duration", f"{SECONDS}s"]
    command = programs.command(
        "mortise-load", "encrypt", *flags, "--json", "--address", daemon.address
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=programs.environment(), **pipes) as load:
        assert select.select([load.stderr], [], [], programs.PATIENCE)[0]  # Its first progress.
        with contextlib.closing(Crowd(daemon, size)) as crowd:
            deadline = time.monotonic() + programs.PATIENCE
            # A run that never exhausts the buffers proves nothing, so it lasts until it has.
            while load.poll() is None or crowd.cancelled < 20 or crowd.left < 20:
                assert time.monotonic() < deadline, f"{crowd.cancelled=}, {crowd.left=}"
                crowd.advance()
        report, complaints = load.communicate()
    assert load.returncode >= 0 and report, complaints
    served = json.loads(report)["operations_per_second"]
    return f"{crowd.cancelled} cancelled, {crowd.left} vanished, {served:.0f} served a second"


def walk_the_brink(daemon):
    """Keeps the buffers so nearly full that it is a whole request which tips them over.

    gRPC then makes room by closing idle connections, and the daemon frees that request while gRPC's
    reclaimer is waiting to be woken. Under a plain overload the two coincide only by luck.
    """
    small, largest = encryption(20_000), encryption(LARGEST)
    with contextlib.ExitStack() as stack:
        deadline = time.monotonic() + programs.PATIENCE

        def send(*calls, as_stranger=False):
            caller = connect(daemon, as_stranger)
            stack.enter_context(caller.connection)
            for message, length in calls:
                caller.call(ENCRYPT, message, length)
            while not caller.heard:
                assert time.monotonic() < deadline, f"only {tips} tips"
                caller.advance()
                select.select([caller.connection], [], [], 0.0005)
            return caller

        tips, idle = 0, []
        hoard = [(largest, len(largest) - 1)] * (BUFFERS // len(largest) - 1)
        hoarder = send(*hoard, as_stranger=True)
        while tips < 50 and not hoarder.cancelled:
            idle += [send() for _ in range(4 - len(idle))]
            if tips == 0 or len(idle) > 100:
                send((largest, 40_000), (small, len(small)))  # A long step towards the brink.
            else:
                idle.append(send((small, len(small))))
            for caller in [hoarder, *idle]:
                caller.advance()
            tips += not all(caller.open for caller in idle)
            idle = [caller for caller in idle if caller.open]
    return tips


def answers(daemon, size):
    """False while gRPC still sheds calls, to free the buffers of those who have left."""
    assert daemon.process.poll() is None, f"mortised ended with {daemon.process.returncode}"
    plaintext = os.urandom(size)
    with contextlib.closing(Client(daemon.address)) as client, contextlib.suppress(grpc.RpcError):
        ciphertext = client.Encrypt(key="k", plaintext=plaintext).ciphertext
        assert client.Decrypt(key="k", ciphertext=ciphertext).plaintext == plaintext
        assert client.send_bytes("/grpc.health.v1.Health/Check", b"") == SERVING
        return True
    return False


@contextlib.contextmanager
def survived(daemon, size):
    try:
        yield
    except ConnectionError:
        pytest.fail(f"mortised ended with {daemon.process.wait(programs.PATIENCE)}")
    wait_until(lambda: answers(daemon, size))
    wait_until(lambda: daemon.metric("mortise_calls_in_flight") == 0)
    wait_until(lambda: daemon.metric("mortise_connections") <= 1)


def test_the_daemon_answers_after_each_overload(daemon):
    daemon.client.CreateKey(name="k", algorithm="aes256-gcm")
    for size in SIZES:
        with survived(daemon, size):
            tips = walk_the_brink(daemon)
        assert tips > 0
        with survived(daemon, size):
            outcome = overload(daemon, size)
        resident = daemon.metric("mortise_resident_memory_bytes") / 2**20
        print(f"\n{size} bytes: {tips} tips, {outcome}; then {resident:.0f} MiB", end="")
