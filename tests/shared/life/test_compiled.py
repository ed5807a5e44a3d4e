import os
import shutil
import subprocess
import sys
import time
from typing import NamedTuple

import numpy as np
import pytest

from lifecore.life.compiled import MachineCode, compiled, disk, inlined
from lifecore.life.compiled.keys import reachable_hash
from lifecore.life.rules.rule import life_like
from lifectl.life.compiling import Stopwatch

CALLER = """
import sys
from sums import offsets
from sums.callee import FACTOR, twice
from lifecore.life.compiled import compiled

@compiled
def double(number):
    return twice(number) * FACTOR + offsets.OFFSET

def main():
    print(double(eval(sys.argv[1])), "compiled" if "numba" in sys.modules else "loaded")
"""
CALLEE = """
from lifecore.life.compiled import inlined

FACTOR = 1

@inlined
def twice(number):
    return 2 * number
"""


@pytest.fixture
def sums(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sums").mkdir()
    (tmp_path / "sums/caller.py").write_text(CALLER)
    (tmp_path / "sums/callee.py").write_text(CALLEE)
    (tmp_path / "sums/offsets.py").write_text("OFFSET = 0\n")
    return tmp_path / "sums"


def run(*arguments):
    """Start processes together, each with an argument, and return what they print."""
    command = [sys.executable, "-B", "-c", "from sums.caller import main; main()"]
    processes = [
        subprocess.Popen([*command, argument], stdout=subprocess.PIPE, text=True)
        for argument in arguments
    ]
    return [process.communicate()[0].strip() for process in processes]


def key_in(folder):
    """Return the key of `double` as that folder has it."""
    sys.path.insert(0, str(folder))
    try:
        return reachable_hash(__import__("sums.caller").caller.double.__wrapped__)
    finally:
        sys.path.pop(0)
        for name in [name for name in sys.modules if name.partition(".")[0] == "sums"]:
            del sys.modules[name]


def test_code_from_rival_processes_is_loaded_without_numba_but_not_for_another_cpu(
    sums, monkeypatch
):
    assert [line.split()[0] for line in run("4", "4", "0.25")] == ["8", "8", "0.5"]
    assert run("4", "0.25") == ["8 loaded", "0.5 loaded"]
    assert len(list(sums.parent.glob("cache/lifectl/*"))) == 2
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    assert run("4") == ["8 compiled"]


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("caller.py", "+ offsets", "- offsets"),
        ("callee.py", "2 * number", "3 * number"),
        ("callee.py", "2 * number", "2.0 * number"),
        ("callee.py", "FACTOR = 1", "FACTOR = 2"),
        ("offsets.py", "0", "1"),
    ],
)
def test_the_key_changes_with_all_that_a_function_reaches(sums, file, old, new):
    before = key_in(sums.parent)
    (sums / file).write_text((sums / file).read_text().replace(old, new))
    assert key_in(sums.parent) != before


def test_the_key_is_the_same_in_another_folder_and_beside_other_code(sums):
    shutil.copytree(sums, copy := sums.parent / "elsewhere/sums")
    (copy / "callee.py").write_text("# A comment\nUNUSED = 1\n" + CALLEE)
    assert key_in(copy.parent) == key_in(sums.parent)


@pytest.mark.parametrize(
    "line", ["from sums.more.late import GATES", "from sums.more import late; late.GATES"]
)
def test_the_key_follows_methods_and_modules_imported_inside_a_function(sums, line):
    (sums / "callee.py").write_text(
        f"FACTOR = 1\nclass Writer:\n    def write(self): {line}\ndef twice(): Writer().write()\n"
    )
    (sums / "more").mkdir()
    (sums / "more/late.py").write_text("GATES = 1\n")
    before = key_in(sums.parent)
    (sums / "more/late.py").write_text("GATES = 22\n")
    assert key_in(sums.parent) != before


def test_the_key_tells_apart_designs_whose_reprs_are_equal():
    one, other = life_like({3}, {2}), life_like({3}, {4})
    assert repr(one) == repr(other)
    assert reachable_hash(write_nothing, one) != reachable_hash(write_nothing, other)


def test_no_module_but_the_compiler_imports_numba_or_llvm():
    program = """
import importlib, pkgutil, sys, lifecore
for module in pkgutil.walk_packages(lifecore.__path__, "lifecore."):
    if module.name != "lifecore.life.compiled.compiler":
        importlib.import_module(module.name)
        assert not {"numba", "llvmlite"} & sys.modules.keys(), module.name
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("words", ["glider -n 4", "glider -n 1e9", "--size 64x64 -n 9"])
def test_a_second_run_neither_imports_numba_nor_says_that_it_compiles(words):
    command = [sys.executable, "-X", "importtime", "-m", "lifectl", "life", "run", *words.split()]
    for _ in range(2):
        said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "llvmlite" in said and "numba" not in said and "Compiling" not in said


class Written:
    """Stands for a design, and counts how often its code is written."""

    def __init__(self):
        self.count = 0

    def __repr__(self):
        return "Written()"

    def load(self):
        assert MachineCode(write_nothing, 0, self).address
        return self.count


def write_nothing(builder, arguments, written):
    written.count += 1


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:100], lambda data: data[:-9] + b"\xcc" + data[-8:]],
)
def test_a_damaged_file_is_compiled_again_and_replaced(sums, damage):
    written = Written()
    assert (written.load(), written.load()) == (1, 1)
    (file,) = sums.parent.glob("cache/lifectl/*")
    file.write_bytes(damage(file.read_bytes()))
    assert (written.load(), written.load()) == (2, 2)


def test_code_still_runs_when_the_cache_cannot_be_written(sums):
    (sums.parent / "cache").write_text("not a folder")
    written = Written()
    assert (written.load(), written.load()) == (1, 2)


def test_code_still_runs_for_a_user_with_no_home_folder(sums, monkeypatch):
    for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    written = Written()
    assert (written.load(), written.load()) == (1, 2)


def test_a_file_under_another_key_or_from_another_user_is_not_used(sums, monkeypatch):
    disk.write("one", b"code")
    shutil.copy(sums.parent / "cache/lifectl/one.code", sums.parent / "cache/lifectl/two.code")
    assert (disk.read("one"), disk.read("two")) == (b"code", None)
    if os.getuid() == 0:
        os.chown(sums.parent / "cache/lifectl/one.code", 54321, -1)
    else:
        monkeypatch.setattr(os, "getuid", lambda: 54321)
    assert disk.read("one") is None


def test_the_cache_does_not_grow_without_end(sums, monkeypatch):
    monkeypatch.setattr(disk, "_MOST_FILES", 8)
    for key in range(20):
        disk.write(str(key), b"code")
    assert 6 <= len(list(sums.parent.glob("cache/lifectl/*"))) <= 8


class Piece(NamedTuple):
    grid: np.ndarray
    place: tuple[int, int]


@inlined
def cell(piece):
    return piece.grid[piece.place]


@compiled
def echo(piece, number, flag, large, small, share):
    piece.grid[0, 0] = len(piece.grid)
    return cell(piece), number, not flag, large, small, share * 2


@pytest.mark.parametrize("view", [np.s_[:], np.s_[::-1, 1::2]])
def test_numbers_arrays_and_tuples_pass_in_and_out(view):
    grid = np.arange(24, dtype=np.int16).reshape(4, 6)[view]
    returned = echo(Piece(grid, (1, 2)), -(2**63), True, np.uint64(2**64 - 1), np.int8(-3), 0.25)
    assert returned == (grid[1, 2], -(2**63), False, 2**64 - 1, -3, 0.5)
    assert grid[0, 0] == 4


def test_other_arguments_are_refused():
    with pytest.raises(TypeError, match="numbers, arrays and tuples"):
        echo([1])


def test_code_that_needs_numba_to_run_is_refused():
    with pytest.raises(TypeError, match="cannot run without Numba"):
        compiled(lambda number: print(number))(1)


def test_an_exception_in_compiled_code_is_not_lost():
    def checked(number):
        if number < 0:
            raise ValueError

    assert compiled(checked)(1) is None
    with pytest.raises(RuntimeError):
        compiled(checked)(-1)


class Slow(Written):
    now = 0

    def wait(self):
        self.now += 100


def test_time_in_the_compiler_is_not_counted(sums, monkeypatch):
    clock, stopwatch = Slow(), Stopwatch()
    monkeypatch.setattr(time, "perf_counter", lambda: clock.now)
    with stopwatch:
        clock.now += 1
        MachineCode(lambda builder, arguments, clock: clock.wait(), 0, clock)
        clock.now += 2
    assert (clock.now, stopwatch.seconds) == (103, 3)
