"""The manual's command for step-ca renews against the real one. tools/test-recipes runs this."""

import os
import re
import subprocess

import pytest

from harness import programs
from harness.enrolment import certificates, chain_of, state_of
from harness.ports import free_port


def test_it_renews_against_step_ca(daemon, renew, start, tmp_path):
    if not (folder := os.environ.get("MORTISE_RECIPE_TOOLS")):
        pytest.skip("tools/test-recipes runs this, with a real step-ca")
    env = {"PATH": f"{folder}/bin:{os.environ['PATH']}", "STEPPATH": tmp_path / "step"}
    address = f"127.0.0.1:{free_port()}"
    (tmp_path / "provisioner.txt").write_text("for this test alone")
    secret = ("--password-file", "provisioner.txt")
    settings = ("--name", "Acme", "--dns", "127.0.0.1", "--address", address)
    subprocess.run(
        ["step", "ca", "init", *settings, "--provisioner", "fleet", *secret],
        cwd=tmp_path,
        env=programs.environment(env),
        check=True,
    )
    (tmp_path / "root.pem").write_bytes((tmp_path / "step/certs/root_ca.crt").read_bytes())
    (script,) = re.findall(
        r"(?s)(#!/bin/sh.*?)```", (programs.ROOT / "docs/renewal.md").read_text()
    )
    (tmp_path / "ask-ca").write_text(script.replace("ca.example:9000", address))
    flags = (
        "--subject",
        "CN=gw-17.example",
        "--san",
        "dns:gw-17.example",
        "--command",
        "sh ask-ca",
    )
    daemon.client.CreateKey(name="tls", algorithm="ecdsa-p256")
    assert "--command exited with 1" in renew(*flags, env=env, status=7)

    start("step-ca", "step/config/ca.json", *secret, env=env).await_log("Serving HTTPS")
    renew(*flags, env=env)
    renew(*flags, env=env)
    assert state_of(daemon, "tls") == (1, 1)
    renew(*flags, "--force", env=env)
    assert state_of(daemon, "tls") == (2, 2)
    leaf, issuer, _ = certificates(chain_of(daemon, "tls"))
    assert leaf.subject.rfc4514_string() == "CN=gw-17.example"
    assert "Acme Intermediate CA" in issuer.subject.rfc4514_string()
