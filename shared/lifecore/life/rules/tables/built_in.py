"""The trees that need no file: WireWorld, and any two-state rule with History's marks."""

from functools import cache, lru_cache

from lifecore.errors import BadInput
from lifecore.life.rules.block import CENTRE, WEIGHTS, Offset
from lifecore.life.rules.rule import LIFE, MooreRule
from lifecore.life.rules.tree_rule import TreeRule, grown

BOUNDARY = 6
"""The state of History and Super that never changes, and kills the live cells beside it."""

_HISTORY_COLOURS = (
    *(None, (0, 255, 0), (0, 0, 128), (216, 255, 216)),
    *((255, 0, 0), (255, 255, 0), (96, 96, 96)),
)
_WIREWORLD_COLOURS = (None, (0, 128, 255), (255, 255, 255), (255, 128, 0))


@cache
def wireworld() -> TreeRule:
    """A head (1) becomes a tail (2), then wire (3). Wire beside one or two heads becomes a head."""

    def read(heads: int, offset: Offset) -> list[int]:
        if offset == (0, 0):
            return [0, 2, 3, 1 if heads in (1, 2) else 3]
        return [heads, heads + 1, heads, heads]

    return TreeRule("WireWorld", grown(0, read), _WIREWORLD_COLOURS)


@lru_cache(maxsize=8)
def with_history(base: MooreRule) -> TreeRule:
    """Return the rule in seven states. Odd ones are on; 2 was once on; 3, 4 and 5 are marked."""
    if base.b0:
        raise BadInput(f"The rule {base} has B0, so it cannot keep History's marks. Drop them.")

    def read(seen: tuple[int, bool], offset: Offset) -> list[tuple[int, bool]] | list[int]:
        block, by_boundary = seen
        if offset != (0, 0):
            return [
                (block + state % 2 * WEIGHTS[offset], by_boundary or state == BOUNDARY)
                for state in range(7)
            ]
        survives = base.table[block + CENTRE] and not by_boundary
        off = (1, 1, 3) if base.table[block] else (0, 2, 4)
        on = (1, 3, 5) if survives else (2, 4, 4)
        return [off[0], on[0], off[1], on[1], off[2], on[2], BOUNDARY]

    name = "Life" if base == LIFE else str(base)
    return TreeRule(f"{name}History", grown((0, False), read), _HISTORY_COLOURS)
