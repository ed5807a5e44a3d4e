"""The job that turns an entity's pending requests into events: load, decide, commit.

It may be lost, run twice or run beside itself. Only a commit that was decided from the entity's
current head is written, and the supervisors enqueue the job again for whatever is left.
"""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from redis.exceptions import RedisError

from lifeservice.errors import Failed, Unreachable
from lifeservice.jobs import obstacles, queues
from lifeservice.jobs.worker import current_worker
from lifeservice.runtime.blame import Claim
from lifeservice.runtime.fold import current_state
from lifeservice.runtime.registry import simulation_for
from lifeservice.runtime.simulation import Completion, ProcessManager
from lifeservice.runtime.unit_of_work import CRASHED, Commands, UnitOfWork
from lifeservice.store.keys import Lane
from lifeservice.store.records import CommitBatch, Head, Rejection, StoredRequest, cause_of
from lifeservice.store.scripts import NotMigrated
from lifeservice.store.stores import Stores

logger = logging.getLogger(__name__)

# A turn ends after this many commits if another job waits, and in any case after the most.
_COMMITS_A_TURN, _MOST_COMMITS_A_TURN = 6, 30


def handle_commands(stores: Stores, uid: str) -> None:
    """Decide and commit an entity's pending requests, and the ticks that are due."""
    claim = Claim(stores.scratch, uid, current_worker())
    try:
        with claim.held():
            while head := stores.log.head(uid):
                batches = Handler(stores, head, claim, stores.log.now()).batches()
                last = stores.log.commit(head, _a_turn_of(batches, stores))
                # Work that has just begun is polled at once.
                if not (last and last.busy):
                    break
    except NotMigrated:
        pass  # The commands wait for the client that migrates the store.
    except Failed as error:
        # No command is at fault, so they all stay pending, for a worker that can take them.
        obstacles.report(stores.scratch, error.message, uid)
    except (Unreachable, RedisError):
        raise
    except Exception as error:
        claim.record_crash()
        message = f"A worker met a {type(error).__name__}. The workers' log has the details."
        obstacles.report(stores.scratch, message, uid)
        raise


def _a_turn_of(batches: Iterator[CommitBatch], stores: Stores) -> Iterator[CommitBatch]:
    for count, batch in enumerate(islice(batches, _MOST_COMMITS_A_TURN), 1):
        yield batch
        if count >= _COMMITS_A_TURN and queues.length(stores.scratch, queues.COMMANDS):
            return


class Handler:
    """Decides one entity's pending requests. `requests` are its main lane's, if already read."""

    def __init__(
        self,
        stores: Stores,
        head: Head,
        claim: Claim,
        now: int,
        requests: Sequence[StoredRequest] = (),
    ) -> None:
        simulation = simulation_for(head.kind)
        self._stores, self._head, self._claim = stores, head, claim
        self._now, self._at_hand = now, requests
        self._process_manager = simulation.process_manager
        self._work = UnitOfWork(simulation, head, current_state(stores.log, head))

    @property
    def has_long_work(self) -> bool:
        return self._process_manager is not None

    def batches(self) -> Iterator[CommitBatch]:
        """Yield the commits that follow from the head, each as soon as it is full."""
        head, work, answered = self._head, self._work, self._head.answered["main"]

        # Urgent requests are answered after the poll, so that a cancel's answer shows its effect.
        urgent = [self._decide("urgent", *each) for each in self._pending("urgent")]
        if work.busy and self._process_manager and self._poll(self._process_manager, self._now):
            answered += 1
        for rejections in urgent:
            work.answer("urgent", rejections)

        for request, commands in () if work.busy else self._pending("main", answered):
            yield from self._catch_up(request.time)
            rejections = self._decide("main", request, commands)
            if work.busy:
                break  # It is answered when its work is complete.
            work.answer("main", rejections, len(request.commands))
            answered += 1
        if answered == head.appended["main"]:
            yield from self._catch_up(self._now)
        yield from self._flush()

    def _pending(
        self, lane: Lane, after: int | None = None
    ) -> Iterator[tuple[StoredRequest, Commands]]:
        """Yield a lane's unanswered requests, up to the first that this worker cannot read."""
        head = self._head
        after = head.answered[lane] if after is None else after
        at_hand = self._at_hand if lane == "main" else ()
        for request in at_hand or self._stores.log.requests(
            head.uid, lane, after, head.appended[lane]
        ):
            if (commands := self._work.read(request)) is None:
                advice = "Upgrade the workers, or start one that has the sender's packages."
                message = (
                    f"A worker does not know a command that this {head.kind} was sent. {advice}"
                )
                obstacles.report(self._stores.scratch, message, head.uid)
                return
            yield request, commands

    def _decide(self, lane: Lane, request: StoredRequest, commands: Commands) -> list[Rejection]:
        admit = partial(self._claim.admit, f"{lane}:{request.number}")
        return self._work.decide_all(lane, request, commands, admit)

    def _poll(self, manager: ProcessManager, now: int) -> bool:
        """Answer the request that made the entity busy, and return True, if its work is over."""
        head, work = self._head, self._work
        if self._claim.admit(f"poll:{head.answered['main']}"):
            completion = manager.poll(self._stores, head, work.state)
        else:
            logger.error("Giving up on the work of the entity %s", head.uid)
            completion = Completion(
                manager.abandon(head, work.state), Rejection(0, "failed", CRASHED)
            )
        if completion is None:
            return False
        if refusal := work.decide(
            completion.command, now, cause_of("main", head.answered["main"] + 1)
        ):
            raise RuntimeError(f"The decider refused to end its own work: {refusal.cause}")
        if work.busy:
            return False  # It only reported on the work, which goes on.
        work.answer("main", [completion.rejection] if completion.rejection else [])
        return True

    def _catch_up(self, now: int) -> Iterator[CommitBatch]:
        """Record the ticks that are due by `now`, and yield each batch that is full on the way."""
        while True:
            if self._work.is_full:
                yield from self._flush()
            if not self._work.is_due(now):
                return
            if not self._claim.admit("tick"):
                raise Failed(
                    f"This {self._head.kind}'s clock crashes its worker, so its commands wait. "
                    "The workers' log has the details."
                )
            self._work.tick()

    def _flush(self) -> Iterator[CommitBatch]:
        self._claim.widen()
        return self._work.flush()
