"""The API's Python stubs, generated on import, and helpers for calling them.

`pb` holds every message and enum value: pb.SignRequest, pb.HASH_SHA256.
"""

import contextlib
import importlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType, SimpleNamespace
from typing import Any

import grpc
import pytest

from harness.frames import FrameChannel
from harness.programs import PATIENCE, ROOT

Code = grpc.StatusCode
# The health service's two answers, as bytes.
SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"


def _generate() -> list[ModuleType]:
    plugin = shutil.which("grpc_python_plugin")
    assert plugin, "grpc_python_plugin is missing: install protobuf-compiler-grpc"
    protos = sorted((ROOT / "proto/mortise/v1").glob("*.proto"))
    with tempfile.TemporaryDirectory() as out:
        outputs = [f"--python_out={out}", f"--grpc_out={out}", f"--plugin=protoc-gen-grpc={plugin}"]
        subprocess.run(["protoc", f"-I{ROOT / 'proto'}", *outputs, *protos], check=True)
        sys.path.insert(0, out)
        modules = [
            importlib.import_module(f"mortise.v1.{proto.stem}{suffix}")
            for proto in protos
            for suffix in ("_pb2", "_pb2_grpc")
        ]
        sys.path.remove(out)
    return modules


_MODULES = _generate()
pb = SimpleNamespace(**{name: value for m in _MODULES for name, value in vars(m).items()})
SERVICES = [
    service
    for module in _MODULES
    if hasattr(module, "DESCRIPTOR")
    for service in module.DESCRIPTOR.services_by_name.values()
]


class Client:
    """One connection, with each single call as a method that takes the request's fields.

    client.Sign(key="a", message=b"m") is short for key={"name": "a"}. The generated stubs are in
    `stubs`, by service name, and the connection itself is `channel`.
    """

    # What a new client speaks on a Unix socket. The fixture `transport` sets it.
    transport = "grpc"

    def __init__(
        self,
        address: str,
        credentials: grpc.ChannelCredentials | None = None,
        more_options: Sequence[tuple[str, Any]] = (),
    ) -> None:
        options = [
            ("grpc.use_local_subchannel_pool", 1),
            ("grpc.enable_http_proxy", 0),
            ("grpc.max_receive_message_length", -1),
            *more_options,
        ]
        if credentials:
            self.channel = grpc.secure_channel(address, credentials, options)
        elif self.transport == "frames" and address.startswith("unix:"):
            self.channel = FrameChannel(address)
        else:
            self.channel = grpc.insecure_channel(address, options)
        self.stubs = {s.name: getattr(pb, f"{s.name}Stub")(self.channel) for s in SERVICES}

    def __getattr__(self, name: str) -> Callable[..., Any]:
        service = next((s for s in SERVICES if name in s.methods_by_name), None)
        if service is None:
            raise AttributeError(name)
        request_type = getattr(pb, service.methods_by_name[name].input_type.name)

        def call(timeout: float = PATIENCE, **fields: Any) -> Any:
            if isinstance(fields.get("key"), str):
                fields["key"] = {"name": fields["key"]}
            return getattr(self.stubs[service.name], name)(request_type(**fields), timeout=timeout)

        return call

    def send_bytes(self, path: str, request: bytes) -> bytes:
        """Calls a method such as "/mortise.v1.CryptoService/Sign" with these very bytes."""
        return self.channel.unary_unary(path)(request, timeout=PATIENCE)

    def close(self) -> None:
        self.channel.close()


def reason_of(error: grpc.RpcError) -> str | None:
    return dict(error.trailing_metadata() or ()).get("mortise-reason")


@contextlib.contextmanager
def refused(code: grpc.StatusCode, reason: str | None = None, saying: str = "") -> Iterator[None]:
    """The block must fail with this code, and this reason and text where they are given."""
    with pytest.raises(grpc.RpcError) as caught:
        yield
    error = caught.value
    assert error.code() == code, error.details()
    assert reason in (None, reason_of(error)), f"{reason_of(error)}: {error.details()}"
    assert saying in error.details()
