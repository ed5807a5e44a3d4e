"""The job that turns an entity's pending requests into events.

It may be lost, run twice or run beside itself: only a commit that was decided from the entity's
current head is written, and the sweep rings again for whatever is left.
"""

import logging
from collections.abc import Iterator
from itertools import islice

from lifeservice.errors import Unreachable
from lifeservice.runtime.fold import current_state
from lifeservice.runtime.registry import simulation_for
from lifeservice.runtime.simulation import Completion
from lifeservice.runtime.unit_of_work import UnitOfWork
from lifeservice.store import keys
from lifeservice.store.keys import Lane
from lifeservice.store.records import CommitBatch, Head, Outcome, Rejection
from lifeservice.store.stores import Stores

logger = logging.getLogger(__name__)

MAX_TRIES = 6
_COMMITS_A_TURN = 6  # Then the other entities have theirs.
_GAVE_UP = Rejection(
    0,
    "failed",
    "The command crashed its worker every time, so it was skipped. "
    "The workers' log has the details.",
)


def handle_commands(stores: Stores, uid: str) -> None:
    # The count outlives a worker that dies, which is how a deadly command is recognised.
    tries_key = f"{keys.PREFIX}tries:{uid}"
    tries, _ = stores.scratch.batch(lambda pipe: (pipe.incr(tries_key), pipe.expire(tries_key, 60)))
    try:
        while head := stores.log.head(uid):
            changes = _decide(stores, head, tries) if tries <= MAX_TRIES else _give_up(stores, head)
            last = stores.log.commit(head, islice(changes, _COMMITS_A_TURN))
            # Work that has just begun is polled at once, not at the next sweep.
            if not (last and last.busy):
                break
    except Unreachable:
        stores.scratch.delete(tries_key)
        raise
    stores.scratch.delete(tries_key)


def _decide(stores: Stores, head: Head, tries: int) -> Iterator[CommitBatch]:
    log, kind = stores.log, simulation_for(head.kind)
    draft = UnitOfWork(kind.decider, head, current_state(log, head))
    answered, now = head.answered["main"], log.now()
    # After a crash, one request at a time, so that the blame falls on the right one.
    most = None if tries == 1 else 1

    urgent = log.requests(head.uid, "urgent", head.answered["urgent"], head.appended["urgent"])
    urgent_problems = [draft.decide_all(request) for request in islice(urgent, most)]
    if (
        draft.busy
        and kind.process_manager
        and (ended := kind.process_manager.poll(stores, head, draft.state))
    ):
        _conclude(draft, ended, now)
        answered += 1
    for problems in urgent_problems:
        draft.answer("urgent", problems)

    if not draft.busy:
        waiting = log.requests(head.uid, "main", answered, head.appended["main"])
        for request in islice(waiting, most):
            yield from draft.catch_up(request.time)
            problems = draft.decide_all(request)
            if draft.busy:
                break  # Its answer comes when its work is concluded.
            draft.answer("main", problems)
            answered += 1
    if answered == head.appended["main"]:
        yield from draft.catch_up(now)
    yield from draft.flush()


def _conclude(draft: UnitOfWork, conclusion: Completion, now: int) -> None:
    if refusal := draft.decide(conclusion.command, now):
        raise RuntimeError(f"The decider refused to end its own work: {refusal.cause}")
    draft.answer("main", [conclusion.rejection] if conclusion.rejection else [])


def _give_up(stores: Stores, head: Head) -> Iterator[CommitBatch]:
    """Fail the oldest pending request without deciding it."""
    logger.error("Giving up on the oldest request of %s", head.name)
    lanes: list[Lane] = [lane for lane in keys.LANES if head.appended[lane] > head.answered[lane]]
    try:
        kind = simulation_for(head.kind)
        draft = UnitOfWork(kind.decider, head, current_state(stores.log, head))
        if draft.busy and kind.process_manager and lanes == ["main"]:
            ending = Completion(kind.process_manager.abandon(head, draft.state), _GAVE_UP)
            _conclude(draft, ending, stores.log.now())
            return draft.flush()
    except Unreachable:
        raise
    except Exception:
        logger.exception("The state of %s cannot be used", head.name)
    outcomes = {}
    for lane in lanes[:1]:
        request = next(stores.log.requests(head.uid, lane, head.answered[lane]))
        problems = [_GAVE_UP._replace(position=at) for at in range(len(request.commands) or 1)]
        outcomes[lane] = [Outcome(head.version, head.view, problems=problems)]
    return iter([CommitBatch(head.state, head.view, outcomes=outcomes)])
