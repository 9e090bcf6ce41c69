"""Other people's programs, unchanged, with their keys in Mortise.

docs/how-to/mqtt-client.md does the same with Mosquitto, and test_how_to.py runs it.
"""

import contextlib
import os
import signal
import socket
import ssl
import subprocess

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization

from harness import pki, programs
from harness.access import rule
from harness.daemon import wait_until
from harness.pkcs11 import MODULE, host_environment, needs_native_module, run_host
from harness.ports import free_port

pytestmark = needs_native_module
ENGINE = ["-engine", "pkcs11", "-keyform", "engine"]
SPKI = (serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)


def uri(name):
    return f"pkcs11:token=Mortise;object={name}"


def tool(daemon, *arguments, **options):
    return run_host(daemon, "pkcs11-tool", "--module", MODULE, *arguments, **options)


def create(daemon, **algorithms):
    for name, algorithm in algorithms.items():
        daemon.client.CreateKey(name=name, algorithm=algorithm)


def self_sign(daemon, name, file, version=0):
    """Stores the certificate with its key, and in a file."""
    key = {"name": name, "version": version}
    made = daemon.client.SelfSign(key=key, subject="CN=gw-17", alt_names=["ip:127.0.0.1"])
    daemon.client.SetCertificateChain(key=key, chain=made.der, promote=True)
    (daemon.folder / file).write_text(made.pem)
    return made


def test_pkcs11_tool_s_own_test(new_daemon):
    # It signs SHA-1 digests with each RSA key.
    daemon = new_daemon("allow_legacy = true\n").init().start()
    create(
        daemon, a="rsa-sign-2048", b="rsa-decrypt-2048", c="ecdsa-p256", d="ed25519", e="aes256-gcm"
    )
    report = tool(daemon, "--test", "--login", "--pin", "any", "--hash-algorithm", "SHA256")
    for passed in ("all 4 signature functions seem to work", "SHA256-RSA-PKCS: OK", "No errors"):
        assert passed in report
    assert "RSA-PKCS-OAEP" in report and "ERR" not in report

    daemon.client.DeleteKey(name="a")
    daemon.configure("")
    assert "No errors" in tool(daemon.restart(), "--test", "--login", "--pin", "any")


@pytest.mark.parametrize(
    ("kind", "algorithm", "how"),
    [
        ("EC:prime256v1", "ecdsa-p256", "ECDSA-SHA256"),
        ("EC:edwards25519", "ed25519", "EDDSA"),
        ("RSA:2048", "rsa-sign-2048", "SHA256-RSA-PKCS"),
    ],
)
def test_pkcs11_tool_makes_keys_that_openssl_reads(daemon, kind, algorithm, how):
    tool(daemon, "--keypairgen", "--key-type", kind, "--label", "made", "--id", "0a01")
    assert daemon.client.GetKey(name="made").key.algorithm == algorithm
    (daemon.folder / "message").write_text("pump 7")
    tool(
        daemon,
        "--sign",
        "--id",
        "0a01",
        "-m",
        how,
        "--signature-format",
        "openssl",
        "-i",
        "message",
        "-o",
        "sig",
    )
    tool(daemon, "--read-object", "--type", "pubkey", "--label", "made", "-o", "public")
    check = ["-verify", "-pubin", "-inkey", "public", "-rawin", "-in", "message", "-sigfile", "sig"]
    assert "Verified Successfully" in run_host(daemon, "openssl", "pkeyutl", *check)
    tool(daemon, "--delete-object", "--type", "privkey", "--id", "0a01")
    assert not daemon.client.ListKeys().keys


def test_the_token_demands_a_login_only_on_request(daemon):
    assert "login required" not in tool(daemon, "--list-slots")
    create(daemon, device="ecdsa-p256")
    asking = ["env", "MORTISE_PKCS11_LOGIN=1", "pkcs11-tool", "--module", MODULE]
    assert "login required, PIN pad present" in run_host(daemon, *asking, "--list-slots")
    run_host(daemon, *asking, "--sign", "--label", "device", "-m", "ECDSA-SHA256", stdin=b"pump 7")


def test_the_tools_own_ways_to_ask_for_25519(daemon):
    tool(daemon, "--keypairgen", "--key-type", "EC:curve25519", "--label", "x", "--usage-derive")
    p11tool = ["p11tool", "--provider", MODULE, "--login", "--set-pin", "unused"]
    run_host(
        daemon, *p11tool, "--generate-privkey", "ed25519", "--label", "ed", "pkcs11:token=Mortise"
    )
    assert [key.algorithm for key in daemon.client.ListKeys().keys] == ["ed25519", "x25519"]
    assert (
        run_host(daemon, *p11tool, "--hash", "SHA512", "--test-sign", uri("ed")).count("... ok")
        == 3
    )


def test_p11tool_and_ssh_keygen_list_the_token(daemon):
    create(daemon, device="ecdsa-p256", web="rsa-sign-2048", data="aes128-gcm", ed="ed25519")
    self_sign(daemon, "device", "device.pem")
    listing = run_host(
        daemon, "p11tool", "--provider", MODULE, "--list-all", "pkcs11:token=Mortise"
    )
    for expected in (
        "object=device;type=private", "object=device;type=cert", "object=web;type=public",
        "object=data;type=secret-key", "ECDSA-SECP256R1", "RSA-2048", "Ed25519",
    ):  # fmt: skip
        assert expected in listing

    lines = run_host(daemon, "ssh-keygen", "-D", MODULE).splitlines()
    keys = [
        serialization.load_ssh_public_key(k.encode())
        for k in lines
        if k.startswith(("ssh-", "ecdsa-"))
    ]
    wanted = {daemon.client.GetPublicKey(key=name).der for name in ("device", "web")}
    assert wanted <= {key.public_bytes(*SPKI) for key in keys}


def test_the_installed_module_is_found_through_p11_kit(daemon, tmp_path):
    create(daemon, device="ecdsa-p256")
    run_host(
        daemon,
        "cmake",
        "--install",
        programs.BIN.parent,
        "--component",
        "pkcs11",
        "--prefix",
        tmp_path,
    )
    modules = tmp_path / "share/p11-kit/modules"
    if os.geteuid() != 0:
        (tmp_path / "pkcs11").symlink_to(modules.parent)
        inside = ["env", f"XDG_CONFIG_HOME={tmp_path}"]
    elif subprocess.run(["unshare", "--mount", "true"]).returncode == 0:
        script = 'mount --bind "$0" /usr/share/p11-kit/modules && exec "$@"'
        inside = ["unshare", "--mount", "sh", "-c", script, modules]
    else:
        pytest.skip("p11-kit reads no settings of root's own, and there are no mount namespaces")
    assert "object=device" in run_host(
        daemon, *inside, "p11tool", "--list-all", "pkcs11:token=Mortise"
    )
    request = ["req", "-new", *ENGINE, "-key", uri("device"), "-subj", "/CN=gw-17"]
    assert "BEGIN CERT" in run_host(
        daemon, *inside, "env", "-u", "PKCS11_MODULE_PATH", "openssl", *request
    )


@pytest.mark.parametrize("algorithm", ["ecdsa-p256", "ecdsa-p384", "rsa-sign-2048"])
def test_openssl_asks_for_a_certificate_and_connects_with_it(daemon, algorithm):
    create(daemon, device=algorithm)
    key = [*ENGINE, "-key", uri("device")]
    run_host(daemon, "openssl", "req", "-new", *key, "-subj", "/CN=gw-17", "-out", "csr.pem")
    request = x509.load_pem_x509_csr((daemon.folder / "csr.pem").read_bytes())
    assert request.is_signature_valid
    assert request.public_key().public_bytes(*SPKI) == daemon.client.GetPublicKey(key="device").der
    run_host(daemon, "openssl", "req", "-x509", *key, "-subj", "/CN=gw-17", "-out", "own.pem")

    pki.install_server_certificate(daemon, pki.Holder("ca"))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=daemon.folder / "own.pem")
    context.load_cert_chain(daemon.folder / "server.pem", daemon.folder / "server.key")
    context.verify_mode = ssl.CERT_REQUIRED
    for version in ("-tls1_2", "-tls1_3"):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.settimeout(programs.PATIENCE)
            address = f"127.0.0.1:{listener.getsockname()[1]}"
            command = [
                "openssl",
                "s_client",
                version,
                "-connect",
                address,
                "-cert",
                "own.pem",
                *key,
            ]
            with (
                subprocess.Popen(
                    command, cwd=daemon.folder, env=host_environment(daemon), stdin=subprocess.PIPE
                ),
                context.wrap_socket(listener.accept()[0], server_side=True) as peer,
            ):
                assert peer.getpeercert()["subject"] == ((("commonName", "gw-17"),),)


def test_keytool(daemon):
    create(daemon, device="ecdsa-p256")
    self_sign(daemon, "device", "device.pem")
    (daemon.folder / "java.cfg").write_text(f'name = Mortise\nlibrary = "{MODULE}"\n')

    def keytool(*arguments):
        store = ["-keystore", "NONE", "-storetype", "PKCS11", "-storepass", "unused"]
        provider = [
            "-addprovider",
            "SunPKCS11",
            "-providerarg",
            "java.cfg",
            "-providername",
            "SunPKCS11-Mortise",
        ]
        quick = ["-J-Xshare:auto", "-J-XX:TieredStopAtLevel=1", "-J-Duser.language=en"]
        return run_host(daemon, "keytool", *quick, *store, *provider, *arguments)

    keytool(
        "-genkeypair",
        "-alias",
        "java",
        "-keyalg",
        "EC",
        "-groupname",
        "secp256r1",
        "-dname",
        "CN=java",
    )
    assert not daemon.client.GetKey(name="java").key.versions[0].imported
    assert daemon.client.GetCertificateChain(key="java").certificates
    listing = keytool("-list")
    assert "device, PrivateKeyEntry" in listing and "java, PrivateKeyEntry" in listing

    keytool("-certreq", "-alias", "device", "-file", "csr.pem")
    assert x509.load_pem_x509_csr((daemon.folder / "csr.pem").read_bytes()).is_signature_valid
    keytool("-delete", "-alias", "java")
    assert [key.name for key in daemon.client.ListKeys().keys] == ["device"]


NGINX = """
daemon off;
ssl_engine pkcs11;
pid nginx.pid;
worker_processes 2;
{user}
events {{}}
http {{
  access_log off;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
  uwsgi_temp_path tmp; scgi_temp_path tmp;
  server {{
    listen 127.0.0.1:{port} ssl reuseport;
    ssl_protocols TLSv1.2 TLSv1.3;
    ssl_certificate web.pem;
    ssl_certificate_key "engine:pkcs11:{key}";
    return 200 "worker $pid";
  }}
}}
"""


@pytest.mark.parametrize("algorithm", ["ecdsa-p256", "rsa-sign-2048"])
def test_nginx_with_two_workers_a_renewal_and_a_restart(daemon, algorithm):
    create(daemon, web=algorithm)
    certificate = self_sign(daemon, "web", "web.pem")
    port, user = free_port(), "user nobody nogroup;" if os.geteuid() == 0 else ""
    daemon.reload(rule("user:nobody", ["web"], ["read", "sign"]))
    (daemon.folder / "nginx.conf").write_text(NGINX.format(user=user, port=port, key=uri("web")))

    def worker(trusted):
        context = ssl.create_default_context(cadata=trusted.pem)
        with (
            socket.create_connection(("127.0.0.1", port), programs.PATIENCE) as plain,
            context.wrap_socket(plain, server_hostname="127.0.0.1") as tls,
        ):
            tls.sendall(b"GET / HTTP/1.0\r\n\r\n")
            return int(tls.makefile().read().rpartition("worker ")[2])

    def serves(trusted):
        assert nginx.poll() is None
        with contextlib.suppress(ConnectionError, ssl.SSLCertVerificationError):
            return worker(trusted)

    def both_workers(trusted):
        seen = set()
        wait_until(lambda: seen.add(worker(trusted)) or len(seen) == 2)
        return seen

    command = ["/usr/sbin/nginx", "-p", f"{daemon.folder}/", "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command, env=host_environment(daemon)) as nginx:
        try:
            wait_until(lambda: serves(certificate))
            first = both_workers(certificate)

            daemon.client.RotateKey(name="web", staged=True)
            renewed = self_sign(daemon, "web", "web.pem", version=2)
            daemon.restart()
            assert both_workers(certificate) == first

            nginx.send_signal(signal.SIGHUP)
            wait_until(lambda: serves(renewed))
            wait_until(lambda: not any(os.path.exists(f"/proc/{pid}") for pid in first))
            assert not both_workers(renewed) & first
        finally:
            nginx.terminate()
    assert nginx.returncode == 0
