"""Stepping a grid that is divided into rectangles, which stay put and exchange only their halos.

A square has less border than a full-width slice of the same area: a quarter, when there are 64.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from lifecore.life.cells.bitmap import Bitmap, Words, words_for
from lifecore.life.cells.geometry import Box, Topology
from lifecore.life.cells.multistate import MultiState
from lifecore.life.engines.finite.slices import advance_rows, can_share, copy_starts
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
        if not can_share(topology):
            raise ValueError(f"{topology} cannot be stepped in blocks")
        self.place = (boxes, index, depth)
        self._rule, self._own, self._index = rule, boxes[index], index
        outers = [_with_halo(topology, box, depth * rule.range) for box in boxes]
        self._outer = outers[index]
        shape = self._outer.height, rule.planes * words_for(self._outer.width)
        self._grid, self._spare = np.zeros(shape, np.uint64), np.empty(shape, np.uint64)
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
    def cells(self) -> Bitmap | MultiState:
        """A view of the block's own cells, which is valid until the next `advance`."""
        words = self._by_plane[_indexes(self._outer, self._own)]
        planes = tuple(Bitmap(self._own, plane) for plane in words.swapaxes(0, 1))
        return MultiState(planes) if len(planes) > 1 else planes[0]

    def borders(self) -> Iterator[tuple[int, BorderId, bytes]]:
        """Yield each border that a block needs for its halo: the receiver, the id and the cells."""
        for receiver, number, indexes in self._borders:
            yield receiver, (self._index, number), self._by_plane[indexes].tobytes()

    def accept(self, id: BorderId, border: bytes | memoryview) -> None:
        """Copy a neighbour's border into the halo."""
        words = self._by_plane[self._halo[id]]
        words[:] = np.frombuffer(border, np.uint64).reshape(words.shape)
        self.wanted.discard(id)

    def advance(self, generations: int) -> int:
        """Step at most `depth` generations, using up the halo. Return the cell updates made."""
        outer = self._outer
        own = range(self._own.top - outer.top, self._own.bottom - outer.top)
        self._grid, self._spare, _ = advance_rows(
            self._stepper, self._grid, self._spare, outer.width, own, generations
        )
        self.wanted = set(self._halo)
        return (outer.height + len(own)) // 2 * padded(outer.width) * generations

    @property
    def _by_plane(self) -> Words:
        return self._grid.reshape(self._outer.height, self._rule.planes, -1)


def _indexes(outer: Box, box: Box) -> tuple[slice, slice, slice]:
    """Return where the box is among the rows, planes and words of `outer`."""
    rows = slice(box.top - outer.top, box.bottom - outer.top)
    words = slice((box.left - outer.left) // 64, words_for(box.right - outer.left))
    return rows, slice(None), words


def _with_halo(topology: Topology, box: Box, halo: int) -> Box:
    """Return the box with its halo, which lies outside the grid where it goes round a torus."""
    side = 0 if box.width == topology.width else 64 * words_for(halo)
    outer = Box(box.left - side, box.top - halo, box.width + 2 * side, box.height + 2 * halo)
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
