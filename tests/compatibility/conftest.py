"""Release 1.0.0, taken from this repository's history and run with today's dependencies."""

import compileall
import subprocess
import sys
from pathlib import Path

import pytest

from lifeservice.local.service import LocalService
from tests.support.processes import Lifectl

RELEASE = "a033b4e"
PACKAGE_ROOTS = ("cli", "services", "shared")


@pytest.fixture(scope="session")
def release_path(tmp_path_factory):
    """The PYTHONPATH that turns `lifectl` into the release. It compiles its kernels once here."""
    git = ["git", "-C", Path(__file__).parents[2]]
    if subprocess.run([*git, "cat-file", "-e", RELEASE], capture_output=True).returncode:
        pytest.skip(f"commit {RELEASE} is not in this checkout")
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.check_output([*git, "archive", RELEASE, *PACKAGE_ROOTS])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    compileall.compile_dir(folder, quiet=1)  # Else each command may compile its modules again.
    return ":".join(str(folder / root) for root in PACKAGE_ROOTS)


@pytest.fixture
def lifectl_in(tmp_path, release_path):
    """Return a function that gives either release's command, on the home with a given name."""
    homes = set()

    def lifectl_in(name, *, old):
        homes.add(home := tmp_path / name)
        lifectl = Lifectl(home, **{"PYTHONPATH": release_path} if old else {})
        lifectl.env["PATH"] = f"{Path(sys.executable).parent}:{lifectl.env['PATH']}"
        return lifectl

    assert "1.0.0" in lifectl_in("unused", old=True)("--version").stdout
    yield lifectl_in
    for home in homes:
        LocalService(home).stop()
