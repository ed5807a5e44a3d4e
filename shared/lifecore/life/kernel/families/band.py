"""What every family's sweep needs: its arguments, and loads and stores at a cell's neighbours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Union

from lifecore.life.compiled import for_range_slice, get_or_insert_function, ir
from lifecore.life.kernel.logic import Gates

Step = Union["ir.Value", int]

ARGUMENTS = 6


def word(value: int) -> ir.Constant:
    return ir.IntType(64)(value)


class Vectors(NamedTuple):
    """How cells are held: the words in a vector, and whether rows are folded (see `folding`)."""

    lanes: int
    folded: bool


class Band:
    """`rows` rows of `length` bytes at `source`, to be stepped into `target`.

    Each row is its planes, `pitch` bytes apart. `table` is the address of the rule's own data.
    """

    def __init__(
        self, builder: ir.IRBuilder, arguments: Sequence[ir.Value], gates: Gates, folded: bool
    ) -> None:
        source, target, self.rows, self._length, self._pitch, self.table = arguments
        self._builder, self._gates, self._folded = builder, gates, folded
        self._stride = builder.mul(self._pitch, word(gates.planes))
        pointer = ir.IntType(8).as_pointer()
        self._source, self._target = (builder.inttoptr(at, pointer) for at in (source, target))

    @contextmanager
    def columns(self) -> Iterator[tuple[ir.Value, ir.Value]]:
        """Loop over columns one vector wide, giving the top of each in the source and the target.

        They are taken from left to right, so the target may overlap those already read.
        """
        b, step = self._builder, word(8 * self._gates.vector.count)
        with for_range_slice(b, word(0), self._length, step) as (x, _):
            yield b.gep(self._source, [x]), b.gep(self._target, [x])

    def load(self, column: ir.Value, y: ir.Value, dx: Step = 0, dy: Step = 0) -> list[ir.Value]:
        """Return the planes of the cells that lie so far from those of a column's row y."""
        b, vector = self._builder, self._gates.vector
        dx, dy = (word(step) if isinstance(step, int) else step for step in (dx, dy))
        row = b.gep(column, [b.mul(b.add(y, dy), self._stride)])
        if self._folded:
            return [b.load(plane, align=1) for plane in self._planes(b.gep(row, [dx]))]
        first = b.gep(row, [b.mul(b.ashr(dx, word(6)), word(8))])
        distance = b.insert_element(self._gates.zero, dx, word(0))
        everywhere = ir.VectorType(ir.IntType(32), vector.count)([0] * vector.count)
        distance = b.shuffle_vector(distance, distance, everywhere)
        kind = ir.FunctionType(vector, [vector] * 3)
        funnel_shift = get_or_insert_function(b.module, kind, f"llvm.fshr.v{vector.count}i64")
        pairs = zip(self._planes(b.gep(first, [word(8)])), self._planes(first), strict=True)
        return [
            b.call(funnel_shift, [b.load(high, align=8), b.load(low, align=8), distance])
            for high, low in pairs
        ]

    def store(self, column: ir.Value, y: ir.Value, planes: Sequence[ir.Value]) -> None:
        b = self._builder
        row = b.gep(column, [b.mul(y, self._stride)])
        for cells, plane in zip(planes, self._planes(row), strict=True):
            b.store(cells, plane, align=8)

    def _planes(self, place: ir.Value) -> Iterator[ir.Value]:
        b, pointer = self._builder, self._gates.vector.as_pointer()
        for digit in range(self._gates.planes):
            yield b.bitcast(b.gep(place, [b.mul(self._pitch, word(digit))]), pointer)
