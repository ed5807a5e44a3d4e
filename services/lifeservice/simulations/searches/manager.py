"""The process manager of a run: start it, repair it, and take its tallies to the log.

This runs in the command worker, several times a second, so it loads no NumPy.
"""

from lifecore.search.commands import Report
from lifecore.search.state import Search
from lifecore.search.tally import merged
from lifeservice.jobs import obstacles
from lifeservice.jobs.board import SERVER_ERRORS
from lifeservice.jobs.heartbeats import SLICES, live_workers
from lifeservice.runtime.simulation import Completion
from lifeservice.simulations.searches.rounds import RoundState, SearchBoard, plan, unbroken
from lifeservice.store.records import Head, Rejection
from lifeservice.store.stores import Stores

_MOST_DEATHS = 9
_DEADLY = (
    f"Its worker died {_MOST_DEATHS} times at the same soups: it may need more memory than the "
    "workers have. The workers' log has the details."
)


class RunManager:
    """The `ProcessManager` of searches."""

    def poll(self, stores: Stores, head: Head, state: Search) -> Completion | None:
        try:
            return _poll(stores, head, state)
        except SERVER_ERRORS as error:
            obstacles.report_server_error(stores.scratch, error, head.uid)
            raise

    def abandon(self, head: Head, state: Search) -> Report:
        return Report(reason="failed")


def _poll(stores: Stores, head: Head, search: Search) -> Completion | None:
    run, counted, board = search.running, search.tally.stop, SearchBoard(stores.scratch, head.uid)
    assert run
    state, is_cancelled = board.read(), search.last_cancelled == run.number
    if not (state and state.run.run == run and state.run.follows(counted)):
        if is_cancelled:
            return Completion(Report(reason="cancelled"))
        _start(stores, head, search, state)
        return None
    round, news = state.run, state.run.news(counted)
    failure = _DEADLY if state.deaths() >= _MOST_DEATHS else round.failure
    if is_cancelled or failure or not round.tasks:
        tally = merged(counted, [*news, *unbroken(state)])
        if round.tasks:
            board.clear()
        if failure:
            message = f"The run stopped at {tally.stop:,} soups, which {head.name} keeps. {failure}"
            return Completion(Report(tally=tally, reason="failed"), Rejection(0, "failed", message))
        return Completion(
            Report(tally=tally, reason="done" if tally.stop == run.goal else "cancelled")
        )
    if news:
        return Completion(Report(tally=merged(counted, news)))
    workers = live_workers(stores.scratch, SLICES)
    if repaired := board.repair(state, workers):
        board.requeue(repaired, len(workers))
    done = counted - run.start + sum(len(round.soups(task)) for task in state.results())
    progress = {"done": done, "total": run.goal - run.start, "unit": "soups"}
    if progress != head.progress:
        stores.log.report_progress(head.uid, head.version, progress)
    return None


def _start(stores: Stores, head: Head, search: Search, old: RoundState | None) -> None:
    assert search.running
    latest = stores.log.head(head.uid)
    if latest is None or latest.version != head.version:
        return  # This poll was slow, and the search has moved on.
    board, workers = (
        SearchBoard(stores.scratch, head.uid),
        len(live_workers(stores.scratch, SLICES)),
    )
    round = plan(search.running, search.tally.stop, old.run.rate if old else 0, workers)
    if started := board.replace(old.run if old else None, round):
        board.requeue(started, workers)
