"""Compressed grids on the log server. They only save time: any of them can be thrown away.

They live in the entity's cache: a list under `index`, and each one's chunks under its token.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from lifecore.world.layout import Rows
from lifecore.world.state import Running, World
from lifeservice.simulations.worlds.storage.run import Grid
from lifeservice.store import keys
from lifeservice.store.log import Log

MOST = 32
BUDGET_BYTES = 64 << 20
BUDGET_GRIDS = 2
"""A world keeps up to `MOST`, in `BUDGET_BYTES` or this many uncompressed grids if that is more."""

INDEX = TypeAdapter(list[Grid])
_WRITE = (Path(__file__).parent / "cache.lua").read_text()


def origin(world: World) -> Grid:
    source = world.definition.origin
    layout = source.layout if source.type == "pattern" else None
    return Grid(census=world.first, place="origin", layout=layout)


class Checkpoints:
    def __init__(self, log: Log, uid: str) -> None:
        self._redis = log.redis
        self._head, self.key = keys.part(uid, "head"), keys.part(uid, "cache")

    def all(self) -> list[Grid]:
        """Oldest first."""
        stored: Any = self._redis.hget(self.key, "index")
        try:
            return INDEX.validate_json(stored or "[]")
        except ValidationError:
            return []

    def best_start(self, world: World, step: Running) -> Grid:
        return [origin(world), *(grid for grid in self.all() if grid.leads_to(step))][-1]

    def write(self, fields: Mapping[str, bytes | memoryview]) -> None:
        pairs = (each for pair in fields.items() for each in pair)
        self._redis.eval(_WRITE, 2, self._head, self.key, *pairs)

    def add(self, grid: Grid, first_generation: int) -> None:
        """List a checkpoint whose chunks have all been written, and thin the others."""
        others = [each for each in self.all() if each.generation != grid.generation]
        ordered = sorted([*others, grid], key=lambda each: each.generation)
        self._list(thinned(ordered, first_generation))

    def drop(self, grid: Grid) -> None:
        self._list([each for each in self.all() if each.token != grid.token])

    def sweep(self, spare: str = "") -> None:
        """Remove the chunks that no listed checkpoint owns, but for those of token `spare`."""
        kept = {"index", spare, *(grid.token for grid in self.all())}
        fields: Any = self._redis.hkeys(self.key)
        if stale := [field for field in fields if field.decode().partition(":")[0] not in kept]:
            self._redis.hdel(self.key, *stale)

    def _list(self, grids: list[Grid]) -> None:
        self.write({"index": INDEX.dump_json(grids)})
        self.sweep()


def thinned(grids: Sequence[Grid], first_generation: int) -> list[Grid]:
    """Those that fit the budget, with gaps that widen with age. The newest is always kept."""
    kept, newest = list(grids), grids[-1]
    grid_bytes = newest.layout.size if isinstance(newest.layout, Rows) else 0
    budget = max(BUDGET_BYTES, BUDGET_GRIDS * grid_bytes)
    while len(kept) > MOST or (kept[1:] and sum(grid.stored_bytes for grid in kept) > budget):
        marks = [first_generation, *(grid.generation for grid in kept)]
        # The gap that each would leave, as a share of the age of that gap's far end.
        gaps = [
            (after - before) / (newest.generation - before)
            for before, after in zip(marks, marks[2:], strict=False)
        ]
        del kept[gaps.index(min(gaps))]
    return kept
