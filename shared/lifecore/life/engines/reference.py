"""Every rule on every grid at its plainest, a byte a cell: what faster steppers must agree with."""

from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from lifecore.life.board import Board
from lifecore.life.cells.edges import cell_at
from lifecore.life.cells.geometry import Topology, extent
from lifecore.life.cells.multistate import from_states
from lifecore.life.rules.block import WEIGHTS
from lifecore.life.rules.range_rule import RangeRule, Spans
from lifecore.life.rules.rule import MooreRule, Rule
from lifecore.life.rules.tree_rule import as_tree

States = NDArray[np.uint8]
State = TypeVar("State", np.bool_, np.uint8)


def advance(board: Board, generations: int) -> Board:
    """Return the board that many generations on, without reseeding.

    B0 is literal on a finite grid, and emulated on any other.
    """
    cells, rule, topology = board.cells, board.rule, board.topology
    wrap_x, wrap_y = (topology.wraps and side > 0 for side in (topology.width, topology.height))
    for generation in range(board.generation, board.generation + generations):
        box = extent(topology, cells.bounds().grown(rule.range))
        if topology.finite:
            states = step(cells.states(box), rule, topology=topology)
        else:
            phase = rule.phases()[generation % 2]
            states = step(cells.states(box), phase, wrap_x=wrap_x, wrap_y=wrap_y)
        cells = from_states(states, box.left, box.top, rule.planes)
    return replace(board, cells=cells, generation=board.generation + generations)


def step(
    grid: NDArray[State],
    rule: Rule,
    generations: int = 1,
    *,
    wrap_x: bool = False,
    wrap_y: bool = False,
    topology: Topology | None = None,
) -> NDArray[State]:
    """Return the grid that many generations on. Past an edge that does not wrap, all is dead.

    A finite `topology` of the grid's size stands in for `wrap_x` and `wrap_y`.
    """
    cells, r = grid.astype(np.uint8), rule.range
    for _ in range(generations):
        if topology:
            y, x = np.ogrid[-r : topology.height + r, -r : topology.width + r]
            columns, rows, present = cell_at(topology, x, y)
            padded = cells[rows, columns] * present
        else:
            padded = np.pad(cells, ((0, 0), (r, r)), "wrap" if wrap_x else "constant")
            padded = np.pad(padded, ((r, r), (0, 0)), "wrap" if wrap_y else "constant")
        cells = next_states(padded, rule)
    return cells.astype(grid.dtype)


def next_states(padded: States, rule: Rule) -> States:
    """Return the next state of each cell that is at least `rule.range` from the array's edges."""
    r = rule.range
    height, width = (side - 2 * r for side in padded.shape)

    def seen(dx: int, dy: int) -> States:
        return padded[r + dy : r + dy + height, r + dx : r + dx + width]

    cells, total = seen(0, 0), np.zeros((height, width), np.int32)
    if isinstance(rule, MooreRule):
        for offset, weight in WEIGHTS.items():
            total += (seen(*offset) == 1) * np.int32(weight)
        lives = np.frombuffer(rule.table, np.bool_)[total]
    elif isinstance(rule, RangeRule):
        for dy, half_width in enumerate(rule.half_widths, -r):
            for dx in range(-half_width, half_width + 1):
                total += seen(dx, dy) == 1
        total -= cells == 1
        lives = np.where(cells, _among(total, rule.survival_spans), _among(total, rule.birth_spans))
    else:
        tree = as_tree(rule)
        for offset in tree.order:
            total = tree.nodes[total + seen(*offset)]
        return total.astype(np.uint8)
    decayed = np.where(cells, (cells.astype(np.int32) + 1) % rule.states, 0)
    return np.where(lives & (cells <= 1), 1, decayed).astype(np.uint8)


def _among(counts: NDArray[np.int32], spans: Spans) -> NDArray[np.bool_]:
    found = np.zeros(counts.shape, np.bool_)
    for low, high in spans:
        found |= (low <= counts) & (counts <= high)
    return found
