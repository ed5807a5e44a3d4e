"""Where the viewer's frames come from."""

from collections.abc import Callable
from typing import Protocol

from lifecore.life.stopping import CheckStop
from lifectl.life.drawing.frame import ChooseCamera, Frame

AT_THE_START = "This is the first generation."


class Source(Protocol):
    """A world and a place in its history. One thread uses it."""

    def move(
        self, generations: int, on_wait: Callable[[], None], check_stop: CheckStop
    ) -> str | None:
        """Go that far on, or back if it is negative. Return why playing should stop, if it should.

        A source that waits for others to do the work keeps calling `on_wait`, which may take a
        frame. One that does the work itself calls `check_stop`. Either raises when the user quits.
        """

    def has_changed(self) -> bool:
        """Return whether someone else has changed what the last frame showed."""

    def frame(self, choose_camera: ChooseCamera) -> Frame: ...
