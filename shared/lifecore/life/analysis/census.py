"""A census: when a pattern settles, and how many of each object it leaves."""

from typing import Any

from lifecore.life.analysis.names import common_name
from lifecore.life.analysis.settling import lasting_fate
from lifecore.life.board import Board
from lifecore.life.limits import Limits
from lifecore.life.stopping import CheckStop, never_stop

GENERATIONS = 1_000_000


def census(
    board: Board, generations: int | None, limits: Limits, check_stop: CheckStop = never_stop
) -> dict[str, Any]:
    """Return the JSON of `life census`. If it does not settle, the objects are those so far."""
    most = GENERATIONS if generations is None else generations
    found = lasting_fate(board, most, limits, check_stop)
    ash, lifespan = found.ash, found.lifespan
    generation = ash.generation if lifespan is None else board.generation + lifespan
    other_cells = sum(len(cells) * len(places) for cells, places in ash.rest)
    other_cells += found.explosive_population
    objects = ash.counts()
    return {
        "lifespan": None if lifespan is None else generation,
        "population": ash.population_at(generation) + other_cells,
        "objects": objects,
        "names": {code: name for code in objects if (name := common_name(code, board.rule))},
        "outcome": found.outcome,
        "generation": generation,
        "other_cells": other_cells,
    }
