"""Present the game's cards: in one place on a terminal, or one after another."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from lifectl.common.output import notice, say

Presenter = Callable[[str, str], None]
"""Shows a card, the rendered pet, and a note for the player that is no part of it."""


@contextmanager
def scrolling(menu: str) -> Iterator[Presenter]:
    """Print cards on stdout and all else on stderr. A card of several lines gets a gap after it."""
    shown = ""

    def show(card: str, note: str) -> None:
        nonlocal shown
        if card != shown:
            say(card + "\n" if "\n" in card else card)
            shown = card
        if note:
            notice(note)

    if menu:
        notice(menu)
    yield show


@contextmanager
def full_screen(menu: str) -> Iterator[Presenter]:
    """Redraw in place. Afterwards the terminal is as it was, with the last card added."""
    from lifectl.common.screen import Screen

    screen, shown = Screen(), ""

    def show(card: str, note: str) -> None:
        nonlocal shown
        shown = card
        screen.show_text(f"{menu}\n\n{card}\n\n{note}")

    try:
        with screen.fullscreen():
            yield show
    finally:
        with suppress(OSError):  # The terminal may have hung up.
            say(shown)
