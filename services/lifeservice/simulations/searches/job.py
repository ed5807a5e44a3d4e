"""The step workers' job for a search: do its batches until none is free.

The job that finishes a round's last batch opens the next round, so nothing waits for a coordinator.
"""

import logging
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial
from time import monotonic

from lifecore.errors import LifectlError
from lifecore.search.decider import SEARCH
from lifecore.search.state import Search
from lifecore.search.tally import Tally
from lifeservice.jobs import obstacles
from lifeservice.jobs.board import SERVER_ERRORS, StopCheck, Superseded
from lifeservice.jobs.heartbeats import SLICES, live_workers
from lifeservice.jobs.worker import Pause, current_worker
from lifeservice.runtime.command_handler import handle_commands
from lifeservice.runtime.fold import current_state
from lifeservice.simulations.searches.counting import SoupCounter
from lifeservice.simulations.searches.rounds import Batch, RoundState, SearchBoard, following
from lifeservice.store.records import Head
from lifeservice.store.stores import Stores

logger = logging.getLogger(__name__)

_open_searches: set[str] = set()
"""A second job for one of these would only take batches away from an idle worker."""


def work(stores: Stores, uid: object = None, *_: object) -> Iterator[Pause]:
    """Work on that search's run. It pauses ten times a second, for worlds and other searches."""
    if not (isinstance(uid, str) and uid.isalnum()) or uid in _open_searches:
        return
    _open_searches.add(uid)
    try:
        head = stores.log.head(uid)
        if head and head.kind == SEARCH.kind and head.busy:
            with suppress(Superseded):
                yield from _Job(stores, head).run()
    except SERVER_ERRORS as error:
        obstacles.report_server_error(stores.scratch, error, uid)
        raise
    finally:
        _open_searches.discard(uid)


class _Job:
    def __init__(self, stores: Stores, head: Head) -> None:
        self._stores, self._uid, self._worker = stores, head.uid, current_worker()
        self._board = SearchBoard(stores.scratch, head.uid)
        self._search: Search = current_state(stores.log, head)
        self._check_stop = StopCheck()

    def run(self) -> Iterator[Pause]:
        counter = SoupCounter(self._stores.log, self._uid, self._search, self._check_stop)
        state = self._board.read()
        while state and state.run.tasks:
            if not state.unfinished():
                state = self._open_next(state)
            elif claimed := self._board.claim(state, self._worker):
                state = yield from self._do(counter, *claimed)
                if state and state.unfinished():
                    yield "between tasks"
            else:
                return

    def _do(
        self, counter: SoupCounter, state: RoundState, task: int
    ) -> Generator[Pause, None, RoundState | None]:
        """Do a batch and report it. Return the board then, or None if the round was replaced."""
        round, started, soups = state.run, monotonic(), state.run.soups(task)
        self._check_stop.check = partial(self._stop_if_replaced, round.token)
        tally, working = Tally(first=soups.start, stop=soups.start), 0.0
        try:
            for part, seconds in counter.in_parts(soups, round.rate):
                tally, working = tally.then(part), working + seconds
                if tally.stop < soups.stop:
                    yield "in a task"
            timed = monotonic() - started
            batch = Batch(tally=tally, worker=self._worker, seconds=timed, working_seconds=working)
            return self._board.report(state, task, batch)
        except Superseded:
            raise
        except SERVER_ERRORS:
            with suppress(*SERVER_ERRORS):
                self._board.release(state, state.claims(task)[-1], "interrupted")
            raise
        except LifectlError as error:
            failure = error.message
        except Exception as error:
            logger.exception("A batch of search %s failed", self._uid)
            failure = f"A worker met a {type(error).__name__}. The workers' log has the details."
        self._board.replace(
            round, round.model_copy(update={"cuts": round.cuts[:1], "failure": failure})
        )
        return None

    def _open_next(self, state: RoundState) -> RoundState | None:
        """Replace a finished round, call the other workers, and have its tally put in the log."""
        if (head := self._stores.log.head(self._uid)) is None:
            self._board.clear()
            return None
        workers = len(live_workers(self._stores.scratch, SLICES))
        opened = self._board.replace(state.run, following(state, head.view["soups"], workers))
        if opened:
            self._board.call_workers(min(len(opened.run.tasks), workers) - 1)
            handle_commands(self._stores, self._uid)
        return opened

    def _stop_if_replaced(self, token: str) -> None:
        if not self._board.is_current(token):
            raise Superseded
