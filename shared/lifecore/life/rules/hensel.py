"""Hensel's letters, which name the arrangements of a number of neighbours up to symmetry."""

from functools import cache

from lifecore.life.rules.block import MOORE, NE, NW, SE, SW, SYMMETRIES, E, N, S, W, images

LETTERS = "aceijknqrtwyz"

# One arrangement for each letter. Those of 5 to 7 neighbours are those of 3 to 1, inverted.
_EXAMPLES = {
    0: {"": 0},
    1: {"c": NE, "e": N},
    2: {"a": N | NE, "c": NE | SE, "e": N | E, "i": N | S, "k": N | SE, "n": NE | SW},
    3: {
        "a": N | NE | E,
        "c": NE | SE | SW,
        "e": N | E | S,
        "i": N | NE | NW,
        "j": N | NE | W,
        "k": N | E | SW,
        "n": N | NE | SE,
        "q": N | NE | SW,
        "r": N | NE | S,
        "y": N | SE | SW,
    },
    4: {
        "a": N | NE | E | SE,
        "c": NE | SE | SW | NW,
        "e": N | E | S | W,
        "i": N | NE | SE | S,
        "j": N | NE | S | W,
        "k": N | NE | SE | W,
        "n": N | NE | SE | NW,
        "q": N | NE | E | SW,
        "r": N | NE | E | S,
        "t": N | NE | S | NW,
        "w": N | NE | SW | W,
        "y": N | NE | SE | SW,
        "z": N | NE | S | SW,
    },
}


@cache
def arrangements(count: int) -> dict[str, frozenset[int]]:
    """Return the blocks, with a dead centre, of each letter. 0 and 8 have one, the empty letter."""
    inversion = MOORE if count > 4 else 0
    return {
        letter: frozenset(images(symmetry)[example] ^ inversion for symmetry in SYMMETRIES)
        for letter, example in _EXAMPLES[min(count, 8 - count)].items()
    }


def terms(table: bytes, centre: int) -> str:
    """Return the births or the survivals of an isotropic table, such as 2-i34q."""
    text = ""
    for count in range(9):
        classes = arrangements(count)
        present = [letter for letter, blocks in classes.items() if table[min(blocks) + centre]]
        absent = "".join(letter for letter in classes if letter not in present)
        if present:
            text += str(count) + (min("".join(present), "-" + absent, key=len) if absent else "")
    return text
