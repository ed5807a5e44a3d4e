"""The game loop: any input, any display, any presenter."""

from lifectl.common.writing import await_outcome, store
from lifectl.pet.display import Display
from lifectl.pet.inputs import Input
from lifectl.pet.presenters import Presenter
from lifectl.pet.queries import current_snapshot
from lifeservice.api.client import Client
from lifeservice.errors import Refused
from lifeservice.runtime.snapshot import Snapshot
from lifeservice.simulations.pets.requests import action_request


def play(client: Client, name: str, words: Input, display: Display, show: Presenter) -> Snapshot:
    """Play until the pet dies or the words end, and return the pet as it was left."""
    pet = current_snapshot(client, name)
    show(display(pet), "")
    while pet.state["stage"] != "dead" and (word := next(words, "exit")) != "exit":
        before, note = pet, ""
        try:
            if word is None:
                pet = current_snapshot(client, name)  # The clock or others may have played.
            elif word == "hint":
                note = _hint(client, name)
            elif word == "toggle":
                pet = _act(client, name, "resume" if pet.state["paused"] else "pause")
            else:
                pet = _act(client, name, word)
        except Refused as refusal:
            pet, note = current_snapshot(client, name), refusal.message
        if note or pet.state != before.state:
            show(display(pet), note)
    return pet


def _act(client: Client, name: str, action: str) -> Snapshot:
    request = action_request(action, name)
    store(client, request)
    return await_outcome(client, request.id)


def _hint(client: Client, name: str) -> str:
    from lifectl.pet.hints import advise, in_words  # Only a hint needs the rules loaded.

    return in_words(advise(client, name))
