"""The Compose stack's own commands and files, run without containers.

A container's paths move under one folder, and its host names and ports to loopback.
"""

import contextlib
import json
import os
import re
import subprocess
import tempfile
import urllib.parse
import urllib.request
from pathlib import Path

import pytest
import yaml

from harness import mpin, programs
from harness.api import Client, Code, refused
from harness.daemon import wait_until
from harness.ports import free_port
from harness.postgres import Postgres

DEPLOY = programs.ROOT / "deploy"
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()


class Stack(contextlib.ExitStack):
    def __init__(self, folder, launchers):
        super().__init__()
        self.folder, self.ports = folder, {port: free_port() for port in ("9742", "9743", "9090")}
        self.image_env = dict(re.findall(r"(MORTISE_\w+)=(\S+) ?\\?\n", DOCKERFILE))
        self.path = f"{launchers}:{os.environ['PATH']}"
        for volume in re.findall(r"/volumes(/\w+)", DOCKERFILE):
            Path(self.moved(f"/mortise{volume}")).mkdir(parents=True)
        *sources, place = re.findall(r"^COPY (deploy/.*)", DOCKERFILE, re.M)[0].split()
        for source in sources:
            self._place(programs.ROOT / source, place + Path(source).name)
        for volume in SERVICES["prometheus"]["volumes"]:
            if volume.startswith("./"):
                self._place(DEPLOY / volume.split(":")[0], volume.split(":")[1])

    def moved(self, text):
        paths = (
            r"(?<![\w/.-])/(mortise/|etc/(?:mortise|prometheus)/|prometheus|tmp/m|run/postgresql)"
        )
        text = re.sub(paths, rf"{self.folder}/\1", text).replace(
            f"{self.folder}/tmp/", f"{self.folder}/"
        )
        text = re.sub(r"(?m)^ +dns_sd_configs:\n.*\n", "", text)
        return re.sub(r"[\w.]+:(974[23])\b", lambda m: f"127.0.0.1:{self.ports[m[1]]}", text)

    def _place(self, source, path):
        target = Path(self.moved(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(self.moved(source.read_text()))
        target.chmod(source.stat().st_mode)

    def start(self, service, *more, command=None, **options):
        settings = self.image_env | SERVICES[service].get("environment", {})
        env = {name: self.moved(value) for name, value in settings.items()} | {"PATH": self.path}
        words = [*map(self.moved, command or SERVICES[service]["command"]), *more]
        process = subprocess.Popen(words, env=programs.environment(env), **options)
        self.enter_context(process)
        self.callback(process.terminate)
        return process

    def run(self, service, *more, **options):
        return self.start(service, *more, **options).wait(programs.PATIENCE)

    def await_health(self, service):
        check = json.loads(re.findall(r"HEALTHCHECK .* CMD (.*)", DOCKERFILE)[0])
        wait_until(lambda: self.run(service, command=check) == 0)

    def query(self, expression):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        url = f"http://127.0.0.1:{self.ports['9090']}/api/v1/query?query="
        try:
            with direct.open(url + urllib.parse.quote(expression)) as response:
                return json.load(response)["data"]["result"]
        except OSError as error:
            assert getattr(error, "code", 503) == 503, f"{expression}: {error.read()}"
            return []


@pytest.fixture
def stack(launchers):
    with tempfile.TemporaryDirectory(prefix="mortise-") as folder:
        os.chmod(folder, 0o755)
        with Stack(Path(folder), launchers) as made:
            yield made


def test_the_stack_takes_load_and_every_panel_has_data(stack):
    assert stack.run("first-run") == 0
    stack.start("mortised")
    stack.await_health("mortised")
    listen = f"--web.listen-address=127.0.0.1:{stack.ports['9090']}"
    stack.start("prometheus", listen, command=["prometheus", *SERVICES["prometheus"]["command"]])

    with contextlib.closing(Client(stack.moved(stack.image_env["MORTISE_ADDRESS"]))) as client:
        ada = mpin.new_realm(client)
        client.CreateKey(name="tls", algorithm="ecdsa-p256")
        client.SetCertificateChain(key="tls", chain=client.SelfSign(key="tls", subject="CN=x").der)
        load = stack.start("load", stdout=subprocess.PIPE)

        def with_traffic(expression):
            assert ada.log_in(client) == "ACCEPTED"
            with refused(Code.RESOURCE_EXHAUSTED):
                client.GenerateRandom(length=1 << 30)
            return [series for series in stack.query(expression) if series["value"][1] != "NaN"]

        signing = 'rate(mortise_calls_total{operation="Sign",status="OK"}[1m]) > 0'
        wait_until(lambda: with_traffic(signing))
        assert load.poll() is None
        panels = json.loads((DEPLOY / "monitoring/dashboard.json").read_text())["panels"]
        for target in (target for panel in panels for target in panel["targets"]):
            for instance in (".*", f"127.0.0.1:{stack.ports['9742']}"):
                expression = target["expr"].replace("$instance", instance)
                expression = expression.replace("$__rate_interval", "1m")
                wait_until(lambda expression=expression: with_traffic(expression))

    alerts = (DEPLOY / "monitoring/alerts.yml").read_text()
    only_with_a_crl = {"mortise_tls_crl_next_update_timestamp_seconds"}
    # The renewer and the EST server are not in the stack. Their own tests read their metrics.
    for name in set(re.findall(r"mortise_(?!renew_|est_)\w+", alerts)) - only_with_a_crl:
        assert stack.query(name), name


def test_with_a_tpm_the_first_run_makes_no_key_file(stack, new_tpm):
    stack.image_env["MORTISE_TPM_TCTI"] = new_tpm().tcti
    keys = Path(stack.moved("/mortise/key"))
    for _ in range(2):  # The second is as after a cut just before the mark.
        assert stack.run("first-run") == 0
        assert [path.name for path in keys.iterdir()] == ["made"]
        (keys / "made").unlink()
    stack.start("mortised")
    stack.await_health("mortised")


def test_the_first_run_makes_nothing_twice_and_finishes_one_that_was_cut_off(stack):
    volumes = Path(stack.moved("/mortise/"))

    def contents():
        return {path: path.read_bytes() for path in volumes.rglob("*") if path.is_file()}

    assert stack.run("first-run") == 0
    first = contents()
    assert stack.run("first-run") == 0 and contents() == first
    (volumes / "key/made").unlink()
    assert stack.run("first-run") == 0 and contents() == first

    (volumes / "data/mortise.db").unlink()
    assert stack.run("first-run") == 0 and stack.run("mortised") == 1
    (volumes / "key/made").unlink()
    assert stack.run("first-run") == 0 and (volumes / "data/mortise.db").exists()


def test_the_replicas_profile(stack):
    sockets = Path(stack.moved("/run/postgresql"))
    sockets.mkdir(parents=True)
    postgres = Postgres(sockets)
    stack.callback(postgres.crash)
    postgres.sql(f"host={sockets} user=mortise dbname=postgres", "CREATE DATABASE mortise")
    assert stack.run("replica-first-run") == 0
    stack.start("replica")
    stack.await_health("replica")
    assert stack.run("load", command=["mortise-load", "sign", "--count", "50"]) == 0
    assert not Path(stack.moved("/mortise/data/mortise.db")).exists()


def test_every_service_is_confined_and_published_on_loopback_only():
    for service in SERVICES.values():
        assert service["read_only"] and service["cap_drop"] == ["ALL"]
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
        assert not any("PASSWORD" in name for name in service.get("environment", {}))
    assert "RUN" not in DOCKERFILE.rpartition("\nFROM ")[2]
