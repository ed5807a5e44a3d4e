"""Writing the table of a 3x3 rule as text, in Golly's canonical forms."""

from binascii import b2a_base64

from lifecore.life.rules import block, hensel
from lifecore.life.rules.block import CENTRE, FULL, HEXAGONAL, MOORE, VON_NEUMANN

NEIGHBOURS = {"": MOORE, "H": HEXAGONAL, "V": VON_NEUMANN}
"""The neighbours that count, by the letter that ends a rule."""


def spell(table: bytes, states: int) -> str:
    """Return the table in the simplest notation that can hold it."""
    for letter in NEIGHBOURS:
        if text := as_counts(table, states, letter):
            return text
    if all(
        table[index] == table[moved]
        for symmetry in (block.ROTATE_90, block.FLIP_X)
        for index, moved in enumerate(block.images(symmetry))
    ):
        return _joined(hensel.terms(table, 0), hensel.terms(table, CENTRE), states)
    return as_map(table, states)


def as_counts(table: bytes, states: int, letter: str) -> str | None:
    """Return the text of a table that is outer-totalistic on that neighbourhood, if it is."""
    neighbours = NEIGHBOURS[letter]
    birth, survival = (block.counts(table, centre, neighbours) for centre in (0, CENTRE))
    if table != block.totalistic_table(birth, survival, neighbours):
        return None
    born, survives = ("".join(map(str, sorted(side))) for side in (birth, survival))
    return _joined(born, survives, states) + letter


def as_map(table: bytes, states: int, neighbours: int = MOORE) -> str:
    bits = "".join(str(table[index]) for index in map_order(neighbours))
    digits = b2a_base64(int(bits, 2).to_bytes(len(bits) // 8, "big")).decode().rstrip("=\n")
    return f"MAP{digits}/{states}" if states > 2 else f"MAP{digits}"


def map_order(neighbours: int) -> list[int]:
    """Return the blocks that the bits of a MAP string stand for."""
    return [index for index in range(FULL + 1) if not index & MOORE & ~neighbours]


def _joined(birth: str, survival: str, states: int) -> str:
    return f"{survival}/{birth}/{states}" if states > 2 else f"B{birth}/S{survival}"
