"""The game loop, for any input, display and presenter."""

import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import count

from lifecore.command_lines import MAX_FILE_BYTES, bare_words
from lifecore.errors import BadInput
from lifecore.names import canonical_name
from lifecore.pet import ACTIONS
from lifectl.common import write_status
from lifectl.common.files import read_input
from lifectl.common.output import notice
from lifectl.common.terminal import is_capable
from lifectl.common.writing import await_outcome, store
from lifectl.pet.display import EVENTS_IN_A_TURN, display_for
from lifectl.pet.game import inputs
from lifectl.pet.game.controls import Controls, stdin_controls
from lifectl.pet.game.inputs import Input
from lifectl.pet.game.presenters import Presenter, full_screen, scrolling
from lifectl.pet.hints import in_words
from lifectl.pet.visits import visit
from lifeservice import Client, Command, NotFound, Refused, Snapshot

_AUTO_TICK, _WATCHING_TICK = 2.0, 0.4
_PRELOADED_NAME = "puff"


def run_game(
    client: Client,
    name: str | None,
    source: str,
    file: str | None,
    tick: float | None,
    style: str | None,
) -> None:
    """Play a game to its end. With no style, print each state as a line of JSON."""
    script = _script(source, file)
    if source == "preloaded":
        name = _new_egg(client, name)
    pet = _look(client, client.default_pet() if name is None else name)
    name, is_played_for_you = str(pet.state["name"]), source not in ("manual", "auto")
    watching = style is not None and sys.stdin.isatty() and is_capable()
    if pet.state["stage"] == "dead" and (is_played_for_you or not watching):
        raise Refused(f"{name} is dead. Start again with a new egg: lifectl pet rebirth {name}")

    display = display_for(style, in_game=True) if style else lambda pet: json.dumps(pet.state)
    listening = watching or not is_played_for_you
    with stdin_controls() if listening else nullcontext(Controls(None)) as controls:
        pause = (_WATCHING_TICK if watching else 0) if tick is None else tick
        if script is not None:
            words = inputs.scripted(script, controls, pause)
        elif source == "autopilot":
            words = inputs.autopilot(lambda: client.hint(name)["action"] or "wait", controls, pause)
        elif source == "auto":
            words = inputs.auto(controls, _AUTO_TICK if tick is None else tick)
        else:
            words = inputs.manual(controls)
        with full_screen(display, style == "pretty") if watching else scrolling(display) as show:
            game = _Game(client, pet, controls, show, is_played_for_you)
            game.play(words)
            while watching and not is_played_for_you and game.offer_rebirth():
                game.play(words)
    visit(client, game.pet)
    if game.is_over and (unplayed := sum(1 for _ in script or ())):
        notice(f"{name} died before the end of the game. Actions not played: {unplayed:,}.")


class _Game:
    def __init__(
        self, client: Client, pet: Snapshot, controls: Controls, show: Presenter, scripted: bool
    ) -> None:
        self.pet, self._name = pet, pet.state["name"]
        self._client, self._controls, self._show, self._scripted = client, controls, show, scripted
        self._note = visit(client, pet) if controls.at_keyboard else ""

    @property
    def is_over(self) -> bool:
        return bool(self.pet.state["stage"] == "dead")

    def play(self, words: Input) -> None:
        """Play until the pet dies or the words end."""
        self._present()
        while not self.is_over and (word := next(words, "exit")) != "exit":
            self._take(word)

    def offer_rebirth(self) -> bool:
        """Wait at the grave, where keys for care mean nothing. Return whether there is an egg."""
        if not self.is_over:
            return False
        self._controls.discard()
        for word in inputs.manual(self._controls):
            if word == "exit":
                break
            self._take(word if word == "rebirth" else None)
            if not self.is_over:
                return True
        return False

    def _take(self, word: str | None) -> None:
        client, name = self._client, self._name
        self._note = self._note if word is None else ""
        try:
            if word is None:
                # The clock or others may have played.
                if client.entity(name, "pet").version != self.pet.state["version"]:
                    self.pet = _look(client, name)
            elif word == "hint":
                self._note = in_words(client.hint(name))
            elif word == "toggle":
                self.pet = _act(client, name, "resume" if self.pet.state["paused"] else "pause")
            elif word != "rebirth" or self.is_over:
                self.pet = _act(client, name, word)
        except Refused as refusal:
            self.pet, self._note = _look(client, name), refusal.message
        self._present()
        write_status.record(None)  # The turn has been shown, so no later error is about it.

    def _present(self) -> None:
        self._show(self.pet, self._menu() if self._controls.at_keyboard else "", self._note)

    def _menu(self) -> str:
        if self._scripted:
            return "[space] next turn  [q]uit"
        if self.is_over:
            return "[n]ew egg  [q]uit"
        pause = "  [space] pause" if self.pet.state["turn_seconds"] else ""
        return f"[f]eed  [c]lean  [p]lay  [s]leep  [w]ait  [h]int{pause}  [q]uit"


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


def _act(client: Client, name: str, action: str) -> Snapshot:
    return await_outcome(client, store(client, Command(name, action, kind="pet")))


def _look(client: Client, name: str) -> Snapshot:
    return client.show(name, kind="pet", events=EVENTS_IN_A_TURN)


def _is_taken(client: Client, name: str) -> bool:
    try:
        return bool(client.entity(name))
    except NotFound:
        return False
