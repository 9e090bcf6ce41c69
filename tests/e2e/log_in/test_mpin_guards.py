"""What an M-Pin server must guard against, from encodings to offline tests."""

import copy
import hashlib
import resource
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from harness import mpin
from harness.api import Code, reason_of, refused
from harness.clock import restart_at
from harness.daemon import wait_until
from harness.mpin import PIN, User, add, decode, encode, new_realm, outcome_of, send, times

DAY = 86400
LAST_DAY = (2**32 - 1) // DAY
YEAR_2040 = 2_210_000_000
ORDER_3 = (0, 2)  # On the curve, and outside the group.


@pytest.fixture
def ada(client, new_name):
    return new_realm(client, new_name())


def malformed(saying=""):
    return refused(Code.INVALID_ARGUMENT, "MALFORMED_PROOF", saying)


def misspellings(encoded):
    x, y = decode(encoded)
    return {
        "short": encoded[:-1],
        "long": encoded + b"\0",
        "unknown tag": b"\5" + encoded[1:],
        "compressed tag": b"\2" + encoded[1:],
        "x not reduced": encode((x + mpin.P, y)),
        "y not reduced": encode((x, y + mpin.P)),
        "off the curve": encode((x, y + 1)),
        "outside the subgroup": encode(add((x, y), ORDER_3)),
        "of small order": encode(ORDER_3),
        "infinity": b"\0",
        "infinity as zeros": encode((0, 0)),
        "infinity as Milagro holds it": encode((0, 1)),
    }


@pytest.mark.parametrize("field", ["u", "ut", "z", "v"])
def test_only_points_of_the_group_in_their_exact_encoding_are_read(client, new_name, field):
    ada = new_realm(client, new_name(), require_time_permit=True)
    request = ada.one_pass(day=ada.get_permit(client))
    first = request["commitment"] | {"z": request["commitment"]["u"]}
    for bad in misspellings(request["v"] if field == "v" else first[field]).values():
        if field == "v":
            pending = client.Challenge(realm=ada.realm, commitment=first).challenge_id
            with malformed("v is not"):
                client.Respond(challenge_id=pending, v=bad)
            with malformed("v is not"):
                send(client, request, v=bad)
            continue
        with malformed(f"{field} is not"):
            client.Challenge(realm=ada.realm, commitment=first | {field: bad})
        with malformed(f"{field} is not"):
            send(client, request, commitment=first | {field: bad})
    assert ada.standing(client) == ("ACTIVE", 0)
    assert send(client, request, commitment=first) == "ACCEPTED"


def test_a_share_of_a_server_secret_must_be_in_its_group(client, ada, new_name):
    def import_shares(*shares):
        realm = {"name": new_name(), "algorithm": "mpin-server-bls381"}
        client.ImportServerSecret(realm=realm, shares=shares)

    good = client.IssueServerSecret(realm=ada.realm).server_secret
    numbers = [int.from_bytes(good[i : i + 48], "big") for i in range(0, 192, 48)]

    def spelled(*four):
        return b"".join(number.to_bytes(48, "big") for number in four)

    opposite = spelled(*numbers[:2], *(mpin.P - y for y in numbers[2:]))
    import_shares(opposite)
    for shares in [
        [good[:-1]],
        [bytes(192)],
        [spelled(numbers[0] + mpin.P, *numbers[1:])],
        [spelled(*point_on_the_twist())],
        [good, spelled(*point_on_the_twist())],
        [good, opposite],
        [good, good],
    ]:
        with refused(Code.INVALID_ARGUMENT, "INVALID_KEY"):
            import_shares(*shares)


def point_on_the_twist():
    """On y^2 = x^3 + 4 + 4i, with a real x. Almost no point of that curve is in G2."""
    p = mpin.P
    for x in range(1, 100):
        real, imaginary = x**3 + 4, 4
        norm = pow(real**2 + imaginary**2, (p + 1) // 4, p)
        y0 = pow((real + norm) * pow(2, -1, p), (p + 1) // 4, p)
        y1 = imaginary * pow(2 * y0, -1, p) % p
        if (y0**2 - y1**2) % p == real:
            return x, 0, y0, y1
    raise AssertionError


def test_knowing_one_challenge_does_not_help_with_the_next(client, ada):
    """Another user who knew y beforehand would send C = A* - y B, and V = -s A*."""
    eve = User(client, ada.realm["name"], b"eve")
    v = encode(times(-1, add(eve.token, times(PIN, eve.a))))
    commitment, _ = ada.commit()
    seen = [client.Challenge(realm=ada.realm, commitment=commitment) for _ in range(20)]
    assert len({c.y for c in seen}) == len({c.challenge_id for c in seen}) == 20

    y = int.from_bytes(seen[0].y, "big")
    # The second makes C + y B the point at infinity, where no secret is needed.
    for c in (add(eve.a, times(-y, ada.a)), times(-y, ada.a)):
        forged = {"identity": ada.identity, "u": encode(c)}
        challenge = client.Challenge(realm=ada.realm, commitment=forged)
        assert outcome_of(client.Respond(challenge_id=challenge.challenge_id, v=v)) == "WRONG_PROOF"


@pytest.mark.parametrize("first_pin", [PIN, PIN + 1])
def test_a_challenge_is_answered_once(client, ada, first_pin):
    answer = ada.three_passes(client, first_pin)
    with ThreadPoolExecutor(8) as pool:
        outcomes = Counter(pool.map(lambda _: outcome_of(client.Respond(**answer)), range(8)))
    assert outcomes == {"ACCEPTED" if first_pin == PIN else "WRONG_PROOF": 1, "EXPIRED": 7}
    assert outcome_of(client.Respond(challenge_id=b"", v=answer["v"])) == "EXPIRED"


def test_a_challenge_lapses(new_daemon):
    daemon = new_daemon("mpin.challenge_seconds = 1").init().start()
    ada = new_realm(daemon.client)
    answer = ada.three_passes(daemon.client)
    wait_until(lambda: daemon.metric("mortise_mpin_pending_challenges") == 0)
    assert outcome_of(daemon.client.Respond(**answer)) == "EXPIRED"
    assert ada.standing(daemon.client) == ("ACTIVE", 0)


def test_a_replay_neither_counts_nor_clears_however_v_is_spelled(client, ada):
    request = ada.one_pass()
    with ThreadPoolExecutor(8) as pool:
        outcomes = Counter(pool.map(lambda _: send(client, request), range(8)))
    assert outcomes == {"ACCEPTED": 1, "REPLAYED": 7}
    assert ada.log_in(client, PIN + 1) == "WRONG_PROOF"
    assert send(client, request, v=encode(decode(request["v"]), compressed=True)) == "REPLAYED"
    assert ada.standing(client) == ("ACTIVE", 1)
    ada.set_state(client, "ACTIVE")
    assert send(client, request) == "REPLAYED"

    fresh = ada.one_pass()
    assert send(client, fresh, v=encode(decode(fresh["v"]), compressed=True)) == "ACCEPTED"


def test_a_timestamp_must_be_near_the_clock(client, ada):
    now = int(time.time())
    for offset, outcome in [(-600, "EXPIRED"), (600, "EXPIRED"), (-100, "ACCEPTED")]:
        assert send(client, ada.one_pass(timestamp=now + offset)) == outcome
    with malformed("timestamp"):
        send(client, ada.one_pass(timestamp=0))
    assert send(client, ada.one_pass(timestamp=now), timestamp=now + 1) == "WRONG_PROOF"
    assert ada.standing(client) == ("ACTIVE", 1)


def test_the_count_and_the_replay_memory_survive_a_kill(daemon):
    ada = new_realm(daemon.client)
    request = ada.one_pass()
    assert send(daemon.client, request) == "ACCEPTED"
    for failures in (1, 2, 3):
        daemon.kill()
        client = daemon.start().client
        assert send(client, request) == "REPLAYED"
        assert ada.log_in(client, PIN + failures) == "WRONG_PROOF"
    daemon.kill()
    client = daemon.start().client
    assert (ada.log_in(client), ada.standing(client)) == ("LOCKED", ("LOCKED", 3))


def test_clock_jumps_lift_no_lock_and_revive_no_proof(daemon):
    ada = new_realm(daemon.client)
    bo = User(daemon.client, "site", b"bo")
    today = int(time.time())
    old = ada.one_pass(timestamp=today)
    assert send(daemon.client, old) == "ACCEPTED"
    assert [bo.log_in(daemon.client, 0) for _ in range(3)] == ["WRONG_PROOF"] * 3

    for now in (1000, today, YEAR_2040, today):
        restart_at(daemon, now)
        client = daemon.client
        assert bo.log_in(client) == send(client, bo.one_pass(timestamp=now)) == "LOCKED"
        assert ada.log_in(client) == "ACCEPTED"
        assert send(client, old) in ("REPLAYED", "EXPIRED")
    assert send(client, old) == "EXPIRED"  # The login in 2040 forgot it.
    assert send(client, ada.one_pass(timestamp=today + 1)) == "ACCEPTED"


def test_a_timestamp_after_2038_is_hashed_too(daemon):
    ada = new_realm(daemon.client)
    restart_at(daemon, YEAR_2040)
    timeless = ada.one_pass(timestamp=0)
    assert send(daemon.client, timeless, timestamp=YEAR_2040) == "WRONG_PROOF"
    assert send(daemon.client, ada.one_pass(timestamp=YEAR_2040)) == "ACCEPTED"


def test_a_message_is_signed_whole_or_refused(client, ada):
    request = ada.one_pass(message=bytes(256))
    assert send(client, request, message=bytes(255) + b"\1") == "WRONG_PROOF"
    assert send(client, request, message=b"") == "WRONG_PROOF"
    for long in (request, ada.one_pass(message=bytes(257))):
        with malformed("256 bytes"):
            send(client, long, message=bytes(257))
    assert send(client, request) == "ACCEPTED"


def test_the_realm_decides_whether_permits_apply(client, ada):
    def require(value):
        mask = {"paths": ["policy.require_time_permit"]}
        policy = {"require_time_permit": value}
        client.UpdateKey(name=ada.realm["name"], policy=policy, update_mask=mask)

    today = ada.get_permit(client)
    with malformed("no time permits"):
        ada.log_in(client, day=today)
    begun_without = ada.three_passes(client)
    require(True)
    for without in (
        lambda: ada.log_in(client),
        lambda: send(client, ada.one_pass()),
        lambda: client.Respond(**begun_without),
    ):
        with refused(Code.INVALID_ARGUMENT, "PERMIT_REQUIRED"):
            without()
    assert ada.log_in(client, day=today) == "ACCEPTED"


def reserved():
    return refused(Code.INVALID_ARGUMENT, "RESERVED_IDENTITY")


def test_a_permit_is_nobodys_client_secret(client, ada):
    permit = client.IssueTimePermit(realm=ada.realm, identity=b"ada")
    twin = copy.copy(ada)
    twin.identity = permit.day.to_bytes(4, "big") + mpin.digest(b"ada")
    twin.a = mpin.point_of(mpin.digest(twin.identity))
    twin.token = decode(permit.time_permit)
    with reserved():
        send(client, twin.one_pass(pin=0))
    with reserved():
        twin.log_in(client, pin=0)

    assert twin.standing(client) == ("ACTIVE", 0)
    twin.set_state(client, "REVOKED")
    (listed,) = client.ListIdentities(realm=ada.realm["name"]).identities
    assert (listed.identity, twin.standing(client)) == (twin.identity, ("REVOKED", 0))
    assert User(client, ada.realm["name"], b"\0\0\1\1" + b"x" * 48).log_in(client) == "ACCEPTED"


def test_only_a_day_and_a_hash_are_reserved_on_every_curve(client, new_key):
    names = [found.name for found in client.ListAlgorithms().algorithms]
    authorities = [n for n in names if n.startswith("mpin-") and not n.startswith("mpin-server-")]
    assert len(authorities) >= 7
    for algorithm in authorities:
        realm = {"name": new_key(algorithm)}
        size = len(client.IssueClientSecret(realm=realm, identity=b"ada").client_secret) // 2
        hashed = hashlib.sha256(b"ada").digest().rjust(size, b"\0")
        for day in (1, 20_000, LAST_DAY):
            client.IssueTimePermit(realm=realm, identity=b"ada", day=day)
            for issue in (client.IssueClientSecret, client.IssueTimePermit):
                with reserved():
                    issue(realm=realm, identity=day.to_bytes(4, "big") + hashed)
        with refused(Code.INVALID_ARGUMENT):
            client.IssueTimePermit(realm=realm, identity=b"ada", day=LAST_DAY + 1)
        for free in (
            str(uuid.UUID(int=0)).encode(),
            bytes(4) + hashed,
            (LAST_DAY + 1).to_bytes(4, "big") + hashed,
            b"\0\0\0\1" + hashed + b"x",
            b"\0\0\0\1" + hashed[:-1],
        ):
            assert client.IssueClientSecret(realm=realm, identity=free).client_secret


def test_the_day_is_the_servers_and_yesterday_lasts_one_clock_window(daemon):
    ada = new_realm(daemon.client, require_time_permit=True)
    days = [ada.get_permit(daemon.client, day) for day in (19_998, 19_999, 20_000, 20_001)]
    for seconds, good in [(1, {19_999, 20_000}), (301, {20_000})]:
        restart_at(daemon, 20_000 * DAY + seconds)
        assert ada.get_permit(daemon.client) == 20_000
        assert {day for day in days if ada.log_in(daemon.client, day=day) == "ACCEPTED"} == good
        ada.set_state(daemon.client, "ACTIVE")

    restart_at(daemon, 1000)
    with refused(Code.FAILED_PRECONDITION, "CLOCK_NOT_SET"):
        ada.log_in(daemon.client, day=20_000)
    with refused(Code.FAILED_PRECONDITION, "CLOCK_NOT_SET"):
        ada.get_permit(daemon.client)
    with refused(Code.INVALID_ARGUMENT, saying="days since 1970"):
        ada.get_permit(daemon.client, 2**31)  # Milagro would leave such a day out of the hash.


def test_64_parallel_guesses_get_three_verdicts(client, ada):
    """Half come in one pass, and half answer challenges that were given before any lock."""
    calls = [(client.Authenticate, ada.one_pass(pin)) for pin in range(32)]
    calls += [(client.Respond, ada.three_passes(client, pin)) for pin in range(32, 64)]
    calls = [call for pair in zip(calls[:32], calls[32:], strict=True) for call in pair]
    right = ada.three_passes(client)
    with ThreadPoolExecutor(64) as pool:
        outcomes = Counter(pool.map(lambda call: outcome_of(call[0](**call[1])), calls))
    assert outcomes == {"WRONG_PROOF": 3, "LOCKED": 61}
    assert outcome_of(client.Respond(**right)) == "LOCKED"
    assert ada.standing(client) == ("LOCKED", 3)


def test_parallel_right_logins_do_not_lock(client, ada):
    requests = [ada.one_pass() for _ in range(16)]
    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(lambda request: send(client, request), requests)) == {"ACCEPTED"}


def test_with_an_unwritable_store_right_and_wrong_get_one_reply(daemon):
    client = daemon.client
    ada = new_realm(client)
    assert ada.log_in(client) == "ACCEPTED"
    limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    replies = set()
    for pin in (PIN, 1, 2, 3, 4, PIN):
        for call, fields in [
            (client.Authenticate, ada.one_pass(pin)),
            (client.Respond, ada.three_passes(client, pin)),
        ]:
            with pytest.raises(grpc.RpcError) as caught:
                call(**fields)
            replies.add((caught.value.code(), reason_of(caught.value), caught.value.details()))
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, limits)
    assert [reply[:2] for reply in replies] == [(Code.UNAVAILABLE, "ATTEMPT_NOT_RECORDED")]
    assert daemon.metric("mortise_mpin_logins_total", outcome="unrecorded") == 12
    assert ada.log_in(client) == "ACCEPTED"


def test_nothing_shows_how_wrong_a_guess_was(new_daemon):
    daemon = new_daemon("log.level = 'debug'").init().start()
    client = daemon.client
    ada = new_realm(client)
    thief = User(client, "site")
    thief.token = thief.a
    histories = set()
    for user, pin in [(ada, PIN + 1), (ada, PIN - 1), (ada, 9999), (thief, PIN)]:
        ada.set_state(client, "ACTIVE")
        logged = len(daemon.logs())
        replies = [client.Authenticate(**user.one_pass(pin)).SerializeToString() for _ in range(4)]
        lines = [line.split(" ", 1)[1] for line in daemon.logs()[logged:].splitlines()]
        histories.add((*replies, ada.standing(client), *lines))
    assert len(histories) == 1


def test_a_session_key_comes_only_with_a_login_and_is_fresh(client, ada):
    def verdict(pin):
        request = ada.one_pass(pin)
        request["commitment"]["z"] = encode(ada.a)
        return client.Authenticate(**request).verdict

    wrong, first, second = verdict(PIN + 1), verdict(PIN), verdict(PIN)
    assert (wrong.t, wrong.session_key) == (b"", b"")
    assert (len(first.t), len(first.session_key)) == (97, 16)
    assert first.t != second.t and first.session_key != second.session_key


def test_a_server_gives_out_nothing_and_no_secret_is_kept_in_the_clear(new_daemon):
    daemon = new_daemon("log.level = 'debug'").init().start()
    client = daemon.client
    ada = new_realm(client)
    secret = client.IssueServerSecret(realm=ada.realm).server_secret
    realm = {"name": "gate", "algorithm": "mpin-server-bls381"}
    client.ImportServerSecret(realm=realm, shares=[secret])
    ada.realm = gate = {"name": "gate"}
    assert ada.log_in(client) == "ACCEPTED"
    for forbidden in (
        lambda: client.IssueServerSecret(realm=gate),
        lambda: client.IssueClientSecret(realm=gate, identity=b"eve"),
        lambda: client.IssueTimePermit(realm=gate, identity=b"eve"),
        lambda: client.GetPublicKey(key="gate"),
        lambda: client.GetPublicKey(key="site"),
        lambda: client.RotateKey(name="gate"),
    ):
        with refused(Code.FAILED_PRECONDITION, "WRONG_ALGORITHM"):
            forbidden()
    seen = daemon.metrics().encode() + daemon.log_file.read_bytes()
    seen += b"".join(path.read_bytes() for path in daemon.data_dir.iterdir())
    for piece in (secret[:16], secret[-16:], encode(add(ada.token, times(PIN, ada.a)))[-16:]):
        assert piece not in seen and piece.hex().encode() not in seen


def test_a_realms_audit_lines_include_its_logins_in_three_passes(daemon):
    ada, bob = (new_realm(daemon.client, name) for name in ("site", "other"))
    assert daemon.client.Respond(**ada.three_passes(daemon.client, PIN + 1)).realm == "site"
    assert bob.log_in(daemon.client, PIN + 1) == "WRONG_PROOF"
    shown = daemon.cli("audit", "show", "--key", "site", "--event", "Respond").stdout
    assert len(shown.splitlines()) == 1 and b"WRONG_PROOF" in shown
