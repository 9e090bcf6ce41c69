"""Both clients against a stand-in for the daemon, which misbehaves as each test tells it."""

import asyncio
import contextlib
import itertools
import os
import queue
import random
import socket
import struct
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from test_calls import Blocking

import mortise
from mortise import _frames, v1

GREETING = b"MORTISE\x01"
HEADER = struct.Struct(">IIBBHI")
CALL, OPEN, MESSAGE, END, CANCEL, RESULT = range(1, 7)


def frame(call, payload=b"", *, kind=RESULT, status=0, name=b""):
    return HEADER.pack(len(payload), call, kind, status, len(name), 0) + name + payload


def overloaded(call):
    return frame(call, b"busy", status=8, name=b"OVERLOADED")


def echo(call, request):
    """Answers Mac with its message."""
    return frame(
        call, v1.MacResponse(mac=v1.MacRequest.FromString(request).message).SerializeToString()
    )


class Peer:
    def __init__(self, connection):
        self.send, self.file = connection.sendall, connection.makefile("rb")

    def read(self):
        """The next frame's kind, call id and payload."""
        size, call, kind, _, name, _ = HEADER.unpack(self.file.read(HEADER.size))
        return kind, call, self.file.read(name + size)[name:]

    def greet(self, answer=frame):
        assert self.file.read(8) == GREETING
        self.send(GREETING + answer(self.read()[1]))
        return self

    def answer_all(self, answer):
        while True:
            self.send(answer(*self.read()[1:]))


class StandIn:
    """Runs `script` for each connection, and then closes that."""

    def __init__(self, folder):
        self.address, self.connections = f"unix:{folder}/a b%41?.sock", []
        self.script = lambda peer: peer.greet().answer_all(echo)
        self.listener = socket.create_server(self.address[5:], family=socket.AF_UNIX)
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                self.connections.append(self.listener.accept()[0])
                threading.Thread(
                    target=self._serve, args=self.connections[-1:], daemon=True
                ).start()

    def _serve(self, connection):
        with contextlib.suppress(OSError, struct.error):
            self.script(Peer(connection))
        with contextlib.suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)

    def hang_up(self):
        for connection in self.connections:
            connection.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def server():
    with tempfile.TemporaryDirectory() as folder:
        server = StandIn(folder)
        yield server
        server.hang_up()
        server.listener.shutdown(socket.SHUT_RDWR)


@pytest.fixture(params=["blocking", "overflow", "asyncio"])
def connect(request, server, monkeypatch):
    if request.param == "overflow":
        monkeypatch.setattr("mortise._lines._LINES", 0)
    with contextlib.ExitStack() as stack:

        def connect(reconnect_timeout=0):
            options = mortise.Options(address=server.address, reconnect_timeout=reconnect_timeout)
            if request.param == "asyncio":
                client = Blocking(stack.enter_context(asyncio.Runner()), options)
            else:
                client = mortise.Client(options)
            stack.callback(client.close)
            return client

        yield connect


def error_of(call, *arguments, **named):
    with pytest.raises(mortise.Error) as caught:
        call(*arguments, **named)
    return caught.value


BAD_REPLIES = {
    "nothing": (lambda call: b"", "closed"),
    "a cut header": (lambda call: frame(call)[:9], "closed"),
    "a cut payload": (lambda call: frame(call, bytes(9))[:-1], "closed"),
    "a huge payload": (lambda call: HEADER.pack(2**32 - 1, call, RESULT, 0, 0, 0), "too long"),
    "a long name": (lambda call: frame(call, status=5, name=bytes(256)), "too long"),
    "an unknown kind": (lambda call: frame(call, kind=7), "unknown form"),
    "a client's kind": (lambda call: frame(call, kind=CALL), "unknown form"),
    "a named success": (lambda call: frame(call, name=b"x"), "unknown form"),
    "another's result": (lambda call: frame(call + 9), "no call waits"),
    "a refused frame": (lambda call: frame(0, b"why", status=3, name=b"BAD_FRAME"), "why"),
}


@pytest.mark.parametrize("case", BAD_REPLIES)
def test_a_bad_reply_breaks_only_its_connection(server, connect, case):
    reply, complaint = BAD_REPLIES[case]

    def script(peer):
        kind, call, request = peer.greet().read()
        if kind == CALL:
            peer.send(echo(call, request))
            call = peer.read()[1]
        peer.send(reply(call))

    server.script, client = script, connect()
    for call in (lambda: client.rotate_key("a"), lambda: list(client.pipeline([]))):
        assert client.mac(message=b"m").mac == b"m"
        error = error_of(call)
        assert (type(error), error.reason) == (mortise.Unavailable, "OUTCOME_UNKNOWN")
        assert complaint in str(error)


def test_a_reply_that_is_no_message(server, connect):
    server.script = lambda peer: peer.greet().answer_all(lambda call, _: frame(call, b"\xff"))
    client = connect()
    assert [error_of(client.mac).code.name for _ in range(2)] == ["INTERNAL"] * 2


def test_the_parser_takes_any_bytes_in_any_pieces():
    good, generator = frame(1, b"abc", kind=MESSAGE) + overloaded(2) + frame(3), random.Random(14)

    def parse(data, size):
        parser, found = _frames.Parser("unix:a"), []
        parser.feed(GREETING)
        try:
            for start in range(0, len(data), size):
                parser.feed(data[start : start + size])
                found += iter(parser.take, None)
        except ConnectionError as fault:
            return str(fault)
        return found

    assert [each.payload for each in parse(good, 1)] == [b"abc", b"busy", b""]
    for _ in range(2000):
        data = bytearray(good)
        data[generator.randrange(len(data))] = generator.choice([0, 1, 3, 6, 255])
        assert parse(data, generator.randint(1, 20)) == parse(data, len(data))


@pytest.mark.parametrize(
    ("answer", "reason", "advice"),
    [
        (bytes.fromhex("000000040000000000"), "WRONG_VERSION", "older than this client: upgrade"),
        (b"", "CONNECTION_FAILED", "older than this client, upgrade"),
        (b"MORTISE\x02", "WRONG_VERSION", "newer"),
    ],
)
def test_another_release(server, connect, answer, reason, advice):
    server.script, client = lambda peer: peer.send(answer), connect()
    for call in (client.rotate_key, lambda: list(client.pipeline([]))):
        error = error_of(call)
        assert (error.reason, advice in str(error)) == (reason, True)


def test_only_a_safe_or_unsent_call_is_sent_again(server, connect):
    calls = []

    def script(peer):
        calls.append(peer.greet().read())
        if len(calls) > 2:
            peer.send(frame(calls[-1][1]))
            peer.read()

    server.script, client = script, connect(reconnect_timeout=60)
    assert error_of(client.rotate_key, "a").reason == "OUTCOME_UNKNOWN"
    client.sign("a")
    server.hang_up()
    client.rotate_key("a")
    assert len(calls) == 4


def test_any_call_backs_off_until_its_deadline(server, connect):
    answers = itertools.chain([overloaded] * 3, [frame], itertools.repeat(overloaded))

    def script(peer):
        if len(server.connections) <= 2:
            peer.greet(overloaded)
        else:
            peer.greet().answer_all(lambda call, _: next(answers)(call))

    server.script, client = script, connect()
    client.rotate_key("a")
    error = error_of(client.rotate_key, "a", timeout=1)
    assert (type(error), error.reason) == (mortise.ResourceExhausted, "OVERLOADED")


def test_a_refused_stream_goes_on_from_its_first_unanswered_request(server, connect):
    def script(peer):
        """Answers one request, with as many results as it has operations."""
        assert peer.greet().read()[0] == OPEN
        kind, call, request = peer.read()
        if kind == END:
            return peer.send(frame(call))
        results = [{}] * len(v1.PipelineRequest.FromString(request).operations)
        response = v1.PipelineResponse(results=results).SerializeToString()
        return peer.send(frame(call, response, kind=MESSAGE) + overloaded(call))

    server.script = script
    requests = (v1.PipelineRequest(operations=[{}] * size) for size in range(5))
    assert [len(each.results) for each in connect().pipeline(requests)] == [0, 1, 2, 3, 4]


def test_a_late_call_is_cancelled(server, connect):
    after = queue.Queue()

    def script(peer):
        try:
            peer.greet().answer_all(lambda call, _: after.put(call) or b"")
        finally:
            after.put("closed")

    server.script, client = script, connect()
    error = error_of(client.rotate_key, "a", timeout=1)
    assert (type(error), error.reason) == (mortise.DeadlineExceeded, "OUTCOME_UNKNOWN")
    call = after.get(timeout=60)
    assert after.get(timeout=60) in (call, "closed")
    with pytest.raises(mortise.DeadlineExceeded):
        list(client.pipeline([], timeout=0.1))


def test_a_cancelled_task_cancels_its_call(server):
    frames = queue.Queue()

    def script(peer):
        peer.greet()
        while True:
            frames.put(peer.read()[:2])

    async def main():
        async with mortise.AsyncClient(mortise.Options(address=server.address)) as client:
            task = asyncio.create_task(client.sign("a"))
            _, call = await asyncio.to_thread(frames.get, timeout=60)
            task.cancel()
            assert await asyncio.to_thread(frames.get, timeout=60) == (CANCEL, call)

    server.script = script
    asyncio.run(main())


def test_many_threads_use_few_connections_and_read_while_they_write(server):
    """The stand-in reads nothing while a reply is unread."""
    with mortise.Client(mortise.Options(address=server.address)) as client:
        messages = [bytes([i]) * 400_000 for i in range(40)]
        with ThreadPoolExecutor(40) as pool:
            assert all(pool.map(lambda each: client.mac(message=each).mac == each, messages))
    assert len(server.connections) <= 5
    assert "closed" in str(error_of(client.mac))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("uses_it", [True, False])
def test_a_child_has_its_own_connection(server, connect, uses_it):
    client = connect()
    client.mac()
    if (child := os.fork()) == 0:
        try:
            if isinstance(client, Blocking):
                client = Blocking(asyncio.Runner(), client=client.client)
            assert not uses_it or client.mac(message=b"child").mac == b"child"
            client.close()
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    assert client.mac(message=b"parent").mac == b"parent"
    assert len(server.connections) == 1 + uses_it
