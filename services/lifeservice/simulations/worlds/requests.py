"""Requests for worlds. Sending a step must start quickly, so this loads no NumPy or pydantic."""

import hashlib
import json
from typing import TYPE_CHECKING

from lifecore.errors import BadInput
from lifecore.names import canonical_name
from lifecore.quantities import MAX_COUNT_BITS
from lifeservice.errors import Refused
from lifeservice.store.log import Log
from lifeservice.store.records import Head, Request, command_id, to_json

if TYPE_CHECKING:
    from lifeservice.runtime.batches import BatchItem

KIND = "world"
UNTIL_STABLE_GENERATIONS = 1_000_000


def seed_for(id: str) -> int:
    """The seed of a world that was given none. A repeat of the command chooses the same."""
    return int.from_bytes(hashlib.blake2b(id.encode(), digest_size=4).digest(), "little")


def checked_generations(generations: int) -> int:
    if not (hasattr(generations, "__index__") and 0 <= generations <= 1 << MAX_COUNT_BITS):
        raise BadInput(f"The generations must be a whole number from 0 to 2^{MAX_COUNT_BITS}.")
    return int(generations)


def step_command(generations: int | None = None, until_stable: bool = False) -> str:
    """With no number, it goes one generation, or a million at most if `until_stable`."""
    if generations is None:
        generations = UNTIL_STABLE_GENERATIONS if until_stable else 1
    fields = {"generations": checked_generations(generations), "until_stable": bool(until_stable)}
    return to_json({"type": "Step", **fields})


def step_request(
    name: str, generations: int | None = None, until_stable: bool = False, id: str | None = None
) -> Request:
    command = step_command(generations, until_stable)
    return Request(command_id(id), canonical_name(name), KIND, [command])


def step_order(
    name: str, generations: int | None = None, until_stable: bool = False
) -> "BatchItem":
    from lifeservice.runtime.batches import BatchItem

    return BatchItem(
        canonical_name(name), KIND, step_command(generations, until_stable), alone=True
    )


def cancel_request(log: Log, head: Head, id: str | None = None) -> Request:
    """Names the step that is running, or else the next that is waiting. Refused with neither."""
    id = command_id(id)
    waiting = log.requests(head.uid, "main", head.answered["main"], head.appended["main"])
    has_step = any(b'"Step"' in command for each in waiting for command in each.commands)
    if not (has_step or log.receipt(id)):
        raise Refused(f"{head.name} has no step to cancel.")
    command = to_json({"type": "Cancel", "step": _steps(log, head) + (not head.busy)})
    return Request(id, head.name, KIND, [command], lane="urgent", intent="cancel")


def _steps(log: Log, head: Head) -> int:
    try:
        return int(json.loads(head.state)["steps"])
    except (ValueError, KeyError, TypeError):
        from lifeservice.runtime.fold import current_state

        return int(current_state(log, head).steps)
