"""A fleet's life on the real programs: a root, a gateway, strongSwan's pki and Mosquitto."""

import getpass
import time

from harness import clock, programs
from harness.enrolment import DAY, certificates, certify_est_key, chain_of, make_root, state_of
from harness.pki import Holder
from harness.ports import free_port

SENSOR = """
ask() {
  pki --gen --type ecdsa --size 256 --outform pem > next.key
  pki --req --in next.key --dn "CN=${NAME:-sensor-1}" > next.csr
  rm -f ca*.pem
  pki --estca --url $URL --cacert root.pem --caout ca.pem --outform pem
  pki --est --url $URL --cacert root.pem $(printf -- '--cacert %s ' ca-*.pem) --in next.csr \\
    --outform pem "$@" > next.pem &&
    cat next.pem ca-*.pem > chain.pem && mv next.pem sensor.pem && mv next.key sensor.key
}
publish() {
  mosquitto_pub -h 127.0.0.1 -p $MQTT --cafile root.pem --cert chain.pem --key sensor.key \\
    -q 1 -t pumps/7 -m '3.2 bar'
}
refused() { if "$@"; then exit 1; fi; }
"""


def test_a_fleets_life(daemon, new_daemon, run, start, serve, renew, est_cli, tmp_path):
    gateway, root, factory = daemon, new_daemon().init().start(), Holder("factory", days=3650)
    (tmp_path / "root.pem").write_bytes(make_root(root, "root"))
    (tmp_path / "factory.pem").write_bytes(factory.pem)
    profile = {"name": "gateways", "allowed_names": ["cn:gw-*"], "usages": ["ca"]}
    root.client.SetProfile(name="root", profile=profile | {"lifetime": {"seconds": 120 * DAY}})
    device = Holder("gw-17", factory, days=3650)
    gateway.client.ImportKey(name="factory", encoded=device.private_bytes())
    gateway.client.SetCertificateChain(key={"name": "factory"}, chain=device.chain)
    for key in ("site", "est"):
        gateway.client.CreateKey(name=key, algorithm="ecdsa-p256")
    root_port, mqtt_port = free_port(), free_port()
    (tmp_path / "broker.conf").write_text(
        f"user {getpass.getuser()}\nlistener {mqtt_port} 127.0.0.1\ncafile root.pem\n"
        "crlfile site.crl\ncertfile broker.pem\nkeyfile broker.key\n"
        "require_certificate true\nuse_identity_as_username true\n"
    )
    now, running = {}, []

    def serve_root():
        certify_est_key(root, "root")
        flags = ("--factory-ca", "factory.pem")
        listen = f"127.0.0.1:{root_port}"
        where = {"authority": "root", "profile": "gateways", "address": root.address}
        running.append(serve(*flags, listen=listen, env=now, **where))

    site_flags = ("--subject", "CN=gw-17", "--factory-key", "factory")
    site_flags += ("--est", f"https://127.0.0.1:{root_port}", "--address", gateway.address)

    def start_site():
        """Returns the gateway's EST server and its broker."""
        issue = " ".join(programs.command("mortise", "ca issue site - --profile server"))
        renew(
            "--subject", "CN=est", "--san", "ip:127.0.0.1", "--command", issue, key="est", env=now
        )
        run(
            """pki --gen --type ecdsa --size 256 --outform pem > broker.key
            pki --req --in broker.key --dn CN=broker --san 127.0.0.1 |
              mortise ca issue site - --profile server > broker.pem
            mortise ca crl site > site.crl"""
        )
        running.extend([serve(env=now), start("/usr/sbin/mosquitto", "-c", "broker.conf", env=now)])
        running[-1].await_log("running")
        return running[-2:]

    def stop_all():
        while running:
            running.pop().kill()

    def go_to(day):
        stop_all()
        now.update(clock.environment_at(int(time.time()) + day * DAY))
        for box in (root, gateway):
            box.restart(env=now)

    def sensor(script):
        run(SENSOR + script, URL=server.url, MQTT=mqtt_port, **now)

    # The root issues to the gateway, and a sensor enrols with the gateway and publishes.
    serve_root()
    renew(*site_flags, key="site")
    gateway.cli("ca", "create", "site")
    server, broker = start_site()
    est_cli("invite", "sensor-1", "--out", "password.txt")
    sensor(
        """echo "--userpass sensor-1:$(cat password.txt)" > login.txt
        ask --options login.txt; publish; refused ask --options login.txt"""
    )
    broker.await_log("u'sensor-1'")

    # The root is out of reach when the gateway's renewal is due. The site goes on by itself.
    go_to(85)
    assert "no answer from" in renew(*site_flags, key="site", status=7, env=now)
    server, broker = start_site()
    sensor("ask --cert sensor.pem --key sensor.key; publish")
    assert state_of(gateway, "site") == (1, 2)

    # The outage outlasts every certificate. The gateway's renewer waits for the root to come back.
    go_to(200)
    command = programs.command("mortise-renew", "site", *site_flags, "--trust", "root.pem")
    renewer = start(*command, "--state-dir", "site.state", "--interval", "20ms", env=now)
    renewer.await_log("no answer from.*trying again", 2)
    serve_root()
    renewer.await_log("version 2 of key site is certified")
    server, broker = start_site()
    sensor("refused publish")
    broker.await_log("certificate verify failed")
    sensor("NAME=sensor-2 refused ask --cert sensor.pem --key sensor.key")
    server.await_log("simplereenroll refused.*sensor-2")
    sensor("ask --cert sensor.pem --key sensor.key; publish")
    assert (
        certificates((tmp_path / "chain.pem").read_bytes())[1]
        == certificates(chain_of(gateway, "site"))[0]
    )

    # A revoked sensor can neither publish nor renew.
    gateway.cli("ca", "revoke", "site", tmp_path / "sensor.pem")
    stop_all()
    server, broker = start_site()
    sensor("refused publish; refused ask --cert sensor.pem --key sensor.key")
    broker.await_log("certificate verify failed")
    server.await_log('simplereenroll refused.*revoked.*showed a certificate of "CN=sensor-1"')

    # Nor can a revoked gateway, although it still has its factory certificate.
    renewer.kill()
    root.cli("ca", "revoke", "root", "-", stdin=chain_of(gateway, "site"))
    serve_root()
    assert "CERTIFICATE_REVOKED" in renew(*site_flags, "--force", key="site", status=5, env=now)
