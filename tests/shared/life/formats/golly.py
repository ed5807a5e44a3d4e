"""Golly as a second opinion, where it is installed."""

import shutil
import subprocess
from pathlib import Path

import pytest

from lifecore.life.formats.read import read_pattern
from lifeservice.rule_files import RuleFiles
from tests.shared.life.formats.loading import LIMITS, load

PATTERNS = Path("/usr/share/golly/Patterns")
RULES = PATTERNS.with_name("Rules")

needs_golly = pytest.mark.skipif(
    not (shutil.which("bgolly") and PATTERNS.is_dir()), reason="Golly is not installed"
)


def through_golly(folder, data, generations, algorithm="HashLife", rules=RULES):
    """The board that Golly saves. Of its formats, only Macrocell keeps the position."""
    saved = _saved(folder, data, generations, algorithm, rules, "out.mc")
    return load(saved, tables=RuleFiles(rules), marks=True).board()


def pattern_from_golly(folder, data, generations, algorithm, rules=RULES):
    """The RLE that Golly saves, which any of its algorithms can, but without the position."""
    saved = _saved(folder, data, generations, algorithm, rules, "out.rle")
    return read_pattern(saved, LIMITS, tables=RuleFiles(rules), marks=True)


def _saved(folder, data, generations, algorithm, rules, name):
    (folder / "in").write_bytes(data)
    command = ["bgolly", "-a", algorithm, "-s", f"{rules}/", "-m", str(generations), "-o", name]
    subprocess.run([*command, "in"], cwd=folder, check=True, capture_output=True)
    return (folder / name).read_bytes()
