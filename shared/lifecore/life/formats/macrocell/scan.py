"""The loop that reads a Macrocell's lines into arrays, compiled or as plain Python."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecore.life.compiled import compiled, inlined

DEEPEST = 4096
"""The highest level: well past where the longest run could take any pattern."""

END, COMMENT, FULL, BAD_LEAF, BAD_NODE, BAD_LEVEL, BAD_STATE, UNDEFINED, MISMATCH = range(9)
"""Why a scan stopped."""

_NEWLINE, _SPACE, _TAB, _HASH, _DOLLAR, _STAR, _DOT, _ZERO, _NINE = b"\n \t#$*.09"
_LONGEST_NUMBER = 18

Text = NDArray[np.uint8] | bytes


class Nodes(NamedTuple):
    """A row for each node, from 1. The file numbers them in one series, and a tree by level."""

    levels: NDArray[np.uint16]
    """0 stands for a leaf of 8 by 8 cells."""
    indexes: NDArray[np.uint32]
    contents: NDArray[np.uint32]
    """The children's indexes, the four states at level 1, or a leaf's rows, two in each."""
    counts: NDArray[np.int64]
    """How many nodes each level has."""


@compiled
def scan_compiled(text: Text, at: int, count: int, nodes: Nodes) -> tuple[int, int, int, int]:
    return scan(text, at, count, nodes)


@inlined
def scan(text: Text, at: int, count: int, nodes: Nodes) -> tuple[int, int, int, int]:
    """Read nodes from `at` on, when there are already `count`. The text ends with a newline.

    Return why it stopped, at which line's start, the new count, and any number at fault.
    """
    while True:
        while at < len(text) and text[at] <= _SPACE:
            at += 1
        if at == len(text):
            return END, at, count, 0
        first = text[at]
        if first == _HASH:
            return COMMENT, at, count, 0
        if count + 1 == len(nodes.levels):
            return FULL, at, count, 0
        if first == _DOT or first == _STAR or first == _DOLLAR:  # noqa: SIM109
            level, end = 0, _leaf(text, at, nodes.contents, count + 1)
            if end < 0:
                return BAD_LEAF, at, count, 0
        else:
            fault, level, end = _branch(text, at, nodes, count + 1)
            if fault != END:
                return fault, at, count, level
        count += 1
        nodes.counts[level] += 1
        nodes.levels[count], nodes.indexes[count] = level, nodes.counts[level]
        at = end


@inlined
def _leaf(text: Text, at: int, contents: NDArray[np.uint32], row: int) -> int:
    """Return where the leaf's line ends, or -1 if it is no leaf."""
    bits = x = y = outside = 0
    while True:
        char = text[at]
        star, dollar = int(char == _STAR), int(char == _DOLLAR)
        if not (star | dollar | int(char == _DOT)):
            break
        # Without branches, since a soup's characters cannot be predicted.
        outside |= star * ((x | y) >> 3)
        bits |= star << (8 * y + x & 63)
        x, y, at = (x + 1) * (1 - dollar), y + dollar, at + 1
    for pair in range(4):
        contents[row, pair] = bits >> 16 * pair & 0xFFFF
    at = _past_blanks(text, at)
    return at if text[at] == _NEWLINE and not outside else -1


@inlined
def _branch(text: Text, at: int, nodes: Nodes, row: int) -> tuple[int, int, int]:
    """Return END, the node's level and where its line ends; or a fault and its number."""
    level = fault = culprit = 0
    for place in range(5):
        start, number = at, 0
        while _ZERO <= text[at] <= _NINE:
            number, at = 10 * number + (int(text[at]) - _ZERO), at + 1
        if not 0 < at - start <= _LONGEST_NUMBER:
            return BAD_NODE, 0, at
        at = _past_blanks(text, at)
        if fault:
            continue
        culprit = number
        if place == 0:
            level, fault = number, END if 1 <= number <= DEEPEST else BAD_LEVEL
        elif level == 1:
            fault = END if number < 256 else BAD_STATE
            nodes.contents[row, place - 1] = number & 255
        elif number >= row:
            fault = UNDEFINED
        else:
            below = 0 if level == 4 and nodes.counts[0] else level - 1
            fault = MISMATCH if number and nodes.levels[number] != below else END
            nodes.contents[row, place - 1] = nodes.indexes[number]
    if text[at] != _NEWLINE:
        return BAD_NODE, 0, at
    return fault, culprit if fault else level, at


@inlined
def _past_blanks(text: Text, at: int) -> int:
    while text[at] == _SPACE or text[at] == _TAB:
        at += 1
    return at
