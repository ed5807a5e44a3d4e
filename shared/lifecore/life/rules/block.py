"""The 3x3 block around a cell as a 9-bit index, and the symmetries of the square."""

from functools import cache

Offset = tuple[int, int]
Symmetry = tuple[int, int, int, int]
"""(a, b, c, d) takes (x, y) to (a * x + b * y, c * x + d * y)."""

NW, N, NE, W, CENTRE, E, SW, S, SE = (1 << bit for bit in range(8, -1, -1))
FULL = 511
MOORE = FULL - CENTRE
HEXAGONAL = MOORE - NE - SW
VON_NEUMANN = N + E + S + W

WEIGHTS: dict[Offset, int] = {(at % 3 - 1, at // 3 - 1): 256 >> at for at in range(9)}

IDENTITY, TRANSPOSE = (1, 0, 0, 1), (0, 1, 1, 0)
FLIP_X, FLIP_Y = (-1, 0, 0, 1), (1, 0, 0, -1)
ROTATE_90, ROTATE_180, ROTATE_270 = (0, -1, 1, 0), (-1, 0, 0, -1), (0, 1, -1, 0)
SYMMETRIES: tuple[Symmetry, ...] = (
    *(IDENTITY, ROTATE_90, ROTATE_180, ROTATE_270),
    *(FLIP_X, FLIP_Y, TRANSPOSE, (0, -1, -1, 0)),
)


def apply(symmetry: Symmetry, offset: Offset) -> Offset:
    (a, b, c, d), (x, y) = symmetry, offset
    return a * x + b * y, c * x + d * y


@cache
def images(symmetry: Symmetry) -> tuple[int, ...]:
    """Return where the symmetry takes each of the 512 blocks."""
    result = [0]
    for offset in reversed(WEIGHTS):
        weight = WEIGHTS[apply(symmetry, offset)]
        result += [index + weight for index in result]
    return tuple(result)


def totalistic_table(
    birth: frozenset[int], survival: frozenset[int], neighbours: int = MOORE
) -> bytes:
    return bytes(
        (index & neighbours).bit_count() in (survival if index & CENTRE else birth)
        for index in range(FULL + 1)
    )


def counts(table: bytes, centre: int, neighbours: int = MOORE) -> frozenset[int]:
    """Return the neighbour counts at which the table has a 1 for some block with that centre."""
    return frozenset(
        (index & neighbours).bit_count()
        for index, entry in enumerate(table)
        if entry and index & CENTRE == centre
    )
