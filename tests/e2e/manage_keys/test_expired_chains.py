"""An expired chain does not take the place of a working one, whatever the clock says."""

import datetime
import json

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from harness.api import Code, refused
from harness.clock import restart_at
from harness.pki import PEM, Holder

CA = Holder("ca", days=900)
NOW = datetime.datetime.now(datetime.UTC)
LONG_AGO = datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)


def in_days(days):
    return NOW + datetime.timedelta(days)


def certify(client, name, version, expiry, issuer=CA):
    der = client.GetPublicKey(key={"name": name, "version": version}).der
    return (
        x509.CertificateBuilder()
        .subject_name(x509.Name.from_rfc4514_string("CN=gw"))
        .issuer_name(issuer.subject)
        .public_key(serialization.load_der_public_key(der))
        .serial_number(x509.random_serial_number())
        .not_valid_before(expiry - datetime.timedelta(100))
        .not_valid_after(expiry)
        .sign(issuer.key, hashes.SHA256())
        .public_bytes(PEM)
    )


def stage_renewal(client, name):
    client.CreateKey(name=name, algorithm="ecdsa-p256")
    working = certify(client, name, 1, in_days(30))
    client.SetCertificateChain(key=name, chain=working)
    client.RotateKey(name=name, staged=True)
    return working


def expired():
    return refused(Code.FAILED_PRECONDITION, "CERTIFICATE_EXPIRED")


def test_promoting_an_expired_chain_takes_force(daemon):
    client = daemon.client
    working, dead = stage_renewal(client, "tls"), certify(client, "tls", 2, LONG_AGO)
    promote = ["certificate", "set", "tls", "--promote"]
    error = json.loads(daemon.cli(*promote, "--json", stdin=dead, status=6).stderr)["error"]
    assert error["reason"] == "CERTIFICATE_EXPIRED" and "2020-01-01" in error["message"]
    assert client.GetCertificateChain(key="tls").pem.encode() == working
    daemon.cli(*promote, "--force", stdin=dead)
    assert client.GetCertificateChain(key="tls").pem.encode() == dead
    assert b'"force":true' in daemon.cli("audit", "show").stdout


def test_every_other_way_in_takes_force_too(cli, client, new_name):
    name, lapsed = new_name(), Holder("issuer", CA, is_ca=True, days=-1)
    working = stage_renewal(client, name)
    under_lapsed = certify(client, name, 2, in_days(90), lapsed) + lapsed.pem
    with expired():
        client.SetCertificateChain(key=name, chain=under_lapsed, promote=True)
    with expired():
        client.SetCertificateChain(key=name, chain=certify(client, name, 1, in_days(-1)))
    client.SetCertificateChain(key=name, chain=under_lapsed)  # It displaces nothing.
    with expired():
        client.SetPrimaryVersion(key={"name": name, "version": 2})
    assert client.GetCertificateChain(key=name).pem.encode() == working
    cli("key", "set-primary", name, 2, "--force")
    assert client.GetCertificateChain(key=name).version == 2
    cli("key", "set-primary", name, 1)


@pytest.mark.parametrize("clock", [1000, 4_000_000_000], ids=["1970", "2096"])
def test_a_wrong_clock_still_tells_a_renewal_from_a_dead_chain(daemon, clock):
    stage_renewal(daemon.client, "tls")
    restart_at(daemon, clock)
    client = daemon.client
    for expiry in (LONG_AGO, in_days(-2)):
        with expired():
            dead = certify(client, "tls", 2, expiry)
            client.SetCertificateChain(key="tls", chain=dead, promote=True)
    current = certify(client, "tls", 2, in_days(90))
    assert (
        client.SetCertificateChain(key="tls", chain=current, promote=True).key.primary_version == 2
    )
