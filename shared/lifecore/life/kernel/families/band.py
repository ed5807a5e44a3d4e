"""What every family's sweep needs: its arguments, and loads and stores at a cell's neighbours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from lifecore.life.compiled import for_range_slice, ir
from lifecore.life.kernel.logic import Gates

ARGUMENTS = 6


def word(value: int) -> ir.Constant:
    return ir.IntType(64)(value)


class Band:
    """`rows` folded rows of `length` bytes at `source`, to be stepped into `target`.

    Each row is its planes, `pitch` bytes apart. `table` is the address of the rule's own data.
    In a folded row, the cell dx to the east is the same bit of the byte dx further on.
    """

    def __init__(self, builder: ir.IRBuilder, arguments: Sequence[ir.Value], gates: Gates) -> None:
        source, target, self.rows, self._length, self._pitch, self.table = arguments
        self._builder, self._gates = builder, gates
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

    def moved(self, place: ir.Value, dx: ir.Value | int = 0, dy: ir.Value | int = 0) -> ir.Value:
        b = self._builder
        dx, dy = (word(step) if isinstance(step, int) else step for step in (dx, dy))
        return b.gep(b.gep(place, [b.mul(dy, self._stride)]), [dx])

    def load(self, place: ir.Value) -> list[ir.Value]:
        return [self._builder.load(plane, align=1) for plane in self._planes(place)]

    def store(self, place: ir.Value, planes: Sequence[ir.Value]) -> None:
        for cells, plane in zip(planes, self._planes(place), strict=True):
            self._builder.store(cells, plane, align=8)

    def _planes(self, place: ir.Value) -> Iterator[ir.Value]:
        b, pointer = self._builder, self._gates.vector.as_pointer()
        for digit in range(self._gates.planes):
            yield b.bitcast(b.gep(place, [b.mul(self._pitch, word(digit))]), pointer)
