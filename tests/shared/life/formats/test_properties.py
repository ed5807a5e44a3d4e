from contextlib import suppress
from pathlib import Path
from unittest import mock

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import PLANE, Topology
from lifecore.life.cells.tree import Tree
from lifecore.life.formats import runs, scanner
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import LIFE, life_like
from tests.shared.life.formats.loading import facts, load, points, shifted, written

SAMPLES = [
    path.read_bytes() for path in sorted((Path(__file__).parents[3] / "cases/life").iterdir())
]
PIECES = [
    *b"x = 3, y = 2|, rule = |B3/S23|:T5,4|LifeHistory|[M2]|#Life 1.05|#Life 1.06|#P|#R|#G".split(
        b"|"
    ),
    *b"#CXRLE| Pos=|Gen=|[code]|[/code]|```|xs4_|!Rule:|4 1 0 0 1|\x1f\x8b|\xff\xfe".split(b"|"),
    *b"#MCell|#L |#BOARD 9x8|2k@!|/2/256|:K5*,4|Super|yO|pA|F|1 0 2 0 1".split(b"|"),
    *(bytes([byte]) for byte in b"\n\n\n  bo$!.*O#-,>019yz\xb2"),
    str(2**62).encode(),
    "\u0663".encode(),
]


@st.composite
def boards(draw, most=(200, 20)):
    width, height = (draw(st.integers(1, side)) for side in most)
    density = draw(st.sampled_from([0, 0.01, 0.4, 0.99, 1]))
    alive = np.random.default_rng(draw(st.integers(0, 99))).random((height, width)) < density
    counts = st.frozensets(st.integers(1, 8))
    sides = draw(st.sampled_from([(0, 0), (width, 0), (0, height), (width, height)]))
    topology = Topology(*sides, draw(st.booleans())) if any(sides) else PLANE
    anywhere = st.integers(-99, 99) | st.integers(-(2**61), 2**61)
    left = topology.box.left if topology.width else draw(anywhere)
    top = topology.box.top if topology.height else draw(anywhere)
    rule, generation = life_like(draw(counts), draw(counts)), draw(st.integers(0, 2**80))
    return Board(Bitmap.from_array(alive, left, top), rule, topology, generation)


@given(boards(), st.sampled_from(["rle", "mc"]))
def test_any_board_survives_a_round_trip(board, format):
    assert facts(load(written(board, format)).board()) == facts(board)


@given(boards())
def test_plaintext_keeps_the_shape_the_rule_and_the_topology(board):
    back = load(written(board, "cells")).board()
    before, after = board.cells.bounds(), back.cells.bounds()
    moved = shifted(points(board.cells), after.left - before.left, after.top - before.top)
    assert (points(back.cells), back.rule, back.topology) == (moved, board.rule, board.topology)


@given(boards(), st.sampled_from(["rle", "mc", "cells"]))
def test_a_tree_and_a_bitmap_of_the_same_cells_give_the_same_bytes(board, format):
    tree = Board(Tree.from_bitmap(board.cells), board.rule, board.topology, board.generation)
    assert written(tree, format) == written(board, format)


@settings(max_examples=25)
@given(boards(most=(70, 6)), st.integers(1, 12))
def test_the_size_of_chunks_changes_nothing(board, size):
    whole = written(board, "rle")
    with mock.patch.object(scanner, "_CHUNK", size), mock.patch.object(runs, "_BATCH", size):
        assert written(board, "rle") == whole
        assert facts(load(whole).board()) == facts(board)


far = st.integers(-(2**62), 2**62) | st.sampled_from([-(2**62), 2**62, -1, 0, 1])


@settings(max_examples=25)
@given(st.sets(st.tuples(far, far), max_size=6))
def test_scattered_cells_survive_a_round_trip(cells):
    listed = load("#Life 1.06\n" + "".join(f"{x} {y}\n" for x, y in cells)).origin
    assert points(listed) == cells
    assert points(load(written(Board(listed, LIFE, PLANE), "rle")).origin) == cells


@st.composite
def mangled(draw):
    data = draw(st.sampled_from([b"", *SAMPLES]))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        new = draw(st.lists(st.sampled_from(PIECES) | st.binary(max_size=2), max_size=8))
        data = data[:at] + b"".join(new) + data[at + draw(st.integers(0, 9)) :]
    return data


@settings(max_examples=300)
@given(mangled() | st.binary(), st.sampled_from([None, "40x30"]))
def test_any_bytes_give_a_clear_error_or_a_pattern_that_can_be_written(data, size):
    board = None
    with suppress(BadInput):
        board = load(data, Limits(max_live_cells=10_000), size=size).board()
    if board:
        assert facts(load(written(board, "mc")).board()) == facts(board)
