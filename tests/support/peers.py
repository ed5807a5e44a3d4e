"""Other ways to step Life, timed in the same run as ours. Rates are in Gcell/s."""

import importlib.util
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from lifecore.life.board import Board
from lifecore.life.cells.protocol import Cells
from lifecore.life.formats.read import read_pattern
from lifecore.life.formats.write import write_board
from lifecore.life.limits import Limits
from tests.benchmarks.engines import kernel_probe

LIMITS = Limits()


@dataclass(frozen=True)
class Run:
    """A peer's answer, and the CPU time it spent stepping, without reading or writing files."""

    cells: Cells
    seconds: float


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def rate(side: int, generations: int, seconds: float) -> float:
    return side * side * generations / seconds / 1e9


def probe(side: int, generations: int) -> float:
    """The probe on one core, by the wall clock. The side is a multiple of 512."""
    return probes(1, side, generations)


def probes(count: int, side: int, generations: int) -> float:
    """The summed rate of that many probes running at once, each on a grid of its own."""
    kernel_probe.measure(512, 8, 2, check=True)  # Compiles it, the first time.
    with ThreadPoolExecutor(count) as pool:
        return sum(pool.map(lambda _: kernel_probe.measure(side, side, generations), range(count)))


def bgolly(board: Board, generations: int, algorithm: str = "QuickLife") -> Run | None:
    """None if Golly is not installed. It does not save positions: only the cells' shape counts."""
    if not shutil.which("bgolly"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        start, end = _saved(board, folder), Path(folder, "end.rle")
        command = ["bgolly", "-q", "-q", "-a", algorithm, "-i", str(generations), "-m"]
        reading = _cpu_seconds([*command, "0", start])
        stepping = _cpu_seconds([*command, str(generations), start]) - reading
        _cpu_seconds([*command, str(generations), "-o", end, start])
        return Run(read_pattern(end.read_bytes(), LIMITS).cells, stepping)


def lifelib(board: Board, generations: int) -> Run | None:
    """B3/S23 on the plane. None without python-lifelib, which needs g++ on its first run."""
    if not importlib.util.find_spec("lifelib"):
        return None
    with redirect_stdout(sys.stderr):
        tree = importlib.import_module("lifelib").load_rules("b3s23").lifetree(4000, n_layers=1)
    with tempfile.TemporaryDirectory() as folder:
        pattern, end = tree.load(str(_saved(board, folder))), Path(folder, "end.rle")
        started = time.process_time()
        pattern = pattern.advance(generations)
        seconds = time.process_time() - started
        pattern.write_rle(str(end))
        return Run(read_pattern(end.read_bytes(), LIMITS).cells, seconds)


def same_shape(ours: Cells, theirs: Cells) -> bool:
    """Whether the cells are the same, wherever they lie."""
    first, second = (cells.window(cells.bounds()).words for cells in (ours, theirs))
    return first.shape == second.shape and bool((first == second).all())


def _saved(board, folder):
    path = Path(folder, "start.rle")
    path.write_bytes(b"".join(write_board(board, "rle", LIMITS).chunks))
    return path


def _cpu_seconds(command):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
