"""Frames from a world in this process."""

import time
from dataclasses import asdict

from lifecore.life.cycle import Cycle
from lifecore.life.engines.step_size import StepSize
from lifecore.life.stopping import CheckStop
from lifectl.life.compiling import Stopwatch
from lifectl.life.drawing.frame import ChooseCamera, Frame, Stroke, frame_of
from lifectl.life.summary import stability
from lifectl.life.viewer.source import AT_THE_START, OnWait
from lifectl.life.viewer.timeline import Timeline

_STRIDE_SECONDS = 0.2


class LocalSource:
    """Steps a timeline, and pauses once: at `goal` or, with `until_stable`, at the first repeat."""

    def __init__(self, timeline: Timeline, goal: int | None, until_stable: bool) -> None:
        self.stopwatch = Stopwatch()
        self.cycle: Cycle | None = None
        self._timeline, self._goal, self._seeking = timeline, goal, until_stable
        self._latest = timeline.generation

    def move(self, generations: int, on_wait: OnWait, check_stop: CheckStop) -> str | None:
        timeline, goal = self._timeline, self._goal
        target = timeline.generation + generations
        if goal is not None and goal >= timeline.generation:
            target = min(target, goal)
        with self.stopwatch, timeline.stoppable(check_stop):
            if generations > 0 and self._seeking:
                self.cycle = timeline.seek_cycle(target - timeline.generation)
            else:
                timeline.go_to(max(target, timeline.first))
        self._latest = max(self._latest, timeline.generation)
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

    def go_to(self, generation: int | None, on_wait: OnWait, check_stop: CheckStop) -> str | None:
        timeline, step_size = self._timeline, StepSize(time.monotonic, first=1)
        goal = self._latest if generation is None else max(generation, timeline.first)
        while timeline.generation != goal:
            started, stride = (
                time.monotonic(),
                min(goal - timeline.generation, step_size.generations),
            )
            with self.stopwatch, timeline.stoppable(check_stop):
                timeline.go_to(timeline.generation + stride)
            step_size.record(abs(stride), time.monotonic() - started, _STRIDE_SECONDS)
            self._latest = max(self._latest, timeline.generation)
            if timeline.generation != goal:
                on_wait()
        return None

    def edit(self, stroke: Stroke, on_wait: OnWait) -> str | None:
        self._timeline.recover()
        self._timeline.edit(stroke)
        self._latest, self.cycle = self._timeline.generation, None
        return None

    def undo(self, on_wait: OnWait) -> str | None:
        if not self._timeline.undo():
            return "There is no stroke to undo."
        self._latest, self.cycle = self._timeline.generation, None
        return None

    def has_changed(self) -> bool:
        return False

    def frame(self, choose_camera: ChooseCamera) -> Frame:
        self._timeline.recover()
        return frame_of(self._timeline.board(), choose_camera)
