"""An input yields the game's next word, or None now and then so that the game can refresh."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import repeat

from lifectl.pet.game.controls import Controls

Input = Iterator[str | None]

_POLL_SECONDS = 0.2

# A whole classic life: the egg becomes a dragon, the rarest species, and dies old.
PRELOADED_GAME = """
    feed play wait clean feed clean play sleep clean clean clean feed play sleep wait play clean
    play sleep sleep feed play wait clean feed play clean feed play clean feed play clean play
    sleep feed clean feed play clean feed clean play play feed clean feed play clean feed clean
    feed play clean play feed clean feed play clean clean feed clean play clean feed clean play
    feed clean feed play clean feed clean feed play clean feed play
"""


def manual(controls: Controls) -> Input:
    """Wait for the player."""
    while not controls.has_ended:
        yield controls.next_word(_POLL_SECONDS)


def auto(controls: Controls, tick: float) -> Input:
    """As manual, but play `wait` whenever a tick passes with no key."""
    while True:
        word = yield from _wait_for_word(controls, tick)
        yield word or "wait"


def scripted(words: Iterable[str], controls: Controls, tick: float) -> Input:
    """Play the words a tick apart. A player who is watching can skip a pause, or leave."""
    for word in words:
        if (yield from _wait_for_word(controls, tick)) == "exit":
            return
        yield word


def autopilot(next_action: Callable[[], str], controls: Controls, tick: float) -> Input:
    """As scripted, with each word chosen only when its turn has come."""
    return (word and next_action() for word in scripted(repeat("hint"), controls, tick))


def _wait_for_word(controls: Controls, seconds: float) -> Generator[None, None, str | None]:
    deadline = time.monotonic() + seconds
    while True:
        word = controls.next_word(min(max(deadline - time.monotonic(), 0), _POLL_SECONDS))
        if word or time.monotonic() >= deadline:
            return word
        yield None
