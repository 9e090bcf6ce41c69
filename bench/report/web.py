"""nginx's full TLS handshakes, with its P-256 key in Mortise, in SoftHSM and in a file."""

import contextlib
import os
import socket
import ssl
import time
from concurrent.futures import ThreadPoolExecutor

from report import manual, processes, stand
from report.processes import Process

CLIENTS = 4
# One process, so that its clock has all of nginx's time.
CONFIG = """
daemon off;
master_process off;
{engine}
pid {port}.pid;
events {{}}
http {{
  access_log off;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
  uwsgi_temp_path tmp; scgi_temp_path tmp;
  server {{
    listen 127.0.0.1:{port} ssl;
    ssl_protocols TLSv1.3;
    ssl_ecdh_curve X25519;
    ssl_session_tickets off;
    ssl_certificate {certificate};
    ssl_certificate_key "{key}";
    return 204;
  }}
}}
"""


def _start(
    bench: stand.Stand, stack: contextlib.ExitStack, key: str, env: dict[str, str]
) -> tuple[Process, int]:
    port = stand.spare_port()
    engine = "ssl_engine pkcs11;" if key.startswith("engine:") else ""
    config = bench.folder / f"{port}.conf"
    config.write_text(
        CONFIG.format(engine=engine, port=port, certificate=bench.certificate, key=key)
    )
    command = "/usr/sbin/nginx", "-p", f"{bench.folder}/", "-c", config, "-e", "stderr"
    nginx = processes.running(*stand.FIRST_CORE, *command, env=os.environ | env, stderr=None)
    process = stack.enter_context(nginx)
    processes.await_condition(process, lambda: stand.listens(port))
    return process, port


def _handshakes(port: int, seconds: float) -> int:
    """Each checks the server's signature, but not its certificate."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    end = time.monotonic() + seconds

    def client(_: int) -> int:
        os.sched_setaffinity(0, {int(stand.SECOND_CORE[-1])})  # Of this thread.
        count = 0
        while not count or time.monotonic() < end:
            with (
                socket.create_connection(("127.0.0.1", port), 10) as plain,
                context.wrap_socket(plain),
            ):
                count += 1
        return count

    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(client, range(CLIENTS)))


def table(bench: stand.Stand) -> str:
    uri = "engine:pkcs11:pkcs11:object=key-0;token="
    ours = {"PKCS11_MODULE_PATH": str(stand.MODULE), "MORTISE_ADDRESS": f"unix:{bench.few.socket}"}
    theirs = {"PKCS11_MODULE_PATH": str(stand.SOFTHSM)} | bench.softhsm
    with contextlib.ExitStack() as stack:
        daemon = stack.enter_context(bench.few.serving(*stand.FIRST_CORE))
        servers = {
            "Mortise": _start(bench, stack, uri + "Mortise", ours),
            "SoftHSM": _start(bench, stack, uri + "bench;pin-value=1234", theirs),
            "A plain file": _start(bench, stack, str(bench.key_file), {}),
        }
        rates: dict[str, list[tuple[float, float]]] = {name: [] for name in servers}
        for _ in range(bench.rounds):
            for name, (nginx, port) in servers.items():
                cpu, start = sum(map(processes.cpu_microseconds, (nginx, daemon))), time.monotonic()
                count = _handshakes(port, 2 * bench.seconds)
                elapsed = time.monotonic() - start
                cpu = sum(map(processes.cpu_microseconds, (nginx, daemon))) - cpu
                rates[name].append((count / elapsed, count / cpu * 1e6))
    cells = (
        (name, *(f"{max(column):,.0f}" for column in zip(*turns, strict=True)))
        for name, turns in rates.items()
    )
    return manual.table(
        "nginx's key is in|handshakes a second:|for each second of the servers' CPU:", cells
    )
