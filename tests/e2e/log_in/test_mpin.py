"""M-Pin realms: known answers, identities and their limits, rights, and metrics."""

import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from harness.access import client_as, needs_root, rule
from harness.api import Code, pb, reason_of, refused
from harness.clock import restart_at
from harness.daemon import wait_until
from harness.mpin import PIN, User, guess, new_realm, outcome_of, send

AMCL_CURVES = ["bls381", "bls383", "bn254", "bn254cx"]


def listed(client, realm="site", **fields):
    found, token = [], ""
    while True:
        page = client.ListIdentities(realm=realm, page_token=token, **fields)
        assert len(page.identities) <= fields.get("page_size", 100)
        found += [info.identity for info in page.identities]
        if not (token := page.next_page_token):
            return sorted(found)


def request_of(case, realm):
    def field(name):
        return bytes.fromhex(case.get(name, ""))

    commitment = {"identity": field("id"), "u": field("U"), "ut": field("UT")}
    fields = {"v": field("V"), "timestamp": case["timestamp"], "message": field("message")}
    return {"realm": {"name": realm}, "commitment": commitment, **fields}


@pytest.mark.parametrize("curve", AMCL_CURVES)
def test_an_authority_issues_milagros_bytes(client, new_name, vectors, curve):
    for case in vectors(f"amcl/mpin-{curve}.json")["cases"]:
        identity = bytes.fromhex(case["id"])
        for i, master in enumerate(case["master_shares"]):
            realm = {"name": new_name()}
            client.ImportKey(**realm, algorithm=f"mpin-{curve}", raw_secret=bytes.fromhex(master))
            issued = client.IssueClientSecret(realm=realm, identity=identity)
            assert issued.client_secret.hex() == case["client_secret_shares"][i]
            issued = client.IssueServerSecret(realm=realm)
            assert issued.server_secret.hex() == case["server_secret_shares"][i]
            if case["day"]:
                day = case["permit_day"]
                issued = client.IssueTimePermit(realm=realm, identity=identity, day=day)
                assert issued.time_permit.hex() == case["permit_shares"][i]


@pytest.mark.parametrize("curve", AMCL_CURVES)
def test_a_server_judges_milagros_logins(new_daemon, new_name, vectors, curve):
    daemon = new_daemon("allow_legacy = true").init().start()
    known = vectors(f"amcl/mpin-{curve}.json")
    cases = [case for case in known["cases"] if case["flow"] == "one-pass"] + known["must_refuse"]
    clock = 0
    for case in sorted(cases, key=lambda case: case["timestamp"]):
        if case["timestamp"] > clock + 1:
            restart_at(daemon, clock := case["timestamp"])
        realm = {"name": new_name(), "algorithm": f"mpin-server-{curve}"}
        realm["policy"] = {"require_time_permit": bool(case.get("day"))}
        shares = case.get("server_secret_shares", [case["server_secret"]])
        daemon.client.ImportServerSecret(realm=realm, shares=map(bytes.fromhex, shares))
        try:
            outcome = send(daemon.client, request_of(case, realm["name"]))
        except grpc.RpcError as error:
            outcome = reason_of(error)
        status = case.get("status", case.get("library_status"))
        right = "ACCEPTED" if case.get("status") == 0 else "MALFORMED_PROOF"
        assert outcome == ("WRONG_PROOF" if status == -19 else right), case["name"]


def test_a_login_clears_the_count_and_an_operator_has_the_last_word(daemon):
    client = daemon.client
    ada = new_realm(client)
    for _ in range(2):
        assert [ada.log_in(client, pin) for pin in (1, 2)] == ["WRONG_PROOF"] * 2
        assert ada.standing(client) == ("ACTIVE", 2)
        assert ada.log_in(client) == "ACCEPTED"
    for state in ("LOCKED", "REVOKED"):
        begun = ada.three_passes(client)
        ada.set_state(client, state)
        assert outcome_of(client.Respond(**begun)) == send(client, ada.one_pass()) == state
        assert ada.standing(client) == (state, 0)
    ada.set_state(client, "ACTIVE")
    assert [ada.log_in(client, 0) for _ in range(4)] == ["WRONG_PROOF"] * 3 + ["LOCKED"]
    assert '"ada" in realm "site" is locked' in daemon.logs()

    counted = {"accepted": 2, "wrong_proof": 7, "locked": 3, "revoked": 2, "replayed": 0}
    assert {o: daemon.metric("mortise_mpin_logins_total", outcome=o) for o in counted} == counted
    assert daemon.metric("mortise_mpin_lockouts_total") == 1

    daemon.restart("--mpin-max-failures", 5)
    assert ada.log_in(daemon.client) == "LOCKED"
    ada.set_state(daemon.client, "ACTIVE")
    assert [ada.log_in(daemon.client, 0) for _ in range(6)] == ["WRONG_PROOF"] * 5 + ["LOCKED"]


def test_bad_requests_are_named(client, new_name, new_key):
    ada = new_realm(client, new_name())
    realm = ada.realm["name"]
    with refused(Code.INVALID_ARGUMENT, saying="identity is missing"):
        client.IssueClientSecret(realm=ada.realm)
    with refused(Code.RESOURCE_EXHAUSTED, saying="1024"):
        guess(client, realm, bytes(1025))
    for state in (0, 9):
        with refused(Code.INVALID_ARGUMENT, saying="state must be"):
            client.SetIdentityState(realm=realm, identity=b"ada", state=state)
    with refused(Code.INVALID_ARGUMENT, saying="page_token"):
        client.ListIdentities(realm=realm, page_token="\0")
    with refused(Code.NOT_FOUND):
        client.GetIdentity(realm="missing", identity=b"ada")
    with refused(Code.FAILED_PRECONDITION, "WRONG_ALGORITHM"):
        guess(client, new_key("ed25519"), b"ada")
    with refused(Code.FAILED_PRECONDITION, saying="cannot be generated"):
        new_key("mpin-server-bls381")
    server = {"name": new_name(), "algorithm": "mpin-server-bls381"}
    with refused(Code.INVALID_ARGUMENT, saying="from 1 to 16"):
        client.ImportServerSecret(realm=server)
    with refused(Code.INVALID_ARGUMENT, saying="mpin-server-bls381"):
        client.ImportServerSecret(realm=server | {"algorithm": "mpin-bls381"}, shares=[b"\1" * 32])


def test_weak_curves_need_the_setting(daemon):
    with refused(Code.FAILED_PRECONDITION, "LEGACY_ALGORITHM"):
        daemon.client.CreateKey(name="old", algorithm="mpin-bn254")


def test_a_realm_changes_only_when_told_and_its_counts_span_its_versions(daemon):
    client = daemon.client
    every_second = {"rotation_period": {"seconds": 1}}
    ada = new_realm(client, **every_second)
    client.CreateKey(name="timer", algorithm="hmac-sha256", policy=every_second)
    wait_until(lambda: client.GetKey(name="timer").key.primary_version > 1)
    assert ada.log_in(client) == "ACCEPTED"

    begun = ada.three_passes(client)
    client.RotateKey(name="site")
    assert outcome_of(client.Respond(**begun)) == "ACCEPTED"
    assert ada.log_in(client) == "WRONG_PROOF"
    ada.realm = {"name": "site", "version": 1}
    assert ada.standing(client) == ("ACTIVE", 1)
    assert ada.log_in(client) == "ACCEPTED"

    begun = ada.three_passes(client)
    client.SetVersionState(key=ada.realm, state=pb.VERSION_STATE_DISABLED)
    with refused(Code.FAILED_PRECONDITION, "VERSION_DISABLED"):
        client.Respond(**begun)

    ada.set_state(client, "REVOKED")
    client.DeleteKey(name="site")
    assert new_realm(client).log_in(client) == "ACCEPTED"


def test_a_full_realm_keeps_its_counts_its_members_and_room_to_revoke(new_daemon):
    daemon = new_daemon("mpin.max_strangers = 300\nmpin.max_failures = 1").init().start()
    client = daemon.client
    ada, bo = new_realm(client), User(client, "site", b"bo")
    assert ada.log_in(client) == "ACCEPTED"
    strangers = sorted(b"\0'%d" % i for i in range(300))
    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(lambda name: guess(client, "site", name), strangers)) == {"WRONG_PROOF"}

    client = daemon.restart().client
    for pin in (PIN, 0):
        with refused(Code.UNAVAILABLE, "TOO_MANY_STRANGERS"):
            bo.log_in(client, pin)
    assert guess(client, "site", strangers[0]) == "LOCKED"
    assert ada.log_in(client) == "ACCEPTED"
    client.SetIdentityState(realm="site", identity=b"leaver", state=pb.IDENTITY_STATE_REVOKED)
    bo.set_state(client, "ACTIVE")
    assert bo.log_in(client) == "ACCEPTED"

    assert listed(client, page_size=7) == listed(client, page_size=1000) == [*strangers, b"leaver"]
    assert listed(client, state=pb.IDENTITY_STATE_ACTIVE) == [b"ada", b"bo"]
    assert client.ForgetStrangers(realm="site").forgotten == 300
    assert listed(client) == [b"leaver"]
    assert guess(client, "site", b"new") == "WRONG_PROOF"


def test_a_damaged_record_stops_one_identity_until_its_state_is_set(daemon):
    ada, bo = new_realm(daemon.client), User(daemon.client, "site", b"bo")
    used = ada.one_pass()
    assert send(daemon.client, used) == "ACCEPTED"
    daemon.stop()
    with contextlib.closing(sqlite3.connect(daemon.data_dir / "mortise.db")) as store, store:
        zero = "UPDATE parts SET sealed = zeroblob(length(sealed)) WHERE name LIKE 'mpin/%'"
        assert store.execute(zero).rowcount == 2
    client = daemon.start().client
    with refused(Code.DATA_LOSS, "DAMAGED_RECORD"):
        ada.log_in(client)
    assert bo.log_in(client) == "ACCEPTED"
    ada.set_state(client, "ACTIVE")
    assert (send(client, used), ada.log_in(client)) == ("EXPIRED", "ACCEPTED")
    assert daemon.metric("mortise_keys_damaged") == 0


@needs_root
def test_each_right_opens_only_its_own_calls(new_daemon):
    rights = ["issue", "permit", "authenticate", "unlock", "read"]
    config = "".join(rule(f"user:{5000 + i}", ["site"], [r]) for i, r in enumerate(rights))
    daemon = new_daemon(config).init().start()
    ada = new_realm(daemon.client)
    whose, named = {"realm": ada.realm, "identity": b"ada"}, {"realm": "site", "identity": b"ada"}
    calls = {
        "IssueClientSecret": (whose, {"issue"}),
        "IssueServerSecret": ({"realm": ada.realm}, {"issue"}),
        "IssueTimePermit": (whose, {"issue", "permit"}),
        "ImportServerSecret": ({"realm": {"name": "site"}}, set()),
        "Authenticate": (ada.one_pass(), {"authenticate"}),
        "Challenge": ({"realm": ada.realm, "commitment": ada.commit()[0]}, {"authenticate"}),
        "GetIdentity": (named, {"unlock", "read"}),
        "ListIdentities": ({"realm": "site"}, {"unlock", "read"}),
        "SetIdentityState": (named | {"state": pb.IDENTITY_STATE_ACTIVE}, {"unlock"}),
        "ForgetStrangers": ({"realm": "site"}, {"unlock"}),
    }
    for i, right in enumerate(rights):
        with client_as(daemon, 5000 + i) as client:
            for method, (fields, allowed) in calls.items():
                with (
                    contextlib.nullcontext()
                    if right in allowed
                    else refused(Code.PERMISSION_DENIED)
                ):
                    getattr(client, method)(**fields)


@needs_root
def test_challenges_are_the_callers_own_and_a_flood_drops_only_the_flooders(new_daemon):
    config = "mpin.max_challenges = 4\n" + rule("user:5000", ["site"], ["authenticate"])
    daemon = new_daemon(config).init().start()
    ada = new_realm(daemon.client)
    own = ada.three_passes(daemon.client)
    with client_as(daemon, 5000) as other:
        flood = [ada.three_passes(other) for _ in range(6)]
        assert daemon.metric("mortise_mpin_pending_challenges") == 4
        assert daemon.metric("mortise_mpin_dropped_challenges_total") == 3
        outcomes = [outcome_of(other.Respond(**answer)) for answer in (own, *flood[:5])]
        assert outcomes == ["EXPIRED"] * 4 + ["ACCEPTED"] * 2
        daemon.reload(rule("user:5000", ["site"], ["read"]))
        with refused(Code.PERMISSION_DENIED):
            other.Respond(**flood[5])
    assert outcome_of(daemon.client.Respond(**own)) == "ACCEPTED"
