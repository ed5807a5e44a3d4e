"""Reading projections, and asking for their rebuilds."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lifecore.errors import BadInput
from lifecore.text import quote
from lifeservice.api.session import Session
from lifeservice.errors import Failed, TimedOut
from lifeservice.runtime.registry import PROJECTIONS, NotInstalled, installed, projection_named
from lifeservice.runtime.waiting import STALL_SECONDS, OnProgress, why_stalled
from lifeservice.store.documents import Checkpoint, Documents, Progress, all_progress
from lifeservice.store.log import PROJECTIONS_NOTICE
from lifeservice.store.records import Json

_COURTESY_SECONDS = 3
_POLL_SECONDS = 0.01


class ProjectionView(dict[str, Any]):
    """A projection's documents by key. They count every record up to `position`, at least."""

    position = 0
    lag = 0


def listing(session: Session) -> list[Json]:
    """Return a line for each projection that is installed here or has documents in the store."""
    log = session.stores.log
    stored, end = all_progress(log.redis), log.feed.end()
    names = sorted({*installed(PROJECTIONS), *stored})
    return [_line(session, name, stored.get(name, Progress()), end) for name in names]


def read(
    session: Session, name: str, key: str | None, position: int | None, timeout: float | None
) -> ProjectionView:
    """Return the served documents, once they have reached a position.

    With no position it waits a moment for the feed's end, and then serves what there is.
    """
    documents, feed = _documents(session, name), session.stores.log.feed
    end = feed.check_position(position or 0)
    goal = end if position is None else position

    def has_arrived(progress: Progress) -> bool:
        return progress.served is not None and progress.served.position >= goal

    def is_current(progress: Progress) -> bool:
        return has_arrived(progress) and not _needs_rebuild(documents, name, progress.served)

    if position is not None:
        _await(session, name, has_arrived, timeout)
    else:
        try:
            _await(session, name, is_current, _COURTESY_SECONDS if timeout is None else timeout)
        except (TimedOut, Failed) as error:
            if documents.progress().served is None:
                _await(session, name, has_arrived, timeout)
            else:
                session.notify(f"These documents are behind. {error.message}")
    return _view(documents, key, end)


def read_current(session: Session, name: str, timeout: float | None) -> ProjectionView:
    """Return the documents once they count the whole feed, with its renames and deletes."""
    documents, end = _documents(session, name), session.stores.log.feed.end()

    def is_current(progress: Progress) -> bool:
        served = progress.served
        return bool(
            served and served.position >= end and not _needs_rebuild(documents, name, served)
        )

    _await(session, name, is_current, timeout)
    return _view(documents, None, end)


def _view(documents: Documents, key: str | None, end: int) -> ProjectionView:
    served = documents.progress().served
    view = ProjectionView(documents.served() if key is None else documents.get("served", [key]))
    view.position = served.position if served else 0
    view.lag = max(end - view.position, 0)
    return view


def rebuild(
    session: Session, name: str, wait: bool, timeout: float | None, on_progress: OnProgress | None
) -> Json:
    """Have a projection made again from the start of the feed, and return its line."""
    documents, log = _documents(session, name), session.stores.log
    try:
        kinds = projection_named(name).kinds
    except NotInstalled:
        documents.drop()  # A worker that still has it makes it again.
    else:
        documents.request_rebuild()
        asked = documents.rewrites(kinds)

        def is_rebuilt(progress: Progress) -> bool:
            if progress.rebuilding and on_progress:
                on_progress({"done": progress.rebuilding.position, "total": log.feed.end()})
            served = progress.served
            if served and served.rewrites >= asked and served.error:
                raise _stopped(name, served.error)
            return served is not None and served.rewrites >= asked

        if wait:
            _await(session, name, is_rebuilt, timeout)
    return _line(session, name, documents.progress(), log.feed.end())


def _documents(session: Session, name: str) -> Documents:
    redis = session.stores.log.redis
    if name not in (known := sorted({*installed(PROJECTIONS), *all_progress(redis)})):
        choices = f"Choose from: {', '.join(known)}." if known else "None is installed."
        raise BadInput(f"There is no projection named {quote(str(name))}. {choices}")
    if name in installed(PROJECTIONS):
        session.want_plug_in(name)
    return Documents(redis, name)


def _await(
    session: Session, name: str, is_done: Callable[[Progress], bool], timeout: float | None
) -> None:
    stores, documents = session.stores, Documents(session.stores.log.redis, name)
    advanced_at = time.monotonic()
    deadline, last = advanced_at + (float("inf") if timeout is None else timeout), None
    while not is_done(progress := documents.progress()):
        if error := _error(documents, name, progress):
            raise _stopped(name, error)
        if last is None:
            stores.log.notify(PROJECTIONS_NOTICE)
        if progress != last:
            last, advanced_at = progress, time.monotonic()
        if time.monotonic() > min(deadline, advanced_at + STALL_SECONDS):
            why = (
                why_stalled(stores)
                or _newer_than_installed(name, progress.served)
                or "To see how far it is, run: lifectl projection list"
            )
            raise TimedOut(f"The projection {name} has not caught up. {why}")
        time.sleep(_POLL_SECONDS)
        stores.revive()


def _needs_rebuild(documents: Documents, name: str, checkpoint: Checkpoint | None) -> bool:
    try:
        projection = projection_named(name)
    except NotInstalled:
        return False  # Only the workers that have it can tell.
    return checkpoint is None or checkpoint.is_outdated(
        max(projection.version, checkpoint.version), documents.rewrites(projection.kinds)
    )


def _newer_than_installed(name: str, checkpoint: Checkpoint | None) -> str | None:
    """Say so if the documents are of a later version, which older workers leave alone."""
    with suppress(NotInstalled):
        if checkpoint and checkpoint.version > (version := projection_named(name).version):
            return (
                f"Only workers with its version {checkpoint.version} advance it. To go back to "
                f"the version {version} that is installed, run: lifectl projection rebuild {name}"
            )
    return None


def _error(documents: Documents, name: str, progress: Progress) -> Json | None:
    """Return where and why a projection has stopped, unless it is about to be tried again."""
    latest = progress.rebuilding or progress.served
    return None if _needs_rebuild(documents, name, latest) or not latest else latest.error


def _stopped(name: str, error: Json) -> Failed:
    return Failed(
        f"The projection {name} stopped at position {error['position']}: {error['message']}\n"
        f"Mend it and raise its version, or run: lifectl projection rebuild {name}"
    )


def _line(session: Session, name: str, progress: Progress, end: int) -> Json:
    documents, (served, rebuilding) = Documents(session.stores.log.redis, name), progress
    position = served.position if served else 0
    try:
        error = _error(documents, name, progress)
        is_due = rebuilding or _needs_rebuild(documents, name, served)
        if position < end and not is_due and (why := _newer_than_installed(name, served)):
            error = error or {"position": position + 1, "message": why}
        state = "stopped" if error else "rebuilding" if is_due else "running"
    except Failed as failure:
        state, error = "stopped", {"position": None, "message": failure.message}
    return {
        "name": name,
        "position": position,
        "lag": max(end - position, 0),
        "state": state,
        "version": served.version if served else None,
        "rebuilt_to": rebuilding.position if rebuilding else None,
        "error": error,
        "installed": name in installed(PROJECTIONS),
    }
