"""Opens gRPC's channels, and chooses one for each try of a call."""

import re
import threading
from collections import Counter
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from mortise._tls import TlsFiles
from mortise.errors import InvalidArgument
from mortise.options import Options

C = TypeVar("C")

_ARGUMENTS: list[tuple[str, Any]] = [
    ("grpc.max_receive_message_length", 64 << 20),
    ("grpc.enable_http_proxy", 0),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 250),
    ("grpc.keepalive_time_ms", 10_000),  # The daemon takes a ping every 5 s.
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_pings_without_data", 0),
]


class Channels(Generic[C]):
    """A channel keeps its TLS credentials for life, and reconnects unseen, so renewed files need a
    new channel. The old one serves until the new one works or its own connection breaks: a daemon
    whose clock is behind may not take the renewal yet. Thread-safe."""

    def __init__(self, options: Options, secure: Callable[..., C]) -> None:
        # On a slow link a ping waits behind a large request, so it gets as long as a call does.
        patience = int(1000 * min(max(options.timeout, 10), 30))
        self._arguments = [
            *_ARGUMENTS,
            ("grpc.keepalive_timeout_ms", patience),
            ("grpc.http2.ping_timeout_ms", patience),
        ]
        self._secure = secure
        self.address = options.address
        self._target = _tcp_target(options.address)
        if options.server_name:
            self._arguments.append(("grpc.ssl_target_name_override", options.server_name))
        self._files: TlsFiles | None = TlsFiles(options)  # None once closed.
        self._newest = secure(self._target, self._files.credentials(), self._arguments)
        self._lock = threading.Lock()
        self._working: C | None = None
        self._calls = Counter({self._newest: 0})  # In flight, on each open channel.

    def take(self, failed: C | None) -> C:
        """`failed` is the channel of this call's last try. Give the result back afterwards."""
        with self._lock:
            if files := self._files:
                roots = files.roots
                if files.refresh(even_if_untouched=failed is not None):
                    self._newest = self._secure(self._target, files.credentials(), self._arguments)
                if files.roots != roots:  # The old channel would reconnect by the old CAs.
                    self._working = None
            channel = self._newest
            if failed is channel and self._working is not None:
                channel = self._working
            self._calls[channel] += 1
            return channel

    def take_working(self) -> C:
        """The channel on which the daemon last answered. Give it back afterwards."""
        with self._lock:
            channel = self._newest if self._working is None else self._working
            self._calls[channel] += 1
            return channel

    def give_back(self, channel: C, answered: bool | None) -> list[C]:
        """`answered` is None if the try does not tell. Returns channels for the caller to close."""
        with self._lock:
            self._calls[channel] -= 1
            if answered and channel is self._newest:
                self._working = channel
            elif answered is False and channel is self._working:
                self._working = None
            spare = [
                old
                for old, calls in self._calls.items()
                if calls == 0 and old is not self._newest and old is not self._working
            ]
            for old in spare:
                del self._calls[old]
            return spare

    def has_other_than(self, failed: C) -> bool:
        with self._lock:
            return failed is not self._newest or self._working is not None

    def file_fault(self) -> InvalidArgument | None:
        files = self._files
        return files.fault if files else None

    def close(self) -> list[C]:
        """Opens no more, and returns the channels for the caller to close."""
        with self._lock:
            self._files = None
            return list(self._calls)


def _tcp_target(address: str) -> str:
    port = re.fullmatch(r"[^/]+:([0-9]{1,5})", address)
    if not port or not 0 < int(port[1]) < 65536:
        raise InvalidArgument(f"the address {address!r} is neither unix:PATH nor HOST:PORT")
    return f"dns:///{address}"
