"""A world being stepped in this process, whichever way suits it."""

from typing import Protocol

from lifecore.life.board import Board
from lifecore.life.cycle import Cycle


class Engine(Protocol):
    """One thread at a time may use an engine. Stepping releases the GIL.

    `advance` and `seek_cycle` can be stopped: see `choice.open_engine`.
    """

    @property
    def generation(self) -> int: ...

    def advance(self, generations: int) -> None:
        """Step exactly that far. The result does not depend on how a run is cut into calls."""

    def seek_cycle(self, generations: int) -> Cycle | None:
        """Step at most that far, stopping at the first generation that repeats an earlier one.

        Consecutive calls continue one search. A world that dies stops at once, with period 1.
        """

    def population(self) -> int:
        """Return the population now, which may be far quicker than `board`."""

    def board(self) -> Board:
        """Return the world now.

        Its cells may share the engine's memory, valid until the next step.
        """
