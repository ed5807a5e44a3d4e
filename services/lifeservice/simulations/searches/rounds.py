"""A run on the task board. It goes in rounds of a few seconds, and each task is a batch of soups.

The board can vanish at any time. The run then starts again from the last tally in the log.
"""

from collections.abc import Sequence
from itertools import takewhile

from lifecore.search.state import Running
from lifecore.search.tally import Tally, merged
from lifeservice.jobs.board import BaseResult, BaseRun, BoardState, TaskBoard
from lifeservice.store.connection.server import Server

JOB = "soups"
ROUND_SECONDS = 3.0

_VERSION = 1
_FIRST_SOUPS = 32  # for each worker, before any have been timed
_GROWTH = 64  # A few quick soups say little about the rest.
_SHORTEST_SECONDS = 0.01  # for each worker, since every task's result is sent to them all
_LONGEST_TAIL_SECONDS = 0.5


class Round(BaseRun, frozen=True):
    """Task i is the soups from `cuts[i]` up to `cuts[i + 1]`. With no task, the run is over."""

    run: Running
    cuts: tuple[int, ...]
    finished: tuple[Tally, ...] = ()
    """The rounds before this one that may not be in the log yet."""
    rate: float = 0
    """Soups a second for one worker, or 0 if it is not known."""
    failure: str | None = None

    @property
    def tasks(self) -> range:
        return range(len(self.cuts) - 1)

    def soups(self, task: int) -> range:
        return range(self.cuts[task], self.cuts[task + 1])

    def follows(self, counted: int) -> bool:
        """Whether it goes on from that many soups in the log, with no gap and no overlap."""
        return counted == self.cuts[0] or any(each.first == counted for each in self.finished)

    def news(self, counted: int) -> tuple[Tally, ...]:
        return tuple(each for each in self.finished if each.first >= counted)


class Batch(BaseResult, frozen=True):
    """A task's result. `seconds` includes the turns of other jobs, and `working_seconds` not."""

    tally: Tally
    working_seconds: float


RoundState = BoardState[Round, Batch]


class SearchBoard(TaskBoard[Round, Batch]):
    def __init__(self, scratch: Server, uid: str) -> None:
        super().__init__(scratch, JOB, uid, _VERSION, Round, Batch)


def plan(run: Running, start: int, rate: float, workers: int) -> Round:
    """Return the round from that soup on.

    Its batches shrink, as in guided self-scheduling, so that the workers finish almost together.
    """
    workers = max(workers, 1)
    each = max(round(rate * ROUND_SECONDS), 1) if rate else _FIRST_SOUPS
    stop = run.goal if run.goal - start <= 1.25 * each * workers else start + each * workers
    least = max(round(rate * min(_SHORTEST_SECONDS * workers, _LONGEST_TAIL_SECONDS)), 1)
    cuts = [start]
    while left := stop - cuts[-1]:
        cuts.append(cuts[-1] + min(max(left // (2 * workers), least), left))
    return Round(run=run, cuts=tuple(cuts), rate=rate)


def following(state: RoundState, counted: int, workers: int) -> Round:
    """Return the round after a finished one. `counted` soups are known to be in the log."""
    round, batches = state.run, list(state.results().values())
    tally = merged(round.cuts[0], (batch.tally for batch in batches))
    soups = tally.stop - tally.first
    seconds = max(sum(batch.working_seconds for batch in batches), 1e-6)
    rate = min(soups / seconds, max(round.rate, _GROWTH * soups / ROUND_SECONDS))
    finished = (*round.news(counted), tally)
    return plan(round.run, tally.stop, rate, workers).model_copy(update={"finished": finished})


def unbroken(state: RoundState) -> Sequence[Tally]:
    """Return the tallies of a round's first tasks, up to one that is not finished."""
    results = state.results()
    return [results[task].tally for task in takewhile(results.__contains__, state.run.tasks)]
