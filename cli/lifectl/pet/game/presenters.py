"""Present the game: in one place on a terminal, or card after card."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from lifectl.common.output import notice, say
from lifectl.pet.display import Display
from lifectl.pet.game.animation import FRAME_SECONDS, picture
from lifectl.pet.pretty import pretty
from lifeservice import Snapshot

Presenter = Callable[[Snapshot, str, str], None]
"""Shows the pet, the menu and a note for the player. It is called again and again."""


@contextmanager
def scrolling(display: Display) -> Iterator[Presenter]:
    """Print cards on stdout and all else on stderr. A card of several lines gets a gap after it."""
    shown: tuple[object, str, str] = None, "", ""

    def show(pet: Snapshot, menu: str, note: str) -> None:
        nonlocal shown
        if menu != shown[1]:
            notice(menu)
        if pet.state != shown[0]:
            card = display(pet)
            say(card + "\n" if "\n" in card else card)
        if note and note is not shown[2]:  # The same words may be asked for twice.
            notice(note)
        shown = pet.state, menu, note

    yield show


@contextmanager
def full_screen(display: Display, is_animated: bool) -> Iterator[Presenter]:
    """Redraw in place. Afterwards the terminal is as it was, with the last card added."""
    from lifectl.common.screen import Screen

    screen, changed_at = Screen(), time.monotonic()
    last: Snapshot | None = None
    drawn: object = None

    def show(pet: Snapshot, menu: str, note: str) -> None:
        nonlocal last, changed_at, drawn
        if last is None or pet.state != last.state:
            last, changed_at = pet, time.monotonic()
        frame = picture(pet, int((time.monotonic() - changed_at) / FRAME_SECONDS))
        if drawn != (drawn := (pet.state, is_animated and frame, menu, note, screen.size)):
            card = pretty(pet, frame, in_game=True) if is_animated else display(pet)
            screen.show_text(f"{menu}\n\n{card}\n\n{note}")

    try:
        with screen.fullscreen():
            yield show
    finally:
        with suppress(OSError):  # The terminal may have hung up.
            if last:
                say(display(last))
