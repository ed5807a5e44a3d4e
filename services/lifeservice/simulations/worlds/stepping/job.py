"""The step workers' one job: do what a world's run needs next.

It claims a free task and does it. The job that finishes the last task closes the round, plans the
next and calls the workers for it, so nothing waits for a coordinator.
"""

import gc
import logging
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial

from lifecore.errors import BadInput
from lifecore.world.boards import rule_of
from lifecore.world.decider import WORLD
from lifeservice.jobs.board import SERVER_ERRORS, Superseded
from lifeservice.jobs.heartbeats import live_workers
from lifeservice.jobs.obstacles import report_server_error
from lifeservice.jobs.queues import SLICES
from lifeservice.jobs.worker import Pause, current_worker
from lifeservice.runtime.command_handler import handle_commands
from lifeservice.runtime.fold import current_state
from lifeservice.settings import limits
from lifeservice.simulations.worlds.stepping import block_planning, planning
from lifeservice.simulations.worlds.stepping.decompositions import decomposition_of
from lifeservice.simulations.worlds.stepping.decompositions.base import HaloTimeout, WorkerCache
from lifeservice.simulations.worlds.stepping.geometry import Geometry
from lifeservice.simulations.worlds.stepping.rounds import Round
from lifeservice.simulations.worlds.stepping.run import (
    Cancelled,
    Planned,
    RolledBack,
    Run,
    Stalled,
    State,
    TaskFailed,
    transition,
)
from lifeservice.simulations.worlds.stepping.run_store import RunState, RunStore
from lifeservice.simulations.worlds.stepping.throughput import calibrate
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.simulations.worlds.storage.reader import GridLost
from lifeservice.store.records import Head
from lifeservice.store.stores import Stores

logger = logging.getLogger(__name__)

_MOST_OPEN_JOBS = 4  # Each holds an engine.
_MOST_LOOKED_AT = 50
_PLANE_COPIES = 5  # A plane is shared only while one engine could take it back.
_DAMAGED_ORIGIN = "Its pattern is missing from the log, or damaged. Restore a backup."

Claimed = tuple[RunState, int]
"""The board, and the task on it that this job holds."""

_open_jobs: set["_Job"] = set()
_idle_cache: list[WorkerCache] = []
"""What this worker's last job left, for the next to take."""


def work(stores: Stores, uid: object = None, *_: object) -> Iterator[Pause]:
    """Work on that world's run. It pauses between rounds and halo exchanges, for other worlds."""
    if not (isinstance(uid, str) and uid.isalnum()):
        return
    try:
        runs, head = RunStore(stores.scratch, uid), stores.log.head(uid)
        if head is None:
            runs.forget()
        elif head.kind == WORLD.kind and head.version and (state := runs.read()) and state.run.step:
            yield from _Job(stores, head).run(state)
        return
    except SERVER_ERRORS as error:
        report_server_error(stores.scratch, error, uid)
        raise
    except Superseded:
        pass
    gc.collect()  # An abandoned engine may hold a gigabyte, and an idle worker collects nothing.


class _Job:
    def __init__(self, stores: Stores, head: Head) -> None:
        self._stores, self._uid, self._runs = stores, head.uid, RunStore(stores.scratch, head.uid)
        self._world, self._version = current_state(stores.log, head), head.version
        self._worker = current_worker()
        self._cache = _idle_cache.pop() if _idle_cache else WorkerCache()

    def run(self, state: RunState) -> Iterator[Pause]:
        """Do a task, and each later one that this job keeps. If it raises, the cache is dropped."""
        if state.run.step and state.run.step.epoch != self._world.epoch.id:
            return  # The world was read before an edit, and the run after it. A poll calls again.
        _open_jobs.add(self)
        try:
            self._stop_if_finished(state.run)
            if state.unfinished():
                claimed = self._claim(state)
            else:
                claimed = yield from self._turn(state, None)
            while claimed and (claimed := (yield from self._turn(*claimed))):
                yield "between tasks"
        finally:
            _open_jobs.discard(self)
            self._cache.check_stop.check = None
        _idle_cache[:] = [self._cache]

    def _claim(self, state: RunState) -> Claimed | None:
        """Claim a task, the one that was sized for this worker if it is free."""
        round = state.run.round
        assert round
        own = [task for task, worker in enumerate(round.workers) if worker == self._worker]
        # In lockstep, the wrong worker would slow all the others.
        return self._runs.claim(state, self._worker, own, only_preferred=round.lockstep)

    def _turn(self, state: RunState, task: int | None) -> Generator[Pause, None, Claimed | None]:
        """Do the task, if any, and open the next round if none is left unfinished."""
        try:
            after = state if task is None else (yield from self._do(state, task))
            return self._close(after) if after and not after.unfinished() else None
        except Superseded:
            raise
        except HaloTimeout:
            return self._open(state.run, transition(state.run, Stalled()))
        except SERVER_ERRORS:
            if task is not None:
                with suppress(*SERVER_ERRORS):
                    self._runs.release(state, state.claims(task)[-1], "interrupted")
            raise
        except Exception as error:
            self._cache.clear()
            return self._recover(state.run, error)

    def _do(self, state: RunState, task: int) -> Generator[Pause, None, RunState | None]:
        """Do the task and report it. Return the board then, or None if the run was replaced."""
        started, run = time.monotonic(), state.run
        self._cache.check_stop.check = partial(self._check_stop, run)
        decomposition = decomposition_of(self._stores, self._uid, self._world, run)
        result = yield from decomposition.run_task(task, self._cache)
        timed = {"worker": self._worker, "seconds": time.monotonic() - started}
        reported = self._runs.report(state, task, result.model_copy(update=timed))
        if reported is None:
            self._runs.discard_grid(run.token)
            self._give_up(run)
        elif free := reported.free():
            self._runs.call_workers(min(len(free), len(self._workers())))
        return reported

    def _close(self, state: RunState) -> Claimed | None:
        """Combine the round's results, if there is a round, and open the next."""
        run = state.run
        if run.state is State.ENDED:
            return None
        if run.round:
            decomposition = decomposition_of(self._stores, self._uid, self._world, run)
            run = transition(run, decomposition.combine(state))
        return self._open(state.run, run)

    def _open(self, old: Run, run: Run) -> Claimed | None:
        """Store `run` with its next round, and call workers. Return any task that is kept."""
        is_shared = len(run.tasks) > 1 or self._shared(run)
        workers = self._workers() if is_shared else [self._worker]
        run = run if run.round else self._planned(run, workers, old.round)
        round = run.round
        keeps_task = round is not None and self._should_keep(round)
        state = self._runs.move(old, run, affinity=self._worker if keeps_task else None)
        if state is None:
            self._give_up(old)
            return None
        if run.ending and not old.ending:
            handle_commands(self._stores, self._uid)  # The answer need not wait for a poll.
        if keeps_task:
            return state, 0
        if round and round.lockstep:
            claimed = self._claim(state)
            self._runs.call_workers(len(workers) - 1)
            return claimed
        if round:
            self._runs.call_workers(min(len(round.tasks), len(workers)))
        return None

    def _planned(self, run: Run, workers: list[str], last: Round | None) -> Run:
        """Return the run with the round that it needs next, if it needs one."""
        definition, shared = self._world.definition, self._shared(run)
        if shared and not run.throughput.speeds:
            speeds = {self._worker: calibrate(rule_of(definition))}
            run = run.but(throughput=run.throughput.but(speeds=speeds))
        if run.ending:
            save = planning.final_save(run, shared, workers)
            return transition(run, Planned(save)) if save else run
        watched = self._runs.is_watched()
        round = planning.next_round(run, definition.topology, shared, workers, watched)
        blocks = shared and block_planning.blocks_instead(
            round, run, definition, shared, workers, last
        )
        return transition(run, Planned(blocks if blocks and self._is_alone() else round))

    def _shared(self, run: Run) -> Geometry | None:
        rule, most_bytes = rule_of(self._world.definition), limits().hashlife_bytes // _PLANE_COPIES
        return planning.shared_geometry(run, self._world, rule, most_bytes)

    def _is_alone(self) -> bool:
        """Whether no other world wants the workers."""
        log = self._stores.log
        others = (log.head(uid) for uid in log.due(0, _MOST_LOOKED_AT) if uid != self._uid)
        return not any(head and head.busy for head in others)

    def _should_keep(self, round: Round) -> bool:
        """Whether to keep a round of one task here, where its engine is warm."""
        if len(round.tasks) > 1:
            return False
        if round.searching or len(_open_jobs) == 1:
            return True
        others = live_workers(self._stores.scratch, SLICES)
        has_help = any(each.state == "idle" and each.name != self._worker for each in others)
        return not has_help and len(_open_jobs) <= _MOST_OPEN_JOBS

    def _workers(self) -> list[str]:
        everyone = live_workers(self._stores.scratch, SLICES)
        return sorted({self._worker, *(each.name for each in everyone if each.state != "starting")})

    def _give_up(self, run: Run) -> None:
        """Free the engine of a step that was replaced in mid-course, as by a cancel."""
        if self._cache.engine and not run.ending:
            raise Superseded

    def _check_stop(self, run: Run) -> None:
        """Raise `Superseded` if the run was replaced, its world deleted or its step finished."""
        if not self._runs.is_current(run.token):
            raise Superseded
        head = self._stores.log.head(self._uid)
        if head is None:
            self._runs.forget()
            raise Superseded
        if head.version != self._version:
            self._world, self._version = current_state(self._stores.log, head), head.version
        self._stop_if_finished(run)

    def _stop_if_finished(self, run: Run) -> None:
        """End a run whose step was completed without it, as by a worker of another release."""
        world, step = self._world, run.step
        if step and not run.ending and world.steps >= step.number and world.running != step:
            self._runs.move(run, transition(run, Cancelled()))
            raise Superseded

    def _recover(self, run: Run, error: Exception) -> Claimed | None:
        """Roll back to a checkpoint if a cached grid was lost. Any other error fails the step."""
        assert run.step
        state = self._runs.read()
        if state is None or state.run.token != run.token:
            return None  # The others have gone on, and dropped what this task was reading.
        if isinstance(error, GridLost) and error.grid.place != "origin" and not run.ending:
            checkpoints = Checkpoints(self._stores.log, self._uid)
            if error.grid.place == "checkpoint":
                checkpoints.drop(error.grid)
            grid = checkpoints.best_start(self._world, run.step)
            return self._open(run, transition(run, RolledBack(grid)))
        if isinstance(error, GridLost | BadInput):
            message = error.message if isinstance(error, BadInput) else _DAMAGED_ORIGIN
        else:
            logger.error("A task of world %s failed", self._uid, exc_info=error)
            message = f"A worker met a {type(error).__name__}. The workers' log has the details."
        if self._runs.move(run, transition(run, TaskFailed(message))):
            handle_commands(self._stores, self._uid)
        return None
