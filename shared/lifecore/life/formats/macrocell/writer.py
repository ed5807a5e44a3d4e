"""Writes Macrocell, in the form that Golly's algorithm for the rule reads."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from lifecore import __version__
from lifecore.life.board import Board
from lifecore.life.cells.levels import LEAF_LEVEL, Branches, Leaves, distinct, reachable, resized
from lifecore.life.cells.multistate import shared_tree
from lifecore.life.cells.tree import level_around
from lifecore.life.credits import Credits
from lifecore.life.formats.comments import hash_lines, rule_for_golly
from lifecore.life.limits import Limits
from lifecore.life.rules.tree_rule import TreeRule

_ROW_TEXTS = [f"{bits:08b}"[::-1].rstrip("0").translate({48: ".", 49: "*"}) for bits in range(256)]
_BATCH = 1 << 16


def write_macrocell(board: Board, about: Credits, limits: Limits) -> Iterator[bytes]:
    planes, levels = shared_tree(board.cells)
    levels = resized(levels, level_around(board.cells.bounds()) - LEAF_LEVEL)
    rule = rule_for_golly(board)
    as_generations = rule.startswith(f"{board.rule}/2")
    if board.rule.states > 2 or as_generations or isinstance(board.rule, TreeRule):
        kept, levels = reachable(np.arange(planes.shape[1], dtype=np.uint64), levels)
        down_to_cells = (*_small_levels(planes[:, kept]), *levels)
        states, (squares, *upper) = distinct(np.arange(256, dtype=np.uint64), down_to_cells)
        count, lowest, first = len(squares) - 1, 2, _nodes(1, states[squares], 0)
    else:
        leaves, (*upper,) = distinct(*reachable(planes[0], levels))
        count, lowest, first = len(leaves) - 1, LEAF_LEVEL + 1, _leaves(leaves)
    nodes = count + sum(len(branches) - 1 for branches in upper)
    limits.check("max_tree_nodes", nodes, "The number of nodes for Macrocell")
    head = f"[M2] (lifectl {__version__})\n#R {rule}\n"
    head += f"#G {board.generation}\n" if board.generation else ""
    return chain([(head + hash_lines(about)).encode()], first, _levels(upper, lowest, count))


def _small_levels(planes: Leaves) -> tuple[Branches, Branches, Branches]:
    """Return levels 1 to 3 of the leaves, with nothing shared. Level 1's children are states."""
    states = np.zeros(64 * planes.shape[1], np.uint8)
    for digit, leaves in enumerate(planes):
        states |= np.unpackbits(leaves.copy().view(np.uint8), bitorder="little") << digit
    # The three binary digits of y and of x are interleaved, so that each node's cells are together.
    squares = states.reshape(-1, 2, 2, 2, 2, 2, 2).transpose(0, 1, 4, 2, 5, 3, 6).reshape(-1, 4)
    children = np.arange(len(squares), dtype=np.uint32).reshape(-1, 4)
    return squares.astype(np.uint32), children, children[: len(children) // 4]


def _leaves(leaves: Leaves) -> Iterator[bytes]:
    for start in range(1, len(leaves), _BATCH):
        batch = leaves[start : start + _BATCH].view(np.uint8).reshape(-1, 8).tolist()
        texts = ("$".join([_ROW_TEXTS[row] for row in leaf]).rstrip("$") for leaf in batch)
        yield "".join(f"{text}$\n" for text in texts).encode()


def _levels(levels: list[Branches], lowest: int, below: int) -> Iterator[bytes]:
    before = 0
    for level, branches in enumerate(levels, lowest):
        yield from _nodes(level, branches, before)
        before, below = before + below, len(branches) - 1


def _nodes(level: int, branches: Branches | Leaves, before: int) -> Iterator[bytes]:
    """Yield all but the empty node. The file has `before` nodes ahead of their children."""
    for start in range(1, len(branches), _BATCH):
        batch = branches[start : start + _BATCH].astype(np.int64)
        nodes = np.where(batch, batch + before, 0).tolist()
        yield "".join(f"{level} {nw} {ne} {sw} {se}\n" for nw, ne, sw, se in nodes).encode()
