"""What an enabled version made is still taken after any number of rotations."""

import contextlib
import json
import os
import sqlite3

import pytest

from harness.api import Code, pb, refused
from harness.keys import RAW
from harness.wrapping import bind, wrap

MESSAGE = b"pump 7: 3.2 bar"


def rotate(client, name, times=17):
    for _ in range(times):
        client.RotateKey(name=name)


def set_state(client, name, version, state):
    state = getattr(pb, f"VERSION_STATE_{state}")
    client.SetVersionState(key={"name": name, "version": version}, state=state)


@pytest.mark.parametrize("algorithm", ["ecdsa-p256", "ed25519", "bls12-381"])
def test_a_signature_alone_in_a_batch_and_in_a_pipeline(client, new_key, algorithm):
    name = new_key(algorithm)
    signature = client.Sign(key=name, message=MESSAGE).signature
    rotate(client, name)
    good = {"key": {"name": name}, "message": MESSAGE, "signature": signature}
    assert client.Verify(**good) == pb.VerifyResponse(valid=True, version=1)

    both = [{"verify": good}, {"verify": good | {"message": b"other"}}]
    (piped,) = client.stubs["CryptoService"].Pipeline(iter([pb.PipelineRequest(operations=both)]))
    for results in (client.Batch(operations=both).results, piped.results):
        assert [r.WhichOneof("response") for r in results] == ["verify", "verify"]
        assert [r.verify.version for r in results] == [1, 0]
    set_state(client, name, 1, "DISABLED")
    assert not client.Verify(**good).valid


@pytest.mark.parametrize("context", [b"", b"sensor-1"])
def test_a_mac_and_a_raw_ciphertext(client, new_key, context):
    macs, data = (
        new_key(algorithm, policy={"derived": {"algorithm": algorithm}})
        for algorithm in ("hmac-sha256", "aes256-gcm")
    )
    under = {"derivation_context": context}
    tag = client.Mac(key=macs, message=MESSAGE, **under).mac
    sealed = client.Encrypt(key=data, plaintext=MESSAGE, format=RAW, **under)
    rotate(client, macs)
    rotate(client, data)
    assert client.VerifyMac(key=macs, message=MESSAGE, mac=tag, **under).version == 1
    raw = {"ciphertext": sealed.ciphertext, "nonce": sealed.nonce, "format": RAW, **under}
    assert client.Decrypt(key=data, **raw) == pb.DecryptResponse(plaintext=MESSAGE, version=1)
    for wrong in ({"key": data, "associated_data": b"x"}, {"key": {"name": data, "version": 2}}):
        with refused(Code.INVALID_ARGUMENT, "DECRYPTION_FAILED"):
            client.Decrypt(**raw, **wrong)


def test_a_wrapped_key(client, new_key, new_name):
    under = {"wrapping_key": {"name": new_key("aes256-kwp", policy={"wrapping": True})}}
    leaving = new_key("hmac-sha256", policy={"exportable": True})
    wrapped = client.ExportKey(key=leaving, **under).wrapped_key
    rotate(client, under["wrapping_key"]["name"])
    arrived = client.ImportWrappedKey(name=new_name(), wrapped_key=wrapped, **under).key.name
    assert client.Mac(key=arrived).mac == client.Mac(key=leaving).mac


def test_an_aggregate_asks_for_the_version(client, new_key):
    name = new_key("bls12-381")
    signature = client.Sign(key=name, message=MESSAGE).signature
    rotate(client, name, 1)

    def valid(version):
        signer = {"key": {"name": name, "version": version}, "message": MESSAGE}
        return client.VerifyAggregate(signers=[signer], signature=signature).valid

    with refused(Code.FAILED_PRECONDITION, "VERSION_NEEDED", name):
        valid(0)
    assert valid(1) and not valid(2)
    set_state(client, name, 1, "DISABLED")
    assert not valid(0)


def test_the_command_line(cli, client, new_key, tmp_path):
    name = new_key("ecdsa-p256")
    (tmp_path / "message").write_bytes(MESSAGE)
    cli("sign", name, "message", "--out", "sig", cwd=tmp_path)
    cli("key", "public", name, "--out", "first.pem", cwd=tmp_path)
    rotate(client, name)
    checked = cli("verify", name, "message", "--signature", "sig", cwd=tmp_path)
    assert checked.stdout == b"valid (version 1)\n"
    (tmp_path / "keys.toml").write_text(f'[[key]]\nname = "{name}"\npublic_key = "first.pem"\n')
    plan = json.loads(cli("apply", tmp_path / "keys.toml", "--yes", "--json").stdout)["plan"]
    assert [step["action"] for step in plan] == ["keep"]


def test_the_bound_asks_for_the_version(daemon):
    client, kek, secret = daemon.client, os.urandom(32), os.urandom(32)
    client.ImportKey(name="kek", algorithm="aes256-kwp", raw_secret=kek, policy={"wrapping": True})
    client.CreateKey(name="k", algorithm="hmac-sha256")
    old = {"key": {"name": "k"}, "mac": client.Mac(key="k").mac}
    # The quickest way to 1,000 versions: those that an import skips are recorded as destroyed.
    header = pb.WrappedKeyHeader(algorithm="hmac-sha256", version=1000).SerializeToString()
    wrapped = wrap(kek, secret, bind(header))
    client.ImportWrappedKey(
        name="k", wrapping_key={"name": "kek"}, wrapped_key=wrapped, as_new_version=True
    )
    rotate(client, "k", 15)
    assert client.VerifyMac(**old).version == 1
    assert 16 <= daemon.metric("mortise_cache_versions") <= 17

    named = old | {"key": {"name": "k", "version": 1}}
    results = client.Batch(operations=[{"verify_mac": r} for r in [old] * 51 + [named]]).results
    assert [result.verify_mac.version for result in results] == [1] * 50 + [0, 1]
    assert results[50].error.reason == "VERSION_NEEDED"


def test_a_version_that_was_damaged_for_a_while(daemon):
    def swap_version_2(sealed):
        daemon.stop()
        where = "WHERE key_name = 'k' AND name = 'version/2'"
        with contextlib.closing(sqlite3.connect(daemon.data_dir / "mortise.db")) as store, store:
            (before,) = store.execute(f"SELECT sealed FROM parts {where}").fetchone()
            store.execute(f"UPDATE parts SET sealed = ? {where}", [sealed or before[::-1]])
        daemon.start()
        return before

    daemon.client.CreateKey(name="k", algorithm="hmac-sha256")
    rotate(daemon.client, "k", 17)
    tags = {v: daemon.client.Mac(key={"name": "k", "version": v}).mac for v in (1, 2)}
    intact = swap_version_2(None)
    # This refills the list of the newest enabled versions, which has to pass over version 2.
    set_state(daemon.client, "k", 10, "DISABLED")
    assert daemon.client.VerifyMac(key="k", mac=tags[1]).valid
    with refused(Code.DATA_LOSS):
        daemon.client.VerifyMac(key="k", mac=tags[2])
    swap_version_2(intact)
    assert daemon.client.VerifyMac(key="k", mac=tags[2]).version == 2
    assert not daemon.client.VerifyMac(key="k", mac=bytes(32)).valid
