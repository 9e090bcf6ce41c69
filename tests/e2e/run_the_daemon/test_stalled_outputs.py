"""Nothing that the daemon reports to can hold it up: standard error, systemd, the audit file."""

import contextlib
import fcntl
import json
import os
import re
import select
import signal
import socket
import subprocess
from pathlib import Path

import grpc
import pytest

from harness import programs
from harness.access import needs_root
from harness.api import SERVING, Client, Code, refused
from harness.daemon import listens, wait_until
from harness.programs import PATIENCE


class Pipe:
    """A pipe that is full from the start."""

    def __init__(self):
        self.reader, self.writer = os.pipe()
        self.filler = fcntl.fcntl(self.writer, fcntl.F_SETPIPE_SZ, 4096)
        os.write(self.writer, bytes(self.filler))
        self.text = b""

    def read_until(self, wanted):
        while wanted not in self.text:
            assert select.select([self.reader], [], [], PATIENCE)[0], self.text[-1000:]
            self.text += os.read(self.reader, 1 << 16)
        return self.text[self.filler :].decode()

    def close(self):
        for end in (self.reader, self.writer):
            if end is not None:
                os.close(end)


@pytest.fixture
def pipe():
    with contextlib.closing(Pipe()) as made:
        yield made


@contextlib.contextmanager
def running(*arguments, env=None, **options):
    command = programs.command("mortised", *arguments)
    with subprocess.Popen(command, env=programs.environment(env), **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def serving(daemon, **options):
    """Runs the daemon without the harness, which needs to read its log and its notices."""
    flags = ["--socket", daemon.socket, "--config", daemon.config_file, "--metrics", "off"]
    with running(*daemon.store_flags, *flags, **options) as process:
        wait_until(lambda: listens(daemon.socket))
        with contextlib.closing(Client(daemon.address)) as client:
            grpc.channel_ready_future(client.channel).result(PATIENCE)
            yield process, client


def metric(client, name):
    return sum(sample.value for sample in client.GetMetrics().samples if sample.name == name)


def check_reloading_and_accepting(daemon, process, client):
    for good in (False, True) * 4:
        daemon.configure("log.level = 'debug'" if good else "no_such_setting = 1")
        process.send_signal(signal.SIGHUP)
        wait_until(lambda good=good: metric(client, "mortise_last_reload_successful") == good)
    with contextlib.closing(Client(daemon.address)) as newcomer:
        assert newcomer.send_bytes("/grpc.health.v1.Health/Check", b"") == SERVING


def check_stopping(process):
    process.terminate()
    assert process.wait(PATIENCE) == 0


def test_an_unread_standard_error_stops_nothing(new_daemon, pipe):
    daemon = new_daemon().init()
    with serving(daemon, stderr=pipe.writer) as (process, client):
        check_reloading_and_accepting(daemon, process, client)
        check_stopping(process)


def test_dropped_lines_are_counted_and_the_newest_are_kept(new_daemon, pipe):
    daemon = new_daemon("log.level = 'debug'").init()
    with serving(daemon, stderr=pipe.writer) as (process, client):
        for _ in range(4):
            client.Batch(operations=[{"mac": {"key": {"name": "absent"}}}] * 1000)
        with refused(Code.NOT_FOUND):
            client.GetKey(name="newest")
        log = pipe.read_until(b'"newest"')
        dropped = metric(client, "mortise_log_dropped_lines_total")
        assert dropped == sum(map(int, re.findall(r"(\d+) log lines were dropped", log))) > 0
        assert log.count("Mac by") < 4000 <= log.count("Mac by") + dropped
        check_stopping(process)
        pipe.read_until(b"info: stopped\n")


def test_lines_to_a_closed_pipe_are_counted(new_daemon, pipe):
    daemon = new_daemon().init()
    os.close(pipe.reader)
    pipe.reader = None
    with serving(daemon, stderr=pipe.writer) as (process, client):
        check_reloading_and_accepting(daemon, process, client)
        wait_until(lambda: metric(client, "mortise_log_dropped_lines_total") >= 8)
        check_stopping(process)


@needs_root
def test_no_file_takes_the_place_of_a_closed_standard_error(new_daemon):
    daemon = new_daemon().init()
    with serving(daemon, preexec_fn=lambda: os.close(2)) as (process, _):
        assert Path(f"/proc/{process.pid}/fd/2").readlink() == Path("/dev/null")


@pytest.mark.parametrize("blocking", [True, False])
@pytest.mark.parametrize("task", [["--init"], ["--check"], ["--metrics", "off"]])
def test_last_words_wait_for_a_slow_reader(new_daemon, pipe, task, blocking):
    """There is no store, so all but --init fail."""
    daemon = new_daemon()
    os.set_blocking(pipe.writer, blocking)
    flags = [*daemon.store_flags, "--socket", daemon.socket, *task]
    with running(*flags, stderr=pipe.writer) as process:
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.4)
        log = pipe.read_until(b"made a store" if task == ["--init"] else b"error: ")
        assert "self-tests passed" in log
        assert process.wait(PATIENCE) == (0 if task == ["--init"] else 1)


def test_what_a_library_prints_goes_through_the_log(new_daemon):
    """libpq prints its warning about a password file straight to `stderr`."""
    daemon = new_daemon()
    passwords = daemon.folder / "passwords"
    passwords.touch()
    passwords.chmod(0o644)
    database = f"host={daemon.folder} passfile={passwords}"
    daemon.configure(f"log.format = 'json'\npostgres.database = '{database}'")
    flags = ["--config", daemon.config_file, "--socket", daemon.socket, "--metrics", "off"]
    log = programs.run("mortised", *daemon.store_flags, *flags, status=1).stderr
    messages = [json.loads(line)["message"] for line in log.splitlines()]
    assert any("a library says" in line and str(passwords) in line for line in messages)


def test_a_full_notification_socket_stops_nothing(new_daemon):
    daemon = new_daemon().init()
    path = str(daemon.folder / "unread")
    with contextlib.ExitStack() as stack:
        manager = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        manager.bind(path)
        # Each sender has its own buffer, so the queue is full once a new one cannot send.
        with contextlib.suppress(BlockingIOError):
            while True:
                with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as filler:
                    filler.sendto(b"x", socket.MSG_DONTWAIT, path)
        options = {"env": {"NOTIFY_SOCKET": path}, "stderr": subprocess.DEVNULL}
        process, client = stack.enter_context(serving(daemon, **options))
        check_reloading_and_accepting(daemon, process, client)
        manager.settimeout(PATIENCE)
        while b"READY=1" not in manager.recv(4096):
            pass
        check_reloading_and_accepting(daemon, process, client)
        check_stopping(process)


# As a network file system does once its server has gone.
STALLING_DISK = """
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <cstdlib>

extern "C" ssize_t write(int descriptor, const void* data, size_t size) {
  struct stat file, stalled;
  while (stat(getenv("STALLED"), &stalled) == 0 && fstat(descriptor, &file) == 0 &&
         file.st_dev == stalled.st_dev && file.st_ino == stalled.st_ino) {
    sleep(1);
  }
  return syscall(SYS_write, descriptor, data, size);
}
"""


@pytest.mark.skipif(bool(programs.EMULATOR), reason="the library is built for this machine")
def test_a_stalled_audit_file_stops_nothing(new_daemon):
    daemon = new_daemon().init()
    library, link = daemon.folder / "stall.so", daemon.folder / "stalled"
    compiler = ["c++", "-shared", "-fPIC", "-xc++", "-", "-o", library]
    subprocess.run(compiler, input=STALLING_DISK.encode(), check=True)
    env = {"LD_PRELOAD": library, "STALLED": link, "ASAN_OPTIONS": "verify_asan_link_order=0"}
    daemon.start(env=env)
    link.symlink_to(daemon.data_dir / "audit-changes.jsonl")
    daemon.client.CreateKey(name="k", algorithm="ed25519")
    wait_until(lambda: daemon.metric("mortise_audit_writable", log="changes") == 0)
    daemon.reload()
    assert daemon.client.Sign(key="k", message=b"m").signature
    daemon.stop()
    assert "events never reached the audit log of changes" in daemon.logs()
