"""Golly as a second opinion, where it is installed."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.shared.life.formats.loading import load

PATTERNS = Path("/usr/share/golly/Patterns")

needs_golly = pytest.mark.skipif(
    not (shutil.which("bgolly") and PATTERNS.is_dir()), reason="Golly is not installed"
)


def through_golly(folder, data, generations):
    """The board that Golly saves. Of its formats, only Macrocell keeps the position."""
    (folder / "in").write_bytes(data)
    command = ["bgolly", "-a", "HashLife", "-m", str(generations), "-o", "out.mc", "in"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return load((folder / "out.mc").read_bytes()).board()
