"""Vault's Transit engine on loopback, called with an ordinary token."""

import base64
import contextlib
import http.client
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from report import manual, processes, stand

VERSION = "2.0.1"
PREFIX = Path.home() / ".cache/mortise/vault"
# It carries cloud clients, which must not go looking for their clouds.
OFFLINE = {"CHECKPOINT_DISABLE": "1", "AWS_EC2_METADATA_DISABLED": "true"}
OFFLINE |= {"SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true"}


class Vault:
    def __init__(self, process: processes.Process, port: int) -> None:
        self.process, self._token = process, ""
        self._connection = http.client.HTTPConnection("127.0.0.1", port)
        made = self._post("sys/init", secret_shares=1, secret_threshold=1)
        self._post("sys/unseal", key=made["keys"][0])
        self._token = made["root_token"]
        self._post("sys/mounts/transit", type="transit")
        self._post("transit/keys/bench", type="ecdsa-p256")
        self._post("sys/policy/sign", policy='path "transit/sign/*" { capabilities = ["update"] }')
        self._token = self._post("auth/token/create", policies=["sign"], ttl="1h")["auth"][
            "client_token"
        ]

    def _post(self, path: str, **fields: object) -> Any:
        headers = {"X-Vault-Token": self._token}
        self._connection.request("POST", f"/v1/{path}", json.dumps(fields).encode(), headers)
        response = self._connection.getresponse()
        body = response.read()
        if response.status >= 300:
            raise OSError(f"Vault refused {path}: {body!r}")
        return json.loads(body or "{}")

    def sign(self, calls: int, batch: int) -> None:
        one = {"input": base64.b64encode(b"d" * 32).decode()}
        fields: dict[str, Any] = {"batch_input": [one] * batch} if batch else one
        for _ in range(calls):
            data = self._post("transit/sign/bench", prehashed=True, **fields)["data"]
            if not all("signature" in result for result in data.get("batch_results", [data])):
                raise OSError(f"Vault did not sign: {data}")


def install() -> bool:
    if not (PREFIX / "bin/vault").exists() and shutil.which("micromamba"):
        manual.run(
            "micromamba", "create", "-yq", "-p", PREFIX, "-c", "conda-forge", f"vault={VERSION}"
        )
    return (PREFIX / "bin/vault").exists()


@contextlib.contextmanager
def serving(folder: Path) -> Iterator[Vault]:
    port = stand.spare_port()
    settings = {
        "storage": {"file": {"path": str(folder / "vault")}},
        "listener": {"tcp": {"address": f"127.0.0.1:{port}", "tls_disable": True}},
        "api_addr": f"http://127.0.0.1:{port}",
        "disable_clustering": True,
        "disable_mlock": True,
        "log_level": "warn",
    }
    (folder / "vault.json").write_text(json.dumps(settings))

    command = PREFIX / "bin/vault", "server", "-config", folder / "vault.json"
    with processes.running(*command, env=OFFLINE | {"HOME": str(folder)}) as process:
        processes.await_condition(process, lambda: stand.listens(port))
        yield Vault(process, port)
