"""Where the daemon is, and how long to wait for it."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


def _variable(name: str, default: str = "") -> Callable[[], str]:
    return lambda: os.environ.get(name) or default


@dataclass(frozen=True, kw_only=True)
class Options:
    """What is not given comes from the environment. Times are in seconds."""

    # "unix:PATH", or "HOST:PORT" for mutual TLS.
    address: str = field(
        default_factory=_variable("MORTISE_ADDRESS", "unix:/run/mortise/mortise.sock")
    )
    # PEM files, for mutual TLS only. A renewal is found at the next call.
    server_ca_file: str | Path = field(default_factory=_variable("MORTISE_SERVER_CA"))
    client_cert_file: str | Path = field(default_factory=_variable("MORTISE_CLIENT_CERT"))
    client_key_file: str | Path = field(default_factory=_variable("MORTISE_CLIENT_KEY"))
    # The name that the daemon's certificate must bear, if not the address's host.
    server_name: str = field(default_factory=_variable("MORTISE_SERVER_NAME"))
    # How long the daemon has to answer a call that changes nothing, and any other.
    timeout: float = 30
    slow_timeout: float = 600
    # How long a call waits for a daemon that is not there, as during a restart.
    reconnect_timeout: float = 5
