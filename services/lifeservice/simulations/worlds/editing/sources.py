"""Reading the patterns and rules that an edit names."""

import numpy as np

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.multistate import from_states
from lifecore.life.cells.protocol import Cells
from lifecore.life.rules.rule import MOST_STATES
from lifecore.life.seeding.options import as_bitmap
from lifecore.life.seeding.sources import load_pattern
from lifeservice.runtime.commands import Context
from lifeservice.settings import limits
from lifeservice.simulations.worlds.queries.pattern import plain_source


def load_cells(context: Context, pattern: object, marks: bool) -> Cells:
    """Return a pattern's cells, whatever its rule. An array of integers holds states."""
    source, tables = plain_source(pattern)
    if isinstance(source, str | bytes | Board):
        loaded = load_pattern(source, limits(), context.read_file, tables, marks=marks).pattern
        for warning in loaded.warnings:
            context.notify(warning)
        return loaded.cells
    live, states = as_bitmap(source), np.asarray(source)
    if states.dtype.kind not in "iu":
        return live
    if not 0 <= states.min() <= states.max() < MOST_STATES:
        raise BadInput(f"An array of integers must hold states from 0 to {MOST_STATES - 1}.")
    return from_states(states.astype(np.uint8))
