"""The engine for finite grids, beside the probe, Golly and lifelib, and under other rules."""

import time
from collections.abc import Iterator
from functools import partial
from statistics import median

from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Box, Topology
from lifecore.life.engines.finite.engine import FiniteEngine
from lifecore.life.kernel.stepper import step
from lifecore.life.kernel.sweep import native_lanes
from lifecore.life.rules.rule import LIFE, life_like
from lifecore.life.seeding.soup import soup
from tests.benchmarks.table import Row
from tests.support import peers

ROUNDS, SLOW_PEER_ROUNDS = 15, 5
RULES = {
    "HighLife": life_like({3, 6}, {2, 3}),
    "Day & Night": life_like({3, 6, 7, 8}, {3, 4, 6, 7, 8}),
}


def rows() -> Iterator[Row]:
    yield from probe_rows()
    yield from rule_rows()
    yield wide_row()
    yield from peer_rows()
    yield all_cores_row()


def probe_rows():
    # No run is long enough for the engine to notice a settled grid and skip ahead.
    for side, generations in ((1024, 8000), (4096, 1024), (16384, 128)):
        bounded, torus, probe = in_turns(
            partial(our_rate, soup_board(side), generations),
            partial(our_rate, soup_board(side, wraps=True), generations),
            partial(peers.probe, side, generations),
        )
        for name, ours in (("bounded", bounded), ("torus", torus)):
            work = f"one core, {name} {side}² soup"
            yield Row(work, "the probe", ours, probe, "Gcell/s", at_least=1)


def rule_rows():
    boards = [soup_board(4096, rule) for rule in (LIFE, *RULES.values())]
    life, *others = in_turns(
        *(partial(our_rate, board, 1024, clock=time.process_time) for board in boards)
    )
    for name, ours in zip(RULES, others, strict=True):
        yield Row(f"one core, 4096² {name}", "our B3/S23", ours, life, "Gcell/s", at_least=0.8)


def wide_row(generations=128):
    boards = soup_board(65536, height=4096), soup_board(16384)
    wide, square = in_turns(
        *(partial(our_rate, board, generations, clock=time.process_time) for board in boards)
    )
    return Row("one core, rows 65,536 wide", "16,384 wide", wide, square, "Gcell/s", at_least=0.95)


def peer_rows(side=4096, generations=1024):
    """The peers get the plane, where they are fastest; a wide dead margin gives us its answer."""
    board = soup_board(side)
    margin = side + 2 * generations
    answer = step(board.cells.window(Box.centred(margin, margin)), LIFE, generations)
    target = 40 if native_lanes() == 8 else 8

    def their_rate(name, peer):
        run = peer(Board(board.cells, LIFE, PLANE), generations)
        assert not run or peers.same_shape(answer, run.cells), f"{name} disagrees"
        return run and peers.rate(side, generations, run.seconds)

    for name, peer in (("bgolly QuickLife", peers.bgolly), ("python-lifelib", peers.lifelib)):
        ours, theirs = in_turns(
            partial(our_rate, board, generations, clock=time.process_time),
            partial(their_rate, name, peer),
            count=SLOW_PEER_ROUNDS,
        )
        work = f"one core, {side}² soup, {generations} generations"
        yield Row(work, name, ours, theirs, "Gcell/s", at_least=target)


def all_cores_row(side=16384, generations=256):
    cores = peers.usable_cores()
    ours, theirs = in_turns(
        partial(our_rate, soup_board(side), generations, cores),
        partial(peers.probes, cores, side, generations),
    )
    work = f"{cores} threads, {side}² soup"
    return Row(work, f"{cores} probes, summed", ours, theirs, "Gcell/s", at_least=0.9)


def soup_board(side, rule=LIFE, wraps=False, height=None, density=0.35):
    topology = Topology(side, height or side, wraps)
    return Board(soup(topology.box, density, 1), rule, topology)


def our_rate(board, generations, threads=1, clock=time.perf_counter):
    engine = FiniteEngine(board, threads)
    engine.advance(1)  # Like the probe, start with the code loaded and both grids in memory.
    started = clock()
    engine.advance(generations)
    return board.topology.box.area * generations / (clock() - started) / 1e9


def in_turns(*measurements, count=ROUNDS):
    """The median of each, taken in turns so that a busy moment falls on all alike.

    A peer that is not installed gives None.
    """
    rounds = [[measure() for measure in measurements] for _ in range(count)]
    return [results[0] and median(results) for results in zip(*rounds, strict=True)]
