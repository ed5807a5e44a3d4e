"""Reads Macrocell, with leaves of 8 by 8 cells or, for more states, of 2 by 2."""

import re

import numpy as np

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.levels import LEAF_LEVEL, Branches, Leaves
from lifecore.life.cells.multistate import from_planes, from_shared_tree
from lifecore.life.cells.protocol import Cells
from lifecore.life.cells.tree import root_box
from lifecore.life.formats.comments import Comments, split_tag
from lifecore.life.formats.macrocell import scan
from lifecore.life.formats.parse_error import ParseError, line_at
from lifecore.life.formats.pattern import Absolute, Pattern
from lifecore.life.limits import Limits
from lifecore.life.rules.tables.lookup import Tables
from lifecore.text import quote

_COMMENT = re.compile(r"\s*+#([^\n]*)")
_SHORTEST_LINE = 2
_UNCOMPILED_BYTES = 1 << 14  # Some milliseconds' worth, where the first compilation takes seconds.


def read_macrocell(text: str, start: int, limits: Limits, tables: Tables) -> Pattern:
    comments = Comments(text, tables)
    data = text.encode("ascii", "replace") + b"\n"
    small = len(data) <= _UNCOMPILED_BYTES
    read, codes = (
        (scan.scan, data) if small else (scan.scan_compiled, np.frombuffer(data, np.uint8))
    )
    room = min(len(data) // _SHORTEST_LINE, limits.max_tree_nodes) + 1
    nodes = scan.Nodes(
        np.zeros(room, np.uint16),
        np.zeros(room, np.uint32),
        np.zeros((room, 4), np.uint32),
        np.zeros(scan.DEEPEST + 1, np.int64),
    )
    with comments.rule_first():
        reason, at, count, culprit = scan.COMMENT, start, 0, 0
        while reason == scan.COMMENT:
            while comment := _COMMENT.match(text, at):
                _read_comment(comment[1], comment.start(1), comments)
                at = comment.end()
            reason, at, count, culprit = read(codes, at, count, nodes)
        if reason == scan.FULL:
            limits.check("max_tree_nodes", count + _node_lines(text, at), "The number of nodes")
        if reason != scan.END:
            line = text[at : at + 200].partition("\n")[0]
            raise ParseError(_explain(reason, line, culprit, nodes), line_at(text, at))
        try:
            cells = _cells(nodes, count)
        except ParseError as error:
            raise ParseError(error.message, line_at(text, len(text.rstrip()))) from None
    return comments.pattern(cells, Absolute())


def _node_lines(text: str, start: int) -> int:
    codes = np.frombuffer(text[start:].encode().translate(None, b" \t"), np.uint8)
    nodes = (codes[:-1] == ord("\n")) & (codes[1:] != ord("\n")) & (codes[1:] != ord("#"))
    return 1 + int(np.count_nonzero(nodes))


def _explain(reason: int, line: str, number: int, nodes: scan.Nodes) -> str:
    match reason:
        case scan.BAD_NODE:
            return f"The pattern is damaged or truncated: {quote(line)} is not a node."
        case scan.BAD_LEVEL if number:
            return f"The level is too large: {number:,}, and the limit is {scan.DEEPEST:,}."
        case scan.BAD_LEVEL:
            cause = "a node cannot have level 0"
        case scan.BAD_LEAF:
            cause = f"{quote(line)} is not a leaf of 8 by 8 cells"
        case scan.BAD_STATE:
            cause = f"a cell has state {number}, and the highest there can be is 255"
        case scan.UNDEFINED:
            cause = f"node {number} is used before it is defined"
        case _:
            level, needed = nodes.levels[number] or LEAF_LEVEL, int(line.split()[0]) - 1
            cause = f"node {number} has level {level}, and level {needed} is needed here"
    return f"The pattern is damaged: {cause}."


def _read_comment(comment: str, offset: int, comments: Comments) -> None:
    tag, words = split_tag(comment) if comment[:1].isalpha() else ("", "")
    if tag.lower() in {"r", "rule"}:
        comments.set_rule(words, offset)
    elif tag == "G":
        comments.set_generation(words, offset)
    elif tag == "FRAMES":
        raise ParseError(
            "This is a Golly timeline. Delete the timeline in Golly and save it again.",
            line_at(comments.text, offset),
        )
    else:
        comments.keep_hash_line(comment)


def _cells(nodes: scan.Nodes, count: int) -> Cells:
    counts, levels = nodes.counts, nodes.levels[1 : count + 1]
    two_states = counts[0] or not count
    if two_states and counts[1 : LEAF_LEVEL + 1].any():
        raise ParseError(
            "The pattern is damaged: it has leaves of 8 by 8 cells, and smaller nodes."
        )
    top = int(levels[-1]) if count else 0
    # Nodes come children first, so a cut file ends with nodes that still wait for a parent.
    if counts[top:].sum() > 1:
        raise ParseError(
            "The pattern is truncated or damaged: its last node does not hold the others. "
            "Copy or download it again."
        )
    order, ends = np.argsort(levels, kind="stable") + 1, np.cumsum(counts[:top])
    by_level = [nodes.contents.take(np.append(0, rows), axis=0) for rows in np.split(order, ends)]
    if two_states:
        leaves, top = by_level[0].astype("<u2").view("<u8").T, top or LEAF_LEVEL
    else:
        leaves = _leaves(by_level[1 : LEAF_LEVEL + 1])
    if top > LEAF_LEVEL:
        return from_shared_tree(leaves, tuple(by_level[LEAF_LEVEL + 1 :]))
    rows = leaves[:, -1:].copy().view(np.uint8)[:, : 1 << top, None].astype(np.uint64)
    return from_planes(Bitmap(root_box(top), plane) for plane in rows)


def _leaves(levels: list[Branches]) -> Leaves:
    """Return each plane's bits of the nodes of the last of these levels, which start at 1."""
    digits = np.arange(int(levels[0].max()).bit_length() or 1, dtype=np.uint64)
    bits = np.arange(256, dtype=np.uint64) >> digits[:, None] & np.uint64(1)
    for level, branches in enumerate(levels):
        half = 1 << level
        shifts = np.array([0, half, 8 * half, 9 * half], np.uint64)
        bits = np.stack([np.bitwise_or.reduce(row[branches] << shifts, axis=1) for row in bits])
    return bits
