"""The infinite plane: HashLife beside Golly's, and a soup beside the same on a bounded grid."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from statistics import geometric_mean

from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Box, Topology
from lifecore.life.engines.choice import open_engine
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import LIFE
from lifecore.life.seeding.soup import soup
from tests.benchmarks.engines.bench_start import installed
from tests.benchmarks.table import Row
from tests.shared.life.engines.unbounded.worlds import GOLLY_PATTERNS, cases, golly_board
from tests.support.processes import LIFECTL

GOLLY = "bgolly -a HashLife"


def rows():
    yield soup_row(1000, at_most=2)
    yield soup_row(100_000)
    if GOLLY_PATTERNS.is_dir() and shutil.which("bgolly"):
        with tempfile.TemporaryDirectory() as folder:
            yield from hashlife_rows(installed(os.environ, folder))


def soup_row(generations, at_most=None):
    cells = soup(Box.centred(2048, 2048), 0.35, 1)
    plane, bounded = (Board(cells, LIFE, grid) for grid in (PLANE, Topology(2048, 2048)))
    times = [(step(plane, generations)[0], step(bounded, generations)[0]) for _ in range(5)]
    ours, theirs = map(min, zip(*times, strict=True))
    work = f"2048² soup on the plane, {generations:,} generations"
    return Row(work, "a bounded grid", ours, theirs, "s", at_most=at_most)


def hashlife_rows(environment):
    stepping, commands = [], []
    for case in cases("hashlife.tsv"):
        path, generations = GOLLY_PATTERNS / case["path"], int(case["generation"])
        board = golly_board(case["path"])
        ours, whole, theirs = [], [], []
        for stride in golly_strides(generations):
            ours.append(step(board, generations))
            seconds, result = run_ours(path, generations, environment)
            whole.append((seconds, result["population"]))
            theirs.append(run_golly(path, board.generation + generations, stride))
        assert {run[-1] for run in ours + whole + theirs} == {int(case["population"])}, path
        stepping.append((min(ours)[0], min(theirs)[0]))
        commands.append((min(whole)[0], min(run[1] for run in theirs)))
        yield Row(f"{path.name}, stepping", GOLLY, *stepping[-1], "s", at_most=2)
        yield Row(f"{path.name}, the whole command", GOLLY, *commands[-1], "s", at_most=1.4)
    for work, times, at_most in (("stepping", stepping, 1), ("the whole command", commands, 0.75)):
        means = map(geometric_mean, zip(*times, strict=True))
        yield Row(f"HashLife's geometric mean, {work}", GOLLY, *means, "s", at_most=at_most)


def golly_strides(generations):
    """Golly gets the best of three. It goes by the largest power of two that divides a stride."""
    return (
        [generations, generations // 4, generations // 16]
        if generations.bit_count() == 1
        else [generations] * 3
    )


def step(board, generations):
    engine = open_engine(board, Limits())
    started = time.process_time()
    engine.advance(generations)
    return time.process_time() - started, engine.board().cells.population()


def run_ours(path, generations, environment=None):
    """The whole command's time, and its answer."""
    seconds, output = timed(
        LIFECTL, "life", "run", path, "-n", generations, "--json", env=environment
    )
    return seconds, json.loads(output)


def run_golly(path, last, stride, command=GOLLY):
    """Its time stepping, by its own timestamps, its whole time, and the population."""
    memory = Limits().hashlife_bytes >> 20
    seconds, output = timed(*command.split(), "-b", "-M", memory, "-m", last, "-i", stride, path)
    counts = re.findall(r"^(\S+) pop ([\d,]+)$", output, re.M)
    return float(counts[-1][0]) - float(counts[0][0]), seconds, int(counts[-1][1].replace(",", ""))


def timed(*command, env=None):
    started = time.perf_counter()
    done = subprocess.run(
        list(map(str, command)), env=env, capture_output=True, text=True, check=True
    )
    return time.perf_counter() - started, done.stdout
