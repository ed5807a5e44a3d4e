"""Reading and writing large RLEs and Macrocells beside bgolly, and refusing what is too large."""

import gzip
import resource
import shutil
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Box
from lifecore.life.formats.read import read_pattern
from lifecore.life.formats.write import write_board
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import LIFE
from lifecore.life.seeding.setup import GridOptions, specify_world
from lifecore.life.seeding.soup import soup
from tests.benchmarks.table import Row

SIDE = 8192
MACROCELL_SIDE = 8192
ROUNDS = 3
LIMITS = Limits()


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from soup_rows(Path(folder))
    with tempfile.TemporaryDirectory() as folder:
        yield macrocell_row(Path(folder, "soup.mc"))
    yield from oversize_rows()


def soup_rows(folder):
    board = Board(soup(Box(0, 0, SIDE, SIDE), 0.35, 1), LIFE, PLANE)
    ours, theirs = folder / "ours.rle", folder / "theirs.rle"
    timings = {
        "write": lambda: seconds(save, board, ours),
        "read": lambda: seconds(load, ours.read_bytes),
    }
    if shutil.which("bgolly"):
        timings["their read"] = lambda: golly_seconds(ours)
        timings["their copy"] = lambda: golly_seconds("-o", theirs, ours)
    rounds = [{name: timing() for name, timing in timings.items()} for _ in range(ROUNDS)]
    best = {name: min(each[name] for each in rounds) for name in timings}
    for path in folder.iterdir():
        assert load(path.read_bytes).cells.digest() == board.cells.digest(), path.name

    their_read = best.get("their read")
    their_write = their_read and best["their copy"] - their_read
    for work, their_time in (("read", their_read), ("write", their_write)):
        yield Row(
            f"{work} an {SIDE}² soup as RLE", "bgolly", best[work], their_time, "s", at_most=1
        )


def macrocell_row(path):
    board = Board(soup(Box(0, 0, MACROCELL_SIDE, MACROCELL_SIDE), 0.35, 1), LIFE, PLANE)
    save(board, path, "mc")
    assert load(path.read_bytes).cells.digest() == board.cells.digest()
    ours = min(seconds(load, path.read_bytes) for _ in range(ROUNDS))
    theirs = shutil.which("bgolly") and min(
        golly_seconds("-a", "HashLife", "-M", "2000", path) for _ in range(ROUNDS)
    )
    work = f"read a {path.stat().st_size / 1e6:.0f} MB Macrocell"
    return Row(work, "bgolly", ours, theirs, "s", at_most=1)


def oversize_rows():
    inputs = [
        b"x = 1000000000, y = 1000000000\no999999998bo999999999$o!",
        b"x = 1, y = 1\n%do!" % 10**18,
        b"x = 1, y = 1\n%do!" % LIMITS.max_live_cells,
        b"x = 1, y = 1\n" + b"9" * 50_000 + b"o!",
        gzip.compress(b"b" * (1 << 20)) * 10_000,
    ]
    tracemalloc.start()
    slowest = max(seconds(load_or_refuse, data) for data in inputs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    work = "vast header, vast count or gzip bomb: the worst"
    yield Row(work, "the promise", slowest, 5, "s", at_most=1)
    yield Row(work, "the promise", peak / 1e6, 1000, "MB", at_most=1)


def load(read):
    return specify_world(read_pattern(read(), LIMITS), GridOptions(), 0, LIMITS).board()


def load_or_refuse(data):
    with suppress(BadInput):
        load(lambda: data)


def save(board, path, format="rle"):
    with path.open("wb") as file:
        file.writelines(write_board(board, format, LIMITS).chunks)


def seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def golly_seconds(*arguments):
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(["bgolly", "-q", "-q", "-m", "0", *arguments], check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start
