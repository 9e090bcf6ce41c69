"""Every call does as the options in its .proto file say. A new call is tested here unasked."""

import shutil
import subprocess

import grpc
import pytest

from harness import pki
from harness.access import rule
from harness.api import SERVICES, Code, pb, reason_of, refused
from harness.mpin import User
from harness.programs import ROOT

CALLS = {m.name: m for service in SERVICES for m in service.methods if not m.client_streaming}
OPTIONS = {name: method.GetOptions().Extensions[pb.call] for name, method in CALLS.items()}
NEEDED = {name: {o.right, *o.one_of} - {""} for name, o in OPTIONS.items() if o.right or o.one_of}
PROMISES = (ROOT / "tests/fixtures/names.txt").read_text().splitlines()
RIGHTS = {line.removeprefix("right ") for line in PROMISES if line.startswith("right ")}


def request_for(name):
    """It names "declared" where the options say that its key is, and "second" as any other key."""
    fields = {}
    for field in CALLS[name].input_type.fields:
        if field.message_type == pb.KeyRef.DESCRIPTOR:
            fields[field.name] = {"name": "second"}
        elif field.name in ("name", "store_as"):
            fields[field.name] = "second"
    value = "declared"
    for step in reversed(OPTIONS[name].key.split(".")):
        value = {step: value}
    return fields | value if OPTIONS[name].key else fields


def reason_for(client, name):
    try:
        getattr(client, name)(**request_for(name))
    except grpc.RpcError as error:
        return reason_of(error)
    return "OK"


def all_but(callers, name):
    """A caller who lacks only the call's rights, and only on its key."""
    on_keys = NEEDED[name] if OPTIONS[name].key else set()
    return callers({"*": " ".join(RIGHTS - NEEDED[name]), "second": " ".join(on_keys | {"read"})})


def test_a_caller_without_the_declared_right_is_refused(callers):
    # Respond's realm is that of its challenge, so it has a test of its own.
    for name in sorted(NEEDED.keys() - {"Respond"}):
        with pytest.raises(grpc.RpcError) as caught:
            getattr(all_but(callers, name), name)(**request_for(name))
        message = caught.value.details()
        assert reason_of(caught.value) == "PERMISSION_DENIED", (name, message)
        assert any(f'the right "{right}"' in message for right in NEEDED[name]), (name, message)
        assert ('"declared"' in message) == bool(OPTIONS[name].key), (name, message)


def test_respond_needs_its_right_on_the_challenges_realm(callers):
    owner = callers.daemon.client
    owner.CreateKey(name="realm", algorithm="mpin-bls381")
    commitment, _ = User(owner, "realm", b"ada").commit()
    client = callers({"realm": " ".join(NEEDED["Respond"])})
    challenge = client.Challenge(realm={"name": "realm"}, commitment=commitment)
    others = sorted(RIGHTS - NEEDED["Respond"])
    callers.daemon.reload(pki.TLS_CONFIG + rule("cn:caller-0", ["*"], others))
    with refused(Code.PERMISSION_DENIED, "PERMISSION_DENIED", '"realm"'):
        client.Respond(challenge_id=challenge.challenge_id)


def test_the_declared_rights_are_enough(callers):
    for name, options in OPTIONS.items():
        rights = " ".join(NEEDED[name] | set(options.also)) if name in NEEDED else ""
        client = callers({"*": rights} if rights else {"unrelated": "read"})
        assert reason_for(client, name) not in ("PERMISSION_DENIED", "UNKNOWN_CALLER", "SEALED"), (
            name
        )
        callers.daemon.client.Unseal()


def test_a_filter_hides_keys_from_a_caller_without_its_right(callers):
    callers.daemon.client.CreateKey(name="declared", algorithm="ed25519")
    filters = {name: options.filter for name, options in OPTIONS.items() if options.filter}
    assert filters
    for name, right in filters.items():
        for rights, shown in (({right}, True), (RIGHTS - {right}, False)):
            reply = getattr(callers({"*": " ".join(rights)}), name)(**request_for(name))
            assert ("declared" in str(reply)) == shown, name


def test_an_operation_needs_the_right_of_its_single_call(callers):
    for field in pb.Operation.DESCRIPTOR.fields:
        name = field.message_type.name.removesuffix("Request")
        twice = [{field.name: request_for(name)}] * 2
        results = all_but(callers, name).Batch(operations=twice).results
        assert [result.error.reason for result in results] == ["PERMISSION_DENIED"] * 2, name


def test_only_the_declared_calls_work_while_sealed(daemon):
    for name, options in OPTIONS.items():
        daemon.client.Seal()
        assert (reason_for(daemon.client, name) != "SEALED") == options.works_sealed, name


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (None, "needs `option (call)`"),
        ("audit: AUDIT_KIND_USE retry: RETRY_SAFE", "must set exactly one of"),
        ("anyone: false audit: AUDIT_KIND_USE retry: RETRY_SAFE", "must set exactly one of"),
        ('anyone: true right: "seal" audit: AUDIT_KIND_USE', "must set exactly one of"),
        ("anyone: true retry: RETRY_SAFE", "must set `audit`"),
        ("anyone: true audit: AUDIT_KIND_USE retry: RETRY_UNSPECIFIED", "must set `retry`"),
    ],
)
def test_a_call_with_incomplete_options_fails_the_build(tmp_path, options, complaint):
    root = shutil.copytree(ROOT / "proto", tmp_path / "proto")
    body = f"option (call) = {{{options}}};" if options else ""
    (root / "mortise/v1/new.proto").write_text(
        'syntax = "proto3"; package mortise.v1; import "mortise/v1/options.proto";'
        "message NewRequest {} message NewResponse {}"
        f"service NewService {{ rpc New(NewRequest) returns (NewResponse) {{ {body} }} }}"
    )
    settings = ["-DPROTOC=protoc", f"-DROOT={root}", f"-DOUTPUT={tmp_path}/calls.h"]
    command = ["cmake", *settings, "-P", root / "calls.cmake"]
    build = subprocess.run(command, capture_output=True, text=True, check=False)
    assert build.returncode != 0
    assert f"rpc New {complaint}" in " ".join(build.stderr.split())
