"""A PostgreSQL server of the tests' own, on a Unix socket only."""

import contextlib
import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness.programs import PATIENCE


def program(name: str) -> str:
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(found[-1]) if found else name


class Postgres:
    def __init__(self, folder: Path, primary: "Postgres | None" = None) -> None:
        """With `primary`, it is a standby of that server, and is not started yet."""
        self.folder, self.data = folder, folder / "data"
        self._serial = itertools.count()
        # It refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        if primary:
            quickly = ("--no-sync", "--checkpoint=fast", "--no-manifest")
            self._run("pg_basebackup", "-R", *quickly, "-d", primary.admin, "-D", self.data)
            with (self.data / "postgresql.auto.conf").open("a") as settings:
                settings.write("fsync = off\n")  # Or its start would flush the whole copy.
            return
        self._run("initdb", "--no-sync", "--auth=trust", "--username=mortise", self.data)
        self.start()

    def _run(self, name: str, *arguments: object) -> str:
        command = [program(name), *map(str, arguments)]
        # Not by subprocess's `user`, which forks: on Debian 13 that hangs beside grpcio.
        if self._user:
            command = ["setpriv", f"--reuid={self._user}", *command]
        options = {"cwd": self.folder, "timeout": PATIENCE, "text": True}
        return subprocess.check_output(command, **options)

    @property
    def admin(self) -> str:
        """The superuser's connection string."""
        return f"host={self.folder} user=mortise dbname=postgres"

    @contextlib.contextmanager
    def standby(self) -> Iterator["Postgres"]:
        with tempfile.TemporaryDirectory(prefix="mortise-pg-") as folder:
            copy = Postgres(Path(folder), self)
            try:
                yield copy
            finally:
                if (copy.data / "postmaster.pid").exists():
                    copy.crash()

    def start(self, more: str = "") -> None:
        # Without synchronous_commit, unless the daemon asks, a crash would lose the last changes.
        settings = f"-k {self.folder} -c listen_addresses= -c synchronous_commit=off {more}"
        self._run("pg_ctl", "start", "-D", self.data, "-l", "log", "-o", settings)

    def promote(self) -> None:
        self._run("pg_ctl", "promote", "-D", self.data)

    def configure(self, setting: str, value: str) -> None:
        self.sql(self.admin, f"ALTER SYSTEM SET {setting} = '{value}'")
        self.sql(self.admin, "SELECT pg_reload_conf()")

    def dump(self, database: str, *options: str) -> str:
        """Gives statements for `sql`, without those that are for psql alone."""
        lines = self._run("pg_dump", "--inserts", *options, database).splitlines()
        return "\n".join(line for line in lines if not line.startswith("\\"))

    def crash(self) -> None:
        self._run("pg_ctl", "stop", "-D", self.data, "--mode=immediate")

    def signal_all(self, how: signal.Signals) -> None:
        """The server and its children."""
        pid = (self.data / "postmaster.pid").read_text().split()[0]
        os.kill(int(pid), how)
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            os.kill(int(child), how)

    def sql(self, database: str, statement: str) -> str:
        return self._run("psql", "-XAtq", database, "-c", statement).strip()

    def new_database(self) -> str:
        """Gives its connection string."""
        name, server = f"store{next(self._serial)}", f"host={self.folder} user=mortise"
        self.sql(f"{server} dbname=postgres", f"CREATE DATABASE {name}")
        return f"{server} dbname={name}"

    def new_owned_database(self) -> str:
        """Gives the name of a new database, which a plain role of the same name owns."""
        name = f"owned{next(self._serial)}"
        self.sql(self.admin, f"CREATE ROLE {name} LOGIN")
        self.sql(self.admin, f"CREATE DATABASE {name} OWNER {name}")
        return name
