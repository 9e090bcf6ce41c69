"""What a release has stored still opens, and the names that programs rely on still exist."""

import re
import shutil
from pathlib import Path

import pytest
from packager.helps import helps

from harness import programs
from harness.shell import shell

FIXTURES = programs.ROOT / "tests/fixtures"

USE_EVERYTHING = """
for made in made/*; do
  key=$(basename "${made%.*}")
  case $made in
    *.sig) mortise verify "$key" message.txt --signature "$made"
           mortise sign "$key" message.txt --out new.sig
           mortise verify "$key" message.txt --signature new.sig ;;
    *) mortise decrypt "$key" "$made" | cmp - message.txt ;;
  esac
done
mortise decrypt master derived.envelope --context sensor-1 | cmp - message.txt
mortise certificate get ecdsa-p256 | openssl x509 -noout -subject | grep fixture
mortise key import-wrapped arrived traveller.wrapped --wrapping-key wrapper
mortise verify-mac arrived message.txt --mac traveller.mac
mortise mpin login ada.token --pin-file pin.txt
[[ $(mortise mpin login eve.token --pin-file pin.txt 2>&1) == *revoked* ]]
if ((FORMAT < 2)); then exit; fi

for key in ml-kem-768 x-wing; do mortise decapsulate $key $key.kem | cmp - $key.secret; done
mortise data get note | cmp - message.txt
[[ $(mortise mac checker message.txt 2>&1) == *forbid* ]]
mortise verify-attestation ed25519.jws --challenge 8f3a61c07be2d945 \\
  --fingerprint "$(<fingerprint.txt)"
{ mortise ca bundle plant-ca; mortise ca crl plant-ca; } > trust.pem
openssl verify -crl_check -CAfile trust.pem kept.crt
[[ $(openssl verify -crl_check -CAfile trust.pem revoked.crt 2>&1) == *"certificate revoked"* ]]
"""


@pytest.fixture(
    params=sorted(int(folder.name.split("-")[1]) for folder in FIXTURES.glob("format-*"))
)
def version(request):
    return request.param


@pytest.fixture
def old(version, tmp_path):
    return Path(shutil.copytree(FIXTURES / f"format-{version}", tmp_path / "old"))


@pytest.fixture
def use(version, old, launchers):
    def run(daemon, script=USE_EVERYTHING):
        path = f"{launchers}:/usr/bin:/bin"
        return shell(script, old, PATH=path, MORTISE_ADDRESS=daemon.address, FORMAT=str(version))

    return run


def test_an_old_store_and_its_audit_log(version, old, new_daemon, use):
    daemon = new_daemon()
    daemon.data_dir, daemon.key_file = old / "data", old / "root.key"
    programs.run("mortised", "--check", *daemon.store_flags)
    use(daemon.start())
    assert "ExportKey" in use(daemon, "mortise audit verify && mortise audit show")
    daemon.client.Seal()
    use(daemon, "mortise unseal --passphrase-file passphrase.txt")
    if version >= 2:
        daemon.client.Seal()
        use(daemon, "for n in 1 3; do mortise unseal --share-file shares/officers-$n.share; done")
        use(daemon, "mortise health")


@pytest.mark.parametrize("kind", ["passphrase", "fleet"])
def test_an_old_backup(old, new_daemon, use, kind):
    secret = {
        "passphrase": ("--passphrase-file", old / "passphrase.txt"),
        "fleet": ("--private-key-file", old / "fleet.key"),
    }[kind]
    fingerprint = ("--fingerprint", (old / "fingerprint.txt").read_text())
    daemon = new_daemon()
    backup = old / f"{kind}.backup"
    programs.run("mortised", "--restore", backup, *secret, *fingerprint, *daemon.store_flags)
    use(daemon.start())


def test_each_key_of_an_old_backup_returns_to_the_upgraded_store(old, new_daemon, use):
    daemon = new_daemon()
    daemon.data_dir, daemon.key_file = old / "data", old / "root.key"
    backup = old / "fleet.backup"
    secret = ("--private-key-file", old / "fleet.key")
    fingerprint = ("--fingerprint", (old / "fingerprint.txt").read_text())
    backup_key = programs.run("mortised", "--extract-backup-key", backup, *secret, *fingerprint)
    client = daemon.start().client
    keys = client.ListKeys().keys
    for key in keys:
        client.DeleteKey(name=key.name)
        client.RestoreKey(name=key.name, data=backup.read_bytes(), backup_key=backup_key.stdout)
    assert client.ListKeys().keys == keys
    use(daemon)


def test_an_old_database(old, postgres, new_daemon, use):
    database = postgres.new_database()
    postgres.sql(database, (old / "postgres.sql").read_text())
    daemon = new_daemon(f'postgres.database = "{database}"')
    daemon.key_file = old / "root.key"
    use(daemon.start())
    daemon.stop()


def words_of_help(program):
    for name, text in helps(programs.command(program)):
        yield name
        yield from (f"{name} {flag}" for flag in re.findall(r"(?m)^  (--[\w-]+)", text))


def in_sources(pattern, *folders):
    files = (f for folder in folders for f in (programs.ROOT / folder).rglob("*.[ch]*"))
    return {name for file in files for name in re.findall(pattern, file.read_text())}


def current_names(daemon):
    shipped = ("mortised", "mortise", "mortise-load", "mortise-renew", "mortise-est")
    names = {name for program in shipped for name in words_of_help(program)}
    settings = in_sources(r'\{"([a-z_.]+)", S::', "server/config")
    metrics = in_sources(r'report\.(?:Gauge|Counter|Seconds|Histogram)\(\s*"(\w+)"', "server")
    metrics |= in_sources(r'Metric\{\s*"mortise_(\w+)"', "client/enrol")
    reasons = in_sources(r'Reason k\w+\{\s*[\w:]+,\s*"(\w+)"', "server", "keystore")
    (listed,) = in_sources(r"(?s)kRightNames = \{(.*?)\}", "keystore")
    return names.union(
        (f"setting {name}" for name in settings),
        (f"metric mortise_{name}" for name in metrics),
        (f"reason {name}" for name in reasons),
        (f"right {name}" for name in re.findall(r'"(.*?)"', listed)),
        (f"algorithm {row.name}" for row in daemon.client.ListAlgorithms().algorithms),
    )


def test_no_name_goes_and_every_new_one_is_recorded(shared_daemon):
    promised = set((FIXTURES / "names.txt").read_text().splitlines())
    current = current_names(shared_daemon)
    assert sorted(promised - current) == [], "these are promised for good"
    assert sorted(current - promised) == [], "add these to tests/fixtures/names.txt"


def test_every_setting_metric_right_and_reason_is_in_the_manual():
    manual = "".join(page.read_text() for page in (programs.ROOT / "docs").glob("*.md"))
    lines = (line.split(" ", 1) for line in (FIXTURES / "names.txt").read_text().splitlines())
    kinds = ("setting", "metric", "right", "reason")
    assert [line for line in lines if line[0] in kinds and f"`{line[1]}`" not in manual] == []
