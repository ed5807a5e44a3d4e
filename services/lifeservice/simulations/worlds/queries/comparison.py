"""Comparing the cells of two worlds."""

from dataclasses import astuple

from lifecore.life.editing import boolean
from lifeservice.simulations.worlds.queries.history import History
from lifeservice.store.records import Json


def compare(a: History, b: History, generation: int | None) -> Json:
    """Count the cells that are live in one or both, and give the box around the differences."""
    a.check(generation)
    b.check(generation)
    board_a, board_b = a.board(generation), b.board(generation)
    both = boolean.intersection(board_a.cells, board_b.cells).population()
    only_a, only_b = board_a.cells.population() - both, board_b.cells.population() - both
    differing = boolean.differing(board_a.cells, board_b.cells)
    box = differing.bounds()
    return {
        "a": a.head.name,
        "b": b.head.name,
        "version_a": a.world.version,
        "version_b": b.world.version,
        "generation_a": board_a.generation,
        "generation_b": board_b.generation,
        "only_a": only_a,
        "only_b": only_b,
        "both": both,
        "differing_state": differing.population() - only_a - only_b,
        "box": list(astuple(box)) if box.area else None,
    }
