"""A search at one moment. It is only ever derived from events, so its shape is free to change."""

from typing import Any

from lifecore.decider import Frozen
from lifecore.search.facts import Definition, Soups
from lifecore.search.tally import Tally


class Running(Frozen, frozen=True):
    """A run under way, from soup `start` up to `goal`."""

    number: int
    start: int
    goal: int


class Search(Definition, frozen=True):
    """A search's state. Its tally is always of its first soups, with none left out."""

    tally: Tally = Tally()
    runs: int = 0
    running: Running | None = None
    last_cancelled: int = 0


def view(search: Search) -> dict[str, Any]:
    """Return the search as clients are shown it, with the commonest objects first."""
    source, tally = search.source, search.tally
    soups = source if isinstance(source, Soups) else None

    def seed(soup: int) -> str:
        return f"{soups.root}{soup}" if soups else tally.names[soup]

    codes = sorted(tally.objects, key=lambda code: (-tally.objects[code], code))
    return {
        "rule": search.rule,
        "symmetry": soups and soups.symmetry,
        "root": soups and soups.root,
        "patterns": None if isinstance(source, Soups) else source.count,
        "soups": tally.stop,
        "running": search.running is not None,
        "objects": {code: tally.objects[code] for code in codes},
        "samples": {code: list(map(seed, tally.samples[code])) for code in codes},
        "longest": [{"seed": seed(soup), "lifespan": length} for length, soup in tally.longest],
    }
