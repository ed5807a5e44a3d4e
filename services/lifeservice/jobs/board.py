"""The task board: work that many workers share, any of whom may die, freeze or run twice.

A board holds one *run*, which is its owner's record of how far the work has come and names the
tasks that are open now. Beside it are the *task records*: claims, releases and results.

There are no locks. Only two things can be done to a board, each fenced by the run's token: replace
the run, which clears the records, and add a record, which is never overwritten. So late and doubled
jobs are harmless, provided that a task gives the same result whoever does it.
"""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from pydantic import ValidationError
from redis.exceptions import RedisError

from lifecore.decider import Frozen
from lifeservice.errors import Unreachable
from lifeservice.jobs.heartbeats import LIFETIME_SECONDS as HEARTBEAT_SECONDS
from lifeservice.jobs.heartbeats import Heartbeat
from lifeservice.store.connection.server import Server
from lifeservice.store.keys import PREFIX
from lifeservice.store.records import fresh_id

LIFETIME_SECONDS = 1800
"""How long a run stays after it was last replaced."""
SERVER_ERRORS = (Unreachable, RedisError)
"""What is never a task's own fault."""
STOP_CHECK_SECONDS = 0.25

_JOB_SECONDS, _JOBS_A_SECOND = 10, 10
_CANARY = PREFIX + "canary"
_CANARY_MILLISECONDS = 2500  # Shorter than any outage in which a heartbeat can expire.
_RECOVERY_SECONDS = 2  # After an outage, every live worker has sent a heartbeat by then.

_REPLACE, _RECORD, _RENEW_CANARY = (
    (Path(__file__).with_name("lua") / f"{name}.lua").read_text()
    for name in ("replace", "record", "canary")
)

Release = Literal["died", "late", "interrupted"]
"""Why a task is free again: its worker died, is slow, or met a server's error."""


class BaseRun(Frozen, frozen=True):
    """The base of an owner's run. The board gives each run a new fencing `token`."""

    token: str = ""

    @property
    def tasks(self) -> Sequence[int]:
        """The numbers of the tasks that are open."""
        raise NotImplementedError


class BaseResult(Frozen, frozen=True):
    """The base of an owner's task result: who did the task, and how long it took."""

    worker: str = ""
    seconds: float = 0


Run = TypeVar("Run", bound=BaseRun)
Result = TypeVar("Result", bound=BaseResult)


class Superseded(Exception):
    """The run that a task belongs to has been replaced or removed."""


class Claim(NamedTuple):
    """One worker's attempt at a task. With a `release`, another worker may take the task."""

    task: int
    attempt: int
    worker: str
    time: float
    release: str | None


@dataclass(frozen=True)
class BoardState(Generic[Run, Result]):
    """A run and its task records, as they were at the server's time `now`."""

    run: Run
    records: Mapping[str, bytes]
    now: float
    result_type: type[Result]

    def claims(self, task: int) -> list[Claim]:
        found: list[Claim] = []
        while claim := self.records.get(f"claim:{task}:{len(found)}"):
            worker, _, since = claim.decode().partition(" ")
            release = self.records.get(f"release:{task}:{len(found)}", b"").decode()
            found.append(Claim(task, len(found), worker, float(since), release or None))
        return found

    def all_claims(self) -> list[Claim]:
        return [claim for task in self.run.tasks for claim in self.claims(task)]

    def unfinished(self) -> list[int]:
        return [task for task in self.run.tasks if f"result:{task}" not in self.records]

    def free(self) -> list[int]:
        """Return the unfinished tasks that no worker holds."""
        return [
            task for task in self.unfinished() if all(each.release for each in self.claims(task))
        ]

    def results(self) -> dict[int, Result]:
        """Return the results so far, by task and in the tasks' order."""
        stored = ((task, self.records.get(f"result:{task}")) for task in self.run.tasks)
        return {task: self.result_type.model_validate_json(text) for task, text in stored if text}

    def deaths(self) -> int:
        """Return the most workers that have died at any one unfinished task."""
        releases = ([claim.release for claim in self.claims(task)] for task in self.unfinished())
        return max((each.count("died") for each in releases), default=0)


class TaskBoard(Generic[Run, Result]):
    """The board of one entity. Its RQ jobs call the function named `job` with the `uid`.

    Raise `version` whenever a field of the run or of a result changes. It is part of the key, so
    workers of two releases never meet on one board. A method that returns a `BoardState` returns
    None instead if the run has been replaced.
    """

    def __init__(
        self,
        scratch: Server,
        job: str,
        uid: str,
        version: int,
        run_type: type[Run],
        result_type: type[Result],
    ) -> None:
        self._scratch, self._job, self._uid = scratch, job, uid
        self._run_type, self._result_type = run_type, result_type
        self.key = f"{PREFIX}board:{job}:{uid}:v{version}"

    # Reading

    def read(self) -> BoardState[Run, Result] | None:
        """Return the board, or None if it is empty or holds something that does not parse."""
        stored, (seconds, microseconds) = self._scratch.batch(
            lambda pipe: (pipe.hgetall(self.key), pipe.time())
        )
        return self._parse(stored, seconds + microseconds / 1e6)

    def run(self) -> Run | None:
        """Return the run alone, which is less to fetch than `read`."""
        stored: Any = self._scratch.hget(self.key, "run")
        try:
            return self._run_type.model_validate_json(stored) if stored else None
        except ValidationError:
            return None

    def is_current(self, token: str) -> bool:
        return self._scratch.hget(self.key, "token") == token.encode()

    # The run

    def replace(
        self,
        old: Run | None,
        new: Run,
        *,
        affinity: str | None = None,
        keep: Collection[str] = (),
        drop: Collection[str] = (),
    ) -> BoardState[Run, Result] | None:
        """Put `new` in place of `old`, under a new token. With no `old`, `read` must find nothing.

        `affinity` is a worker that gets the first task before any other can claim it. In the same
        transaction, the keys in `keep` get the run's lifetime and those in `drop` are removed.
        """
        new = new.model_copy(update={"token": fresh_id()})
        keys = [self.key, *keep, *drop]
        tokens = (old.token if old else self._unreadable_token(), new.token)
        claim = (new.tasks[0], affinity) if affinity else ()
        arguments = (*tokens, new.model_dump_json(), LIFETIME_SECONDS, len(keep), *claim)
        now: Any = self._scratch.eval(_REPLACE, len(keys), *keys, *arguments)
        if now is None:
            return None
        records = (
            {f"claim:{new.tasks[0]}:0": b"%b %b" % (affinity.encode(), now)} if affinity else {}
        )
        return BoardState(new, records, float(now), self._result_type)

    def clear(self) -> None:
        """Remove the run, which stops its tasks."""
        self._scratch.unlink(self.key)

    # Tasks

    def call_workers(self, count: int, *, behind: int | None = None) -> None:
        """Queue that many jobs. Each names only the entity, and claims a task when it runs.

        `behind` is the queue's length, if known. A job must outlast its wait in a long one, and
        in an empty one no job is waiting, whatever its key says.
        """
        from lifeservice.jobs import queues  # Those who only read a board need not load RQ.

        jobs = {f"{self._job}-{self._uid}-{number}": [self._uid] for number in range(count)}
        seconds = _JOB_SECONDS + (behind or 0) // _JOBS_A_SECOND
        queues.enqueue(self._scratch, queues.SLICES, self._job, jobs, seconds, again=behind == 0)

    def claim(
        self,
        state: BoardState[Run, Result],
        worker: str,
        preferred: Collection[int] = (),
        *,
        only_preferred: bool = False,
    ) -> tuple[BoardState[Run, Result], int] | None:
        """Claim a free task, a preferred one if possible. Return the board and the task, if any."""
        while free := state.free():
            choices = [task for task in free if task in preferred]
            if only_preferred and not choices:
                break
            task = (choices or free)[0]
            attempt = len(state.claims(task))
            after = self._record(state, f"claim:{task}:{attempt}", f"{worker} {state.now}")
            if after is None:
                break
            if after.claims(task)[attempt].worker == worker:
                return after, task
            state = after
        return None

    def report(
        self, state: BoardState[Run, Result], task: int, result: Result
    ) -> BoardState[Run, Result] | None:
        """Record a task's result. The first one stands."""
        return self._record(state, f"result:{task}", result.model_dump_json())

    def release(
        self, state: BoardState[Run, Result], claim: Claim, why: Release
    ) -> BoardState[Run, Result] | None:
        """Let another worker take the task. The holder's result still counts if it comes first."""
        return self._record(state, f"release:{claim.task}:{claim.attempt}", why)

    def repair(
        self, state: BoardState[Run, Result], workers: Sequence[Heartbeat]
    ) -> BoardState[Run, Result] | None:
        """Release the tasks whose workers are gone, and late ones if a worker is spare.

        Call it several times a second while there is work, with the live step workers.
        """
        by_name, unfinished = {each.name: each for each in workers}, state.unfinished()
        held = [each for each in state.all_claims() if each.task in unfinished and not each.release]
        has_spare_worker = len(workers) > len(held) and not state.free()
        trusts_heartbeats = self._writable_seconds(state.now) >= _RECOVERY_SECONDS
        for claim in held:
            why = self._reason_to_release(state, claim, by_name.get(claim.worker))
            if why == "died" and not trusts_heartbeats:
                why = "interrupted"  # The server may have been refusing its heartbeats.
            if why and (why != "late" or has_spare_worker):
                if (released := self.release(state, claim, why)) is None:
                    return None
                state = released
        return state

    def requeue(self, state: BoardState[Run, Result], workers: int) -> None:
        """See that each free task has a job, or with none unfinished, that one job moves on."""
        from lifeservice.jobs import queues

        wanted = min(len(state.free()), workers or 1) if state.unfinished() else 1
        self.call_workers(wanted, behind=queues.length(self._scratch, queues.SLICES))

    def _reason_to_release(
        self, state: BoardState[Run, Result], claim: Claim, worker: Heartbeat | None
    ) -> Release | None:
        age = state.now - claim.time
        if worker is None:
            # A new worker's first heartbeat may come after its first claim.
            return "died" if age > 1 else None
        if age > HEARTBEAT_SECONDS + 1 and not any(self._uid in id for id in worker.open_jobs):
            return "interrupted"  # It lives, but could not reach the server to say so.
        slowest = max((result.seconds for result in state.results().values()), default=None)
        return "late" if slowest is not None and age > 1.5 * slowest + 0.2 else None

    def _writable_seconds(self, now: float) -> float:
        """Return how long the server is known to have taken writes without a break."""
        since: Any = self._scratch.eval(_RENEW_CANARY, 1, _CANARY, now, _CANARY_MILLISECONDS)
        return now - float(since)

    def _record(
        self, state: BoardState[Run, Result], name: str, record: str
    ) -> BoardState[Run, Result] | None:
        stored: Any = self._scratch.eval(_RECORD, 1, self.key, state.run.token, name, record)
        if stored is None:
            return None
        records = dict(zip(map(bytes.decode, stored[::2]), stored[1::2], strict=True))
        return replace(state, records=records)

    def _parse(self, stored: Mapping[bytes, bytes], now: float) -> BoardState[Run, Result] | None:
        try:
            records = {name.decode(): record for name, record in stored.items()}
            run = self._run_type.model_validate_json(records["run"])
            state = BoardState(run, records, now, self._result_type)
            state.results()
            state.all_claims()
        except (KeyError, ValueError):
            return None
        return state

    def _unreadable_token(self) -> bytes:
        """Return the token of a board that does not parse, so that it can be replaced."""
        stored: Any = self._scratch.hgetall(self.key)
        return b"" if self._parse(stored, 0) else stored.get(b"token", b"")


class StopCheck:
    """An engine's `check_stop`, cheap to call often: it runs `check` a few times a second.

    `check` raises `Superseded` to stop the task. While the server is in trouble, the task goes on.
    """

    def __init__(self, check: Callable[[], None] | None = None) -> None:
        self.check = check
        self._due = 0.0

    def __call__(self) -> None:
        if self.check and time.monotonic() >= self._due:
            with suppress(*SERVER_ERRORS):
                self.check()
            self._due = time.monotonic() + STOP_CHECK_SECONDS
