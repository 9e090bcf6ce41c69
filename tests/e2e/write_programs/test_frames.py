"""The frames of docs/frames.md, and that the daemon treats them and gRPC alike."""

import random
import re
import socket

import grpc
import pytest

from harness import audit, programs
from harness.access import Pipeline, client_as, needs_root, rule
from harness.api import SERVICES, Client, pb, reason_of
from harness.frames import CALL, CANCEL, END, GREETING, MESSAGE, OPEN, RESULT, Frame, frames_from

RANDOM = "/mortise.v1.CryptoService/GenerateRandom"
PIPELINE = "/mortise.v1.CryptoService/Pipeline"


@pytest.fixture
def connection(shared_daemon):
    with socket.socket(socket.AF_UNIX) as made:
        made.settimeout(programs.PATIENCE)
        made.connect(str(shared_daemon.socket))
        yield made


def send(connection, *frames):
    connection.sendall(GREETING + b"".join(map(bytes, frames)))
    return frames_from(connection)


def random_bytes(call, length):
    return Frame(CALL, call, RANDOM, pb.GenerateRandomRequest(length=length).SerializeToString())


def test_the_example_in_the_manual(connection):
    example = (programs.ROOT / "docs/frames.md").read_text().split("```text\n")[1]
    client, daemon = (
        bytes.fromhex("".join(re.findall(r"(?m)^.{8}((?:[0-9a-f]+ ?)+)(?:  |$)", side)))
        for side in re.split(r"(?m)^(?=daemon)", example)
    )
    connection.sendall(client)
    assert connection.makefile("rb").read(len(daemon)) == daemon


def test_calls_may_be_cut_anywhere(connection):
    chance = random.Random(1)
    data = GREETING + b"".join(bytes(random_bytes(call, call)) for call in range(1, 101))
    while data:
        data = data[connection.send(data[: chance.randrange(1, 40)]) :]
    answers = frames_from(connection)
    lengths = {
        frame.call: len(pb.GenerateRandomResponse.FromString(frame.payload).random)
        for frame, _ in zip(answers, range(99), strict=False)
    }
    assert len(lengths) == 99 and all(call == length for call, length in lengths.items())


def test_another_version_gets_only_the_greeting(connection):
    connection.sendall(b"MORTISE\x02" + bytes(random_bytes(1, 1)))
    assert connection.makefile("rb").read() == GREETING


@pytest.mark.parametrize(
    "frames",
    [
        [Frame(RESULT, 1)],
        [Frame(0, 1)],
        [Frame(CALL, 0, RANDOM)],
        [Frame(CALL, 1, RANDOM, status=1)],
        [Frame(CALL, 1, "x" * 256)],
        [Frame(END, 1, payload=b"x")],
        [Frame(CANCEL, 1, "name")],
        [Frame(OPEN, 1, PIPELINE), Frame(CALL, 1, RANDOM)],
    ],
)
def test_a_bad_frame_is_named_and_ends_the_connection(connection, frames):
    (answer,) = send(connection, *frames)
    assert (answer.kind, answer.call, answer.name) == (RESULT, 0, "BAD_FRAME")


@pytest.mark.parametrize(
    ("frames", "reason"),
    [
        ([Frame(CALL, 1, "/no.Such/Method", b"skipped")], "UNKNOWN_METHOD"),
        ([Frame(CALL, 1, RANDOM, bytes((4 << 20) + 1))], "MESSAGE_TOO_LARGE"),
        ([Frame(CALL, 1, PIPELINE)], "MALFORMED_REQUEST"),
        ([Frame(OPEN, 1, RANDOM), Frame(MESSAGE, 1, payload=b"ignored")], "MALFORMED_REQUEST"),
        ([Frame(OPEN, 1, PIPELINE), Frame(CANCEL, 1), Frame(END, 1)], "CANCELLED"),
    ],
)
def test_a_refused_call_gets_one_result_and_the_connection_goes_on(connection, frames, reason):
    answers = send(connection, *frames, random_bytes(2, 1))
    first, second = sorted([next(answers), next(answers)], key=lambda frame: frame.call)
    assert (first.kind, first.call, first.name) == (RESULT, 1, reason)
    assert (second.call, second.status) == (2, 0)


def test_a_stream_is_answered_in_order(connection):
    requests = [pb.PipelineRequest(operations=[{}] * size) for size in (100, 1, 0, 30)]
    messages = [Frame(MESSAGE, 7, payload=request.SerializeToString()) for request in requests]
    answers = send(connection, Frame(OPEN, 7, PIPELINE), *messages, Frame(END, 7))
    for request in requests:
        response = pb.PipelineResponse.FromString(next(answers).payload)
        assert len(response.results) == len(request.operations)
    assert next(answers) == Frame(RESULT, 7)


def test_a_connection_carries_a_bounded_number_of_calls(connection):
    answer = next(send(connection, *(Frame(OPEN, call, PIPELINE) for call in range(1, 258))))
    assert answer.name == "OVERLOADED"


def outcome(call):
    try:
        call()
    except grpc.RpcError as error:
        return error.code(), reason_of(error), error.details()
    return "OK"


def history_of_a_day(daemon):
    """Every call, by callers with all rights, one right and no rule, and what the daemon kept."""
    daemon.client.ImportKey(name="k", algorithm="hmac-sha256", raw_secret=bytes(32))
    names = [method.name for service in SERVICES for method in service.methods]
    answers = []
    for user in (61001, 61002, 0):
        with client_as(daemon, user) as client:
            for name in sorted(set(names) - {"Pipeline", "Seal"}):
                answers.append(outcome(getattr(client, name)))
            answers += [
                outcome(lambda: client.Mac(key="k")),
                outcome(lambda: client.Mac(key="k", message=bytes(5 << 20))),
                outcome(lambda: client.DeleteKey(name="k")),
                outcome(lambda: client.send_bytes("/mortise.v1.CryptoService/Mac", b"\xff")),
                outcome(lambda: Pipeline(client).send({"mac": {"key": {"name": "k"}}})),
            ]
    counts = re.findall(r"(?m)^mortise_(?:calls|batched_operations)_total.*", daemon.metrics())
    kept = ("caller", "event", "key", "outcome", "reason", "count")
    logs = [
        sorted(str({name: event.get(name) for name in kept}) for event in audit.events(daemon, log))
        for log in ("changes", "access")
    ]
    return answers, counts, logs


@needs_root
def test_answers_audit_and_metrics_do_not_differ_by_transport(new_daemon, monkeypatch):
    histories = []
    for transport in ("grpc", "frames"):
        monkeypatch.setattr(Client, "transport", transport)
        config = "[audit]\nuses = true\n" + rule("user:61001", ["k"], ["mac"])
        histories.append(history_of_a_day(new_daemon(config).init().start()))
    answers, counts, logs = histories[0]
    assert len(answers) > 150 and len(counts) > 100 and all(logs)
    assert histories[1] == histories[0]
