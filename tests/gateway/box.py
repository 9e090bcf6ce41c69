"""The emulated gateway, as its owner sees it: a root shell, a power cord and the manual."""

import contextlib
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CONFIG = "/etc/mortise/mortise.toml"
PATIENCE = 1800  # Seconds, for emulation on a busy machine.

PRELUDE = """
set -euxo pipefail
export DEBIAN_FRONTEND=noninteractive
fails() { local wanted=$1 got=0; shift; "$@" || got=$?; test "$got" = "$wanted"; }
eventually() { local end=$((SECONDS + 600)); until "$@"; do ((SECONDS < end)); sleep 2; done; }
app_signs() {
  echo "$1" | runuser -u app -- mortise sign device > report.sig
  echo "$1" | mortise verify device --signature report.sig
}
"""

# Leaves no trace of an earlier stage or run, which is quicker than booting a new disk.
WIPE = """
rm -f /filler /usr/lib/clock-epoch
for unit in /etc/systemd/system/*.wants/mortise*; do
  systemctl disable --now "${unit##*/}" || true
done
dpkg --purge mortise
rm -rf /etc/mortise /var/lib/mortise* /run/mortise /opt/mortise /media/key /root/[!.]* \\
  /etc/systemd/system/mortise* /etc/sysusers.d/mortise.conf /etc/pkcs11/modules/mortise.module \\
  /var/lib/softhsm/tokens/* /var/backups/mortise
for user in app mortise mortise-renew mortise-est; do
  if id $user; then userdel $user; fi
done
if getent group mortise-clients; then groupdel mortise-clients; fi
systemctl daemon-reload
systemctl reset-failed
"""


def manual(heading: str, page: str = "install") -> list[str]:
    """The shell blocks under a heading of the manual."""
    text = (ROOT / f"docs/{page}.md").read_text()
    section = text.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    blocks = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)
    assert blocks, f"docs/{page}.md has no commands under {heading!r}"
    return blocks


class Box:
    def __init__(self, folder: Path, packages: Path) -> None:
        self.folder = folder
        self.architecture = (folder / "arch").read_text().strip()
        (self.deb,) = packages.glob(f"mortise_*_{self.architecture}.deb")
        (self.tarball,) = packages.glob(f"mortise-*-{self.architecture}.tar.gz")

    def _guest(self, verb: str, *words: object) -> list[str]:
        return [str(word) for word in (ROOT / "tools/guest", verb, self.folder, *words)]

    def _do(self, verb: str, *words: object) -> None:
        subprocess.run(self._guest(verb, *words), stdin=subprocess.DEVNULL, check=True)

    def is_running(self) -> bool:
        probe = self._guest("run", "true")
        return subprocess.run(probe, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0

    def boot(self, clock: str = "utc") -> None:
        self._do("start", clock)

    def shut_down(self) -> None:
        self._do("stop")

    def cut_power(self) -> None:
        self._do("cut")

    def copy(self, *files: Path) -> None:
        self._do("copy", *files)

    def run(self, script: str) -> str:
        """Runs it as root in /root, stops at the first failure, and returns what it printed."""
        result = subprocess.run(
            self._guest("run", "bash", "-c", PRELUDE + script),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=PATIENCE,
        )
        assert result.returncode == 0, f"{result.stdout[-2000:]}\n{result.stderr[-4000:]}"
        return result.stdout

    @contextlib.contextmanager
    def until_power_cut(self, script: str) -> Iterator[Iterator[str]]:
        """Gives the script's lines as they come. The power is cut when the block ends."""
        command = self._guest("run", "timeout", PATIENCE, "bash", "-c", PRELUDE + script)
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
        ) as process:
            assert process.stdout
            try:
                yield (line.rstrip("\n") for line in process.stdout)
            finally:
                self.cut_power()

    def wipe(self) -> None:
        self.run(WIPE)

    def has_tpm(self) -> bool:
        present = bool(self.run("test ! -e /dev/tpmrm0 || echo yes"))
        assert present or self.architecture != "amd64"
        return present

    def install(self, package: Path, *, tpm: bool = False) -> str:
        """Follows the manual, up to an application that signs."""
        self.copy(package)
        unpack, use_tpm, start = manual("The Debian package")
        steps = [unpack, use_tpm if tpm else "", start, *manual("Let an application sign")]
        return self.run("\n".join(steps))
