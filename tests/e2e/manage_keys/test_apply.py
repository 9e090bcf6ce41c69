"""mortise apply."""

import json

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from harness.api import pb

MANIFEST = """
[[key]]
name = "identity"
algorithm = "ECDSA-prime256v1"
device-bound = true
labels = { site = "oslo", "a.b" = "ø" }

[[key]]
name = "spool"
algorithm = "aes256-gcm"
rotation_period = "90d"
exportable = true
deletion_protected = true

[[key]]
name = "pairing"
algorithm = "x25519"
derived = { algorithm = "HMAC_SHA256", derived = { algorithm = "aes128-gcm", lifetime = "1h" } }

[[key]]
name = "anchor"
public_key = "vendor.pem"
"""


def write_public_key(path):
    key = ec.generate_private_key(ec.SECP384R1()).public_key()
    form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    path.write_bytes(key.public_bytes(*form))


@pytest.fixture
def apply(daemon, tmp_path):
    write_public_key(tmp_path / "vendor.pem")

    def run(text, flag="--yes", status=0):
        """Returns each key's action, or else the error."""
        (tmp_path / "keys.toml").write_text(text, newline="")
        result = daemon.cli(
            "apply", tmp_path / "keys.toml", *filter(None, [flag]), "--json", status=status
        )
        if not result.stdout:
            return json.loads(result.stderr)["error"]["message"]
        return [step["action"] for step in json.loads(result.stdout)["plan"]]

    return run


def writes(daemon):
    return daemon.metric("mortise_store_writes_total")


def test_it_plans_applies_and_repeats(daemon, apply):
    plan = ["create", "create", "create", "import"]
    assert apply(MANIFEST, "--dry-run") == apply(MANIFEST, None, status=2) == plan
    assert writes(daemon) == 0
    assert apply(MANIFEST) == plan
    anchor, identity, pairing, spool = daemon.client.ListKeys().keys
    assert anchor.algorithm == "ecdsa-p384" and anchor.versions[0].public_only
    assert identity.policy.device_bound and identity.labels == {"site": "oslo", "a.b": "ø"}
    assert pairing.policy.derived.policy.derived.policy.lifetime.seconds == 3600
    assert spool.policy.rotation_period.seconds == 90 * 86400 and spool.policy.exportable

    before = writes(daemon)
    as_saved_on_windows = "\ufeff" + MANIFEST.replace("\n", "\r\n").replace("name =", "Name =")
    assert apply(as_saved_on_windows, None) == ["keep"] * 4
    assert writes(daemon) == before


def test_it_updates_only_what_it_states_and_never_deletes(daemon, apply):
    apply(MANIFEST)
    changed = """
        [[key]]
        name = "spool"
        algorithm = "aes256-gcm"
        rotation_period = 0
        exportable = false
        [[key]]
        name = "identity"
        algorithm = "ecdsa-p256"
        labels.site = "bergen"
    """
    assert apply(changed) == ["update", "update"]
    assert apply(changed) == ["keep", "keep"]
    _, identity, _, spool = daemon.client.ListKeys().keys
    assert identity.policy.device_bound and identity.labels == {"site": "bergen", "a.b": "ø"}
    assert spool.policy == pb.KeyPolicy(deletion_protected=True)


def test_the_plan_knows_which_switches_the_daemon_lets_change(daemon, apply):
    switches = [f.name for f in pb.KeyPolicy.DESCRIPTOR.fields if f.type == f.TYPE_BOOL]
    assert len(switches) >= 6
    for switch in switches:
        for was in (False, True):
            name = f"{switch}-{was}"
            entry = f'[[key]]\nname = "{name}"\nalgorithm = "aes256-kwp"\n{switch} = '
            apply(entry + str(was).lower())
            (action,) = apply(entry + str(not was).lower(), "--dry-run", status=None)
            request = pb.UpdateKeyRequest(
                name=name, policy={switch: not was}, update_mask={"paths": [f"policy.{switch}"]}
            )
            refusal = daemon.client.stubs["KeyService"].UpdateKey.future(request).exception()
            assert action == ("conflict" if refusal else "update"), name


def test_a_conflict_stops_everything(daemon, apply, tmp_path):
    apply(MANIFEST)
    before = writes(daemon)
    write_public_key(tmp_path / "vendor.pem")
    changed = MANIFEST.replace("aes256-gcm", "aes128-gcm").replace("1h", "2h").replace("oslo", "x")
    assert apply(changed, status=6) == ["update", "conflict", "conflict", "conflict"]
    assert writes(daemon) == before


def test_a_wrapped_key_is_imported_once(daemon, apply, shared_daemon, new_key, new_name, tmp_path):
    inbox = '[[key]]\nname = "inbox"\nalgorithm = "hpke-x25519"\nwrapping = true\n'
    apply(inbox)
    fleet, box = shared_daemon.client, new_name()
    public = daemon.client.GetPublicKey(key="inbox").der
    fleet.ImportKey(name=box, algorithm="hpke-x25519", encoded=public, policy={"wrapping": True})
    shared = new_key("hmac-sha256", policy={"exportable": True})
    wrapped = fleet.ExportKey(key=shared, wrapping_key={"name": box}).wrapped_key
    (tmp_path / "shared.wrapped").write_bytes(wrapped)

    text = (
        inbox + '[[key]]\nname = "shared"\nwrapped_key = "shared.wrapped"\nwrapping_key = "inbox"'
    )
    assert apply(text) == ["keep", "import"]
    assert daemon.client.Mac(key="shared").mac == fleet.Mac(key=shared).mac
    (tmp_path / "shared.wrapped").unlink()
    assert apply(text) == ["keep", "keep"]


def test_a_fault_names_its_line_and_changes_nothing(daemon, apply, tmp_path):
    good = '[[key]]\nname = "good"\nalgorithm = "ed25519"\n[[key]]\nname = "k"\n'
    private = ec.generate_private_key(ec.SECP256R1()).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (tmp_path / "private.pem").write_bytes(private)
    for text, saying in [
        ("", "has no [[key]]"),
        ("format = 2\n" + good, ":1: this manifest has format 2"),
        ('[key]\nname = "k"', ":1: begin each key with [[key]]"),
        (good, ":4: this key needs an algorithm"),
        (good + "algorithm = ed25519", ":6: "),
        (good + 'algorithm = "ed2551"', 'did you mean "ed25519"'),
        (good + 'algorithm = "ed448"\nexportible = true', ':7: unknown setting "exportible"'),
        (good + 'algorithm = "ed448"\nexportable = "no"', ":7: exportable must be true or false"),
        (good + 'algorithm = "ed448"\nrotation_period = 90', ":7: rotation_period must be a time"),
        (good + 'algorithm = "ed448"\nlabels = { floor = 3 }', ":7: put a label's value in quotes"),
        (good.replace('"k"', '"good"') + 'algorithm = "ed448"', ':4: key "good" is listed twice'),
        (good.replace('"k"', '"k k"') + 'algorithm = "ed448"', "is not a key name"),
        (good + 'public_key = "none.pem"', "cannot read"),
        (good + 'public_key = "private.pem"', "is not a public key"),
        (good + 'wrapped_key = "x"', "go together"),
    ]:
        assert saying in apply(text, status=2), text
    assert writes(daemon) == 0
