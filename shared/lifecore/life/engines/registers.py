"""Stepping a block of 64x64 cells in vector registers, under a rule of the 3x3 block.

A row is a word. The rows are dealt out to the registers like cards, so that the rows above and
below one register's are simply the registers on either side. The block's edge goes wrong a cell
deeper with each generation, so only its middle is of use.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from lifecore.life.compiled import for_range_slice, ir
from lifecore.life.kernel.logic import Logic, Row


def picked(b: ir.IRBuilder, lanes: Iterable[int], first: ir.Value, second: ir.Value) -> ir.Value:
    """Return a vector of those lanes, counting through `first` and then `second`."""
    order = list(lanes)
    return b.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(order))(order))


def dealt(b: ir.IRBuilder, vectors: list[ir.Value]) -> list[ir.Value]:
    """Return the registers for vectors that hold the rows in order: a few perfect shuffles."""
    lanes, half = vectors[0].type.count, len(vectors) // 2
    order = [lane + side for lane in range(lanes) for side in (0, lanes)]
    for _ in range(lanes.bit_length() - 1):
        pairs = zip(vectors[:half], vectors[half:], strict=True)
        vectors = [picked(b, order[at : at + lanes], *two) for two in pairs for at in (0, lanes)]
    return vectors


def in_order(b: ir.IRBuilder, vectors: list[ir.Value]) -> list[ir.Value]:
    """Return the reverse of `dealt`."""
    lanes = vectors[0].type.count
    for _ in range(lanes.bit_length() - 1):
        pairs = list(zip(vectors[::2], vectors[1::2], strict=True))
        vectors = [picked(b, range(odd, 2 * lanes, 2), *two) for odd in (0, 1) for two in pairs]
    return vectors


def step_block(
    b: ir.IRBuilder,
    phases: Sequence[Logic],
    planes: list[list[ir.Value]],
    first: ir.Value,
    stop: ir.Value,
) -> None:
    """Step from generation `first` to `stop`. `planes` has each plane's registers, as variables.

    `phases` has the rule, or with a flashing background, its even and its odd phase.
    """
    with for_range_slice(b, first, stop, first.type(1)) as (generation, _):
        if len(phases) == 1:
            _generation(b, phases[0], planes)
        else:
            with b.if_else(b.trunc(generation, ir.IntType(1))) as branches:
                for branch, logic in zip(branches, phases[::-1], strict=True):
                    with branch:
                        _generation(b, logic, planes)


def _generation(b: ir.IRBuilder, logic: Logic, planes: list[list[ir.Value]]) -> None:
    lanes = logic.vector.count
    one, registers = logic.vector([1] * lanes), list(zip(*planes, strict=True))
    states = [[b.load(digit) for digit in register] for register in registers]
    alive = map(logic.alive, states)
    rows = [logic.row(b.add(cells, cells), cells, b.lshr(cells, one)) for cells in alive]

    def rotated(row: Row, step: int) -> Row:
        order = [(lane + step) % lanes for lane in range(lanes)]
        return tuple(picked(b, order, signal, signal) for signal in row)

    rows = [rotated(rows[-1], -1), *rows, rotated(rows[0], 1)]
    for y, register in enumerate(registers):
        following = logic.step(rows[y], rows[y + 1], rows[y + 2], states[y], y)
        for cells, digit in zip(following, register, strict=True):
            b.store(cells, digit)
