"""Where the viewer's frames come from."""

from collections.abc import Callable
from typing import Protocol

from lifectl.life.drawing.frame import ChooseCamera, Frame

AT_THE_START = "This is the first generation."


class Source(Protocol):
    """A world and a place in its history. One thread uses it."""

    def move(self, generations: int, on_wait: Callable[[], None]) -> str | None:
        """Go that far on, or back if it is negative. Returns why playing should stop, if it should.

        A source that waits for others to do the work keeps calling `on_wait`.
        """

    def has_changed(self) -> bool:
        """Whether someone else has changed what the last frame showed."""

    def frame(self, choose_camera: ChooseCamera) -> Frame: ...
