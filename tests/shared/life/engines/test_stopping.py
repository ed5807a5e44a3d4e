"""Engines call `check_stop` between bounded pieces of work. Checks are counted, never timed."""

import itertools
import threading
from contextlib import suppress

import pytest

from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import PLANE, Box, Topology
from lifecore.life.engines import pieces
from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.hashlife import node_table, statistics
from lifecore.life.engines.hashlife.plane import HashLife
from lifecore.life.engines.unbounded.engine import Method, UnboundedEngine
from lifecore.life.kernel import wavefront
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import LIFE
from tests.shared.life.engines.unbounded.worlds import plainly, soup_board, summary
from tests.shared.life.formats.loading import load
from tests.shared.life.grids import rule


class Stopped(Exception):
    pass


def stop_after(checks):
    counter = itertools.count()

    def check_stop():
        assert threading.current_thread() is threading.main_thread()
        if next(counter) == checks:
            raise Stopped

    return check_stop


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "_SIDE", 128)
    monkeypatch.setattr(node_table, "_SLOTS_BETWEEN_CHECKS", 500)
    monkeypatch.setattr(statistics, "_RECORDS_BETWEEN_CHECKS", 7)


@pytest.mark.parametrize("call", ["advance", "seek_cycle"])
@pytest.mark.parametrize("topology", [PLANE, Topology(0, 64), Topology(64, 64, wraps=True)])
def test_a_check_that_raises_abandons_the_call(topology, call):
    engine = open_engine(soup_board(64, topology=topology), Limits(), 2, stop_after(0))
    with pytest.raises(Stopped):
        getattr(engine, call)(10**9)


@pytest.mark.parametrize("topology", [PLANE, Topology(0, 300, wraps=True)])
def test_hashlife_is_stopped_in_the_middle_of_one_long_step(topology):
    board = soup_board(50, rule("2", ""), topology)
    engine = UnboundedEngine(board, Limits(), 1, stop_after(12))
    with pytest.raises(Stopped):
        engine.step(Method.HASHLIFE, 10**9)
    assert summary(engine.board().cells) == summary(board.cells)


def test_a_pattern_that_explodes_after_a_long_calm_is_stopped():
    cells = load("o$bo1000000bo$bo999999bo$o1000000bo$1000002bo!").origin
    engine = open_engine(Board(cells, rule("2", ""), PLANE), Limits(), 1, stop_after(50))
    with pytest.raises(Stopped):
        engine.advance(10**9)
    assert engine.generation > 100_000


@pytest.mark.parametrize("threads", [1, 2])
def test_a_large_grid_is_stopped_within_one_pass(monkeypatch, threads):
    monkeypatch.setattr(wavefront, "_TILE_ROWS", 64)
    board = soup_board(2048, topology=Topology(2048, 2048))
    engine = open_engine(board, Limits(), threads, stop_after(20))
    with pytest.raises(Stopped):
        engine.advance(1)
    assert engine.generation == 0
    assert summary(engine.board().cells) == summary(board.cells)


@pytest.mark.parametrize("topology", [PLANE, Topology(0, 300, True), Topology(300, 0)])
def test_converting_in_pieces_gives_the_same_cells(small_pieces, topology):
    board = soup_board(300, topology=topology)
    engine = UnboundedEngine(board, Limits())
    for method in (Method.HASHLIFE, Method.DIRECT, Method.HASHLIFE, Method.DIRECT):
        engine.step(method, 9)
    assert summary(engine.board().cells) == summary(plainly(board, 36))


@pytest.mark.parametrize("topology", [Topology(0, 9), Topology(9, 0)])
def test_an_empty_bitmap_is_loaded_on_a_tube(topology):
    engine = open_engine(Board(Bitmap.empty(Box(0, 0, 3, 3)), LIFE, topology), Limits())
    assert engine.seek_cycle(5).period == 1


def test_a_stop_during_garbage_collection_spoils_no_cells(small_pieces):
    board = soup_board(200)
    expected, interrupted = summary(plainly(board, 100)), 0
    for checks in range(20, 200, 3):
        life = HashLife(LIFE, Limits(hashlife_bytes=100_000), stop_after(checks))
        start = life.load(board.cells)
        with suppress(Stopped):
            start.after(100)
            break
        interrupted += 1
        assert summary(start.after(100).cells()) == expected
    assert interrupted > 20


def test_statistics_are_found_when_the_node_table_has_too_few_records(small_pieces):
    cells = load("".join(f"{2 ** (7 + bit % 23) + bit}bo" for bit in range(23)) + "!").origin
    life = HashLife(LIFE, Limits(hashlife_bytes=40_000))
    found = life.load(cells).statistics
    assert (found.bounds, found.digest) == (cells.bounds(), cells.digest())
    assert life.store.table.used[1] == 0
