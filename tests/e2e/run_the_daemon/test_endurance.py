"""A soak and an overload. MORTISE_SOAK_SECONDS makes the first longer; `-s` shows figures."""

import contextlib
import hmac
import itertools
import json
import os
import random
import resource
import socket
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest

from harness import programs
from harness.api import Client, Code, pb, reason_of
from harness.daemon import wait_until
from harness.wire import one_call_on_the_wire

SECONDS = int(os.environ.get("MORTISE_SOAK_SECONDS", "10"))
CLIENTS = 1000
CAP = 128 << 20
SECRET = bytes(range(32))
ROOM = "[limits]\nconnections = 2000\nconnections_per_user = 2000\n"
RELEASE = programs.JUDGES_MEMORY

pytestmark = pytest.mark.skipif(bool(programs.EMULATOR), reason="too slow to be loaded")


def start(new_daemon, config):
    daemon = new_daemon(config).init().start()
    daemon.client.ImportKey(name="mac", algorithm="hmac-sha256", raw_secret=SECRET)
    return daemon


class Soak:
    """Each method is one round of one kind of trouble."""

    def __init__(self, daemon, clients):
        self.daemon, self.clients, self.chance = daemon, itertools.cycle(clients), random.Random(1)
        self.sealed = []
        for name, algorithm in (("data", "aes256-gcm"), ("sign", "ecdsa-p256")):
            daemon.client.CreateKey(name=name, algorithm=algorithm)

    def use(self):
        client, message = next(self.clients), self.chance.randbytes(self.chance.randrange(2000))
        assert client.Mac(key="mac", message=message).mac == hmac.digest(SECRET, message, "sha256")
        self.sealed.append((client.Encrypt(key="data", plaintext=message).ciphertext, message))
        ciphertext, plaintext = self.chance.choice(self.sealed)
        assert client.Decrypt(key="data", ciphertext=ciphertext).plaintext == plaintext
        del self.sealed[:-1000]
        signing = {"sign": {"key": {"name": "sign"}, "message": message}}
        signed = client.Batch(operations=[signing] * 10).results[-1].sign
        key = {"name": "sign", "version": signed.version}
        assert client.Verify(key=key, message=message, signature=signed.signature).valid
        assert not client.Verify(key=key, message=b"x" + message, signature=signed.signature).valid

    def change(self):
        client = self.daemon.client
        client.RotateKey(name=self.chance.choice(["data", "sign"]))
        client.CreateKey(name="brief", algorithm="ed25519")
        client.DeleteKey(name="brief")
        time.sleep(0.5)

    def reload(self):
        self.daemon.reload()
        time.sleep(1)

    def read_slowly(self):
        message = bytes(100_000)
        request = pb.PipelineRequest(
            operations=[{"encrypt": {"key": {"name": "data"}, "plaintext": message}}]
        )
        with contextlib.closing(Client(self.daemon.address)) as client:
            replies = client.stubs["CryptoService"].Pipeline(itertools.repeat(request, 200))
            time.sleep(2)
            assert len(next(replies).results[0].encrypt.ciphertext) > len(message)
            replies.cancel()

    def hang_up(self):
        request = pb.MacRequest(key={"name": "mac"}, message=bytes(1000))
        call = one_call_on_the_wire("/mortise.v1.CryptoService/Mac", request)
        with socket.socket(socket.AF_UNIX) as leaver:
            leaver.connect(str(self.daemon.socket))
            leaver.sendall(call[: self.chance.randrange(2 * len(call))])
            time.sleep(0.02)


def test_a_soak_gives_no_wrong_answer_and_keeps_its_memory_flat(new_daemon):
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    daemon, done, rounds = start(new_daemon, ROOM), threading.Event(), Counter()
    clients = [Client(daemon.address) for _ in range(CLIENTS)]
    for client in clients:
        client.Mac(key="mac", message=bytes(2000))
    soak = Soak(daemon, clients)

    def repeat(trouble):
        try:
            while not done.is_set():
                trouble()
                rounds[trouble.__name__] += 1
                time.sleep(0.002)
        finally:
            done.set()

    troubles = (soak.use, soak.change, soak.reload, soak.read_slowly, soak.hang_up)
    with ThreadPoolExecutor(len(troubles)) as pool:
        running = [pool.submit(repeat, trouble) for trouble in troubles]
        memory = []
        while len(memory) < 20 and not done.wait(SECONDS / 20):
            memory.append(daemon.mebibytes())
        done.set()
        for trouble in running:
            trouble.result()
    assert daemon.metric("mortise_connections") > CLIENTS
    for client in clients:
        client.close()
    print(f"\n{SECONDS} s: {dict(rounds)}; MiB: {[round(figure) for figure in memory]}")
    assert not RELEASE or max(memory) < CAP >> 20
    if RELEASE and SECONDS >= 300:  # Before that, the cache of versions is still filling.
        assert max(memory[15:]) < 1.1 * max(memory[5:10])
    wait_until(lambda: daemon.metric("mortise_calls_in_flight") == 0)


@contextlib.contextmanager
def capped(daemon):
    """In a cgroup below our own, where one can be made. The peak is checked in any case."""
    if not RELEASE:
        yield
        return
    lines = (line.split(":") for line in Path("/proc/self/cgroup").read_text().splitlines())
    own = {kinds: path for _, kinds, path in lines}
    top, limit = ("memory", "memory.limit_in_bytes") if "memory" in own else ("", "memory.max")
    group = Path("/sys/fs/cgroup", top, own[top].lstrip("/"), f"mortise-{daemon.process.pid}")
    try:
        group.mkdir()
        (group / limit).write_text(str(CAP))
        (group / "cgroup.procs").write_text(str(daemon.process.pid))
    except OSError as error:
        print(f"\nno cgroup: {error}")
    try:
        yield
        print(f"peak: {(peak := daemon.mebibytes('VmHWM')):.0f} MiB")
        assert peak < CAP >> 20
    finally:
        daemon.stop()
        with contextlib.suppress(OSError):
            group.rmdir()


def load(daemon, *flags):
    command = programs.command("mortise-load", *flags, "--json", "--address", daemon.address)
    return subprocess.Popen(command, env=programs.environment(), stdout=subprocess.PIPE)


def test_input_past_each_limit_is_refused_under_a_memory_cap(new_daemon):
    daemon = start(new_daemon, ROOM)
    mac = {"key": {"name": "mac"}}
    excesses = [
        ("Mac", mac | {"message": bytes(5 << 20)}),
        ("Batch", {"operations": [{"mac": mac}] * 1025}),
        ("Batch", {"operations": [{}] * 200_000}),
        ("GenerateRandom", {"length": 2**32 - 1}),
        ("ImportKey", {"name": "k", "encoded": bytes(3 << 20)}),
        ("CreateKey", {"name": "k" * (3 << 20), "algorithm": "ed25519"}),
        ("CreateKey", {"name": "k", "algorithm": "ed25519", "labels": {"a": "b" * (3 << 20)}}),
    ]

    def send(excess):
        with contextlib.closing(Client(daemon.address)) as client:
            with pytest.raises(grpc.RpcError) as caught:
                getattr(client, excess[0])(**excess[1])
            return caught.value.code()

    with capped(daemon), ThreadPoolExecutor(16) as pool:
        codes = set(pool.map(send, excesses * 8))
        assert codes == {Code.RESOURCE_EXHAUSTED, Code.INVALID_ARGUMENT}
        assert daemon.client.Mac(key="mac").mac == hmac.digest(SECRET, b"", "sha256")


@pytest.mark.parametrize("weight", ["slow", "large"])
def test_ten_times_the_capacity_is_shed_while_health_answers(new_daemon, weight):
    daemon = start(new_daemon, "threads = 1\n" + ROOM)
    daemon.client.CreateKey(name="slow", algorithm="ecdsa-p521")
    daemon.client.CreateKey(name="large", algorithm="ed448")
    size, batch = {"slow": (32, 200), "large": (1 << 20, 3)}[weight]
    with load(
        daemon, "sign", "--key", weight, "--size", size, "--batch", batch, "--duration=1s"
    ) as p:
        capacity = json.loads(p.stdout.read())["operations_per_second"] / batch
    signing = {"sign": {"key": {"name": weight}, "message": bytes(size)}}
    request = pb.BatchRequest(operations=[signing] * batch).SerializeToString()
    clients = [Client(daemon.address) for _ in range(16)]
    senders = itertools.cycle(
        c.channel.unary_unary("/mortise.v1.CryptoService/Batch") for c in clients
    )

    with capped(daemon), ThreadPoolExecutor(1) as pool:
        # Three seconds' worth, or as much as this process can hold.
        calls, probes, begun = [], [], time.monotonic()
        for index in range(min(int(30 * capacity), (1 << 30) // len(request))):
            time.sleep(max(begun + index / (10 * capacity) - time.monotonic(), 0))
            calls.append(next(senders).future(request, timeout=2))
            if index % 100 == 10:
                probes.append(pool.submit(daemon.cli, "health", "--wait", "10s"))
        rate = len(calls) / (time.monotonic() - begun)
        outcomes = Counter(reason_of(call) or call.code().name for call in calls)
        print(f"\n{weight}: {rate:.0f} calls a second against {capacity:.0f}: {dict(outcomes)}")
        assert {call.code() for call in calls} - {Code.OK} <= {
            Code.DEADLINE_EXCEEDED,
            Code.RESOURCE_EXHAUSTED,
            Code.UNAVAILABLE,
        }
        assert all(probe.result().stdout == b"serving\n" for probe in probes)
        for client in clients:
            client.close()
        assert daemon.cli("sign", weight, "--wait", "10s", stdin=b"m").stdout
