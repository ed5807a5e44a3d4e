"""Compressed grids on the log server. They only save time: any of them can be thrown away.

They live in the entity's cache: a list under `index`, and each one's chunks under its token. An
index with no `index:version` is of version 1, and one of another version is taken to be empty.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from lifecore.life.engines.thinning import thin
from lifecore.world.layout import Piece, Rows
from lifecore.world.state import Running, World
from lifeservice.simulations.worlds.storage.grid import StoredGrid, origin
from lifeservice.store import keys
from lifeservice.store.log import Log

INDEX_VERSION = b"1"

MOST = 32
BUDGET_BYTES = 64 << 20
BUDGET_GRIDS = 2
"""A world keeps up to `MOST`, in `BUDGET_BYTES` or this many uncompressed grids if that is more."""

_INDEX = TypeAdapter(list[StoredGrid])
_WRITE = (Path(__file__).parent / "cache.lua").read_text()


def index_fields(grids: Sequence[StoredGrid]) -> dict[str, bytes]:
    """Return the fields of an entity's cache that list these checkpoints."""
    return {"index": _INDEX.dump_json(list(grids), by_alias=True), "index:version": INDEX_VERSION}


class Checkpoints:
    """One world's checkpoints."""

    def __init__(self, log: Log, uid: str) -> None:
        self._redis = log.redis
        self._head, self.key = keys.part(uid, "head"), keys.part(uid, "cache")

    def all(self) -> list[StoredGrid]:
        """Return the listed checkpoints, oldest first."""
        stored: Any = self._redis.hmget(self.key, ["index", "index:version"])
        index, version = stored
        try:
            return _INDEX.validate_json(index or "[]") if (version or b"1") == INDEX_VERSION else []
        except ValidationError:
            return []

    def best_start(self, world: World, step: Running) -> StoredGrid:
        """Return the latest checkpoint that the step can go on from, or else the origin."""
        return [origin(world), *(grid for grid in self.all() if grid.leads_to(step))][-1]

    def write(self, fields: Mapping[str, Piece]) -> None:
        """Add fields to the cache, unless the world has been deleted."""
        pairs = (each for pair in fields.items() for each in pair)
        self._redis.eval(_WRITE, 2, self._head, self.key, *pairs)

    def add(self, grid: StoredGrid, first_generation: int) -> None:
        """List a checkpoint whose chunks have all been written, and thin the others."""
        grids = {each.generation: each for each in (*self.all(), grid)}
        newest = grids[max(grids)]
        grid_bytes = newest.layout.size if isinstance(newest.layout, Rows) else 0
        kept = thin(
            {generation: each.stored_bytes for generation, each in grids.items()},
            first=first_generation,
            present=newest.generation,
            most=MOST,
            budget=max(BUDGET_BYTES, BUDGET_GRIDS * grid_bytes),
        )
        self._list([grids[generation] for generation in sorted(kept)])

    def drop(self, grid: StoredGrid) -> None:
        self._list([each for each in self.all() if each.token != grid.token])

    def remove_orphans(self, spare: str = "") -> None:
        """Remove the chunks that no listed checkpoint owns, but for those of token `spare`."""
        kept = {"index", spare, *(grid.token for grid in self.all())}
        fields: Any = self._redis.hkeys(self.key)
        if stale := [field for field in fields if field.decode().partition(":")[0] not in kept]:
            self._redis.hdel(self.key, *stale)

    def _list(self, grids: list[StoredGrid]) -> None:
        self.write(index_fields(grids))
        self.remove_orphans()
