"""Macrocell, the quadtree format of Golly's HashLife."""

import re
from array import array
from collections.abc import Iterator

import numpy as np

from lifecore import __version__
from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.levels import LEAF_LEVEL
from lifecore.life.cells.protocol import Cells
from lifecore.life.cells.tree import Tree
from lifecore.life.credits import Credits
from lifecore.life.formats.comments import Comments, hash_lines, split_tag
from lifecore.life.formats.parse_error import ParseError, line_at
from lifecore.life.formats.pattern import Absolute, Pattern
from lifecore.life.limits import Limits
from lifecore.life.rules.text import format_rule
from lifecore.text import quote

DEEPEST = 4096
"""The highest level: well past where the longest run could take any pattern."""

_LINE = re.compile(r"\S[^\n]*")
_NODE = re.compile(r"([0-9]{1,18})" + 4 * r"\s+([0-9]{1,18})" + r"\s*")
_ROW_TEXTS = [f"{bits:08b}"[::-1].rstrip("0").translate({48: ".", 49: "*"}) for bits in range(256)]
_ROW_BITS = {text: bits for bits, text in enumerate(_ROW_TEXTS)}
_BATCH = 1 << 16


class _Nodes:
    """A tree being read. The file numbers nodes in one series; a `Tree` numbers each level."""

    def __init__(self) -> None:
        self.levels, self._indexes = array("H", [0]), array("I", [0])
        self._leaves = array("Q", [0])
        self._by_level: list[array[int]] = []

    def add_leaf(self, line: str) -> None:
        rows = line.rstrip().rstrip("$").split("$", 8)
        bits = [_ROW_BITS.get(row.rstrip("."), -1) for row in rows]
        if len(rows) > 8 or min(bits) < 0:
            raise ParseError(
                f"The pattern is damaged: {quote(line)} is not a leaf of 8 by 8 cells."
            )
        self._number(LEAF_LEVEL, len(self._leaves))
        self._leaves.append(int.from_bytes(bytes(bits), "little"))

    def add_node(self, line: str) -> None:
        node = _NODE.fullmatch(line)
        if not node:
            raise ParseError(f"The pattern is damaged or truncated: {quote(line)} is not a node.")
        level, *children = map(int, node.groups())
        if level == 1:
            raise ParseError("This is a multi-state Macrocell. Only two states are supported.")
        if level > DEEPEST:
            raise ParseError(f"The level is too large: {level:,}, and the limit is {DEEPEST:,}.")
        if level <= LEAF_LEVEL:
            raise ParseError(f"The pattern is damaged: a node cannot have level {level}.")
        for child in children:
            if child >= len(self.levels):
                raise ParseError(
                    f"The pattern is damaged: node {child} is used before it is defined."
                )
            if child and self.levels[child] != level - 1:
                raise ParseError(
                    f"The pattern is damaged: node {child} has level {self.levels[child]}, "
                    f"and level {level - 1} is needed here."
                )
        while len(self._by_level) < level - LEAF_LEVEL:
            self._by_level.append(array("I", [0, 0, 0, 0]))
        branches = self._by_level[level - LEAF_LEVEL - 1]
        self._number(level, len(branches) // 4)
        branches.extend([self._indexes[child] for child in children])

    def _number(self, level: int, index: int) -> None:
        self.levels.append(level)
        self._indexes.append(index)

    def tree(self) -> Tree:
        level = self.levels[-1]
        # Nodes come children first, so a cut file ends with nodes that still wait for a parent.
        if max(self.levels[:-1], default=-1) >= level:
            raise ParseError(
                "The pattern is truncated or damaged: its last node does not hold the others. "
                "Copy or download it again."
            )
        leaves = np.array(self._leaves, np.uint64)
        if level <= LEAF_LEVEL:
            rows = leaves[-1:].view(np.uint8).astype(np.uint64).reshape(8, 1)
            return Tree.from_bitmap(Bitmap(Box(-4, -3, 8, 8), rows))
        return Tree(
            leaves,
            tuple(np.array(branches, np.uint32).reshape(-1, 4) for branches in self._by_level),
        )


def read_macrocell(text: str, start: int, limits: Limits) -> Pattern:
    comments, nodes, offset = Comments(text), _Nodes(), start
    _check_node_count(text, start, limits)
    with comments.rule_first():
        try:
            for line in _LINE.finditer(text, start):
                offset = line.start()
                if line[0].startswith("#"):
                    _read_comment(line[0][1:], offset, comments)
                elif line[0][0] in ".*$":
                    nodes.add_leaf(line[0])
                else:
                    nodes.add_node(line[0])
            tree = nodes.tree()
        except ParseError as error:
            raise ParseError(error.message, line_at(text, offset)) from None
    return comments.pattern(tree, Absolute())


def _check_node_count(text: str, start: int, limits: Limits) -> None:
    """Refuse a file with too many nodes, before any is read."""
    if text.count("\n", start) > limits.max_tree_nodes:
        marks = text[start:].encode().translate(None, b" \t")
        codes = np.frombuffer(marks, np.uint8)
        nodes = (codes[:-1] == ord("\n")) & (codes[1:] != ord("\n")) & (codes[1:] != ord("#"))
        limits.check("max_tree_nodes", int(np.count_nonzero(nodes)), "The number of nodes")


def _read_comment(comment: str, offset: int, comments: Comments) -> None:
    tag, words = split_tag(comment) if comment[:1].isalpha() else ("", "")
    if tag.lower() in {"r", "rule"}:
        comments.set_rule(words, offset)
    elif tag == "G":
        comments.set_generation(words, offset)
    elif tag == "FRAMES":
        raise ParseError(
            "This is a Golly timeline. Delete the timeline in Golly and save it again."
        )
    else:
        comments.keep_hash_line(comment)


def write_macrocell(board: Board, about: Credits, limits: Limits) -> Iterator[bytes]:
    tree = _as_tree(board.cells).canonical()
    nodes = len(tree.leaves) - 1 + sum(len(branches) - 1 for branches in tree.levels)
    limits.check("max_tree_nodes", nodes, "The number of nodes for Macrocell")
    head = f"[M2] (lifectl {__version__})\n#R {format_rule(board.rule, board.topology)}\n"
    head += f"#G {board.generation}\n" if board.generation else ""
    return _lines(head + hash_lines(about), tree)


def _as_tree(cells: Cells) -> Tree:
    return cells if isinstance(cells, Tree) else Tree.from_bitmap(cells.window(cells.bounds()))


def _lines(head: str, tree: Tree) -> Iterator[bytes]:
    yield head.encode()
    for start in range(1, len(tree.leaves), _BATCH):
        leaves = tree.leaves[start : start + _BATCH].view(np.uint8).reshape(-1, 8).tolist()
        texts = ("$".join([_ROW_TEXTS[row] for row in leaf]).rstrip("$") for leaf in leaves)
        yield "".join(f"{text}$\n" for text in texts).encode()
    before, below = 0, len(tree.leaves) - 1
    for level, branches in enumerate(tree.levels, LEAF_LEVEL + 1):
        for start in range(1, len(branches), _BATCH):
            batch = branches[start : start + _BATCH].astype(np.int64)
            nodes = np.where(batch, batch + before, 0).tolist()
            yield "".join(f"{level} {nw} {ne} {sw} {se}\n" for nw, ne, sw, se in nodes).encode()
        before, below = before + below, len(branches) - 1
