"""A run: how far a step has come, the states that it can be in, and every way between them.

This is pure. A run lives in scratch, so it can vanish; the step then resumes from a checkpoint.
"""

from dataclasses import dataclass
from enum import Enum, auto

from pydantic import Field

from lifecore.life.cycle import Cycle
from lifecore.world.facts import GenerationSummary
from lifecore.world.state import Running
from lifeservice.jobs.board import BaseRun
from lifeservice.simulations.worlds.stepping.rounds import Record, Round, Save
from lifeservice.simulations.worlds.storage.grid import StoredGrid, is_search

VERSION = 3
"""Raise it with any change to the fields of a run or a task result, or to a grid in scratch."""
MAX_DEATHS = 9

_BACKOFF_SECONDS = 10
_DEADLY = (
    f"Its worker died {MAX_DEATHS} times running: it may need more memory than the workers have. "
    "The workers' log has the details."
)


class Throughput(Record, frozen=True):
    """What earlier rounds measured, to size the next."""

    speeds: dict[str, float] = Field(default_factory=dict)
    """Cell updates a second, by worker."""
    overhead: float = 0
    """The seconds that a task spends on anything but stepping."""
    lookahead: int | None = None
    """The most generations worth speculating on, since reseeding last cut a round short."""
    unsaved_seconds: float = 0
    """The work since the last checkpoint."""
    stalls: int = 0
    """The rounds of blocks that were given up since one last finished."""
    backoff_seconds: float = 0
    """How long other rounds must run before blocks are tried again."""


class Ending(Record, frozen=True):
    """Why a step is over. With no field set, it reached its goal or was cancelled."""

    cycle: Cycle | None = None
    settled: bool = False
    failure: str | None = None


class State(Enum):
    IDLE = auto()  # No step yet: the run only holds a new world's cells.
    PLANNING = auto()  # A job must choose the next round.
    WORKING = auto()  # A round's tasks are on the board.
    ENDED = auto()  # The step is over, and the grid stays for viewers and the next step.
    SAVING = auto()  # The step is over, and a last checkpoint is being made.


class Run(BaseRun, Record, frozen=True):
    """`grid` is what the last finished round left. The token names the grid that `round` writes."""

    grid: StoredGrid
    step: Running | None = None
    round: Round | None = None
    ending: Ending | None = None
    deaths: int = 0
    """The workers that died at its tasks since a round last finished."""
    throughput: Throughput = Throughput()
    reference: GenerationSummary | None = None
    """The earlier generation that Brent's cycle detection compares each new one with."""

    @property
    def tasks(self) -> range:
        return self.round.tasks if self.round else range(0)

    @property
    def state(self) -> State:
        if self.step is None:
            return State.IDLE
        if self.ending:
            return State.SAVING if self.round else State.ENDED
        return State.WORKING if self.round else State.PLANNING


@dataclass(frozen=True)
class Started:
    """A step begins from that grid."""

    step: Running
    grid: StoredGrid


@dataclass(frozen=True)
class Planned:
    """The next round has been chosen."""

    round: Round


@dataclass(frozen=True)
class Stepped:
    """A round's tasks made that grid. `may_skip` says that only its cells decide its future."""

    grid: StoredGrid
    throughput: Throughput
    cycle: Cycle | None = None
    may_skip: bool = False
    settled: bool = False


@dataclass(frozen=True)
class Overshot:
    """A round ran past a reseeding or a repeat, and `rerun` stops there."""

    rerun: Round
    throughput: Throughput


@dataclass(frozen=True)
class Saved:
    """A checkpoint was made, or skipped."""


@dataclass(frozen=True)
class Stalled:
    """A round in lockstep lacks one of its workers."""


@dataclass(frozen=True)
class WorkersDied:
    """That many workers died at one task."""

    count: int


@dataclass(frozen=True)
class RolledBack:
    """The run's grid is gone or damaged, and that one is the latest that remains."""

    grid: StoredGrid


@dataclass(frozen=True)
class Cancelled:
    """The step is no longer wanted."""


@dataclass(frozen=True)
class TaskFailed:
    """A task raised an error of its own."""

    message: str


Trigger = (
    Started
    | Planned
    | Stepped
    | Overshot
    | Saved
    | Stalled
    | WorkersDied
    | RolledBack
    | Cancelled
    | TaskFailed
)


def transition(run: Run, trigger: Trigger) -> Run:
    """Return the run that follows. Every change of a run's state is listed here."""
    throughput = run.throughput
    match run.state, trigger:
        case _, Started(step, grid):
            return Run(grid=grid, step=step, throughput=throughput)
        case (State.PLANNING, Planned(round)) | (State.ENDED, Planned(Save() as round)):
            return run.but(round=round)
        case State.WORKING, Stepped(grid, measured, cycle, may_skip, settled):
            after = run.but(round=None, grid=grid, throughput=measured, deaths=0)
            after = _skip_periods(after) if may_skip else after
            is_over = cycle or settled or _arrives(run, after)
            return after.but(ending=Ending(cycle=cycle, settled=settled)) if is_over else after
        case State.WORKING, Overshot(rerun, measured):
            return run.but(round=rerun, throughput=measured, deaths=0)
        case State.WORKING | State.SAVING, Saved():
            return run.but(round=None, throughput=throughput.but(unsaved_seconds=0))
        case State.WORKING, Stalled():
            # Slices can do without any one worker, so they take over for a while.
            backoff = _BACKOFF_SECONDS * 2 ** min(throughput.stalls, 6)
            backing_off = throughput.but(stalls=throughput.stalls + 1, backoff_seconds=backoff)
            return run.but(round=None, throughput=backing_off)
        case State.WORKING, WorkersDied(count) if run.deaths + count >= MAX_DEATHS:
            return run.but(round=None, ending=Ending(failure=_DEADLY))
        case State.WORKING, WorkersDied(count):
            not_saving = throughput.but(unsaved_seconds=0)  # It may be the checkpoint that kills.
            return run.but(round=None, deaths=run.deaths + count, throughput=not_saving)
        case State.PLANNING | State.WORKING, RolledBack(grid):
            return run.but(round=None, grid=grid)
        case State.PLANNING | State.WORKING, Cancelled():
            return run.but(round=None, ending=Ending())
        case State.PLANNING | State.WORKING, TaskFailed(message):
            return run.but(round=None, ending=Ending(failure=message))
        case State.SAVING, TaskFailed():
            return run.but(round=None)  # Only a checkpoint is lost: the step has been answered.
    raise ValueError(f"A run that is {run.state.name} has no transition for {trigger}")


def _arrives(before: Run, after: Run) -> bool:
    """Whether the round ended the step. One that only regained a search's start did not."""
    step, round = before.step, before.round
    assert step and round
    return after.grid.generation == step.goal and round.searching == is_search(step)


def _skip_periods(run: Run) -> Run:
    """Skip whole periods if the grid equals the reference, which moves as in Brent's method."""
    step, now, reference = run.step, run.grid.summary, run.reference
    assert step
    if reference is None or reference.generation >= now.generation:
        return run.but(reference=now)
    distance = now.generation - reference.generation
    if (reference.digest, reference.population) == (now.digest, now.population):
        generation = step.goal - (step.goal - now.generation) % distance
        later = now.model_copy(update={"generation": generation})
        return run.but(grid=run.grid.model_copy(update={"summary": later}))
    return run.but(reference=now) if distance > reference.generation - step.start else run
