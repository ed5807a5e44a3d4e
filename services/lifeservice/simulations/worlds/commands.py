"""A world's public commands. A step must be sent quickly, so only `new` loads NumPy or pydantic."""

import hashlib
from collections.abc import Mapping

from lifecore.errors import BadInput
from lifecore.life.cycle import UNTIL_STABLE_GENERATIONS
from lifecore.quantities import as_count, as_flag
from lifeservice.runtime.commands import NEW, Context, Encoded, Encoder
from lifeservice.settings import limits
from lifeservice.simulations.cancelling import NumberedWork
from lifeservice.simulations.worlds.editing.commands import EDITS
from lifeservice.store.records import Request, to_json

KIND = "world"
STATE_VERSION = 2

_STEPS = NumberedWork(KIND, "step")
cancel_request = _STEPS.cancel_request


def new(
    context: Context,
    pattern: object = None,
    size: object = None,
    topology: str | None = None,
    rule: str | None = None,
    random: float | str | None = None,
    seed: int | str | None = None,
    reseed: bool | str = False,
    empty: bool | str = False,
    marks: bool | str = False,
    symmetry: str | None = None,
) -> Encoded | Request:
    """Make a world from a pattern, or from a random soup."""
    from lifecore.life.seeding.options import specify
    from lifeservice.simulations.worlds.creation import create_command, create_request
    from lifeservice.simulations.worlds.queries.pattern import plain_source

    source, tables = plain_source(pattern)
    fields = {
        **{"pattern": source, "empty": empty, "symmetry": symmetry},
        **{"size": size, "topology": topology, "rule": rule, "marks": marks},
        **{"random": random, "seed": seed, "reseed": reseed},
    }
    spec = specify(fields, seed_for(context.id), limits(), context.read_file, tables)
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
    return _STEPS.cancel(context)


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
