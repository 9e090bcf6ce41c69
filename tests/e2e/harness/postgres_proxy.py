"""A proxy that keeps its clients' sessions while it changes the PostgreSQL server behind them."""

import contextlib
import select
import socket
import socketserver
import threading
from pathlib import Path

SOCKET = ".s.PGSQL.5432"
READY_FOR_QUERY = b"Z\0\0\0\5I"


class _Relay(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            startup, target, backend = self.request.recv(4096), None, None
            while True:
                if target != self.server.target:
                    first, target = target is None, self.server.target
                    backend = stack.enter_context(socket.socket(socket.AF_UNIX))
                    backend.connect(str(target / SOCKET))
                    backend.sendall(startup)
                    greeting = b""
                    while not greeting.endswith(READY_FOR_QUERY):
                        if not (more := backend.recv(4096)):
                            return
                        greeting += more
                    if first:
                        self.request.sendall(greeting)
                source = select.select([self.request, backend], [], [])[0][0]
                if target != self.server.target:
                    continue
                if not (data := source.recv(65536)):
                    return
                (backend if source is self.request else self.request).sendall(data)


class Proxy(socketserver.ThreadingUnixStreamServer):
    """Listens in `folder`. Set `target` to another server's folder while the sessions are idle."""

    daemon_threads = True

    def __init__(self, folder: Path, target: Path) -> None:
        super().__init__(str(folder / SOCKET), _Relay)
        self.target = target
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()
