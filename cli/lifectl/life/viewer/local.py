"""Frames from a world in this process."""

from collections.abc import Callable
from dataclasses import asdict

from lifecore.life.cycle import Cycle
from lifecore.life.stopping import CheckStop
from lifectl.life.compiling import Stopwatch
from lifectl.life.drawing.frame import ChooseCamera, Frame, frame_of
from lifectl.life.summary import stability
from lifectl.life.viewer.source import AT_THE_START
from lifectl.life.viewer.timeline import Timeline


class LocalSource:
    """Steps a timeline, and pauses once: at `goal` or, with `until_stable`, at the first repeat."""

    def __init__(self, timeline: Timeline, goal: int | None, until_stable: bool) -> None:
        self.stopwatch = Stopwatch()
        self.cycle: Cycle | None = None
        self._timeline, self._goal, self._seeking = timeline, goal, until_stable

    def move(
        self, generations: int, on_wait: Callable[[], None], check_stop: CheckStop
    ) -> str | None:
        timeline, goal = self._timeline, self._goal
        target = timeline.generation + generations
        if goal is not None:
            target = min(target, goal)
        with self.stopwatch, timeline.stoppable(check_stop):
            if generations > 0 and self._seeking:
                self.cycle = timeline.seek_cycle(target - timeline.generation)
            else:
                timeline.go_to(max(target, timeline.first))
        if target < timeline.first:
            return AT_THE_START
        if not (self._seeking and self.cycle) and timeline.generation != goal:
            return None
        cycle = self.cycle if self._seeking else None
        self._goal, self._seeking = None, False
        if cycle:
            population = timeline.board().cells.population()
            return stability({"population": population, **asdict(cycle)})
        return "This is as far as you asked. Press space to go on."

    def has_changed(self) -> bool:
        return False

    def frame(self, choose_camera: ChooseCamera) -> Frame:
        return frame_of(self._timeline.board(), choose_camera)
