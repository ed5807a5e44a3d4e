import subprocess
import sys

import pytest

from lifecore.life.compiled import compiled

CALLER = """
import sys
from sums import offsets
from sums.callee import twice
from lifecore.life.compiled import compiled

@compiled
def double(number):
    return twice(number) + offsets.OFFSET

print(double(eval(sys.argv[1])), len(double.stats.cache_hits))
"""
CALLEE = """
from lifecore.life.compiled import compiled

@compiled
def twice(number):
    return {} * number
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Start processes together, each with an argument; give each one's answer and cache hits."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sums").mkdir()
    (tmp_path / "sums/caller.py").write_text(CALLER)
    (tmp_path / "sums/callee.py").write_text(CALLEE.format(2))
    (tmp_path / "sums/offsets.py").write_text("OFFSET = 0\n")

    def run(*arguments):
        commands = [
            [sys.executable, "-c", "import sums.caller", argument] for argument in arguments
        ]
        processes = [subprocess.Popen(c, stdout=subprocess.PIPE, text=True) for c in commands]
        return [process.communicate()[0].strip() for process in processes]

    return run


def test_code_compiled_by_rival_processes_is_kept_until_a_function_it_calls_changes(run, tmp_path):
    assert run("4", "0.25") == ["8 0", "0.5 0"]
    assert run("4") == ["8 1"]
    (tmp_path / "sums/callee.py").write_text(CALLEE.format(3))
    assert run("4") == ["12 0"]


def test_code_is_compiled_again_when_a_module_that_it_imports_whole_changes(run, tmp_path):
    assert run("4") == ["8 0"]
    (tmp_path / "sums/offsets.py").write_text("OFFSET = 1\n")
    assert run("4") == ["9 0"]


def test_a_cache_file_cut_short_is_compiled_again(tmp_path, monkeypatch):
    def double(number):
        return 2 * number

    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    compiled(double)(1)
    (file,) = tmp_path.rglob("*.nbc")
    file.write_bytes(file.read_bytes()[:100])
    mended, loaded = compiled(double), compiled(double)
    assert (mended(4), len(mended.stats.cache_hits)) == (8, 0)
    assert (loaded(4), len(loaded.stats.cache_hits)) == (8, 1)
