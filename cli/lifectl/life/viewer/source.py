"""Where the viewer's frames come from."""

from collections.abc import Callable
from typing import Protocol

from lifecore.life.stopping import CheckStop
from lifectl.life.drawing.frame import ChooseCamera, Frame, Stroke

AT_THE_START = "This is the first generation."

OnWait = Callable[[], None]


class Interrupted(Exception):
    """The user no longer wants to go to that generation."""


class Source(Protocol):
    """A world and a place in its history. One thread uses it.

    A method that changes either returns what to tell the user, if anything. Playing then stops.
    """

    def move(self, generations: int, on_wait: OnWait, check_stop: CheckStop) -> str | None:
        """Go that far on, or back if it is negative.

        A source that waits for others to do the work keeps calling `on_wait`, which may take a
        frame. One that does the work itself calls `check_stop`. Either raises when the user quits.
        """

    def go_to(self, generation: int | None, on_wait: OnWait, check_stop: CheckStop) -> str | None:
        """Go to a generation, to the first if it is earlier than that, or for None to the latest.

        It calls `on_wait` on the way, and stays where it has got to if that raises `Interrupted`.
        """

    def edit(self, stroke: Stroke, on_wait: OnWait) -> str | None: ...

    def undo(self, on_wait: OnWait) -> str | None: ...

    def has_changed(self) -> bool:
        """Return whether someone else has changed what the last frame showed."""

    def frame(self, choose_camera: ChooseCamera) -> Frame: ...
