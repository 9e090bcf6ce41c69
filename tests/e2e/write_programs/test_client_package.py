"""The C++ client library, installed, and used by the manual's project outside the checkout."""

import re

from harness import programs
from harness.pkcs11 import needs_native_module, run_host


@needs_native_module
def test_a_project_finds_the_package_and_signs(daemon):
    manual = (programs.ROOT / "docs/client-library.md").read_text()
    for language, file in (("cmake", "CMakeLists.txt"), ("cpp", "example.cc")):
        (daemon.folder / file).write_text(re.search(f"```{language}\n(.*?)```", manual, re.S)[1])

    staged, prefix = daemon.folder / "staged", daemon.folder / "moved"
    for part in ("core", "client"):
        run_host(
            daemon,
            "cmake",
            "--install",
            programs.BIN.parent,
            "--component",
            part,
            "--prefix",
            staged,
        )
    staged.rename(prefix)
    assert not any(str(programs.ROOT) in file.read_text() for file in prefix.rglob("*.cmake"))
    run_host(daemon, "cmake", "-GNinja", "-B", "build", f"-DMortise_ROOT={prefix}")
    run_host(daemon, "cmake", "--build", "build")
    assert run_host(daemon, "build/example").split() == ["1", "0", "64", "OK", "NOT_FOUND"]
