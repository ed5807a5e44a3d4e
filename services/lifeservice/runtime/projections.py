"""The job that keeps a projection up with the feed, and rebuilds it beside the served copy.

Documents and their checkpoint are committed together, and only if the checkpoint is still the one
that was read. So each record counts exactly once, whoever dies and however many jobs race.
"""

import json
import logging
import time
from collections.abc import Callable
from contextlib import closing
from functools import cache, partial
from itertools import islice
from typing import Any

from lifecore.projection import Projection
from lifeservice.errors import Failed
from lifeservice.jobs import queues
from lifeservice.jobs.worker import current_worker
from lifeservice.runtime.blame import Claim
from lifeservice.runtime.feed import Filter, records
from lifeservice.runtime.registry import NotInstalled, projection_named, upcasters_of
from lifeservice.store.documents import Checkpoint, Copy, Documents, Progress
from lifeservice.store.feed import Page, Selection
from lifeservice.store.records import Json
from lifeservice.store.scripts import NotMigrated
from lifeservice.store.stores import Stores

logger = logging.getLogger(__name__)

# A turn ends after either of these, and sooner if other jobs wait. Long turns rebuild faster.
_PAGES_A_TURN, _SECONDS_A_TURN, _SECONDS_IF_JOBS_WAIT = 16, 0.2, 0.03
_to_json = json.JSONEncoder(allow_nan=False).encode


def project(stores: Stores, name: str) -> None:
    """Advance a projection by some pages, and enqueue it again if more is left."""
    try:
        projection = projection_named(name)
    except Failed as error:
        _log_once(error.message, isinstance(error, NotInstalled))
        return
    claim = Claim(stores.scratch, f"projection:{name}", current_worker())
    try:
        with claim.held():
            has_more = _Projector(stores, name, projection, claim).advance()
    except NotMigrated:
        return
    if has_more:
        queues.enqueue_projections(stores.scratch, [name])


class _Projector:
    def __init__(self, stores: Stores, name: str, projection: Projection, claim: Claim) -> None:
        self._feed, self._documents = stores.log.feed, Documents(stores.log.redis, name)
        self._name, self._projection, self._claim = name, projection, claim
        self._scratch, self._filter = stores.scratch, Filter(Selection(kinds=projection.kinds))

    def advance(self) -> bool:
        """Fold some pages into each copy that is behind, and return whether anything was done."""
        progress, version = self._documents.progress(), self._projection.version
        rewrites, end = self._documents.rewrites(self._projection.kinds), self._feed.end()
        served, rebuilding = progress
        # In an upgrade the older workers stand back, unless a rebuild asks for their version.
        if any(each and each.version > version and each.rewrites == rewrites for each in progress):
            return False

        # A rebuild is not restarted by each delete, or it might never end. Another follows it.
        is_under_way = rebuilding and rebuilding.version == version and not rebuilding.error
        latest = rebuilding or served
        if not is_under_way and (latest is None or latest.is_outdated(version, rewrites)):
            begun = Progress(served, Checkpoint(version, rewrites))
            self._documents.commit(progress, begun, "rebuilding", {}, clear_first=True)
            return self.advance()
        is_behind = (
            served and served.version == version and not served.error and served.position < end
        )
        if served and is_behind:
            served, changes = self._fold("served", served, end)
            if not self._documents.commit(
                progress, progress := Progress(served, rebuilding), "served", changes
            ):
                return False
        if not (rebuilding and is_under_way):
            return bool(is_behind)

        rebuilding, changes = self._fold("rebuilding", rebuilding, end)
        # Documents that may hold a deleted entity are given up even for a copy that has stopped.
        may_replace = served is None or served.rewrites != rebuilding.rewrites
        is_ready = may_replace if rebuilding.error else rebuilding.position >= end
        after = Progress(rebuilding) if is_ready else Progress(served, rebuilding)
        return self._documents.commit(progress, after, "rebuilding", changes, then_serve=is_ready)

    def _fold(
        self, copy: Copy, checkpoint: Checkpoint, end: int
    ) -> tuple[Checkpoint, dict[str, str]]:
        """Return a copy's next checkpoint, and its changed documents as JSON."""
        pages = self._feed.pages(checkpoint.position, end, self._filter.selection, _PAGES_A_TURN)
        fold = _Fold(self._projection, partial(self._documents.get, copy))
        position, started = checkpoint.position, time.monotonic()
        try:
            if not self._claim.admit(f"{copy}:{checkpoint.position}"):
                raise _Stopped(
                    checkpoint.position + 1,
                    "It crashed its worker every time, at or after this record.",
                )
            with closing(pages):
                for page in pages:
                    fold.add(self._records(page))
                    position = page.end
                    if self._is_turn_over(time.monotonic() - started):
                        break
            changes = fold.changes()
        except _Stopped as stop:
            if stop.position - 1 > checkpoint.position and stop.__cause__:
                # The fold may have changed documents in place, so the earlier records are reread.
                return self._fold(copy, checkpoint, stop.position - 1)
            logger.error("The projection %s stopped", self._name, exc_info=stop.__cause__)
            return checkpoint._replace(
                error={"position": stop.position, "message": stop.message}
            ), {}
        return checkpoint._replace(position=position), changes

    def _is_turn_over(self, seconds: float) -> bool:
        return seconds > _SECONDS_A_TURN or (
            seconds > _SECONDS_IF_JOBS_WAIT and queues.length(self._scratch, queues.COMMANDS) > 0
        )

    def _records(self, page: Page) -> list[Json]:
        try:
            return list(records(page.runs, self._filter, cache(upcasters_of)))
        except Failed as error:
            raise _Stopped(page.runs[0][0], error.message) from error


class _Stopped(Exception):
    def __init__(self, position: int, message: str) -> None:
        self.position, self.message = position, message


class _Fold:
    """Folds records into the documents that they name. Raises `_Stopped` if the projection raises.

    The server answers for documents only when it has read the next page. So a page's documents
    are asked for last, and it is folded when the next is added, while the server reads a third.
    """

    def __init__(self, projection: Projection, get: Callable[[list[str]], dict[str, Any]]) -> None:
        self._projection, self._get = projection, get
        self._documents: dict[str, Any] = {}
        self._last_positions: dict[str, int] = {}
        self._waiting: list[tuple[str, int, Json]] = []

    def add(self, page: list[Json]) -> None:
        self._evolve()
        key_of, waiting, last_positions = self._projection.key, self._waiting, self._last_positions
        known = len(last_positions)
        try:
            for record in page:
                position = record["position"]
                if (key := key_of(record)) is not None:
                    if not isinstance(key, str):
                        raise TypeError(f"A document's key must be text, not {key!r}")
                    waiting.append((key, position, record))
                    last_positions[key] = position
        except Exception as error:
            raise _raised(position, error) from error
        self._documents |= self._get(list(islice(last_positions, known, None)))

    def changes(self) -> dict[str, str]:
        """Return each document that was named as JSON, or "" if it is to be removed."""
        self._evolve()
        changes = {}
        for key, position in self._last_positions.items():
            try:
                document = self._documents[key]
                changes[key] = "" if document is None else _to_json(document)
            except Exception as error:
                raise _raised(position, error) from error
        return changes

    def _evolve(self) -> None:
        evolve, documents = self._projection.evolve, self._documents
        for key, position, record in self._waiting:
            try:
                documents[key] = evolve(documents.get(key), record)
            except Exception as error:
                raise _raised(position, error) from error
        self._waiting.clear()


def _raised(position: int, error: Exception) -> _Stopped:
    return _Stopped(position, f"{type(error).__name__}: {error}"[:1000])


@cache
def _log_once(message: str, is_expected: bool) -> None:
    logger.log(logging.INFO if is_expected else logging.WARNING, "%s", message)
