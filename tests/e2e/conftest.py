"""Fixtures for the end-to-end tests. Run them with `/usr/bin/python3 -m pytest tests/e2e`."""

import contextlib
import itertools
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

# The tests fork only to execute another program, which needs no help from gRPC.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
pytest.register_assert_rewrite("harness")

from harness.api import Client  # noqa: E402
from harness.callers import Callers  # noqa: E402
from harness.daemon import Daemon  # noqa: E402
from harness.postgres import Postgres  # noqa: E402
from harness.shell import make_launchers, shell  # noqa: E402
from harness.tpm import SoftwareTpm  # noqa: E402

_serial = itertools.count()


@contextlib.contextmanager
def _daemon_in_new_folder(config: str) -> Iterator[Daemon]:
    # Not tmp_path: a socket's path must be short, and other users must be able to reach it.
    with tempfile.TemporaryDirectory(prefix="mortise-") as folder:
        os.chmod(folder, 0o755)
        with contextlib.closing(Daemon(Path(folder), config)) as daemon:
            yield daemon


@pytest.fixture(params=["grpc", "frames"])
def transport(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> str:
    """Runs a test twice. The clients that it makes speak gRPC, and then frames."""
    monkeypatch.setattr(Client, "transport", request.param)
    return request.param


@pytest.fixture
def new_daemon() -> Iterator[Callable[..., Daemon]]:
    """Makes daemons that have no store yet: new_daemon(config_text).init().start()."""
    with contextlib.ExitStack() as stack:
        yield lambda config="": stack.enter_context(_daemon_in_new_folder(config))


@pytest.fixture
def daemon(new_daemon: Callable[..., Daemon]) -> Daemon:
    """A running daemon with the default settings, for this test alone."""
    return new_daemon().init().start()


@pytest.fixture
def new_tpm() -> Iterator[Callable[..., SoftwareTpm]]:
    """Makes software TPMs: new_tpm(), or new_tpm(folder) for a copy of one whose state is there."""
    with contextlib.ExitStack() as stack:

        def make(state: Path | None = None) -> SoftwareTpm:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="tpm-"))
            if state:
                shutil.copytree(state, folder, dirs_exist_ok=True)
            return stack.enter_context(contextlib.closing(SoftwareTpm(Path(folder))))

        yield make


@pytest.fixture
def box_with(new_daemon: Callable[..., Daemon]) -> Callable[..., Daemon]:
    """Makes a daemon that has this TPM and no key file, and no store yet."""

    def make(tpm: SoftwareTpm, more: str = "") -> Daemon:
        box = new_daemon(f'[tpm]\ntcti = "{tpm.tcti}"\n{more}')
        box.key_file = None
        return box

    return make


@pytest.fixture
def callers(new_daemon: Callable[..., Daemon]) -> Iterator[Callers]:
    """Makes clients with few rights. Their daemon, `callers.daemon`, is for this test alone."""
    with contextlib.closing(Callers(new_daemon())) as made:
        yield made


@pytest.fixture(scope="session")
def shared_daemon() -> Iterator[Daemon]:
    """One daemon, with legacy algorithms allowed, for all tests that only make calls."""
    with _daemon_in_new_folder("allow_legacy = true\n") as daemon:
        yield daemon.init().start()


@pytest.fixture(scope="module")
def postgres() -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory(prefix="mortise-pg-") as folder:
        server = Postgres(Path(folder))
        yield server
        server.crash()


@pytest.fixture
def client(shared_daemon: Daemon) -> Client:
    return shared_daemon.client


@pytest.fixture
def cli(shared_daemon: Daemon) -> Callable[..., subprocess.CompletedProcess[bytes]]:
    """Runs `mortise` against the shared daemon: cli("key", "list", stdin=b"", status=0)."""
    return shared_daemon.cli


@pytest.fixture
def launchers(tmp_path: Path) -> Path:
    """A folder of scripts that run the built programs, under the emulator if there is one."""
    return make_launchers(tmp_path / "b i n")


@pytest.fixture
def run(daemon: Daemon, launchers: Path, tmp_path: Path) -> Callable[..., str]:
    """Runs a script in tmp_path, as a user of `daemon` would: run("mortise key list", NAME=1)."""
    path = f"{launchers}:{os.environ['PATH']}"
    return lambda script, **env: shell(
        script, tmp_path, PATH=path, MORTISE_ADDRESS=daemon.address, **env
    )


@pytest.fixture
def new_name() -> Callable[[], str]:
    """Makes key names that no other test uses."""
    return lambda: f"key-{next(_serial)}"


@pytest.fixture
def new_key(client: Client, new_name: Callable[[], str]) -> Callable[..., str]:
    """Creates a key in the shared daemon, and returns its name: new_key("ed25519")."""
    return lambda algorithm, **fields: (
        client.CreateKey(name=new_name(), algorithm=algorithm, **fields).key.name
    )


@pytest.fixture(scope="session")
def vectors_dir() -> Path:
    """The folder of known answers. Skips the test on a machine without it."""
    if not os.environ.get("MORTISE_VECTORS"):
        pytest.skip("MORTISE_VECTORS is not set")
    return Path(os.environ["MORTISE_VECTORS"]).resolve()


@pytest.fixture(scope="session")
def vectors(vectors_dir: Path) -> Callable[[str], Any]:
    """Reads a JSON file of known answers: vectors("amcl/ecies.json"). A missing one fails."""
    return lambda file: json.loads((vectors_dir / file).read_text())
