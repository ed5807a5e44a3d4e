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
from lifeservice.store.connection.server import Server
from lifeservice.store.log import Log

INDEX_VERSION = b"1"

MOST = 32
BUDGET_BYTES = 64 << 20
BUDGET_GRIDS = 2
"""A world keeps up to `MOST`, in `BUDGET_BYTES` or this many uncompressed grids if that is more."""
MOST_AT_EDITS = 128
"""It keeps these besides, in another `BUDGET_BYTES`, so that few edits need ever be replayed."""

_INDEX = TypeAdapter(list[StoredGrid])
_WRITE = (Path(__file__).parent / "cache.lua").read_text()


def index_fields(grids: Sequence[StoredGrid]) -> dict[str, bytes]:
    """Return the fields of an entity's cache that list these checkpoints."""
    return {"index": _INDEX.dump_json(list(grids), by_alias=True), "index:version": INDEX_VERSION}


def write_unless_deleted(
    server: Server, uid: str, part: keys.Part, fields: Mapping[str, Piece]
) -> None:
    pairs = (each for pair in fields.items() for each in pair)
    server.eval(_WRITE, 2, keys.part(uid, "head"), keys.part(uid, part), *pairs)


class Checkpoints:
    """One world's checkpoints."""

    def __init__(self, log: Log, uid: str) -> None:
        self._redis = log.redis
        self._uid, self.key = uid, keys.part(uid, "cache")

    def all(self) -> list[StoredGrid]:
        """Return the listed checkpoints, oldest first."""
        stored: Any = self._redis.hmget(self.key, ["index", "index:version"])
        index, version = stored
        try:
            return _INDEX.validate_json(index or "[]") if (version or b"1") == INDEX_VERSION else []
        except ValidationError:
            return []

    def best_start(self, world: World, step: Running) -> StoredGrid:
        """Return the latest checkpoint that the step can go on from, or else its epoch's start."""
        return [origin(world), *(grid for grid in self.all() if grid.leads_to(step))][-1]

    def write(self, fields: Mapping[str, Piece]) -> None:
        """Add fields to the cache, unless the world has been deleted."""
        write_unless_deleted(self._redis, self._uid, "cache", fields)

    def add(self, grid: StoredGrid, first_generation: int) -> None:
        """List a checkpoint whose chunks have all been written, and thin the others."""
        listed = [*self.all(), grid]
        at_edits = {each.edits: each for each in listed if each.edits}
        in_steps = {each.generation: each for each in listed if not each.edits}
        if grid.edits:
            at_edits = _thinned(at_edits, 0, grid.edits, MOST_AT_EDITS, BUDGET_BYTES)
        else:
            present = max(each.generation for each in in_steps.values() if each.epoch == grid.epoch)
            layout = in_steps[present].layout
            budget = max(
                BUDGET_BYTES, BUDGET_GRIDS * layout.size if isinstance(layout, Rows) else 0
            )
            in_steps = _thinned(in_steps, first_generation, present, MOST, budget)
        kept = [*at_edits.values(), *in_steps.values()]
        self._list(sorted(kept, key=lambda each: each.generation))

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


def _thinned(
    grids: Mapping[int, StoredGrid], first: int, present: int, most: int, budget: int
) -> dict[int, StoredGrid]:
    sizes = {place: grid.stored_bytes for place, grid in grids.items()}
    kept = thin(sizes, first=first, present=present, most=most, budget=budget)
    return {place: grids[place] for place in sorted(kept)}
