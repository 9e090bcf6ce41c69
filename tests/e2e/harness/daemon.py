"""A real mortised in a folder of its own."""

import queue
import re
import signal
import socket
import subprocess
import threading
import time
import urllib.request
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from harness import programs
from harness.api import Client
from harness.programs import PATIENCE


def wait_until(condition: Callable[[], Any]) -> Any:
    """Returns the first true value of `condition`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def listens(path: Path) -> bool:
    """A socket's file appears a moment before it takes connections."""
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


class Daemon:
    """`client` is a connection as the current user, made anew at each start."""

    def __init__(self, folder: Path, config: str = "") -> None:
        self.folder = folder
        self.program: str | Path = "mortised"
        self.data_dir = folder / "data"
        self.key_file: Path | None = folder / "root.key"
        self.socket = folder / "mortise.sock"
        self.config_file = folder / "mortise.toml"
        self.log_file = folder / "log"
        self.process: subprocess.Popen[bytes] | None = None
        self.configure(config)
        # The daemon tells this socket when it is ready, as it would tell systemd.
        self._notices = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._notices.bind(str(folder / "notify"))
        self._unread: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._read_notices, daemon=True).start()

    def _read_notices(self) -> None:
        with self._notices:
            while notice := self._notices.recv(4096):
                self._unread.put(notice)

    @property
    def address(self) -> str:
        return f"unix:{self.socket}"

    @property
    def store_flags(self) -> list[object]:
        key_file = ["--key-file", self.key_file] if self.key_file else []
        return ["--data-dir", self.data_dir, *key_file]

    def configure(self, text: str) -> None:
        self.config_file.write_text(text)

    def init(self, *flags: object) -> "Daemon":
        programs.run(self.program, "--init", *self.store_flags, *flags)
        return self

    def start(
        self,
        *flags: object,
        env: Mapping[str, object] | None = None,
        prefix: Sequence[object] = (),
    ) -> "Daemon":
        """Returns once it serves. `prefix` is a command that ends by executing the daemon."""
        usual = ["--socket", self.socket, "--metrics", "127.0.0.1:0", "--config", self.config_file]
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(
                [
                    *map(str, prefix),
                    *programs.command(self.program, *self.store_flags, *usual, *flags),
                ],
                env=programs.environment({"NOTIFY_SOCKET": self.folder / "notify", **(env or {})}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.await_notice("READY=1")
        self.client = Client(self.address)
        return self

    def await_notice(self, wanted: str) -> None:
        def arrived() -> bool:
            running = self.process.poll() is None
            try:
                return wanted in self._unread.get(timeout=0.1).decode().splitlines()
            except queue.Empty:
                assert running, f"mortised exited with {self.process.returncode}:\n{self.logs()}"
                return False

        deadline = time.monotonic() + PATIENCE
        while not arrived():
            assert time.monotonic() < deadline, f"no {wanted} from mortised:\n{self.logs()}"

    def stop(self) -> None:
        """Stops it gracefully, and checks that it had not failed."""
        self._end(signal.SIGTERM, 0)

    def kill(self) -> None:
        self._end(signal.SIGKILL, -signal.SIGKILL)

    def _end(self, how: signal.Signals, expected: int) -> None:
        process, self.process = self.process, None
        process.send_signal(how)
        if hasattr(self, "client"):
            self.client.close()
        try:
            assert process.wait(PATIENCE) == expected, self.logs()
        finally:
            process.kill()

    def restart(self, *flags: object, **options: Any) -> "Daemon":
        self.stop()
        return self.start(*flags, **options)

    def reload(self, config: str | None = None) -> None:
        """Sends SIGHUP, and returns once the daemon has taken or refused the files."""
        if config is not None:
            self.configure(config)
        self.process.send_signal(signal.SIGHUP)
        self.await_notice("READY=1")

    def close(self) -> None:
        try:
            if self.process:
                self.stop()
        finally:
            self._notices.shutdown(socket.SHUT_RD)

    def logs(self) -> str:
        """Everything that it has written, over all its starts."""
        return self.log_file.read_text(errors="replace")

    def _last_logged_address(self, what: str) -> str:
        return re.findall(rf"serving {what} on ([\w.:\[\]]+)", self.logs())[-1]

    @property
    def tls_address(self) -> str:
        """HOST:PORT of the TCP listener, for a config that asks for port 0."""
        return self._last_logged_address("mutual TLS")

    @property
    def metrics_address(self) -> str:
        return self._last_logged_address("metrics")

    def mebibytes(self, field: str = "VmRSS") -> float:
        """Its resident memory, or with "VmHWM" the peak of that."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition(f"{field}:")[2].split()[0]) / 1024

    def health(self) -> bytes:
        return self.client.send_bytes("/grpc.health.v1.Health/Check", b"")

    def metrics(self) -> str:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        url = f"http://{self.metrics_address}/metrics"
        with direct.open(url, timeout=PATIENCE) as response:
            return response.read().decode()

    def metric(self, name: str, **labels: str) -> float:
        """The sum of the series of this name that have these labels."""
        series = re.findall(rf"^{name}(\{{.*\}})? (\S+)$", self.metrics(), re.MULTILINE)
        wanted = [f'{label}="{value}"' for label, value in labels.items()]
        return sum(float(value) for have, value in series if all(w in have for w in wanted))

    def cli(self, *arguments: object, **options: Any) -> subprocess.CompletedProcess[bytes]:
        """Runs `mortise` against this daemon. The options are those of programs.run."""
        options["env"] = {"MORTISE_ADDRESS": self.address, **options.get("env", {})}
        return programs.run("mortise", *arguments, **options)
