"""mortise-renew against CAs that are not Mortise: a command, and a small EST server."""

import base64
import datetime
import http.server
import ipaddress
import itertools
import shlex
import ssl
import threading
import time

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.serialization import pkcs7

from harness import clock, programs
from harness.daemon import wait_until
from harness.enrolment import DAY, certificates, chain_of, cut_at, state_of
from harness.pki import DER, PEM, Holder

NAMES = ("--subject", "CN=gw-17,O=Acme", "--san", "dns:gw-17.example")
SIGN = "openssl x509 -req -CA root.pem -CAkey root.key -days 90 -copy_extensions copy"


def ca_at(days=0, more=""):
    """A command for a CA whose own clock is so many days from the real one."""
    settings = shlex.join(f"{name}={value}" for name, value in box_at(days).items())
    return ("--command", f"env {settings} {SIGN} {more}")


def box_at(days):
    return clock.environment_at(int(time.time()) + days * DAY)


@pytest.fixture(autouse=True)
def root(daemon, tmp_path):
    made = {name: Holder("root", days=3650) for name in ("root", "impostor")}
    for name, holder in made.items():
        (tmp_path / f"{name}.pem").write_bytes(holder.pem)
        (tmp_path / f"{name}.key").write_bytes(holder.private_bytes())
    daemon.client.CreateKey(name="tls", algorithm="ecdsa-p256")
    return made["root"]


def test_it_enrols_waits_renews_on_a_new_version_and_tells_once(daemon, renew, tmp_path):
    tell = (
        "--out",
        "tls.pem",
        "--notify",
        "echo $MORTISE_RENEW_KEY $MORTISE_RENEW_VERSION >> told",
    )
    assert "give --subject" in renew("--command", SIGN, status=2)
    renew(*NAMES, "--command", SIGN, *tell)
    assert "next renewal" in renew(*NAMES, "--command", "false", *tell, env=box_at(44))
    assert state_of(daemon, "tls") == (1, 1)

    renew(*ca_at(61), *tell, env=box_at(61))
    assert state_of(daemon, "tls") == (2, 2)
    assert (tmp_path / "tls.pem").read_bytes() == chain_of(daemon, "tls")
    leaf = certificates(chain_of(daemon, "tls"))[0]
    assert leaf.subject.rfc4514_string() == "CN=gw-17,O=Acme"
    assert b"gw-17.example" in leaf.tbs_certificate_bytes
    assert (tmp_path / "told").read_text() == "tls 1\ntls 2\n"

    renew(*NAMES, "--san", "ip:2001:DB8::7", *ca_at(61), env=box_at(61))
    assert state_of(daemon, "tls") == (3, 3)
    daemon.cli("key", "disable", "tls", 3)
    assert "disabled" in renew("--command", SIGN, "--force", status=6)


def test_a_bad_reply_is_named_and_changes_nothing(daemon, renew, tmp_path):
    tell = ("--out", "tls.pem", "--notify", "echo >> told")
    renew(*NAMES, "--command", SIGN, *tell)
    before = chain_of(daemon, "tls")
    for command, status, cause in [
        (SIGN.replace("root.", "impostor."), 1, "does not lead to a CA in --trust"),
        (SIGN.replace("root.", "impostor.") + "; cat impostor.pem", 1, "does not lead to a CA"),
        ("cat tls.pem", 1, "for another key"),
        (f"{SIGN} -subj /O=Acme/CN=gw-18", 1, 'it names "CN=gw-18,O=Acme"'),
        (f"{SIGN} -subj /O=Acme/CN=gw-17/CN=admin", 1, "CN=admin"),
        (SIGN.replace("copy_extensions copy", "copy_extensions none"), 1, "dns:gw-17.example"),
        (f"{SIGN} -sha1", 1, "too weak"),
        (ca_at(-100)[1], 1, "expired at"),
        (ca_at(400)[1], 1, "not valid until"),
        (f"{SIGN} | sed 3d", 1, "garbled"),
        (f"{SIGN} | head -n 5", 1, "garbled"),
        ("echo '<html>Please log in</html>'", 1, "garbled"),
        ("true", 1, "is empty"),
        (f"{SIGN}; exit 3", 7, "exited with 3"),
        ("yes", 8, "more than 1 MiB"),
    ]:
        assert cause in renew("--command", command, "--force", *tell, status=status), command
        assert chain_of(daemon, "tls") == before == (tmp_path / "tls.pem").read_bytes()
        assert state_of(daemon, "tls") == (1, 2)
    slow = ("--command", "sleep 600", "--time-limit", "50ms")
    assert "stopped after" in renew(*slow, "--force", status=7)
    assert (tmp_path / "told").read_text() == "\n"

    renew("--command", f"{SIGN} | openssl crl2pkcs7 -nocrl -certfile /dev/stdin", "--force")
    (tmp_path / "root.pem").write_bytes(
        b"\xef\xbb\xbf" + (tmp_path / "root.pem").read_bytes().replace(b"\n", b"\r\n")
    )
    renew("--command", f"{SIGN} -outform der", "--force")
    assert state_of(daemon, "tls") == (3, 3)


def test_a_kill_at_any_step_is_made_good(daemon, renew, start, tmp_path):
    flags = (*NAMES, "--out", "tls.pem")
    ask, tell = f"echo >> asked; {SIGN}", "cp tls.pem told.pem"
    renew(*flags, "--command", ask, "--notify", tell)
    usual = programs.command("mortise-renew", "tls", *flags, "--trust", "root.pem", "--once")

    def interrupt(days, command, notify, step):
        """Returns whether the renewal, which was due, ran to its end."""
        version, _ = state_of(daemon, "tls")
        (tmp_path / "asked").write_text("")
        fake = box_at(days)
        running = []
        with cut_at(daemon, step, lambda: wait_until(lambda: running)[0].kill()) as address:
            more = ("--state-dir", "tls.state", "--command", command, "--notify", notify)
            running.append(start(*usual, *more, "--address", address, env=fake))
            finished = running[0].process.wait(programs.PATIENCE) == 0
        renew(*flags, "--command", ask, "--notify", tell, env=fake)
        assert state_of(daemon, "tls") == (version + 1, version + 1)
        assert (tmp_path / "told.pem").read_bytes() == chain_of(daemon, "tls")
        return finished

    days = itertools.count(61, 61)
    for step in itertools.count():
        finished = interrupt(next(days), ask, tell, step)
        assert (tmp_path / "asked").read_text() == "\n"
        if finished:
            break
    assert step > 14
    assert not interrupt(next(days), f"{ask}; kill -9 $PPID", tell, -1)
    assert not interrupt(next(days), ask, "kill -9 $PPID", -1)


@pytest.mark.parametrize("days", [-20000, 3000], ids=["behind", "ahead"])
def test_a_wrong_clock_renews_once_and_not_in_a_loop(daemon, renew, start, days):
    renew(*NAMES, "--command", SIGN)
    daemon.restart(env=box_at(days))
    command = programs.command("mortise-renew", "tls", "--trust", "root.pem", *ca_at(1))
    more = ("--state-dir", "tls.state", "--interval", "10ms", "--metrics", "127.0.0.1:0")
    renewer = start(*command, *more, "--address", daemon.address, env=box_at(days))
    renewer.await_log("(?s)going by the CA's.*next renewal")
    looks = lambda: daemon.metric("mortise_calls_total", operation="GetCertificateChain")  # noqa: E731
    wait_until(lambda: looks() > 10)
    assert state_of(daemon, "tls") == (2, 2)
    offset = renewer.metric("mortise_renew_clock_offset_seconds")
    assert round(offset / DAY) == days - 1


def test_the_service_backs_off_and_outlasts_an_outage(daemon, renew, start, tmp_path):
    command = programs.command("mortise-renew", "tls", *NAMES, "--trust", "root.pem")
    flags = ("--command", f"test -e online && {SIGN}", "--notify", "rm listening")
    more = ("--state-dir", "tls.state", "--interval", "20ms", "--metrics", "127.0.0.1:0")
    renewer = start(*command, *flags, *more, "--address", daemon.address)
    renewer.await_log("--command exited with 1; trying again in", 4)
    assert renewer.metric("mortise_renew_consecutive_failures", "tls") >= 4
    assert renewer.metric("mortise_renew_expiry_timestamp_seconds") == 0
    assert "another mortise-renew" in renew("--command", SIGN, status=6)

    daemon.restart()
    (tmp_path / "online").touch()
    renewer.await_log("--notify exited with 1")
    (tmp_path / "listening").touch()
    wait_until(lambda: renewer.metric("mortise_renew_consecutive_failures") == 0)
    assert not (tmp_path / "listening").exists()
    assert renewer.metric("mortise_renew_attempts_total", "renewed") == 1
    due, expiry = (
        renewer.metric(f"mortise_renew_{n}_timestamp_seconds") for n in ("due", "expiry")
    )
    assert 30 * DAY <= expiry - due <= 45 * DAY


class OtherEst(http.server.BaseHTTPRequestHandler):
    """Issues from an intermediate CA, unless `server.replies` has a reply waiting."""

    def do_GET(self):
        self.reply(200, self.bundle(self.server.issuer.certificate))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append((self.path, self.headers["Authorization"], body))
        if self.server.replies:
            return self.reply(*self.server.replies.pop(0))
        csr = x509.load_der_x509_csr(base64.b64decode(body))
        now = datetime.datetime.now(datetime.UTC)
        builder = x509.CertificateBuilder(
            self.server.issuer.subject,
            csr.subject,
            csr.public_key(),
            x509.random_serial_number(),
            now.replace(tzinfo=None),
            now.replace(tzinfo=None) + datetime.timedelta(20),
        )
        if self.server.added:
            builder = builder.add_extension(x509.SubjectAlternativeName(self.server.added), False)
        return self.reply(200, self.bundle(builder.sign(self.server.issuer.key, hashes.SHA256())))

    def bundle(self, certificate):
        return base64.encodebytes(pkcs7.serialize_certificates([certificate], DER))

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def est(root, tmp_path):
    own = Holder("est", root, [x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    (tmp_path / "est.pem").write_bytes(own.chain + own.private_bytes(PEM))
    (tmp_path / "password.txt").write_bytes(b"\xef\xbb\xbfopen sesame\r\n")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "est.pem")
    with http.server.HTTPServer(("127.0.0.1", 0), OtherEst) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.handle_error = lambda *_: None
        server.issuer, server.seen, server.replies = Holder("issuer", root, is_ca=True), [], []
        server.added = []  # Alternative names that it puts in each certificate.
        server.url = f"https://127.0.0.1:{server.server_port}"
        server.flags = ("--subject", "CN=gw-17", "--password-file", "password.txt", "--est")
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def test_est_repeats_its_request_until_a_good_reply_comes(daemon, renew, est):
    url = est.url + "/.well-known/est/fleet"
    for reply, status, cause in [
        ((202, b""), 7, "awaits approval"),
        ((500, b"no \x1b[2Jluck"), 7, r"HTTP 500: no \x1b[2Jluck"),
        ((307, b""), 7, "HTTP 307"),
        ((401, b"who?"), 5, "HTTP 401: who?"),
        ((200, b"MIIB"), 1, "garbled"),
        ((200, b"A" * (2 << 20)), 1, "more than 1 MiB"),
    ]:
        est.replies.append(reply)
        assert cause in renew(*est.flags, url, status=status)
    assert "sesame" not in renew(*est.flags, url)
    ((path, login, _),) = set(est.seen)
    assert path == "/.well-known/est/fleet/simpleenroll"
    assert base64.b64decode(login.removeprefix("Basic ")) == b"gw-17:open sesame"
    assert len(certificates(chain_of(daemon, "tls"))) == 3

    # A server that refuses the key's own certificate is offered the password next.
    est.seen.clear()
    est.replies.append((403, b"expired"))
    renew(*est.flags, url, "--force")
    shown = [(path.rpartition("/")[2], bool(login)) for path, login, _ in est.seen]
    assert shown == [("simplereenroll", False), ("simpleenroll", True)]


def test_a_renewal_by_est_repeats_the_certificates_names(daemon, renew, est):
    est.added = [x509.UniformResourceIdentifier("urn:acme:17"), x509.DNSName("GW-17.example")]
    renew(*est.flags, est.url)
    est.seen.clear()
    est.replies += [(202, b""), (403, b"expired")]
    renew(*est.flags, est.url, "--force", status=7)
    renew(*est.flags, est.url, "--force")
    bodies = [body for _, _, body in est.seen]
    renewal, repeated, enrolment = (x509.load_der_x509_csr(base64.b64decode(b)) for b in bodies)
    assert renewal == repeated
    alt_names = renewal.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert list(alt_names) == est.added
    assert list(enrolment.extensions) == []

    # The CA may stop adding a name, or add one that no request of the daemon can have.
    for added in ([x509.DNSName("not a host")], []):
        est.added = added
        renew(*est.flags, est.url, "--force")
    assert state_of(daemon, "tls") == (4, 4)


def test_no_password_goes_to_a_server_that_is_not_trusted(daemon, renew, est):
    by_name = est.url.replace("127.0.0.1", "localhost")
    assert "not trusted" in renew(*est.flags, est.url, "--est-ca", "impostor.pem", status=5)
    assert "not trusted" in renew(*est.flags, by_name, status=5)
    assert "clock says" in renew(*est.flags, est.url, status=5, env=box_at(40))
    assert "must be like https" in renew(*est.flags, est.url.replace("https", "http"), status=2)
    assert est.seen == []

    # With an expired chain of its own, it talks to that server, but still keeps the password.
    renew(*est.flags, est.url)
    est.seen.clear()
    est.replies.append((403, b"expired"))
    assert "clock says" in renew(*est.flags, est.url, "--force", status=5, env=box_at(40))
    assert [login for _, login, _ in est.seen] == [None]


@pytest.mark.parametrize("days", [-20000, 3000], ids=["behind", "ahead"])
def test_est_goes_by_the_servers_time(daemon, renew, root, est, days):
    renew(*est.flags, est.url, env=box_at(min(days, 0)))
    daemon.restart(env=box_at(days))
    assert "going by the CA's" in renew(*est.flags, est.url, env=box_at(days))
    assert state_of(daemon, "tls") == (1, 1)
    # The new chain ends sooner than the old, so by its own clock the daemon would refuse it.
    est.issuer = Holder("next issuer", root, is_ca=True, days=10)
    renew(*est.flags, est.url, "--force", env=box_at(days))
    assert state_of(daemon, "tls") == (2, 2)
