"""`pet run`: the game loop, for any input, display and presenter."""

import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import count

from lifecore.command_lines import MAX_FILE_BYTES, bare_words
from lifecore.errors import BadInput
from lifecore.names import canonical_name
from lifecore.pet import ACTIONS
from lifectl.common.files import read_input
from lifectl.common.output import notice
from lifectl.common.terminal import is_capable
from lifectl.common.writing import await_outcome, store
from lifectl.pet import inputs
from lifectl.pet.controls import Controls, stdin_controls
from lifectl.pet.display import EVENTS_IN_A_TURN, Display
from lifectl.pet.hints import in_words
from lifectl.pet.inputs import Input
from lifectl.pet.presenters import Presenter, full_screen, scrolling
from lifeservice import Client, Command, NotFound, Refused, Snapshot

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
    """Play a game to its end. With no display, print each state as a line of JSON."""
    script = _script(source, file)
    if source == "preloaded":
        name = _new_egg(client, name)
    state = _look(client, client.default_pet() if name is None else name).state
    name, real_time = str(state["name"]), state["turn_seconds"] > 0
    if state["stage"] == "dead":
        raise Refused(f"{name} is dead. Start again with a new egg: lifectl pet new NAME")

    watching = display is not None and sys.stdin.isatty() and is_capable()
    listening = script is None or watching
    with stdin_controls() if listening else nullcontext(Controls(None)) as controls:
        if script is not None:
            default_tick = _WATCHING_TICK if watching else 0
            words = inputs.scripted(script, controls, default_tick if tick is None else tick)
        elif source == "auto":
            words = inputs.auto(controls, _AUTO_TICK if tick is None else tick)
        else:
            words = inputs.manual(controls)
        menu = _menu(script is not None, real_time) if controls.at_keyboard else ""
        with (full_screen if watching else scrolling)(menu) as presenter:
            end = play(
                client, name, words, display or (lambda pet: json.dumps(pet.state)), presenter
            )
    if end.state["stage"] == "dead" and (unplayed := sum(1 for _ in script or ())):
        notice(f"{name} died before the end of the game. Actions not played: {unplayed:,}.")


def _script(source: str, file: str | None) -> Iterator[str] | None:
    if (source == "file") != (file is not None):
        raise BadInput("--input file and --file FILE go together. Give both, or neither.")
    if file is not None:
        data = read_input(file, MAX_FILE_BYTES)
        return iter(bare_words(data, "stdin" if file == "-" else file, ACTIONS))
    return iter(inputs.PRELOADED_GAME.split()) if source == "preloaded" else None


def _new_egg(client: Client, name: str | None) -> str:
    """Lay an egg, unless the name is that of one that has had no turn yet."""
    if name is None:
        names = (_PRELOADED_NAME + (f"-{n}" if n > 1 else "") for n in count(1))
        name = next(name for name in names if not _is_taken(client, name))
    name = canonical_name(name)
    if not _is_taken(client, name):
        await_outcome(client, store(client, Command(name, "new", kind="pet")))
    elif _look(client, name).state["age"]:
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


def play(client: Client, name: str, words: Input, display: Display, show: Presenter) -> Snapshot:
    """Play until the pet dies or the words end, and return the pet as it was left."""
    pet = _look(client, name)
    show(display(pet), "")
    while pet.state["stage"] != "dead" and (word := next(words, "exit")) != "exit":
        before, note = pet, ""
        try:
            if word is None:
                pet = _look(client, name)  # The clock or others may have played.
            elif word == "hint":
                note = in_words(client.hint(name))
            elif word == "toggle":
                pet = _act(client, name, "resume" if pet.state["paused"] else "pause")
            else:
                pet = _act(client, name, word)
        except Refused as refusal:
            pet, note = _look(client, name), refusal.message
        if note or pet.state != before.state:
            show(display(pet), note)
    return pet


def _act(client: Client, name: str, action: str) -> Snapshot:
    return await_outcome(client, store(client, Command(name, action, kind="pet")))


def _look(client: Client, name: str) -> Snapshot:
    return client.show(name, kind="pet", events=EVENTS_IN_A_TURN)


def _is_taken(client: Client, name: str) -> bool:
    try:
        return bool(client.entity(name))
    except NotFound:
        return False
