"""Put the parts of `pet run` together."""

import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import count

from lifecore.command_lines import MAX_FILE_BYTES, bare_words
from lifecore.errors import BadInput
from lifecore.names import canonical_name
from lifectl.files import read_input
from lifectl.output import notice
from lifectl.pet import inputs
from lifectl.pet.display import Display
from lifectl.pet.game import play
from lifectl.pet.looking import living, look
from lifectl.pet.player import Player, player_on_stdin
from lifectl.pet.screen import full_screen, scrolling
from lifectl.terminal import is_capable
from lifeservice.api.client import Client
from lifeservice.errors import Refused
from lifeservice.simulations.pets.requests import COMMANDS, create_request

_AUTO_TICK, _WATCHING_TICK = 2.0, 0.4
_PRELOADED_NAME = "puff"


def run_game(
    client: Client,
    name: str | None,
    source: str,
    file: str | None,
    tick: float | None,
    display: Display | None,
) -> None:
    """With no display, each state is a line of JSON."""
    script = _script(source, file)
    name = _new_egg(client, name) if source == "preloaded" else client.choose_pet(name)
    real_time = living(client, name).view["turn_seconds"] > 0

    watching = display is not None and sys.stdin is not None and sys.stdin.isatty() and is_capable()
    listening = script is None or watching
    with player_on_stdin() if listening else nullcontext(Player(None)) as player:
        if script is not None:
            pace = _WATCHING_TICK if watching else 0
            words = inputs.scripted(script, player, pace if tick is None else tick)
        elif source == "auto":
            words = inputs.auto(player, _AUTO_TICK if tick is None else tick)
        else:
            words = inputs.manual(player)
        menu = _menu(script is not None, real_time) if player.at_keyboard else ""
        with (full_screen if watching else scrolling)(menu) as screen:
            end = play(client, name, words, display or (lambda pet: json.dumps(pet.state)), screen)
    if end.state["stage"] == "dead" and (unplayed := sum(1 for _ in script or ())):
        notice(f"{name} died before the end of the game. Actions not played: {unplayed:,}.")


def _script(source: str, file: str | None) -> Iterator[str] | None:
    if (source == "file") != (file is not None):
        raise BadInput("--input file and --file FILE go together. Give both, or neither.")
    if file is not None:
        data = read_input(file, MAX_FILE_BYTES)
        return iter(bare_words(data, "stdin" if file == "-" else file, COMMANDS))
    return iter(inputs.PRELOADED_GAME.split()) if source == "preloaded" else None


def _new_egg(client: Client, name: str | None) -> str:
    """Lay an egg, unless the name is that of one that has had no turn yet."""
    taken = client.stores.log.find
    if name is None:
        names = (_PRELOADED_NAME + (f"-{n}" if n > 1 else "") for n in count(1))
        name = next(name for name in names if not taken(name))
    name = canonical_name(name)
    if not taken(name):
        client.send(create_request(name, json.dumps({"type": "Create"})))
    elif look(client, name).state["age"]:
        raise Refused(
            f"The preloaded game needs a new egg, and {name} has begun its life. "
            "Choose another name, or leave the name out."
        )
    return name


def _menu(scripted: bool, real_time: bool) -> str:
    if scripted:
        return "[space] next turn  [q]uit"
    pause = "  [space] pause" if real_time else ""
    return f"[f]eed  [c]lean  [p]lay  [s]leep  [w]ait  [h]int{pause}  [q]uit"
