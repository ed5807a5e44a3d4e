"""The process manager of a step: start its run, repair it, and complete the step when it ends.

This runs in the command worker, several times a second, so it loads neither NumPy nor Numba.
"""

from collections.abc import Collection

from lifecore.world.commands import Finish
from lifecore.world.facts import GenerationSummary, Reason
from lifecore.world.state import Running, World
from lifeservice.jobs import obstacles
from lifeservice.jobs.board import SERVER_ERRORS
from lifeservice.jobs.heartbeats import SLICES, live_workers
from lifeservice.runtime.simulation import Completion
from lifeservice.simulations.worlds.stepping.run import (
    Cancelled,
    Ending,
    Run,
    Stalled,
    Started,
    WorkersDied,
    transition,
)
from lifeservice.simulations.worlds.stepping.run_store import RunState, RunStore
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.simulations.worlds.storage.grid import StoredGrid, is_search
from lifeservice.store.records import Head, Rejection
from lifeservice.store.stores import Stores

_DEATHS_AT_ONE_TASK = 3  # Until then a death costs only its task; then the round is made shorter.


class StepManager:
    """The `ProcessManager` of worlds."""

    def poll(self, stores: Stores, head: Head, state: World) -> Completion | None:
        try:
            completion = _poll(stores, head, state)
            if completion:
                RunStore(stores.scratch, head.uid).discard_unversioned_run()
        except SERVER_ERRORS as error:
            obstacles.report_server_error(stores.scratch, error, head.uid)
            raise
        return completion

    def abandon(self, head: Head, state: World) -> Finish:
        return Finish(**dict(state.now), reason="failed")


def _poll(stores: Stores, head: Head, world: World) -> Completion | None:
    step, runs = world.running, RunStore(stores.scratch, head.uid)
    assert step
    state, cancelled = runs.read(), world.last_cancelled == step.number
    if state is None or state.run.step != step or (_is_given_up(state.run) and not cancelled):
        if cancelled or (step.goal == step.start and not is_search(step)):
            saved = Checkpoints(stores.log, head.uid).best_start(world, step)
            return _completion(head, world, _reached(world, saved), Ending())
        _start(stores, head, world, step, state.run if state else None)
        return None
    run = state.run
    if cancelled and not run.ending:
        state = runs.move(run, transition(run, Cancelled()))
    elif not run.ending:
        state = _repair(stores, runs, state)
    if state is None:
        return _poll(stores, head, world) if cancelled else None
    reached = _reached(world, state.run.grid)
    if state.run.ending:
        return _completion(head, world, reached, state.run.ending)
    progress = {"done": reached.generation - step.start, "total": step.goal - step.start}
    if progress != head.progress:
        stores.log.report_progress(head.uid, head.version, progress)
    return None


def _is_given_up(run: Run) -> bool:
    """Whether a run was stopped short. After a failover, the log may no longer hold the reason."""
    return run.ending == Ending() and run.step is not None and run.grid.generation < run.step.goal


def _start(stores: Stores, head: Head, world: World, step: Running, old: Run | None) -> None:
    if old and old.step and old.step.number >= step.number:
        latest = stores.log.head(head.uid)
        if latest is None or latest.version != head.version:
            return  # This poll was slow, and the world has moved on.
    if old and (old.grid.epoch, old.grid.generation) == (step.epoch, step.start):
        grid = old.grid
    else:
        grid = Checkpoints(stores.log, head.uid).best_start(world, step)
    runs = RunStore(stores.scratch, head.uid)
    if started := runs.move(old, transition(old or Run(grid=grid), Started(step, grid))):
        runs.requeue(started, 1)


def _repair(stores: Stores, runs: RunStore, state: RunState) -> RunState | None:
    """Free the tasks of lost and late workers, or give up a round that cannot finish."""
    workers, run = live_workers(stores.scratch, SLICES), state.run
    repaired = runs.repair(state, workers)
    if repaired and _lacks_a_worker(repaired, {each.name for each in workers}):
        repaired = runs.move(run, transition(run, Stalled()))
    elif repaired and repaired.deaths() >= _DEATHS_AT_ONE_TASK:
        repaired = runs.move(run, transition(run, WorkersDied(repaired.deaths())))
    if repaired and not repaired.run.ending:
        runs.requeue(repaired, len(workers))
    return repaired


def _lacks_a_worker(state: RunState, workers: Collection[str]) -> bool:
    """Whether a round in lockstep has a task that was released, or that nobody will claim."""
    round = state.run.round
    if not (round and round.lockstep):
        return False
    return any(state.claims(task) or round.workers[task] not in workers for task in state.free())


def _reached(world: World, grid: StoredGrid) -> GenerationSummary:
    """Return how far the step has come. One that lost its cells may be behind its own start."""
    return grid.summary if grid.generation > world.now.generation else world.now


def _completion(head: Head, world: World, reached: GenerationSummary, ending: Ending) -> Completion:
    assert world.running
    reason: Reason = "done" if reached.generation == world.running.goal else "cancelled"
    rejection = None
    if ending.cycle:
        reason = "stable"
    elif ending.settled:
        reason = "settled"
    elif ending.failure:
        reason = "failed"
        message = f"The step stopped at generation {reached.generation}, where {head.name} remains."
        rejection = Rejection(0, "failed", f"{message} {ending.failure}")
    return Completion(Finish(**dict(reached), reason=reason, repeat=ending.cycle), rejection)
