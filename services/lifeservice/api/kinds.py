"""What a client needs to know of a simulation, loaded no sooner than it must be."""

from collections.abc import Mapping
from typing import NamedTuple

from lifecore.errors import BadInput
from lifecore.text import quote
from lifeservice.errors import Failed
from lifeservice.runtime.commands import PublicCommand, field_names
from lifeservice.runtime.registry import SIMULATIONS, installed, simulation_for, upcasters_of
from lifeservice.runtime.upcasting import Upcasters
from lifeservice.simulations.pets import commands as pets
from lifeservice.simulations.worlds import commands as worlds
from lifeservice.store.records import Json


class ClientSide(NamedTuple):
    commands: Mapping[str, PublicCommand]
    state_version: int
    upcasters: Upcasters


# The registry gives the same, but loading a decider would add half to the time of `pet feed`.
_BUILT_IN = {
    each.KIND: ClientSide(each.COMMANDS, each.STATE_VERSION, {}) for each in (pets, worlds)
}


def client_side(kind: str) -> ClientSide:
    if kind in _BUILT_IN:
        return _BUILT_IN[kind]
    simulation = simulation_for(kind)
    return ClientSide(simulation.commands, simulation.state_version, simulation.upcasters)


def check_kind(kind: str) -> None:
    if kind not in _BUILT_IN and kind not in (known := installed(SIMULATIONS)):
        raise BadInput(
            f"{quote(str(kind))} is not an installed kind. Choose from: {', '.join(known)}."
        )


def upcasters(kind: str) -> Upcasters:
    return _BUILT_IN[kind].upcasters if kind in _BUILT_IN else upcasters_of(kind)


def listing() -> list[Json]:
    """Describe each installed simulation, or say why it cannot be loaded."""
    lines = []
    for kind, entry in installed(SIMULATIONS).items():
        line: Json = {
            "kind": kind,
            "package": entry.dist and entry.dist.name,
            "commands": [],
            "error": None,
        }
        try:
            line["commands"] = [
                {
                    "name": verb,
                    "fields": field_names(public),
                    "help": (public.__doc__ or "").strip().partition("\n")[0],
                }
                for verb, public in client_side(kind).commands.items()
            ]
        except Failed as error:
            line["error"] = error.message
        lines.append(line)
    return lines
