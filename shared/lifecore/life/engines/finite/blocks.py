"""Stepping a grid that is divided into rectangles, which stay put and trade only their borders.

A square has less border than a full-width slice of the same area: a quarter, when there are 64.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from lifecore.life.cells.bitmap import Bitmap, words_for
from lifecore.life.cells.geometry import Box, Topology
from lifecore.life.engines.finite.slices import advance_rows, laps
from lifecore.life.kernel.stepper import Stepper
from lifecore.life.kernel.strips import padded
from lifecore.life.rules.rule import Rule

Label = tuple[int, int]
"""The plot that a border comes from, and which of its borders with the receiver it is."""


class Plot:
    """`boxes[index]`, inside a halo that lasts `depth` generations.

    The boxes are cut between words, so a torus with a ragged last word needs full-width ones.
    Fill `cells`. Then, before each `advance`, `accept` all the `borders` that are `wanted`.
    """

    def __init__(
        self, rule: Rule, topology: Topology, boxes: Sequence[Box], index: int, depth: int
    ) -> None:
        self.place = (boxes, index, depth)
        self._own, self._index = boxes[index], index
        reaches = [_reach(topology, box, depth) for box in boxes]
        self._grid = Bitmap.empty(reaches[index])
        self._spare = np.empty_like(self._grid.words)
        self._stepper = Stepper(rule, wrap_x=topology.wraps and self._own.width == topology.width)
        self._halo = {
            (sender, number): _cut(reaches[index], there)
            for sender, box in enumerate(boxes)
            for number, (_, there) in enumerate(_seen(topology, box, self._own, reaches[index]))
        }
        self._borders = [
            (receiver, number, _cut(reaches[index], here))
            for receiver, (box, reach) in enumerate(zip(boxes, reaches, strict=True))
            for number, (here, _) in enumerate(_seen(topology, self._own, box, reach))
        ]
        self.wanted: set[Label] = set(self._halo)

    @property
    def cells(self) -> Bitmap:
        """A view, which is valid until the next `advance`."""
        return Bitmap(self._own, self._grid.part_around(self._own).words)

    def borders(self) -> Iterator[tuple[int, Label, bytes]]:
        """What other plots need of this one, each after the plot it is for."""
        for receiver, number, cut in self._borders:
            yield receiver, (self._index, number), self._grid.words[cut].tobytes()

    def accept(self, label: Label, border: bytes | memoryview) -> None:
        words = self._grid.words[self._halo[label]]
        words[:] = np.frombuffer(border, np.uint64).reshape(words.shape)
        self.wanted.discard(label)

    def advance(self, generations: int) -> int:
        """Go at most `depth` generations on, using up the halo. Returns the cell updates made."""
        reach = self._grid.box
        own = range(self._own.top - reach.top, self._own.bottom - reach.top)
        words, self._spare, _ = advance_rows(
            self._stepper, self._grid.words, self._spare, reach.width, own, generations
        )
        self._grid, self.wanted = Bitmap(reach, words), set(self._halo)
        return (reach.height + len(own)) // 2 * padded(reach.width) * generations


def _cut(reach: Box, box: Box) -> tuple[slice, slice]:
    """Where the box is among the words of `reach`."""
    rows = slice(box.top - reach.top, box.bottom - reach.top)
    return rows, slice((box.left - reach.left) // 64, words_for(box.right - reach.left))


def _reach(topology: Topology, box: Box, depth: int) -> Box:
    """The box with its halo, which lies outside the grid where it goes round a torus."""
    side = 0 if box.width == topology.width else 64 * words_for(depth)
    reach = Box(box.left - side, box.top - depth, box.width + 2 * side, box.height + 2 * depth)
    return reach if topology.wraps else reach.overlap(topology.box)


def _seen(topology: Topology, source: Box, own: Box, reach: Box) -> Iterator[tuple[Box, Box]]:
    """Each part of `source` that is in the halo of `own`: where it is, and where in the halo."""
    grid = topology.box
    for dy in laps(reach.top - grid.top, reach.height, grid.height):
        for dx in laps(reach.left - grid.left, reach.width, grid.width):
            moved = source.moved(dx, dy)
            if moved != own and (there := moved.overlap(reach)).area:
                yield there.moved(-dx, -dy), there
