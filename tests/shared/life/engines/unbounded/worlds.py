"""Unbounded worlds for tests, and the plain stepper's answers for them."""

import csv
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import PLANE, Topology
from lifecore.life.cells.multistate import from_states
from lifecore.life.engines import reference
from lifecore.life.engines.unbounded.engine import UnboundedEngine
from lifecore.life.formats.read import read_pattern
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import LIFE
from lifecore.life.seeding.library import find_pattern
from lifecore.life.seeding.setup import GridOptions, specify_world
from tests.shared.life.grids import RULES, random_cells, seeds, tree_from_points
from tests.shared.life.kernel.families import random_states

GOLLY_PATTERNS = Path("/usr/share/golly/Patterns")

rules = st.sampled_from([rule for rule in RULES if 0 not in rule.birth])
tubes = st.builds(
    lambda across, along_x, wraps: (
        Topology(0, across, wraps) if along_x else Topology(across, 0, wraps)
    ),
    st.integers(1, 70) | st.sampled_from([1, 2, 64, 257, 600]),
    st.booleans(),
    st.booleans(),
)
narrow_tubes = tubes.filter(lambda tube: 10 <= tube.width + tube.height <= 70)


@st.composite
def boards(draw, topologies, rules=rules, side=40):
    """A patch of soup. On a tube it lies at an edge as often as not."""
    topology = draw(topologies)

    def span(across):
        length = draw(st.integers(1, min(side, across or side)))
        if not across:
            return draw(st.integers(-300, 300)), length
        gap = across - length
        return draw(st.sampled_from([0, gap]) | st.integers(0, gap)) - across // 2, length

    (left, width), (top, height) = span(topology.width), span(topology.height)
    cells = Bitmap.from_array(random_cells(width, height, draw(seeds)), left, top)
    return Board(cells, draw(rules), topology)


def patch_of(rule, topology, generation, seed, size=(30, 17)):
    """Random states, across the whole of a tube."""
    width, height = topology.width or size[0], topology.height or size[1]
    left, top = (
        topology.box.left if topology.width else -50,
        topology.box.top if topology.height else 40,
    )
    cells = from_states(random_states(rule, width, height, seed), left, top)
    return Board(cells, rule, topology, generation)


def plainly(board, generations):
    """The cells that many generations on, a byte a cell."""
    return reference.advance(board, generations).cells


def summary(cells):
    return cells.population(), cells.bounds(), cells.digest()


def named(name, rule=None):
    return specify_world(find_pattern(name, Limits()), GridOptions(rule=rule), 0, Limits()).board()


def soup_board(side, rule=LIFE, topology=PLANE):
    corner = -(side // 2)
    return Board(Bitmap.from_array(random_cells(side, side), corner, corner), rule, topology)


def with_far_glider(board, distance):
    """The board's cells, and a glider flying away from them."""
    box = board.cells.bounds()
    ys, xs = np.nonzero(board.cells.window(box).to_array())
    xs = np.append(xs + box.left, distance + np.array([1, 2, 0, 1, 2]))
    ys = np.append(ys + box.top, distance + np.array([0, 1, 2, 2, 2]))
    return Board(tree_from_points(xs, ys), board.rule, board.topology)


def engine_for(board, threads=1, **limits):
    return UnboundedEngine(board, Limits(**limits), threads)


def golly_board(path):
    pattern = read_pattern((GOLLY_PATTERNS / path).read_bytes(), Limits())
    return specify_world(pattern, GridOptions(), 0, Limits()).board()


def cases(name):
    with (Path(__file__).parents[4] / "cases" / name).open() as table:
        return list(csv.DictReader(table, delimiter="\t"))
