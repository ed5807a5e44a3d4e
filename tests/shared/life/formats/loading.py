"""Short ways from bytes to a world and back."""

from collections import Counter

import numpy as np
import pytest

from lifecore.errors import BadInput
from lifecore.life.engines import reference
from lifecore.life.formats.read import read_pattern
from lifecore.life.formats.runs import runs_of
from lifecore.life.formats.write import write_board
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import MooreRule
from lifecore.life.seeding.setup import GridOptions, specify_world

LIMITS = Limits()
GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}


def load(data, limits=LIMITS, **options):
    data = data.encode() if isinstance(data, str) else data
    asked = GridOptions(**options)
    pattern = read_pattern(data, limits, tables=asked.tables, marks=asked.marks)
    return specify_world(pattern, asked, 0, limits)


def refusal(data, limits=LIMITS, **options):
    with pytest.raises(BadInput) as raised:
        load(data, limits, **options)
    return raised.value.message


def points(cells):
    return {
        (x + along, y)
        for runs in runs_of(cells)
        for y, x, length in np.transpose(runs).tolist()
        for along in range(length)
    }


def shape(cells):
    """The states in the box around the live cells."""
    return cells.states(cells.bounds()).tolist()


def stepped(board, generations):
    """The live cells that far on, with no compiling. Sets suit Life-like rules' sparse patterns."""
    life_like = isinstance(board.rule, MooreRule) and board.rule.totalistic
    if not life_like or board.rule.states > 2 or board.rule.b0 or board.topology.twisted:
        return points(reference.advance(board, generations).cells)
    alive, rule, topology, grid = (
        points(board.cells),
        board.rule,
        board.topology,
        board.topology.box,
    )
    around = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]

    def folded(x, y):
        across = (x - grid.left) % grid.width + grid.left if grid.width else x
        down = (y - grid.top) % grid.height + grid.top if grid.height else y
        return (across, down) if topology.wraps or (across, down) == (x, y) else None

    for _ in range(generations):
        counts = Counter(folded(x + dx, y + dy) for x, y in alive for dx, dy in around)
        alive = {
            cell
            for cell in {*counts, *alive} - {None}
            if counts[cell] in (rule.survival if cell in alive else rule.birth)
        }
    return alive


def shifted(cells, dx, dy):
    return {(x + dx, y + dy) for x, y in cells}


def written(board, format, limits=LIMITS, **more):
    return b"".join(write_board(board, format, limits, **more).chunks)


def facts(board):
    cells = board.cells
    return cells.digest(), cells.bounds(), board.rule, board.topology, board.generation
