"""Long-lived clients in each language: renewed TLS files, and a daemon that vanishes."""

import contextlib
import select
import socket
import threading

import pytest

from harness import programs, sdk
from harness.access import rule
from harness.daemon import wait_until
from harness.pki import DER, TLS_CONFIG, Holder, install_server_certificate
from harness.ports import free_port

SOURCES = programs.ROOT / "tests/programs/long_lived"
LANGUAGES = ["c++", "go", "blocking", "asyncio"]
CA, NEXT_CA = Holder("first CA"), Holder("second CA")
# Each may sign only with the key of its own name, which shows the certificate that is in use.
OLD, NEW = Holder("old", CA), Holder("new", CA)


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    python = ["env", f"PYTHONPATH={sdk.python_path()}", sdk.TOOLS / "python", "-B"]
    return {
        "c++": programs.command("../tests/long_lived_signer"),
        "go": [sdk.go_project(tmp_path_factory.mktemp("go"), (SOURCES / "signer.go").read_text())],
        "blocking": [*python, SOURCES / "signer.py", "blocking"],
        "asyncio": [*python, SOURCES / "signer.py", "asyncio"],
    }


@pytest.fixture
def daemon(new_daemon):
    rules = "".join(rule(f"cn:{name}", [name], ["sign"]) for name in ("old", "new"))
    daemon = new_daemon(TLS_CONFIG.replace(":0", f":{free_port()}") + rules)
    install_server_certificate(daemon, CA)
    write(daemon, ca=CA.pem, trust=CA.pem, key=OLD.private_bytes(), chain=OLD.chain)
    daemon.init().start()
    for name in ("old", "new"):
        daemon.client.CreateKey(name=name, algorithm="ed25519")
    return daemon


def write(daemon, **files):
    """`ca` is the daemon's file. `trust`, `key` and `chain` are the clients'."""
    for name, content in files.items():
        (daemon.folder / f"{name}.pem").write_bytes(content)


@pytest.fixture
def start(commands, daemon):
    """Starts a client in each language. The result makes all sign, and gives their answers."""

    def start(address=None):
        env = {
            "MORTISE_ADDRESS": address or daemon.tls_address,
            "MORTISE_SERVER_CA": daemon.folder / "trust.pem",
            "MORTISE_CLIENT_CERT": daemon.folder / "chain.pem",
            "MORTISE_CLIENT_KEY": daemon.folder / "key.pem",
        }
        clients = {
            name: stack.enter_context(sdk.running(*commands[name], **env)) for name in LANGUAGES
        }

        def sign(key):
            for client in clients.values():
                print(key, file=client.stdin, flush=True)
            return {name: client.stdout.readline().strip() for name, client in clients.items()}

        return sign

    with contextlib.ExitStack() as stack:
        yield start


def expect(answers, *parts):
    assert not {name: text for name, text in answers.items() if not all(p in text for p in parts)}


def await_success(sign, key):
    """For a client that is backing off, which may outlast its reconnect_timeout."""
    for _ in range(20):
        if set((answers := sign(key)).values()) == {"OK"}:
            return
    expect(answers, "OK")


def test_a_new_connection_has_the_renewed_files(daemon, start):
    sign = start()
    await_success(sign, "old")
    write(daemon, key=NEW.private_bytes(), chain=NEW.chain)
    daemon.restart()  # It would still take the old certificate.
    await_success(sign, "new")

    install_server_certificate(daemon, NEXT_CA)
    daemon.restart()
    expect(sign("new"), "CONNECTION_FAILED")
    write(daemon, trust=NEXT_CA.pem)
    await_success(sign, "new")

    write(daemon, trust=CA.pem)
    daemon.restart()
    expect(sign("new"), "CONNECTION_FAILED")


def test_a_half_written_renewal_strands_nobody(daemon, start):
    sign = start()
    await_success(sign, "old")
    write(daemon, key=NEW.private_bytes(), trust=CA.pem[:300])
    daemon.restart()
    await_success(sign, "old")

    write(daemon, ca=CA.pem + CA.crl(OLD), trust=CA.pem)
    daemon.restart()
    expect(sign("old"), "CONNECTION_FAILED", "key.pem")
    write(daemon, chain=NEW.chain)
    await_success(sign, "new")


def test_an_open_connection_is_left_once_its_certificate_is_refused(daemon, start):
    sign = start()
    await_success(sign, "old")
    too_early = Holder("new", NEXT_CA)
    write(daemon, key=too_early.private_bytes(), chain=too_early.chain)
    expect(sign("old"), "OK")

    write(daemon, key=OLD.private_bytes(), chain=OLD.chain)
    expect(sign("old"), "OK")
    write(daemon, ca=CA.pem + CA.crl(OLD))
    daemon.reload()
    expect(sign("old"), "UNTRUSTED_CERTIFICATE")
    write(daemon, key=NEW.private_bytes(), chain=NEW.chain)
    await_success(sign, "new")


def test_the_ca_file_is_honoured_or_refused_by_name(daemon, start):
    site, sibling = Holder("site CA", CA, is_ca=True), Holder("other site", CA, is_ca=True)
    install_server_certificate(daemon, site)
    daemon.reload()
    write(daemon, trust=CA.pem + CA.crl(site))
    sign_with_crl = start()
    expect(sign_with_crl("old"), "trust.pem", "X509 CRL")
    write(daemon, trust=CA.pem + NEXT_CA.pem[:300])
    expect(start()("old"), "trust.pem", "cut or damaged")

    windows = [b"\xef\xbb\xbf" + ca.pem.replace(b"\n", b"\r\n") for ca in (NEXT_CA, site)]
    write(daemon, trust=b"".join(windows) + b"A comment\n")
    sign = start()
    await_success(sign, "old")
    for content, complaint in [
        (sibling.pem, "CONNECTION_FAILED"),
        (site.pem + site.private_bytes(), "PRIVATE KEY"),
        (site.pem + site.crl(encoding=DER), "binary data"),
    ]:
        write(daemon, trust=content)
        daemon.restart()
        wait_until(lambda part=complaint: all(part in text for text in sign("old").values()))


class Router:
    """Passes connections on to the daemon. One that it forgets stays open, and carries nothing."""

    def __init__(self, daemon):
        host, port = daemon.tls_address.split(":")
        self._daemon = host, int(port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._other_end, self._sockets = {}, [self._listener]
        self._closing = False
        self._thread = threading.Thread(target=self._relay)
        self._thread.start()

    def _relay(self):
        while not self._closing:
            routes = self._other_end
            for source in select.select([self._listener, *routes], [], [], 0.05)[0]:
                if source is self._listener:
                    near, far = source.accept()[0], socket.create_connection(self._daemon)
                    self._sockets += [near, far]
                    self._other_end |= {near: far, far: near}
                elif routes is self._other_end:
                    with contextlib.suppress(OSError):
                        if data := source.recv(1 << 16):
                            routes[source].sendall(data)
                            continue
                    del routes[source]

    def forget_all(self):
        self._other_end = {}

    def close(self):
        self._closing = True
        self._thread.join()
        for end in self._sockets:
            end.close()


def test_a_daemon_that_vanishes_is_noticed_and_dialled_again(daemon, start):
    with contextlib.closing(Router(daemon)) as router:
        sign = start(router.address)
        await_success(sign, "old")
        router.forget_all()
        expect(sign("old"), "OK")
