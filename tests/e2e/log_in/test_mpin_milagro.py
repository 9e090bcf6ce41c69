"""Apache Milagro's own JavaScript client logs in to the daemon."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from harness.mpin import outcome_of

PACKAGE = Path.home() / ".cache/mortise/milagro/node_modules/milagro-crypto-js"
IDENTITY = '{"userID":"zoë@example.org"}'.encode()


@pytest.fixture(params=["bn254", "bn254cx", "bls383"])
def curve(request):
    return request.param


@pytest.fixture
def milagro(curve):
    """Runs a step of milagro_client.js: milagro("respond", y=b"...") gives {"v": b"..."}."""
    if not PACKAGE.exists():
        assert not os.environ.get("MORTISE_VECTORS"), f"{PACKAGE} is missing"
        pytest.skip("milagro-crypto-js is missing: run tools/install-deps test")
    command = ["node", Path(__file__).with_name("milagro_client.js"), PACKAGE, curve.upper()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as node:

        def step(name, **given):
            node.stdin.write(
                json.dumps({"step": name, **given}, default=bytes.hex).encode() + b"\n"
            )
            node.stdin.flush()
            return {k: bytes.fromhex(v) for k, v in json.loads(node.stdout.readline()).items()}

        yield step


def test_milagros_client_logs_in(client, new_key, new_name, milagro, curve):
    authorities = [{"name": new_key(f"mpin-{curve}")} for _ in range(2)]
    realm = {"name": new_name()}
    client.ImportServerSecret(
        realm=realm | {"algorithm": f"mpin-server-{curve}"},
        shares=[client.IssueServerSecret(realm=a).server_secret for a in authorities],
    )
    issued = [client.IssueClientSecret(realm=a, identity=IDENTITY) for a in authorities]
    milagro("enrol", identity=IDENTITY, shares=[i.client_secret for i in issued], pin=42)

    def commit(**given):
        sent = milagro("commit", **given)
        return sent.pop("v"), {"realm": realm, "commitment": {"identity": IDENTITY, **sent}}

    def three_passes(**given):
        challenge = client.Challenge(**commit(**given)[1])
        return client.Respond(
            challenge_id=challenge.challenge_id, **milagro("respond", y=challenge.y)
        )

    def one_pass(message=b"", **given):
        now = int(time.time())
        v, first = commit(timestamp=now, message=message, **given)
        return client.Authenticate(**first, v=v, timestamp=now, message=message)

    for flow in (three_passes, one_pass):
        assert outcome_of(flow(pin=43)) == "WRONG_PROOF"
        assert outcome_of(flow(pin=42)) == "ACCEPTED"
    verdict = one_pass(pin=42, message=b"open valve 7", full=True).verdict
    assert milagro("agree", t=verdict.t)["key"] == verdict.session_key != b""

    realm = {"name": new_key(f"mpin-{curve}", policy={"require_time_permit": True})}
    secret = client.IssueClientSecret(realm=realm, identity=IDENTITY).client_secret
    milagro("enrol", identity=IDENTITY, shares=[secret], pin=9999)
    permit = client.IssueTimePermit(realm=realm, identity=IDENTITY)
    with_permit = {"pin": 9999, "day": permit.day, "permit": permit.time_permit}
    assert outcome_of(one_pass(**with_permit)) == "ACCEPTED"
    verdict = three_passes(**with_permit, full=True).verdict
    assert milagro("agree", t=verdict.t)["key"] == verdict.session_key != b""
