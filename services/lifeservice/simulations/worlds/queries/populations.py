"""A world's population over its history, computed in this process."""

from lifecore.life.pictures.samples import SAMPLES, sampled
from lifeservice.runtime.waiting import OnProgress
from lifeservice.simulations.worlds.queries.history import History


def populations(
    history: History,
    first: int | None = None,
    last: int | None = None,
    samples: int = SAMPLES,
    every: int | None = None,
    on_progress: OnProgress | None = None,
) -> list[tuple[int, int]]:
    """Return generations and their populations, by default from the first to the latest."""
    first, last = history.first if first is None else history.check(first), history.check(last)
    generations, found = sampled(first, last, samples, every), []
    for board in history.boards(first, generations[-1], generations.step) if generations else ():
        found.append((board.generation, board.cells.population()))
        if on_progress:
            on_progress({"done": board.generation - first, "total": last - first})
    return [*found, (last, history.board(last).cells.population())]
