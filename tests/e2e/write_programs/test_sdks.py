"""The Python and Go clients: their own suites, their examples, and projects that use them."""

import re
import sys
import zipfile

import pytest
from cryptography.hazmat.primitives.serialization import load_der_public_key

from harness import pki, sdk
from harness.access import rule
from harness.programs import ROOT

PYTHON, GO = ROOT / "client/python", ROOT / "client/go"
PROMISES = ROOT / "tests/fixtures/names.txt"

# Both print, for each line that they read, its signature or why there is none.
PYTHON_SIGNER = """
import sys
import mortise

try:
    hsm = mortise.Client(mortise.Options(reconnect_timeout=float(sys.argv[1])))
    for line in sys.stdin:
        print(hsm.sign("device", message=line.strip().encode()).signature.hex(), flush=True)
except mortise.Error as error:
    print(error)
"""
GO_SIGNER = """
package main

import ("bufio"; "context"; "fmt"; "os"; "time"; "mortise"; v1 "mortise/mortisev1")

func main() {
    wait, _ := time.ParseDuration(os.Args[1] + "s")
    hsm, err := mortise.New(mortise.Options{ReconnectTimeout: wait})
    for lines := bufio.NewScanner(os.Stdin); err == nil && lines.Scan(); {
        var signed *v1.SignResponse
        input := &v1.SignRequest_Message{Message: lines.Bytes()}
        request := &v1.SignRequest{Key: mortise.Key("device"), Input: input}
        if signed, err = hsm.Sign(context.Background(), request); err == nil {
            fmt.Printf("%x\\n", signed.Signature)
        }
    }
    fmt.Println(err)
}
"""


def install_wheel(folder):
    """By way of the source distribution, which must hold the .proto files."""
    package = sdk.copy_of_checkout(folder, "client/python", "proto") / "client/python"
    sdk.call(sdk.TOOLS / "hatchling", "build", "--target", "sdist", cwd=package)
    alone = ["--no-deps", "--no-build-isolation", "--no-cache-dir"]
    sdk.call(sdk.TOOLS / "pip", "wheel", *alone, *package.glob("dist/*"), cwd=folder)
    (wheel,) = folder.glob("*.whl")
    assert {"mortise/py.typed", "mortise/v1/keys_pb2.pyi"} < set(zipfile.ZipFile(wheel).namelist())
    site = sdk.install_beside_tools(wheel, folder / "site")
    return ["env", f"PYTHONPATH={site}", sdk.TOOLS / "python"]


def install_from_git(folder):
    """Into an empty environment, so that the package must name all that it needs."""
    repository = sdk.copy_of_checkout(folder / "repository", "client/python", "proto")
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "--message=Copy the checkout"]):
        sdk.call(*git, *command, cwd=repository)
    sdk.call(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    python, url = folder / "venv/bin/python", f"git+file://{repository}#subdirectory=client/python"
    sdk.call(sdk.TOOLS / "pip", "--python", python, "install", "--no-compile", url)
    sdk.call(python, "-c", "import mortise.keys", cwd=folder)
    return [python]


@pytest.fixture(scope="module", params=["wheel", "git", "go"])
def signer(request, tmp_path_factory):
    """The command of a project outside the checkout. It takes the seconds to wait for a daemon."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "go":
        return [sdk.go_project(folder, GO_SIGNER)]
    (folder / "sign.py").write_text(PYTHON_SIGNER)
    install = install_wheel if request.param == "wheel" else install_from_git
    return [*install(folder), folder / "sign.py"]


def new_device_key(daemon):
    daemon.client.CreateKey(name="device", algorithm="ed25519")
    return load_der_public_key(daemon.client.GetPublicKey(key="device").der)


def test_an_outside_project_signs_across_restarts(signer, daemon):
    public = new_device_key(daemon)
    with sdk.running(*signer, 60, MORTISE_ADDRESS=daemon.address) as process:
        for end in (None, daemon.stop, daemon.kill):
            if end:
                end()
            print("reading", file=process.stdin, flush=True)
            if end:
                daemon.start()
            public.verify(bytes.fromhex(process.stdout.readline()), b"reading")
    daemon.stop()
    assert "no daemon answers" in sdk.call(*signer, 0.2, stdin="m", MORTISE_ADDRESS=daemon.address)


def test_an_outside_project_signs_over_mutual_tls(signer, new_daemon):
    daemon, ca = new_daemon(pki.TLS_CONFIG + rule("cn:app", ["device"], ["sign"])), pki.Holder("ca")
    pki.install_server_certificate(daemon, ca)
    app = pki.Holder("app", ca)
    files = {"ca.pem": ca.pem, "other.pem": pki.Holder("other").pem}
    for name, pem in {
        "trust": ca.pem,
        "app.pem": app.chain,
        "app.key": app.private_bytes(),
    }.items():
        files[name] = b"\xef\xbb\xbf" + pem.replace(b"\n", b"\r\n")  # As Windows saves them.
    for name, content in files.items():
        (daemon.folder / name).write_bytes(content)
    public = new_device_key(daemon.init().start())

    def sign(wait=60, **changes):
        env = {"SERVER_CA": "trust", "CLIENT_CERT": "app.pem", "CLIENT_KEY": "app.key"}
        env |= {"ADDRESS": daemon.tls_address, **changes}
        env = {f"MORTISE_{name}": value for name, value in env.items()}
        return sdk.call(*signer, wait, cwd=daemon.folder, stdin="m", **env).splitlines()[0]

    public.verify(bytes.fromhex(sign()), b"m")
    assert "connection to 127.0.0.1" in sign(0.2, SERVER_CA="other.pem")
    assert "connection to 127.0.0.1" in sign(0.2, SERVER_NAME="elsewhere")
    assert "app.key holds no CA" in sign(SERVER_CA="app.key")
    assert "not a certificate and its" in sign(CLIENT_KEY="server.key")
    assert "missing.pem" in sign(CLIENT_CERT="missing.pem")


@pytest.fixture(params=["frames", "tls"])
def narrow_daemon(request, new_daemon):
    """The variables for a daemon with so few places that the suites' clients must back off."""
    limits = "[limits]\nstreams = 4\ncalls_per_connection = 100\n"
    if request.param == "frames":
        return {"MORTISE_ADDRESS": new_daemon(limits).init().start().address}
    rights = re.findall(r"^right (\S+)$", PROMISES.read_text(), re.MULTILINE)
    daemon = new_daemon(limits + pki.TLS_CONFIG + rule("cn:app", ["*"], rights))
    ca = pki.Holder("ca")
    pki.install_server_certificate(daemon, ca)
    app = pki.Holder("app", ca)
    (daemon.folder / "ca.pem").write_bytes(ca.pem)
    (daemon.folder / "app.pem").write_bytes(app.chain)
    (daemon.folder / "app.key").write_bytes(app.private_bytes())
    return {
        "MORTISE_ADDRESS": daemon.init().start().tls_address,
        "MORTISE_SERVER_CA": daemon.folder / "ca.pem",
        "MORTISE_CLIENT_CERT": daemon.folder / "app.pem",
        "MORTISE_CLIENT_KEY": daemon.folder / "app.key",
    }


def run_pytest(*files, **env):
    pytest_quietly = ["-m", "pytest", "--quiet", "-p", "no:cacheprovider"]
    output = sdk.python(*pytest_quietly, *files, cwd=PYTHON, **env)
    assert "skipped" not in output


def test_the_python_calls(narrow_daemon):
    run_pytest("tests/test_calls.py", **narrow_daemon)


def test_the_rest_of_the_python_suite(daemon):
    run_pytest("tests", "--ignore=tests/test_calls.py", MORTISE_ADDRESS=daemon.address)


def test_the_python_examples_and_manual(daemon):
    def run(*arguments):
        return sdk.python(*arguments, MORTISE_ADDRESS=daemon.address)

    assert "{'sub': 'gateway-17'}" in run(PYTHON / "examples/certificate_and_token.py")
    assert run(PYTHON / "examples/telemetry.py") == "reading 1999\n"
    printed = run("-c", "".join(sdk.manual("python.md", "python")))
    assert printed.split() == ["NOT_VALID", "64", "KEY_NOT_FOUND", "True", "32"]


def test_the_go_suite(narrow_daemon):
    output = sdk.call("go", "test", "-count=1", "-v", ".", cwd=GO, **narrow_daemon)
    assert "SKIP" not in output


def test_the_go_example_and_manual(daemon, tmp_path):
    output = sdk.call("go", "run", "./examples/https", cwd=GO, MORTISE_ADDRESS=daemon.address)
    assert output == "Hello over TLS.\nSigned 100 readings in one call.\n"
    program = sdk.go_project(tmp_path, sdk.manual("go.md", "go")[0])
    assert sdk.call(program, MORTISE_ADDRESS=daemon.address) == "true\n"


def test_the_generated_go_code_is_current():
    sdk.call("go", "run", "./internal/generate", "-check", cwd=GO)
