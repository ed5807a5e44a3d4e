"""Worlds for tests of drawing and of the viewer."""

from lifecore.life.engines.choice import open_engine
from lifecore.life.formats.read import read_pattern
from lifecore.life.limits import Limits
from lifecore.life.seeding.setup import GridOptions, specify_world


def board_of(text=None, generations=0, **options):
    """A pattern file's text, or else a soup, under the grid options."""
    pattern = text and read_pattern(text.encode(), Limits())
    board = specify_world(pattern, GridOptions(**options), 1, Limits()).board()
    if not generations:
        return board
    engine = open_engine(board, Limits())
    engine.advance(generations)
    return engine.board()
