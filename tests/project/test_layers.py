"""tools/layers passes on the project, and fails on each kind of planted fault."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def check(root):
    return subprocess.run([ROOT / "tools/layers", root], capture_output=True, text=True)


def test_the_project_keeps_its_layers():
    result = check(ROOT)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("file", "header", "complaint"),
    [
        ("keystore/records/a.cc", "keystore/keyring/keyring.h", "is not below keystore/records"),
        ("keystore/services/mpin/a.h", "keystore/services/keys/a.h", "is not below"),
        ("server/dispatch/a.cc", "server/transport/listener.h", "is not below server/dispatch"),
        ("server/transport/a.cc", "server/transport/grpc/a.h", "is not below server/transport"),
        ("server/dispatch/a.cc", "grpcpp/grpcpp.h", "only gRPC's own transport"),
        ("keystore/algorithms/a.h", "mortise/v1/keys.pb.h", "not protobuf"),
        ("client/cli/a.cc", "keystore/base/status.h", "client/ may not use keystore/"),
        ("core/hash/a.h", "vector", "freestanding"),
        ("server/loose.h", "vector", "in none of the layers"),
        ("keystore/new/a.h", "vector", "in none of the layers"),
    ],
)
def test_a_planted_fault_is_named(tmp_path, file, header, complaint):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(f'#include "{header}"\n')
    result = check(tmp_path)
    assert result.returncode == 1
    assert result.stderr.startswith(file)
    assert complaint in result.stderr
