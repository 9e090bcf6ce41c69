"""Power cuts, a full disk and a dead clock. The store is bound to the TPM, if the guest has one."""

import json
import time

import pytest

from box import CONFIG

# The CA answers, and on this boot the reply then hangs, so that the cut finds a renewal half done.
RENEW_AS_A_SERVICE = f"""
mortise ca create root --subject CN=root
mortise certificate get root --out /etc/mortise/root.pem
chmod 644 /etc/mortise/root.pem
mortise key create tls ecdsa-p256
mortise ca create factory --subject CN=factory
mortise csr tls --subject CN=gw-17 | mortise ca issue factory - --profile client |
  mortise certificate set tls
cat >> {CONFIG} <<'END'
[[rule]]
identities = ["user:mortise-renew"]
keys = ["tls", "root"]
rights = ["read", "csr", "certify", "rotate", "ca-issue"]
profiles = ["client"]
END
systemctl reload mortised
cat > /etc/mortise/ask-ca <<'END'
mortise ca issue root - --profile client || exit
if [ -e /run/slow-ca ]; then touch /var/lib/mortise-renew/tls/issued; sleep infinity; fi
END
cat > /etc/mortise/renew-tls.conf <<'END'
ARGUMENTS="tls --subject CN=gw-17 --trust /etc/mortise/root.pem --time-limit 1h \\
  --command 'sh /etc/mortise/ask-ca' --out /var/lib/mortise-renew/tls/chain.pem"
END
touch /run/slow-ca
systemctl enable mortise-renew@tls
sync  # Of what the shell wrote. Mortise must sync its own files from here on.
systemctl start mortise-renew@tls
eventually test -e /var/lib/mortise-renew/tls/issued
"""

# Each line that it prints is an acknowledgement. `apply` keeps the daemon writing most of the time.
CHANGE_KEYS = """
for round in $(seq 1000); do
  printf '[[key]]\\nname = "%s"\\nalgorithm = "ed25519"\\n' bulk/${round}0{10..59} > /run/keys.toml
  mortise apply /run/keys.toml --yes > /dev/null
  printf 'created %s\\n' bulk/${round}0{10..59}
done &
for n in $(seq 1000); do
  { mortise key create "life/$n" ed25519; mortise key rotate "life/$n"; } >&2
  echo "rotated life/$n"
  mortise key disable "life/$n" 1 >&2
  echo "disabled life/$n"
  { mortise key create "gone/$n" ed25519; mortise key delete "gone/$n" --yes; } >&2
  echo "deleted gone/$n"
done
"""

CHECK_STORE = f"""
mortise audit verify
systemctl stop mortised
mortised --config {CONFIG} --check
systemctl start mortised
"""


@pytest.fixture(scope="module", autouse=True)
def installed(box):
    has_tpm = box.has_tpm()
    box.install(box.deb, tpm=has_tpm)
    if has_tpm:
        assert "guarded" in box.run("test ! -e /etc/mortise/root.key; mortise status")


def test_a_cut_during_key_changes_and_a_renewal_loses_nothing(box):
    box.run(RENEW_AS_A_SERVICE)
    done = {"created": [], "rotated": [], "disabled": [], "deleted": []}
    with box.until_power_cut(CHANGE_KEYS) as lines:
        for line in lines:
            change, name = line.split()
            done[change].append(name)
            if len(done["created"]) >= 50 and len(done["deleted"]) >= 2:
                break
        else:
            pytest.fail("the changes ended before the cut")
    box.boot()

    names = box.run("systemctl is-active mortised >&2; mortise key list --names").split()
    assert set(done["created"]) <= set(names) and not set(done["deleted"]) & set(names)
    for name in done["rotated"]:
        assert json.loads(box.run(f"mortise key get {name} --json"))["key"]["primary_version"] == 2
    for name in done["disabled"]:
        box.run(f"echo hi | fails 6 mortise sign {name} --version 1")
    box.run(f"""
        chain=/var/lib/mortise-renew/tls/chain.pem
        eventually openssl verify -CAfile /etc/mortise/root.pem $chain
        openssl x509 -in $chain -noout -pubkey | cmp - <(mortise key public tls --version 2)
        mortise key public tls | cmp - <(mortise key public tls --version 2)
        systemctl disable --now mortise-renew@tls
        {CHECK_STORE}
    """)


def test_with_a_full_disk_it_signs_and_comes_back_from_a_cut_in_1970(box):
    box.run("""
        mortise key create before ed25519
        touch --date @0 /usr/lib/clock-epoch  # Or systemd moves the clock to its own release.
        fails 1 fallocate --length 1T /filler
        fails 1 dd if=/dev/zero of=/filler bs=4K oflag=append conv=notrunc,fsync
        sync
    """)
    still_full = """
        cd /run
        app_signs 'on a full disk'
        fails 8 mortise key create refused ed25519
    """
    box.run(still_full)
    box.cut_power()
    box.boot("1970-01-01T00:00:00")
    box.run(f"""
        test "$(date +%Y)" = 1970
        {still_full}
        rm /filler /usr/lib/clock-epoch
        eventually mortise key create after ed25519
        mortise key rotate before
        app_signs 'in 1970'
        date --set @{int(time.time())}
        app_signs 'with the clock set'
        fails 3 mortise key get refused
        {CHECK_STORE}
    """)
