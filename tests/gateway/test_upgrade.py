"""From the last release's package, with its store in use."""

import json
import subprocess

import pytest

from box import CONFIG, ROOT

# Over 1,000, so that the daemon migrates while it serves.
KEYS = 1500

# The host runs the release's programs for this, since an emulated box is too slow.
MAKE_MANY_KEYS = f"""
mortised --init --data-dir many --key-file many.key
mortised --data-dir many --key-file many.key --socket socket --metrics off &
trap 'kill $!; wait' EXIT
export MORTISE_ADDRESS=unix:socket
printf '[[key]]\\nname = "k/%s"\\nalgorithm = "aes128-gcm"\\n' $(seq {KEYS}) > keys.toml
mortise apply keys.toml --yes --wait 1m > /dev/null
"""

USE_MANY_KEYS = f"""
systemctl stop mortised
cp many.key /etc/mortise/root.key
cp many/* /var/lib/mortise
systemctl start mortised
mortise key create device ecdsa-p256
echo 'pump 7' | mortise encrypt k/{KEYS} --out reading.enc
mortise key rotate k/1
mortise key disable k/1 1
mortise key public device > device.pem
systemctl stop mortised
cp -a /var/lib/mortise old-store
systemctl start mortised
"""

# The application has the old client, and goes on with it.
UPGRADE_IN_USE = """
install /usr/bin/mortise /opt/mortise
keep_signing() {
  until [ -e upgraded ]; do
    echo hi | runuser -u app -- /opt/mortise sign device --wait 10m > in-use.sig
    openssl dgst -sha256 -verify device.pem -signature in-use.sig <(echo hi) >> verdicts
    sleep 2
  done
}
keep_signing &
eventually test -s verdicts
apt-get install --yes --option Dpkg::Options::=--force-confold ./mortise_*.deb
signed=$(wc -l < verdicts)
eventually sh -c "test \\$(wc -l < verdicts) -gt $signed"
touch upgraded
wait $!
"""

# Freezes the daemon inside a transaction of the migration, and lets its half-done writes reach the
# disk. The header's bytes 60 to 63 hold the format.
FREEZE_MIGRATION = """
set +x
store=/var/lib/mortise/mortise.db
for attempt in $(seq 10); do
  systemctl stop mortised
  rm -r /var/lib/mortise
  cp -a old-store /var/lib/mortise
  sync
  systemctl start --no-block mortised
  eventually pgrep --exact mortised > /dev/null
  daemon=$(pgrep --exact mortised)
  end=$((SECONDS + 120))
  until [[ -s $store-journal ]] || ((SECONDS > end)); do :; done
  kill -STOP "$daemon"
  if [[ -s $store-journal ]] && (($(od -An -tu1 -j63 -N1 $store) == 1)); then
    sync
    echo frozen
    sleep infinity
  fi
  kill -CONT "$daemon"
done
"""


@pytest.fixture(scope="module", autouse=True)
def released(box, tmp_path_factory):
    (package,) = ROOT.glob(f"build/released-packages/*/mortise_*_{box.architecture}.deb")
    box.install(package)
    folder = tmp_path_factory.mktemp("old")
    environment = {"PATH": f"{package.parent}/build/release/bin:/usr/bin"}
    subprocess.run(["bash", "-ec", MAKE_MANY_KEYS], cwd=folder, env=environment, check=True)
    box.copy(folder / "many", folder / "many.key")
    box.run(USE_MANY_KEYS)


def check_store(box):
    box.run("eventually sh -c 'mortise status --json | grep -q \"format.: *2\"'")
    assert json.loads(box.run("mortise status --json"))["keys"] == str(KEYS + 1)
    box.run(f"""
        mortise key public device | cmp - device.pem
        test "$(mortise decrypt k/{KEYS} reading.enc)" = 'pump 7'
        fails 6 mortise encrypt k/1 --version 1 < reading.enc
        app_signs 'after the upgrade'
        mortise key rotate k/2
        systemctl reload mortised
        mortise audit verify
        systemctl stop mortised
        mortised --config {CONFIG} --check
        systemctl start mortised
    """)


def test_an_application_signs_throughout_the_upgrade(box):
    box.run("rm mortise_*.deb")
    box.copy(box.deb)
    box.run(UPGRADE_IN_USE)
    check_store(box)
    assert "token=Mortise" in box.run("p11tool --list-token-urls")


def test_a_cut_during_the_migration_loses_nothing(box):
    with box.until_power_cut(FREEZE_MIGRATION) as lines:
        assert next(lines, "never caught in a transaction") == "frozen"
    box.boot()
    check_store(box)
