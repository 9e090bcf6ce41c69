"""What a call costs, beside an echo, the bare signature, SoftHSM, OpenSSL and Vault."""

import contextlib
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, partial
from pathlib import Path

from report import manual, processes, stand, vault
from report.processes import Process
from report.stand import CALLER, FIRST_CORE, HELPER, SECOND_CORE, Row, Waits, at_least, at_most

BATCH, CALLERS, RULES = 256, 16, 10_000
PLACES = {"one core": FIRST_CORE} | ({"two cores": SECOND_CORE} if stand.HAS_TWO_CORES else {})

Server = tuple[Process, Path]


class Race:
    """The entrants take turns, and each keeps its least figures, in microseconds."""

    def __init__(self, bench: stand.Stand, stack: contextlib.ExitStack) -> None:
        self.bench, self.stack = bench, stack
        self.cpu: dict[str, float] = defaultdict(lambda: float("inf"))  # The server's.
        self.wait: dict[str, float] = defaultdict(lambda: float("inf"))  # The caller's median.
        self.turns: dict[str, Callable[[], None]] = {"bare": self._time_bare}

    def daemon(self, store: stand.Store, rules: int = 1) -> Server:
        serving = store.serving(*FIRST_CORE, config=stand.rules(rules))
        return self.stack.enter_context(serving), store.socket

    def yardstick(self, kind: str) -> Server:
        path = self.bench.folder / f"{kind}.socket"
        server = self.stack.enter_context(processes.running(*FIRST_CORE, HELPER, kind, path))
        processes.await_condition(server, path.exists)
        path.chmod(0o666)
        return server, path

    @cached_property
    def ours(self) -> Server:
        return self.daemon(self.bench.few)

    @cached_property
    def echo(self) -> Server:
        return self.yardstick("echo")

    def enter(
        self, name: str, server: Process | None, *command: object, each: int = 1, **env: str
    ) -> None:
        """`command` prints its Waits, and makes `each` operations in a call."""

        def turn() -> None:
            before = processes.cpu_microseconds(server) if server else 0
            waits = Waits.of(manual.output(*command, **env))
            if waits.failures:
                raise OSError(f"{name}: {waits.failures:.0f} of {waits.calls:.0f} calls failed")
            self.wait[name] = min(self.wait[name], waits.median)
            if server:
                spent = processes.cpu_microseconds(server) - before
                self.cpu[name] = min(self.cpu[name], spent / waits.calls / each)

        self.turns[name] = turn

    def enter_cxx(
        self,
        name: str,
        server: Server,
        way: str,
        place: str = "one core",
        threads: int = 1,
        batch: int = 0,
    ) -> None:
        command = HELPER, way, server[1], self.bench.seconds, CALLER, threads, batch
        self.enter(name, server[0], *PLACES[place], *command, each=max(batch, 1))

    def enter_lone_caller(self, place: str) -> None:
        self.enter_cxx(f"echo, {place}", self.echo, "frames", place)
        self.enter_cxx(f"C++, {place}", self.ours, "client", place)

    def _time_bare(self) -> None:
        lines = manual.output(*FIRST_CORE, HELPER, "bare", self.bench.seconds).splitlines()
        for name, waits in zip(("bare", "group", "OpenSSL"), map(Waits.of, lines), strict=True):
            if waits.failures:
                raise OSError(f"{name} did not sign")
            self.wait[name] = min(self.wait[name], waits.median)

    def over_floor(self, measure: str, ours: float, floor: float, limit: float, of: str) -> Row:
        bare = self.wait["bare"]
        detail = f": {ours:.1f} µs, over {of} ({floor:.1f}) plus the bare signature ({bare:.1f})"
        return at_most(measure, ours / (floor + bare), limit, detail=detail)


# Each of these enters its contestants, and returns what makes its rows once the race is run.
Rows = Callable[[], Iterator[Row]]


def _cpu(race: Race) -> Rows:
    for place in PLACES:
        race.enter_lone_caller(place)
    race.enter_cxx("crowd", race.ours, "client", threads=CALLERS)
    race.enter_cxx("gRPC", race.ours, "grpc")
    race.enter_cxx("empty", race.yardstick("empty"), "grpc")
    race.enter_cxx("batch", race.ours, "client", batch=BATCH)

    def rows() -> Iterator[Row]:
        cpu, wait = race.cpu, race.wait
        for place in PLACES:
            costs = cpu[f"C++, {place}"], cpu[f"echo, {place}"]
            yield race.over_floor(f"Daemon's CPU, one caller, {place}", *costs, 1.25, "an echo")
        detail = f": OpenSSL's library call ({wait['OpenSSL']:.1f} µs) over {cpu['crowd']:.1f}"
        measure = f"Daemon's CPU, {CALLERS} callers making single calls"
        yield at_least(measure, wait["OpenSSL"] / cpu["crowd"], 1.4, detail)
        measure = "Daemon's CPU, a call through gRPC"
        yield race.over_floor(measure, cpu["gRPC"], cpu["empty"], 0.94, "an empty call")
        over = cpu["batch"] - wait["group"]
        detail = f" of a bare signature: {cpu['batch']:.1f} µs, less {wait['group']:.1f}"
        measure = f"An operation in a batch of {BATCH}, over the bare group"
        yield at_most(measure, over / wait["bare"], 0.1, detail=detail)

    return rows


def _pkcs11(race: Race) -> Rows:
    host, seconds = manual.BIN / "mortise-pkcs11-bench", race.bench.seconds
    ours = host, stand.MODULE, "sign", seconds, CALLER
    for place, core in PLACES.items():
        race.enter_cxx(f"echo, {place}", race.echo, "frames", place)
        race.enter(f"PKCS#11, {place}", None, *core, *ours, MORTISE_ADDRESS=f"unix:{race.ours[1]}")
    theirs = "env", *(f"{name}={value}" for name, value in race.bench.softhsm.items())
    race.enter(
        "SoftHSM", None, *theirs, *FIRST_CORE, host, stand.SOFTHSM, "sign", seconds, os.geteuid()
    )

    def rows() -> Iterator[Row]:
        wait = race.wait
        peer, own = wait["SoftHSM"], wait["PKCS#11, one core"]
        detail = f": SoftHSM's {peer:.1f} µs over {own:.1f}"
        yield at_least("The wait through PKCS#11, one core", peer / own, 2.0, detail)
        if stand.HAS_TWO_CORES:
            waits = wait["PKCS#11, two cores"], wait["echo, two cores"]
            yield race.over_floor("The wait through PKCS#11, two cores", *waits, 1.2, "an echo")

    return rows


def _clients(race: Race) -> Rows:
    race.enter_lone_caller("one core")
    pairs = {"C++": ("C++, one core", "echo, one core")}
    for language, caller in ("Go", race.bench.go_caller), ("Python", race.bench.python_caller):
        pairs[language] = language, f"{language} echo"
        ways = ("client", race.ours[1]), ("echo", race.echo[1])
        for name, way in zip(pairs[language], ways, strict=True):
            race.enter(name, None, *FIRST_CORE, *caller, *way, race.bench.seconds, CALLER)

    def rows() -> Iterator[Row]:
        for language, (ours, echo) in pairs.items():
            waits = race.wait[ours], race.wait[echo]
            yield race.over_floor(f"The wait from {language}", *waits, 1.5, "its echo")

    return rows


def _scale(race: Race) -> Rows:
    race.enter_lone_caller("one core")
    servers = {
        f"A call with {race.bench.many_keys:,} keys stored, over 10": race.daemon(race.bench.many)
    }
    if stand.IS_ROOT:
        ruled = race.daemon(stand.Store(race.bench.folder / "ruled", 10), RULES)
        servers[f"A call under {RULES:,} rules, over one"] = ruled
    for measure, server in servers.items():
        race.enter_cxx(measure, server, "client")
    return lambda: (
        at_most(name, race.cpu[name] / race.cpu["C++, one core"], 1.1) for name in servers
    )


def _vault(race: Race) -> Rows:
    if not vault.install():
        print("bench: Vault is left out, since installing it needs micromamba", file=sys.stderr)
        return lambda: iter(())
    race.enter_lone_caller("one core")
    race.enter_cxx("batch", race.ours, "client", batch=BATCH)
    peer = race.stack.enter_context(vault.serving(race.bench.folder))

    def turn(name: str, calls: int, batch: int) -> None:
        before = processes.cpu_microseconds(peer.process)
        peer.sign(calls, batch)
        spent = processes.cpu_microseconds(peer.process) - before
        race.cpu[name] = min(race.cpu[name], spent / calls / max(batch, 1))

    race.turns["Vault"] = partial(turn, "Vault", 300, 0)
    race.turns["Vault's batch"] = partial(turn, "Vault's batch", 10, BATCH)

    def rows() -> Iterator[Row]:
        for what, theirs, ours, target in (
            ("a call", race.cpu["Vault"], race.cpu["C++, one core"], 8),
            ("an operation in a batch", race.cpu["Vault's batch"], race.cpu["batch"], 4),
        ):
            measure = f"Vault {vault.VERSION}'s CPU for {what}, over ours"
            yield at_least(measure, theirs / ours, target, f": {theirs:.0f} µs over {ours:.1f}")

    return rows


GROUPS = {"cpu": _cpu, "pkcs11": _pkcs11, "clients": _clients, "scale": _scale, "vault": _vault}


def rows(bench: stand.Stand, chosen: Collection[str]) -> list[Row]:
    """One race for all the chosen groups, so that they share their yardsticks."""
    with contextlib.ExitStack() as stack:
        race = Race(bench, stack)
        reports = [enter(race) for name, enter in GROUPS.items() if name in chosen]
        for _ in range(bench.rounds if reports else 0):
            for turn in race.turns.values():
                turn()
        return [row for report in reports for row in report()]
