"""The choice of engine for a board."""

from lifecore.life.board import Board
from lifecore.life.engines.protocol import Engine
from lifecore.life.limits import Limits


def open_engine(board: Board, limits: Limits, threads: int = 1) -> Engine:
    # Imported here because each engine loads compiled code that the other does not need.
    if board.topology.finite:
        from lifecore.life.engines.finite.engine import FiniteEngine

        return FiniteEngine(board, threads)
    from lifecore.life.engines.unbounded.engine import UnboundedEngine

    return UnboundedEngine(board, limits, threads)
