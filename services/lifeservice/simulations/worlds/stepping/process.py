"""Watching over a running step: start it, repair it, and say when it is over.

This runs in the command worker, several times a second, so it loads neither NumPy nor Numba.
"""

from collections.abc import Collection

from lifecore.world.commands import Finish
from lifecore.world.facts import GenerationSummary, Reason
from lifecore.world.state import Running, World
from lifeservice.jobs import queues
from lifeservice.jobs.heartbeats import LIFETIME_SECONDS, Heartbeat, live_workers
from lifeservice.runtime.simulation import Completion
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.simulations.worlds.storage.ledger import Claim, Ledger, Page, Release
from lifeservice.simulations.worlds.storage.run import Ending, Grid, Pace, Run
from lifeservice.store.records import Head, Rejection
from lifeservice.store.server import Server
from lifeservice.store.stores import Stores

JOB = "slice"
MAX_LOSSES = 9

_JOB_SECONDS = 10
_LOSSES_OF_ONE_PART = 3  # Until then a loss costs only its slice; then the round is made shorter.
_DEADLY = (
    f"Its work was lost {MAX_LOSSES} times running: it may need more memory than the workers or "
    "the scratch server have. The workers' log has the details."
)


def call_workers(scratch: Server, uid: str, count: int, *, again: bool = False) -> None:
    """Queue that many jobs. Each names only the world: the ledger says which slice is whose."""
    jobs = {f"{JOB}-{uid}-{number}": [uid] for number in range(count)}
    queues.enqueue(scratch, queues.SLICES, JOB, jobs, _JOB_SECONDS, again=again)


class Stepping:
    """The `ProcessManager` of worlds."""

    def poll(self, stores: Stores, head: Head, state: World) -> Completion | None:
        step, ledger = state.running, Ledger(stores.scratch, head.uid)
        assert step
        page = ledger.read()
        cancelled = state.last_cancelled == step.number
        if page is None or page.run.step != step:
            if cancelled or (step.goal == step.start and not step.until_stable):
                saved = Checkpoints(stores.log, head.uid).best_start(state, step)
                return _conclusion(head, state, _reached(state, saved), Ending())
            _begin(stores, head, state, step, page.run if page else None)
            return None
        run = page.run
        if cancelled and not run.ending:
            page = ledger.swap(run, run.but(round=None, ending=Ending()))
        elif not run.ending:
            page = _repair(stores, head.uid, page)
        if page is None:
            return self.poll(stores, head, state) if cancelled else None
        reached = _reached(state, page.run.grid)
        if page.run.ending:
            return _conclusion(head, state, reached, page.run.ending)
        progress = {"done": reached.generation - step.start, "total": step.goal - step.start}
        if progress != head.progress:
            stores.log.report_progress(head.uid, head.version, progress)
        return None

    def abandon(self, head: Head, state: World) -> Finish:
        return Finish(**dict(state.now), reason="failed")


def _reached(world: World, grid: Grid) -> GenerationSummary:
    """A step that lost its cells must first compute its own start again."""
    return grid.census if grid.generation > world.now.generation else world.now


def _begin(stores: Stores, head: Head, world: World, step: Running, old: Run | None) -> None:
    if old and old.step and old.step.number > step.number:
        latest = stores.log.head(head.uid)
        if latest is None or latest.version != head.version:
            return  # This poll was slow, and the world has moved on.
    if old and old.grid.generation == step.start:
        grid = old.grid
    else:
        grid = Checkpoints(stores.log, head.uid).best_start(world, step)
    run = Run(grid=grid, step=step, pace=old.pace if old else Pace())
    if Ledger(stores.scratch, head.uid).swap(old, run):
        call_workers(stores.scratch, head.uid, 1)


def _repair(stores: Stores, uid: str, page: Page) -> Page | None:
    """Free the parts whose workers are gone or late, and see that every free part has a job."""
    scratch, run = stores.scratch, page.run
    ledger = Ledger(scratch, uid)
    workers = {each.name: each for each in live_workers(scratch, queues.SLICES)}
    unfinished = page.unfinished()
    held = [each for each in page.all_claims() if each.part in unfinished and not each.release]
    has_spare_worker = len(workers) > len(held) and not page.free()
    for claim in held:
        why = _trouble(page, claim, uid, workers.get(claim.worker))
        if why == "lost" or (why and has_spare_worker):
            if (released := ledger.release(page, claim, why)) is None:
                return None
            page = released
    if _lacks_a_plot(page, workers):
        ledger.swap(run, run.after_stall())  # It cannot be redone without the others.
        call_workers(scratch, uid, 1)
        return page
    lost = [claim.part for claim in page.all_claims() if claim.release == "lost"]
    losses = max(map(lost.count, page.unfinished()), default=0)
    if run.losses + losses >= MAX_LOSSES:
        return ledger.swap(run, run.but(round=None, ending=Ending(failure=_DEADLY)))
    if losses >= _LOSSES_OF_ONE_PART:
        pace = run.pace.but(unsaved=0)  # It may be the checkpoint that kills.
        ledger.swap(run, run.but(round=None, losses=run.losses + losses, pace=pace))
    # With no part unfinished, a job is needed to close the round or to plan one.
    wanted = min(len(page.free()), len(workers) or 1) if page.unfinished() else 1
    call_workers(scratch, uid, wanted, again=not queues.length(scratch, queues.SLICES))
    return page


def _lacks_a_plot(page: Page, workers: Collection[str]) -> bool:
    round = page.run.round
    if not (round and round.task == "plots"):
        return False
    return any(page.claims(part) or round.workers[part] not in workers for part in page.free())


def _trouble(page: Page, claim: Claim, uid: str, worker: Heartbeat | None) -> Release | None:
    age = page.now - claim.time
    if worker is None:
        # After the scratch server restarts, a live worker is unlisted for a moment.
        return "lost" if age > 1 else None
    if age > LIFETIME_SECONDS + 1 and not any(uid in job for job in worker.jobs_in_hand):
        return "lost"
    reports = page.reports()
    return "late" if reports and age > 1.5 * max(done.seconds for done in reports) + 0.2 else None


def _conclusion(head: Head, world: World, reached: GenerationSummary, ending: Ending) -> Completion:
    assert world.running
    reason: Reason = "done" if reached.generation == world.running.goal else "cancelled"
    problem = None
    if ending.repeat:
        reason = "stable"
    elif ending.failure:
        reason = "failed"
        message = f"The step stopped at generation {reached.generation}, where {head.name} remains."
        problem = Rejection(0, "failed", f"{message} {ending.failure}")
    return Completion(Finish(**dict(reached), reason=reason, repeat=ending.repeat), problem)
