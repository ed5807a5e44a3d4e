"""The choice of engine for a board."""

from lifecore.life.board import Board
from lifecore.life.engines.protocol import Engine
from lifecore.life.limits import Limits
from lifecore.life.stopping import CheckStop, never_stop


def open_engine(
    board: Board, limits: Limits, threads: int = 1, check_stop: CheckStop = never_stop
) -> Engine:
    """Return the engine that suits the board's topology.

    `advance` and `seek_cycle` call `check_stop` on their own thread, at least about once a second
    and often far more. It raises to abandon the call; discard the engine after that.
    """
    # Imported here because each engine loads compiled code that the other does not need.
    if board.topology.finite:
        from lifecore.life.engines.finite.engine import FiniteEngine

        return FiniteEngine(board, threads, check_stop)
    from lifecore.life.engines.unbounded.engine import UnboundedEngine

    return UnboundedEngine(board, limits, threads, check_stop)
