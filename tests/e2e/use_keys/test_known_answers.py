"""The public and AMCL vectors that the daemon can serve."""

import contextlib
import functools

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from harness.api import Code, pb, refused
from harness.keys import HASH_IDS, RAW, RAW_SIGNATURE, import_key, pkcs8, spki

NIST = ["p256", "p384", "p521"]
CURVES = [*NIST, "secp256k1", "brainpoolp256r1"]
unhex = bytes.fromhex


class Case(dict):
    """case.key is the bytes of a hex field, and case["sha"] any field as it is."""

    def __getattr__(self, field):
        return unhex(self[field])

    @property
    def valid(self):
        return self.get("valid", True)


@pytest.fixture
def cases(vectors):
    def load(name, wanted=lambda case: True):
        found = [case for case in map(Case, vectors(f"{name}.json")["cases"]) if wanted(case)]
        assert found
        return found

    return load


@pytest.fixture
def key(client):
    """Imports a key, once."""
    return functools.cache(lambda algorithm, **material: import_key(client, algorithm, **material))


def refused_unless(valid):
    return contextlib.nullcontext() if valid else refused(Code.INVALID_ARGUMENT)


def check_cipher(client, key, plaintext, ciphertext, valid=True, **fields):
    fields |= {"key": key, "format": RAW}
    with refused_unless(valid):
        assert client.Decrypt(ciphertext=ciphertext, **fields).plaintext == plaintext
    if valid:
        assert client.Encrypt(plaintext=plaintext, **fields).ciphertext == ciphertext


@pytest.mark.parametrize(
    ("file", "name"), [("aes_gcm", "aes{}-gcm"), ("chacha20_poly1305", "chacha20-poly1305")]
)
def test_aead(client, cases, key, file, name):
    for c in cases(f"public/aead/{file}"):
        ours = key(name.format(8 * len(c.key)), raw_secret=c.key)
        check_cipher(client, ours, c.pt, c.ct + c.tag, c.valid, nonce=c.iv, associated_data=c.aad)


def test_secretbox(client, cases, key):
    for c in cases("public/nacl/secretbox"):
        check_cipher(client, key("xsalsa20-poly1305", raw_secret=c.key), c.pt, c.box, nonce=c.nonce)


@pytest.mark.parametrize("mode", ["kw", "kwp"])
def test_key_wrap(client, cases, key, mode):
    for c in cases(f"public/keywrap/aes_{mode}", lambda c: len(c.key) == 32):
        check_cipher(client, key(f"aes256-{mode}", raw_secret=c.key), c.pt, c.ct, c.valid)


@pytest.mark.parametrize("mode", ["cbc", "ctr"])
def test_unauthenticated_modes(client, cases, key, mode):
    for c in cases(f"public/aes/{mode}"):
        ours = key(f"aes{8 * len(c.key)}-{mode}", raw_secret=c.key)
        sealed = client.Encrypt(key=ours, plaintext=c.pt, nonce=c.iv, format=RAW).ciphertext
        padding = sealed[-16:] if mode == "cbc" else b""  # The vectors have none.
        check_cipher(client, ours, c.pt, c.ct + padding, nonce=c.iv)


@pytest.mark.parametrize("file", ["hmac_sha256", "hmac_sha384", "hmac_sha512", "cmac_aes"])
def test_mac(client, cases, key, file):
    for c in cases(f"public/mac/{file}", lambda c: len(c.key) >= 14):
        ours = key(f"aes{8 * len(c.key)}-cmac" if "cmac" in file else file, raw_secret=c.key)
        mac = client.Mac(key=ours, message=c.msg).mac
        assert mac.startswith(c.tag) == c.valid
        assert client.VerifyMac(key=ours, message=c.msg, mac=c.tag).valid == (mac == c.tag)


@pytest.mark.parametrize("curve", CURVES)
def test_ecdh(client, cases, key, curve):
    for c in cases(f"public/ecdh/{curve}"):
        ours = key(f"ecdh-{curve}", raw_secret=c.d)
        with refused_unless(c.valid):
            assert client.Agree(key=ours, peer={"raw": b"\4" + c.peer_x + c.peer_y}).secret == c.z


@pytest.mark.parametrize("name", ["x25519", "x448"])
def test_xdh(client, cases, key, name):
    for c in cases(f"public/ecdh/{name}"):
        assert client.Agree(key=key(name, raw_secret=c.scalar), peer={"raw": c.u}).secret == c.out


@pytest.mark.parametrize("curve", CURVES)
def test_deterministic_ecdsa(client, cases, key, curve):
    for c in cases(f"public/ecdsa/{curve}_rfc6979"):
        ours = key(f"ecdsa-{curve}", raw_secret=c.d)
        options = RAW_SIGNATURE | {"hash": HASH_IDS[c["sha"]]}
        signed = client.Sign(key=ours, message=c.msg, options=options, deterministic=True)
        assert signed.signature == c.r + c.s
        assert client.GetPublicKey(key=ours).raw == b"\4" + c.qx + c.qy


@pytest.mark.parametrize(
    "file", ["secp256k1_sigver", *(f"{c}_{kind}" for c in NIST for kind in ("sigver", "siggen"))]
)
def test_ecdsa_verification(client, cases, file):
    for c in cases(f"public/ecdsa/{file}"):
        verdict = client.Verify(
            public_key={"raw": b"\4" + c.qx + c.qy, "algorithm": f"ecdsa-{file.split('_')[0]}"},
            message=c.msg,
            signature=c.r + c.s,
            options=RAW_SIGNATURE | {"hash": HASH_IDS[c["sha"]]},
        )
        assert verdict.valid == c.valid


@pytest.mark.parametrize("curve", NIST)
def test_point_validation(client, cases, curve):
    for c in cases(f"public/ecdsa/{curve}_pkv"):
        public_key = {"raw": b"\4" + c.qx + c.qy, "algorithm": f"ecdsa-{curve}"}
        with refused_unless(c.valid):
            assert not client.Verify(public_key=public_key, message=b"").valid


@pytest.mark.parametrize("name", ["ed25519", "ed448"])
def test_eddsa(client, cases, key, name):
    for c in cases(f"public/eddsa/{name}", lambda c: not c.get("context") and not c.get("prehash")):
        assert client.Sign(key=key(name, raw_secret=c.seed), message=c.msg).signature == c.sig
        public_key = {"raw": c.pk, "algorithm": name}
        assert client.Verify(public_key=public_key, message=c.msg, signature=c.sig).valid


@functools.cache
def rsa_private_key(*numbers):
    n, e, d, p, q = (int(number, 16) for number in numbers)
    public = rsa.RSAPublicNumbers(e, n)
    private = rsa.RSAPrivateNumbers(p, q, d, d % (p - 1), d % (q - 1), pow(q, -1, p), public)
    return pkcs8(private.private_key())


def test_rsa_private_operations(client, cases, key):
    def ours(use, c):
        return key(f"rsa-{use}-{8 * len(c.n)}", encoded=rsa_private_key(*(c[x] for x in "nedpq")))

    for c in cases("public/rsa/pkcs1_sign"):
        options = {"hash": HASH_IDS[c["sha"]], "rsa_padding": pb.RSA_PADDING_PKCS1}
        assert client.Sign(key=ours("sign", c), message=c.msg, options=options).signature == c.sig
    for c in cases("public/rsa/oaep", lambda c: c["sha"] == c["mgf_sha"]):
        fields = {
            "format": RAW,
            "options": {"hash": HASH_IDS[c["sha"]]},
            "associated_data": c.label,
        }
        assert client.Decrypt(key=ours("decrypt", c), ciphertext=c.ct, **fields).plaintext == c.pt


@pytest.mark.parametrize("file", ["pkcs1_verify", "pss_verify", "pss_sign"])
def test_rsa_verification(client, cases, file):
    padding = pb.RSA_PADDING_PSS if "pss" in file else pb.RSA_PADDING_PKCS1
    for c in cases(f"public/rsa/{file}"):
        public_key = rsa.RSAPublicNumbers(int(c["e"], 16), int(c["n"], 16)).public_key()
        verdict = client.Verify(
            public_key={"encoded": spki(public_key)},
            message=c.msg,
            signature=c.sig,
            options={"hash": HASH_IDS[c["sha"]], "rsa_padding": padding},
        )
        assert verdict.valid == c.valid


@pytest.mark.parametrize(("name", "kem"), [("hpke-p256", 0x10), ("hpke-x25519", 0x20)])
def test_hpke(client, cases, key, name, kem):
    def first_message(c):
        return (c["kem_id"], c["kdf_id"], c["aead_id"], c["seq"]) == (kem, 1, 1, 0)

    for c in cases("public/hpke/base_seal", first_message):
        ours = key(name, raw_secret=c.sk_r)
        fields = {"format": RAW, "options": {"info": c.info}, "associated_data": c.aad}
        assert client.Decrypt(key=ours, ciphertext=c.enc + c.ct, **fields).plaintext == c.pt
        assert client.GetPublicKey(key=ours).raw == c.pk_r


def test_amcl_ecies(client, cases, key):
    for c in cases("amcl/ecies", lambda c: len(c.T) == 16):
        ours = key(f"ecies-{c['curve']}", raw_secret=c.private)
        fields = {"format": RAW, "options": {"info": c.p1}, "associated_data": c.p2}
        assert client.Decrypt(key=ours, ciphertext=c.V + c.C + c.T, **fields).plaintext == c.message


def test_amcl_curves(client, vectors, key):
    served = {algorithm.name for algorithm in client.ListAlgorithms().algorithms}
    curves = [c for c in vectors("amcl/curve-mul.json")["curves"] if f"ecdh-{c['curve']}" in served]
    assert len(curves) >= 29  # Those without a pairing.
    for curve in curves:
        for c in map(Case, curve["multiples"]):
            agreed = client.Agree(
                key=key(f"ecdh-{curve['curve']}", raw_secret=c.k), peer={"raw": c.P}
            )
            assert agreed.secret == c.kP[1 : 1 + len(c.k)], curve["curve"]
        if c := Case(curve.get("ecdsa", {})):
            ours = key(f"ecdsa-{curve['curve']}", raw_secret=c.private)
            assert client.GetPublicKey(key=ours).raw == c.public, curve["curve"]
            options = RAW_SIGNATURE | {"hash": pb.HASH_SHA256}
            verdict = client.Verify(
                key=ours, message=c.message, signature=c.r + c.s, options=options
            )
            assert verdict.valid, curve["curve"]
