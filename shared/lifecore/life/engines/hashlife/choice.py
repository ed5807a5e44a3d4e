"""The way into HashLife, for the plane or a tube."""

from lifecore.life.board import Board
from lifecore.life.engines.hashlife.protocol import Hashed
from lifecore.life.limits import Limits
from lifecore.life.stopping import CheckStop, never_stop


def hashed(
    board: Board, limits: Limits, threads: int = 1, check_stop: CheckStop = never_stop
) -> Hashed:
    """Return the board's cells in HashLife's form. Its rule must be of range 1."""
    # Imported here because a command needs only one of them.
    if board.topology.name == "plane":
        from lifecore.life.engines.hashlife.plane import HashLife

        return HashLife(board.rule, limits, check_stop).load(board.cells, board.generation)
    from lifecore.life.engines.hashlife.tube import TubeLife

    life = TubeLife(board.rule, board.topology, limits, threads, check_stop)
    return life.load(board.cells, board.generation)
