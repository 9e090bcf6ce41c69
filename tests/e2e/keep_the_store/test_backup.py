"""mortise backup and mortised --restore."""

import contextlib
import hashlib
import json
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa, x25519
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from harness import formats, programs
from harness.access import client_as, needs_root, rule
from harness.api import Code, pb, refused
from harness.keys import pkcs8


def public_pem(key):
    return key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)


@pytest.fixture
def fleet(tmp_path):
    """The fleet's key pair, as files, and a name for the backup."""
    key = x25519.X25519PrivateKey.generate()
    (tmp_path / "fleet.key").write_bytes(pkcs8(key))
    (tmp_path / "fleet.pem").write_bytes(public_pem(key))
    return tmp_path


def back_up(daemon, fleet, **options):
    flags = ["--out", fleet / "backup", "--recipients", fleet / "fleet.pem", "--json"]
    return json.loads(daemon.cli("backup", *flags, **options).stdout)


def restore(box, fleet, *flags, **options):
    if "--passphrase-file" not in flags:
        flags = ("--private-key-file", fleet / "fleet.key", *flags)
    command = ["--restore", fleet / "backup", *box.store_flags, *flags]
    return programs.run("mortised", *command, **options).stderr.decode()


def test_a_restored_store_is_the_old_one_under_a_new_id(new_daemon, tmp_path):
    old = new_daemon().init().start()
    client = old.client
    client.CreateKey(name="data", algorithm="aes256-gcm", labels={"site": "tromsø"})
    ciphertext = client.Encrypt(key="data", plaintext=b"pump 7").ciphertext
    for _ in range(2):
        client.RotateKey(name="data")
    client.SetVersionState(key={"name": "data", "version": 2}, state=pb.VERSION_STATE_DISABLED)
    client.CreateKey(
        name="tls", algorithm="ecdsa-p256", policy={"rotation_period": {"seconds": 9**9}}
    )
    client.SetCertificateChain(key="tls", chain=client.SelfSign(key="tls", subject="CN=box").der)
    client.CreateKey(name="realm", algorithm="mpin-bls381")
    eve = {"realm": "realm", "identity": b"eve"}
    client.SetIdentityState(**eve, state=pb.IDENTITY_STATE_REVOKED)
    client.RotateRootKey()
    keys = client.ListKeys().keys
    client.CreateKey(name="bound", algorithm="ed25519", policy={"device_bound": True})
    client.CreateKey(name="brief", algorithm="x25519", policy={"lifetime": {"seconds": 600}})

    (tmp_path / "pass").write_bytes(b"correct horse\r\n")
    passphrase = ("--passphrase-file", tmp_path / "pass")
    made = old.cli("backup", "--out", tmp_path / "backup", *passphrase).stdout.decode()
    assert "device-bound: bound" in made and "Keys saved: 3" in made
    assert old.metric("mortise_last_backup_timestamp_seconds") > 0
    assert b"data" not in (tmp_path / "backup").read_bytes()

    new = new_daemon()
    (tmp_path / "wrong").write_bytes(b"wrong horse")
    assert "passphrase" in restore(new, tmp_path, "--passphrase-file", tmp_path / "wrong", status=1)
    assert not new.data_dir.exists() and not new.key_file.exists()
    assert "revoked" in restore(new, tmp_path, *passphrase, env={"MORTISE_PORTABLE": 1})
    programs.run("mortised", "--check", *new.store_flags)
    restored = new.start().client
    assert restored.ListKeys().keys == keys
    assert restored.Decrypt(key="data", ciphertext=ciphertext).plaintext == b"pump 7"
    assert restored.GetCertificateChain(key="tls") == client.GetCertificateChain(key="tls")
    assert restored.GetIdentity(**eve).state == pb.IDENTITY_STATE_REVOKED
    assert restored.GetStatus().store_id != client.GetStatus().store_id


def test_a_restore_needs_the_fingerprint_and_overwrites_nothing(daemon, new_daemon, fleet):
    daemon.client.CreateKey(name="k", algorithm="ed25519")
    fingerprint = back_up(daemon, fleet)["fingerprint"]
    assert fingerprint == daemon.client.GetStatus().fingerprint
    box = new_daemon()
    assert "give --fingerprint" in restore(box, fleet, status=1)
    assert "forgery" in restore(box, fleet, "--fingerprint", "ab" * 32, status=1)
    expected = ("--fingerprint", bytes.fromhex(fingerprint).hex(":").upper())

    whole = (fleet / "backup").read_bytes()
    (fleet / "backup").write_bytes(whole[:-1])
    assert "cut short" in restore(box, fleet, *expected, status=1)
    (fleet / "backup").write_bytes(whole)
    box.key_file.write_text("someone's")
    assert "never overwritten" in restore(box, fleet, *expected, status=1)
    assert box.key_file.read_text() == "someone's" and not box.data_dir.exists()

    box.key_file.unlink()
    restore(box, fleet, *expected, "--restore", "-", stdin=whole)
    store = (box.data_dir / "mortise.db").read_bytes()
    box.key_file = fleet / "another.key"
    assert "never overwritten" in restore(box, fleet, *expected, status=1)
    assert (box.data_dir / "mortise.db").read_bytes() == store and not box.key_file.exists()


def test_the_file_is_as_documented_and_any_recipient_opens_it(daemon, fleet):
    secret = bytes(range(32))
    daemon.client.ImportKey(name="k", algorithm="hmac-sha256", raw_secret=secret)
    keys = [ec.generate_private_key(ec.SECP256R1()), rsa.generate_private_key(65537, 2048)]
    listed = b"\xef\xbb\xbfOslo\n" + b"\nBergen\n".join(map(public_pem, keys))
    (fleet / "fleet.pem").write_bytes(listed.replace(b"\n", b"\r\n"))
    fingerprint = back_up(daemon, fleet)["fingerprint"]

    file = (fleet / "backup").read_bytes()
    assert file[:16] == b"MORTISE-BACKUP\x00\x02" and file[-68:-64] == bytes(4)
    preamble = file[: 20 + int.from_bytes(file[16:20], "big")]
    header = formats.fields(preamble[20:])
    assert hashlib.sha256(header[2][0]).hexdigest() == fingerprint
    signed = b"MORTISE-BACKUP" + hashlib.sha256(file[:-64]).digest()
    ed25519.Ed25519PublicKey.from_public_bytes(header[2][0]).verify(file[-64:], signed)
    oaep = padding.OAEP(padding.MGF1(hashes.SHA256()), hashes.SHA256(), b"mortise backup")
    file_key = keys[1].decrypt(formats.fields(header[5][1])[2][0], oaep)
    chunk_key = formats.hkdf(file_key, hashlib.sha256(preamble).digest(), b"mortise backup chunks")
    entries = AESGCM(chunk_key).decrypt(bytes(12), file[len(preamble) + 4 : -68], None)
    assert entries.startswith(b"\x01\0\0\0\x01k") and b"\x02\0\0\0\x09version/1" in entries
    assert entries.endswith(secret)

    extract = ["mortised", "--extract-backup-key", fleet / "backup", "--fingerprint", fingerprint]
    extract += ["--private-key-file", "-"]
    for key in keys:
        assert programs.run(*extract, stdin=pkcs8(key)).stdout.decode() == file_key.hex() + "\n"
    for wrong, why in (((fleet / "fleet.key").read_bytes(), b"not made for"), (listed, b"key")):
        assert why in programs.run(*extract, stdin=wrong, status=1).stderr


def test_unfit_recipients_are_refused(client):
    for recipients, saying in (
        (pkcs8(x25519.X25519PrivateKey.generate()), "private key"),
        (public_pem(ed25519.Ed25519PrivateKey.generate()), "X25519, P-256 or RSA"),
        (public_pem(x25519.X25519PrivateKey.generate())[:-20], "END"),
        (b"", ""),
    ):
        with refused(Code.INVALID_ARGUMENT, saying=saying):
            client.BeginBackup(recipients=recipients)
    with refused(Code.FAILED_PRECONDITION, "NO_RECIPIENTS"):
        client.BeginBackup()


def test_pieces_come_in_order_and_a_seal_ends_the_backup(daemon, fleet):
    client, recipients = daemon.client, (fleet / "fleet.pem").read_bytes()
    first, *_, last = [client.BeginBackup(recipients=recipients).backup_id for _ in range(5)]
    with refused(Code.NOT_FOUND, "BACKUP_NOT_FOUND"):
        client.ReadBackup(backup_id=first)
    for piece in (1, 2**64 - 1):
        with refused(Code.INVALID_ARGUMENT):
            client.ReadBackup(backup_id=last, piece=piece)
    assert client.ReadBackup(backup_id=last) == client.ReadBackup(backup_id=last)
    client.Seal()
    client.Unseal()
    with refused(Code.NOT_FOUND, "BACKUP_NOT_FOUND"):
        client.ReadBackup(backup_id=last)


@needs_root
def test_the_right_to_back_up_is_no_way_to_the_keys(new_daemon, fleet):
    daemon = new_daemon(
        f'backup.recipients = "{fleet / "fleet.pem"}"\n'
        + rule("user:4000", ["*"], ["backup"])
        + rule("user:4001", ["*"], ["read", "export", "create"])
    )
    daemon.init().start()
    named, own = (fleet / "fleet.pem").read_bytes(), public_pem(x25519.X25519PrivateKey.generate())
    with client_as(daemon, 4000) as job, client_as(daemon, 4001) as application:
        for fields in ({}, {"recipients": named}):
            assert job.ReadBackup(backup_id=job.BeginBackup(**fields).backup_id).last
        for fields in ({"recipients": own}, {"recipients": named + own}, {"passphrase": b"p" * 9}):
            with refused(Code.PERMISSION_DENIED, saying="backup-to-any"):
                job.BeginBackup(**fields)
        with refused(Code.NOT_FOUND):
            job.ReadBackup(backup_id=daemon.client.BeginBackup(recipients=own).backup_id)
        with refused(Code.PERMISSION_DENIED):
            application.BeginBackup()


def test_a_damaged_record_is_named_and_the_rest_saved(daemon, new_daemon, fleet):
    for name in ("good", "bad"):
        daemon.client.CreateKey(name=name, algorithm="ed25519")
    with contextlib.closing(sqlite3.connect(daemon.data_dir / "mortise.db")) as database:
        database.executescript("UPDATE keys SET sealed = x'00' WHERE name = 'bad'")
    report = back_up(daemon, fleet, status=9)
    assert report["damaged_records"] == [{"key": "bad", "record": "key"}]
    box = new_daemon()
    restore(box, fleet, "--fingerprint", report["fingerprint"])
    assert [key.name for key in box.start().client.ListKeys().keys] == ["good"]


def test_thousands_of_keys_are_backed_up_and_rotated_while_signing_goes_on(new_daemon, fleet):
    old, count = new_daemon("cache_size = 16"), 3000
    fill = programs.command("mortise-bench-keystore", "fill", old.data_dir, old.key_file, count)
    subprocess.run([*fill, "ed25519"], check=True, timeout=programs.PATIENCE)
    client, done, signatures = old.start().client, threading.Event(), {}

    def sign():
        while not done.is_set():
            name = f"bench/{len(signatures) * 7 % count}"
            signatures[name] = client.Sign(key=name, message=b"m").signature

    with ThreadPoolExecutor(1) as pool:
        signer = pool.submit(sign)
        try:
            assert client.RotateRootKey().damaged_records == 0
            report = back_up(old, fleet)
        finally:
            done.set()
        signer.result()
    assert report["keys_saved"] == count and signatures

    new = new_daemon()
    restore(new, fleet, "--fingerprint", report["fingerprint"])
    assert new.start().client.GetStatus().keys == count
    for name, signature in list(signatures.items())[:200]:
        assert new.client.Sign(key=name, message=b"m").signature == signature


def test_a_data_object_is_restored(new_daemon, daemon, fleet):
    contents = bytes(range(256)) * 256
    daemon.client.ImportKey(name="note", algorithm="data", raw_secret=contents)
    back_up(daemon, fleet)
    box = new_daemon()
    restore(box, fleet, "--fingerprint", daemon.client.GetStatus().fingerprint)
    assert box.start().client.ReadData(key="note").data == contents


def test_checking_the_config_finds_recipients_that_a_nightly_backup_could_not_use(fleet):
    config = fleet / "check.toml"
    check = ("mortised", "--config", config, "--check-config")
    config.write_text('backup.recipients = "fleet.pem"')
    programs.run(*check)
    (fleet / "fleet.pem").unlink()
    assert b"backup.recipients" in programs.run(*check, status=1).stderr
