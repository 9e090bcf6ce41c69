"""The npm package, installed in a project outside the checkout and run by Node."""

import json
import shutil

import pytest

from harness import programs, sdk


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm")
    (folder / "package.json").write_text('{"type": "module"}')
    archive = sdk.call("npm", "pack", "--silent", sdk.browser_package(), cwd=folder).strip()
    sdk.call("npm", "install", "--offline", "--no-audit", f"./{archive}", cwd=folder)
    shutil.copy(programs.ROOT / "tests/browser/drive.mjs", folder)
    return folder


@pytest.fixture
def drive(project):
    """For each login: its token, U, UT, Z, V and session key, or the message that refused it."""
    return lambda *logins: json.loads(
        sdk.call("node", "drive.mjs", cwd=project, stdin=json.dumps(logins))
    )


@pytest.fixture
def issue(client, new_key):
    realm = {"name": new_key("mpin-bls381")}
    return lambda name: client.IssueClientSecret(realm=realm, identity=name).client_secret.hex()


def test_it_is_under_100_kib_unpacked(project):
    files = [file for file in (project / "node_modules/mortise-mpin").rglob("*") if file.is_file()]
    assert "bls381.wasm" in [file.name for file in files]
    assert sum(file.stat().st_size for file in files) < 100 * 1024


def test_the_manual_passes_a_strict_type_check(project):
    misuse = "// @ts-expect-error\nawait mpin.makeToken({ identity, shares: [], pin: 1234 });\n"
    (project / "manual.ts").write_text("".join(sdk.manual("browser.md", "ts")) + misuse)
    flags = ["--strict", "--noEmit", "--skipDefaultLibCheck", "--module", "nodenext"]
    sdk.call(sdk.TOOLS / "tsc", *flags, "manual.ts", cwd=project)


def test_the_same_bytes_as_the_native_client(drive, issue):
    permit, t = issue(b"any point"), issue(b"another")
    logins, expected = [], []
    for name, pin, timestamp, message in [
        (b"ada@example.com", "0", 1, b""),
        ("Zoë <b>".encode(), "0042", 2**31, b"open valve 7"),
        (bytes(range(256)), "9999", 2**32 - 1, bytes(256)),
    ]:
        login = {"identity": name.hex(), "shares": [issue(name)], "pin": pin, "t": t}
        login |= {"permit": {"day": 20000, "shares": [permit]}}
        logins.append(login | {"timestamp": timestamp, "message": message.hex()})
        words = [name.hex(), *login["shares"], pin, 20000, permit, timestamp, message.hex(), t]
        expected.append(programs.run("../tests/mpin_transcript", *words).stdout.decode().split())
    assert drive(*logins) == expected


def test_the_same_bytes_as_apache_milagro(drive, vectors):
    def draw(scalar):  # The 255-bit order takes the top bits of 32 bytes.
        return (int(scalar, 16) << 1).to_bytes(32).hex()

    logins, expected = [], []
    for case in vectors("amcl/mpin-bls381.json")["cases"]:
        full = case.get("full", {})
        login = {"identity": case["id"], "shares": case["client_secret_shares"], "t": full.get("T")}
        login |= {"pin": str(case["pin"]), "typed": str(case["pin_entered"])}
        login |= {"random": [draw(case["x"]), draw(full.get("z", "0"))]}
        if case["day"]:
            login["permit"] = {"day": case["day"], "shares": case["permit_shares"]}
        answer = ["y"] if case["flow"] == "three-pass" else ["timestamp", "message"]
        logins.append(login | {field: case.get(field) for field in answer})
        sent = [case["token"], case["U"], case.get("UT", ""), full.get("Z", ""), case["V"]]
        expected.append([*sent, full.get("key", "")])
    assert len(logins) >= 10
    assert drive(*logins) == expected


def test_bad_input_is_refused_by_name(drive, issue):
    share = issue(b"ada")
    good = {"identity": b"ada".hex(), "shares": [share], "pin": "1234", "timestamp": 1}
    faults = [
        *[({"pin": pin}, "one to four digits") for pin in ("", "12345", "12a4", "-1", "١٢")],
        ({"shares": []}, "one or more shares"),
        ({"shares": [share, share]}, "given twice"),
        ({"shares": [share[:-2]]}, "damaged"),
        ({"shares": [share[:-8] + "00000000"]}, "damaged"),
        ({"shares": ["00" * 300_000]}, "damaged"),
        ({"permit": {"day": 0, "shares": [share]}}, "the day must be"),
        *[({"timestamp": time}, "the timestamp must be") for time in (0, 1.5, 1_800_000_000_000)],
        ({"message": "00" * 257}, "over 256 bytes"),
        ({"y": "00" * 48}, "the challenge is not"),
        ({"y": "01"}, "the challenge is not"),
        ({"t": "04"}, "T is not a point"),
        ({"twice": True}, "this login is over"),
        ({"twice": True, "t": share}, "has answered"),
    ]
    accepted, *refusals = drive(good, *[good | change for change, _ in faults])
    assert isinstance(accepted, list)
    for refusal, (_, advice) in zip(refusals, faults, strict=True):
        assert isinstance(refusal, str) and advice in refusal, advice
