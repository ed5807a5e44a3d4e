"""A world's public commands. A step must be sent quickly, so only `new` loads NumPy or pydantic."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from lifecore.errors import BadInput
from lifecore.life.cycle import UNTIL_STABLE_GENERATIONS
from lifecore.quantities import as_count, as_flag
from lifeservice.errors import Refused
from lifeservice.files import read_file
from lifeservice.runtime.commands import NEW, Context, Encoded, Encoder
from lifeservice.settings import limits
from lifeservice.simulations.worlds.editing.commands import EDITS
from lifeservice.store.log import Log, no_such_entity, wrong_kind
from lifeservice.store.records import Head, Request, to_json

KIND = "world"
STATE_VERSION = 2

_STEP = b'"type":"Step"'


def new(
    context: Context,
    pattern: object = None,
    size: object = None,
    topology: str | None = None,
    rule: str | None = None,
    random: float | str | None = None,
    seed: int | str | None = None,
    reseed: bool | str = False,
) -> Encoded | Request:
    """Make a world from a pattern, or from a random soup."""
    from lifecore.life.seeding.options import specify
    from lifeservice.simulations.worlds.creation import create_command, create_request

    if isinstance(pattern, Path):
        pattern = read_file(pattern, limits().max_file_bytes)
    grid = {"size": size, "topology": topology, "rule": rule}
    fields = {"pattern": pattern, **grid, "random": random, "seed": seed, "reseed": reseed}
    spec = specify(fields, seed_for(context.id), limits(), context.read_file)
    for warning in spec.warnings:
        context.notify(warning)
    if context.in_batch:
        return create_command(spec)
    return create_request(context.connect(), context.name, spec, context.id)


def step(
    _: Context,
    generations: int | str | None = None,
    until_stable: bool = False,
    until_settled: bool = False,
) -> Encoded:
    """Advance the world: by default one generation, or until it is stable or has settled."""
    count, searching = as_count(generations, "generations"), as_flag(until_stable, "until_stable")
    settling = as_flag(until_settled, "until_settled")
    if searching and settling:
        raise BadInput("A step can go on until it is stable or until it has settled. Choose one.")
    return Encoded(step_command(count, searching, settling), alone=True)


def cancel(context: Context) -> Request:
    """End the step that is running, or else the next that is waiting."""
    if context.in_batch:
        raise BadInput("A cancel cannot wait its turn in a batch. Send it by itself.")
    log = context.connect().log
    head = log.find(context.name)
    if head is None or not head.exists:
        raise no_such_entity(context.name, KIND)
    if head.kind != KIND:
        raise wrong_kind(head.name, head.kind, KIND)
    return cancel_request(log, head, context.id)


COMMANDS: Mapping[str, Encoder] = {NEW: new, "step": step, "cancel": cancel, **EDITS}


def seed_for(id: str) -> int:
    """Return the seed of a world that was given none. A repeat of the command chooses the same."""
    return int.from_bytes(hashlib.blake2b(id.encode(), digest_size=4).digest(), "little")


def step_command(
    generations: int | None = None, until_stable: bool = False, until_settled: bool = False
) -> str:
    if generations is None:
        generations = UNTIL_STABLE_GENERATIONS if until_stable or until_settled else 1
    command = {"type": "Step", "generations": generations, "until_stable": until_stable}
    return to_json(command | {"until_settled": True} if until_settled else command)


def cancel_request(log: Log, head: Head, id: str) -> Request:
    """Return a cancel that names its step, so that a late one cannot hit a later step."""
    waiting = log.requests(head.uid, "main", head.answered["main"], head.appended["main"])
    has_step = any(_STEP in command for each in waiting for command in each.commands)
    if not (has_step or log.receipt(id)):
        raise Refused(f"{head.name} has no step to cancel.")
    step = _steps(log, head) + (not head.view.get("running"))
    command = to_json({"type": "Cancel", "step": step})
    return Request(id, head.name, KIND, [command], lane="urgent", intent="cancel")


def _steps(log: Log, head: Head) -> int:
    try:
        return int(json.loads(head.state)["steps"])
    except (ValueError, KeyError, TypeError):
        from lifeservice.runtime.fold import current_state

        return int(current_state(log, head).steps)
