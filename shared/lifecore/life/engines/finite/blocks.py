"""Stepping a grid that is divided into rectangles, which stay put and exchange only their halos.

A square has less border than a full-width slice of the same area: a quarter, when there are 64.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from lifecore.life.cells.bitmap import Bitmap, words_for
from lifecore.life.cells.geometry import Box, Topology
from lifecore.life.engines.finite.slices import advance_rows, copy_starts
from lifecore.life.kernel.stepper import Stepper
from lifecore.life.kernel.strips import padded
from lifecore.life.rules.rule import Rule
from lifecore.life.stopping import CheckStop, never_stop

BorderId = tuple[int, int]
"""The block that a border comes from, and which of its borders with the receiver it is."""


class Block:
    """The rectangle `boxes[index]` of a grid, inside a halo that lasts `depth` generations.

    The boxes are cut between words, so a torus with a ragged last word needs full-width ones.
    Fill `cells`. Then, before each `advance`, `accept` all the `borders` that are `wanted`.
    """

    def __init__(
        self,
        rule: Rule,
        topology: Topology,
        boxes: Sequence[Box],
        index: int,
        depth: int,
        check_stop: CheckStop = never_stop,
    ) -> None:
        self.place = (boxes, index, depth)
        self._own, self._index = boxes[index], index
        outers = [_with_halo(topology, box, depth) for box in boxes]
        self._grid = Bitmap.empty(outers[index])
        self._spare = np.empty_like(self._grid.words)
        wraps = topology.wraps and self._own.width == topology.width
        self._stepper = Stepper(rule, wrap_x=wraps, check_stop=check_stop)
        self._halo = {
            (sender, number): _indexes(outers[index], there)
            for sender, box in enumerate(boxes)
            for number, (_, there) in enumerate(
                _halo_pieces(topology, box, self._own, outers[index])
            )
        }
        self._borders = [
            (receiver, number, _indexes(outers[index], here))
            for receiver, (box, outer) in enumerate(zip(boxes, outers, strict=True))
            for number, (here, _) in enumerate(_halo_pieces(topology, self._own, box, outer))
        ]
        self.wanted: set[BorderId] = set(self._halo)

    @property
    def cells(self) -> Bitmap:
        """A view of the block's own cells, which is valid until the next `advance`."""
        return Bitmap(self._own, self._grid.part_around(self._own).words)

    def borders(self) -> Iterator[tuple[int, BorderId, bytes]]:
        """Yield each border that a block needs for its halo: the receiver, the id and the cells."""
        for receiver, number, indexes in self._borders:
            yield receiver, (self._index, number), self._grid.words[indexes].tobytes()

    def accept(self, id: BorderId, border: bytes | memoryview) -> None:
        """Copy a neighbour's border into the halo."""
        words = self._grid.words[self._halo[id]]
        words[:] = np.frombuffer(border, np.uint64).reshape(words.shape)
        self.wanted.discard(id)

    def advance(self, generations: int) -> int:
        """Step at most `depth` generations, using up the halo. Return the cell updates made."""
        outer = self._grid.box
        own = range(self._own.top - outer.top, self._own.bottom - outer.top)
        words, self._spare, _ = advance_rows(
            self._stepper, self._grid.words, self._spare, outer.width, own, generations
        )
        self._grid, self.wanted = Bitmap(outer, words), set(self._halo)
        return (outer.height + len(own)) // 2 * padded(outer.width) * generations


def _indexes(outer: Box, box: Box) -> tuple[slice, slice]:
    """Return where the box is among the words of `outer`."""
    rows = slice(box.top - outer.top, box.bottom - outer.top)
    return rows, slice((box.left - outer.left) // 64, words_for(box.right - outer.left))


def _with_halo(topology: Topology, box: Box, depth: int) -> Box:
    """Return the box with its halo, which lies outside the grid where it goes round a torus."""
    side = 0 if box.width == topology.width else 64 * words_for(depth)
    outer = Box(box.left - side, box.top - depth, box.width + 2 * side, box.height + 2 * depth)
    return outer if topology.wraps else outer.overlap(topology.box)


def _halo_pieces(
    topology: Topology, source: Box, own: Box, outer: Box
) -> Iterator[tuple[Box, Box]]:
    """Yield each piece of `source` in the halo of `own`: where it is, and where in the halo."""
    grid = topology.box
    for dy in copy_starts(outer.top - grid.top, outer.height, grid.height):
        for dx in copy_starts(outer.left - grid.left, outer.width, grid.width):
            moved = source.moved(dx, dy)
            if moved != own and (there := moved.overlap(outer)).area:
                yield there.moved(-dx, -dy), there
