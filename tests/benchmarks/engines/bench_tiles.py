"""Soups on the plane: far apart, and old."""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Box
from lifecore.life.engines.choice import open_engine
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import LIFE
from lifecore.life.seeding.soup import soup
from tests.benchmarks.table import Row
from tests.shared.life.grids import tree_from_points

LIFECTL = (sys.executable, "-m", "lifectl", "life", "run")


def rows():
    yield from (two_soups_row(generations) for generations in (1000, 10_000))
    yield old_soup_row(4096, 30_000)


def step(cells, generations):
    """The time takes in loading the cells and getting them back."""
    started = time.process_time()
    engine = open_engine(Board(cells, LIFE, PLANE), Limits())
    engine.advance(generations)
    cells = engine.board().cells
    return time.process_time() - started, cells.population()


def two_soups_row(generations):
    box = Box.centred(1024, 1024)
    one, other = soup(box, 0.35, 1), soup(box.moved(10**6), 0.35, 2)
    points = [
        np.argwhere(each.to_array()) + np.array([box.top, each.box.left]) for each in (one, other)
    ]
    both = tree_from_points(*np.concatenate(points).T[::-1])
    runs = [[step(cells, generations) for cells in (both, one, other)] for _ in range(7)]
    (together, population), *apart = map(min, zip(*runs, strict=True))
    assert population == sum(count for _, count in apart)
    work = f"two 1024² soups a million cells apart, {generations:,} generations"
    return Row(work, "one of them", together, (apart[0][0] + apart[1][0]) / 2, "s", at_most=2.5)


def old_soup_row(side, generations):
    cells, theirs = soup(Box.centred(side, side), 0.35, 1), None
    ours, population = min(step(cells, generations) for _ in range(2))
    if shutil.which("bgolly"):
        with tempfile.TemporaryDirectory() as folder:
            path, size = Path(folder) / "soup.rle", f"{side}x{side}"
            options = "--random", 0.35, "--size", size, "--topology", "plane", "--seed", 1
            run(*LIFECTL, *options, "-n", 0, "-o", path)
            output = run("bgolly", "-a", "QuickLife", "-b", "-m", generations, "-i", 10_000, path)
        counts = re.findall(r"^(\S+) pop ([\d,]+)$", output.stdout, re.M)
        assert int(counts[-1][1].replace(",", "")) == population
        theirs = float(counts[-1][0]) - float(counts[0][0])
    work = f"a {side}² soup on the plane, to generation {generations:,}"
    return Row(work, "bgolly QuickLife", ours, theirs, "s", at_most=0.2)


def run(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
