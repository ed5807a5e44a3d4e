"""The step workers' one job: do what a world's round needs next.

It takes a free part and does it. The job that finishes the last part closes the round, plans the
next and calls the workers for it, so nothing waits for a coordinator.
"""

import logging
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import NamedTuple

from redis.exceptions import RedisError

from lifecore.errors import BadInput
from lifecore.world.boards import rule_of
from lifecore.world.state import World
from lifeservice.errors import Unreachable
from lifeservice.jobs.heartbeats import live_workers
from lifeservice.jobs.queues import SLICES
from lifeservice.jobs.worker import Pause, current_worker
from lifeservice.runtime.command_handler import handle_commands
from lifeservice.runtime.fold import current_state
from lifeservice.simulations.worlds.requests import KIND
from lifeservice.simulations.worlds.stepping import planning
from lifeservice.simulations.worlds.stepping.closing import close
from lifeservice.simulations.worlds.stepping.hand import Hand
from lifeservice.simulations.worlds.stepping.parts import Part
from lifeservice.simulations.worlds.stepping.process import call_workers
from lifeservice.simulations.worlds.stepping.trading import Stalled, Trader
from lifeservice.simulations.worlds.stepping.trial import trial_speed
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.simulations.worlds.storage.ledger import Ledger, Page
from lifeservice.simulations.worlds.storage.reader import Lost
from lifeservice.simulations.worlds.storage.run import Ending, Round, Run
from lifeservice.store.records import fresh_id
from lifeservice.store.stores import Stores

logger = logging.getLogger(__name__)

_MOST_IN_HAND = 4  # Each holds an engine.
_MOST_LOOKED_AT = 50
_DAMAGED_ORIGIN = "Its pattern is missing from the log, or damaged. Restore a backup."


class Taken(NamedTuple):
    page: Page
    part: int


_jobs_in_hand: set["_Job"] = set()
_idle_hand: list[Hand] = []
"""What this worker's last job left, for the next to take."""


def work(stores: Stores, uid: object = None, *_: object) -> Iterator[Pause]:
    """Pauses between legs, and between the rounds that it keeps, to give other worlds a turn."""
    if not (isinstance(uid, str) and uid.isalnum()):
        return
    ledger, head = Ledger(stores.scratch, uid), stores.log.head(uid)
    if head is None:
        ledger.forget()
    elif head.kind == KIND and head.version and (page := ledger.read()) and page.run.step:
        job = _Job(stores, uid, current_state(stores.log, head))
        _jobs_in_hand.add(job)
        try:
            yield from job.run(page)
        finally:
            _jobs_in_hand.discard(job)
        _idle_hand[:] = [job.hand]


class _Job:
    def __init__(self, stores: Stores, uid: str, world: World) -> None:
        self._stores, self._uid, self._world = stores, uid, world
        self._ledger = Ledger(stores.scratch, uid)
        self._worker = current_worker()
        self.hand = _idle_hand.pop() if _idle_hand else Hand()

    def run(self, page: Page) -> Iterator[Pause]:
        taken = self._take(page) if page.unfinished() else (yield from self._turn(page, None))
        while taken and (taken := (yield from self._turn(*taken))):
            yield "between tasks"

    def _take(self, page: Page | None) -> Taken | None:
        """Claim a part, the one that was cut for this worker if it is free."""
        while page and page.run.round and (free := page.free()):
            owners = page.run.round.workers
            own = [each for each in free if self._worker in owners[each : each + 1]]
            if page.run.round.task == "plots" and not own:
                return None  # Plots keep in step, so the wrong worker would slow them all.
            part = (own or free)[0]
            attempt = len(page.claims(part))
            page = self._ledger.claim(page, part, self._worker)
            if page and page.claims(part)[attempt].worker == self._worker:
                return Taken(page, part)
        return None

    def _turn(self, page: Page, part: int | None) -> Generator[Pause, None, Taken | None]:
        """Do the part, and open the next round if that ends this one."""
        try:
            after = page if part is None else (yield from self._do(page, part))
            return self._go_on(after) if after and not after.unfinished() else None
        except Stalled:
            return self._open(page.run, page.run.after_stall())
        except (Unreachable, RedisError):
            for claim in page.claims(part)[-1:] if part is not None else ():
                with suppress(Unreachable, RedisError):
                    self._ledger.release(page, claim, "lost")
            raise
        except Exception as error:
            self.hand = Hand()
            return self._recover(page.run, error)

    def _do(self, page: Page, part: int) -> Generator[Pause, None, Page | None]:
        started, run = time.monotonic(), page.run
        assignment = (self._stores, self._uid, self._world.definition, run, part, self.hand)
        if run.round and run.round.task == "plots":
            done = yield from Trader(*assignment).do()
        else:
            done = Part(*assignment).do()
        timed = {"worker": self._worker, "seconds": time.monotonic() - started}
        reported = self._ledger.report(page, part, done.model_copy(update=timed))
        if reported is None:
            self._ledger.discard(run.token)
        elif free := reported.free():
            call_workers(self._stores.scratch, self._uid, min(len(free), len(self._workers())))
        return reported

    def _go_on(self, page: Page) -> Taken | None:
        """Close the round, if there is one, and open the next."""
        run, token = page.run, fresh_id()
        if run.round:
            run = close(self._stores, self._uid, self._world, page, token)
        elif run.ending:
            return None
        return self._open(page.run, run, token)

    def _open(self, old: Run, run: Run, token: str | None = None) -> Taken | None:
        """Put `run` in place with its next round. Returns the part that this job keeps."""
        workers, definition = self._workers(), self._world.definition
        if not run.pace.speeds and planning.is_large(definition.topology):
            speeds = {self._worker: trial_speed(rule_of(definition))}
            run = run.but(pace=run.pace.but(speeds=speeds))
        run = run.but(round=self._plan(run, workers, old.round))
        parts = len(run.round.parts) if run.round else 0
        keeper = self._worker if run.round and self._should_keep(run.round) else None
        page = self._ledger.swap(old, run, keeper=keeper, token=token)
        if token and not page:
            self._ledger.discard(token)
        if page and run.ending and not old.ending:
            handle_commands(self._stores, self._uid)
        if page and run.round and run.round.task == "plots":
            taken = self._take(page)
            call_workers(self._stores.scratch, self._uid, len(workers) - 1)
            return taken
        if page and parts and not keeper:
            call_workers(self._stores.scratch, self._uid, min(parts, len(workers)))
        return Taken(page, 0) if page and keeper else None

    def _plan(self, run: Run, workers: list[str], last: Round | None) -> Round | None:
        definition, topology = self._world.definition, self._world.definition.topology
        if run.ending:
            return planning.resting_round(run, topology, workers)
        if run.round:
            return run.round
        round = planning.next_round(run, topology, workers, self._ledger.is_watched())
        plots = planning.plots_instead(round, run, definition, workers, last)
        return plots if plots and self._is_alone() else round

    def _is_alone(self) -> bool:
        """Whether no other world wants the workers."""
        log = self._stores.log
        others = (log.head(uid) for uid in log.due(0, _MOST_LOOKED_AT) if uid != self._uid)
        return not any(head and head.busy for head in others)

    def _should_keep(self, round: Round) -> bool:
        """A round of one part stays where its engine is warm, unless this worker is overloaded."""
        if len(round.parts) > 1:
            return False
        if round.searching or len(_jobs_in_hand) == 1:
            return True
        others = live_workers(self._stores.scratch, SLICES)
        has_help = any(each.state == "idle" and each.name != self._worker for each in others)
        return not has_help and len(_jobs_in_hand) <= _MOST_IN_HAND

    def _recover(self, run: Run, error: Exception) -> Taken | None:
        assert run.step
        if run.ending:
            failure = None  # Only a checkpoint is lost, and the step has been answered.
        elif isinstance(error, Lost) and error.grid.place != "origin":
            checkpoints = Checkpoints(self._stores.log, self._uid)
            if not self._ledger.is_current(run.token):
                return None  # It was dropped because the others have gone on.
            if error.grid.place == "checkpoint":
                checkpoints.drop(error.grid)
            grid = checkpoints.best_start(self._world, run.step)
            return self._open(run, run.but(grid=grid, round=None))
        elif isinstance(error, Lost | BadInput):
            failure = error.message if isinstance(error, BadInput) else _DAMAGED_ORIGIN
        else:
            logger.error("A step of world %s failed", self._uid, exc_info=error)
            failure = f"A worker met a {type(error).__name__}. The workers' log has the details."
        ending = run.ending or Ending(failure=failure)
        if self._ledger.swap(run, run.but(round=None, ending=ending)):
            handle_commands(self._stores, self._uid)
        return None

    def _workers(self) -> list[str]:
        if not planning.is_large(self._world.definition.topology):
            return [self._worker]
        everyone = live_workers(self._stores.scratch, SLICES)
        return sorted({self._worker, *(each.name for each in everyone if each.state != "starting")})
