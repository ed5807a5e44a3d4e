"""The thread that moves through time and takes frames. It never waits for the screen."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from lifecore.life.cells.geometry import Box
from lifectl.life.drawing.camera import Camera
from lifectl.life.drawing.frame import Frame
from lifectl.life.viewer.pace import Pace
from lifectl.life.viewer.source import Source
from lifectl.output import notice

_GLANCE_SECONDS = 1 / 32
_LABOUR_SECONDS = 0.8
_DRAWING_SECONDS = 0.003  # Roughly what the screen's thread spends on a frame.
_WORK_PER_FRAME = 32  # While stepping is at full stretch, frames get one part in this many.


class Player:
    """The screen's thread calls the public methods, and reads `frame` whenever it is ready for one.

    `wake` is called when there is a new frame or a failure.
    """

    def __init__(
        self, source: Source, camera: Camera, playing: bool, wake: Callable[[], None]
    ) -> None:
        self.frame: Frame | None = None
        self.failure: Exception | None = None
        self.playing = playing
        self.pace = Pace()
        self._source, self._wake = source, wake
        self._camera = camera
        self._fitting = self._must_refit = self._must_look = True
        self._nudge = 0
        self._has_moved = self._closed = False
        self._next_look, self._rest_ended = 0.0, time.monotonic()
        self._asked = threading.Condition()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> "Player":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._asked:
            self._closed = True
            self._asked.notify()

    def join(self, seconds: float | None = None) -> bool:
        """Wait for the last move to end. Returns whether the source is free for other threads."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    @property
    def is_labouring(self) -> bool:
        return time.monotonic() > self._rest_ended + _LABOUR_SECONDS

    def toggle(self) -> None:
        with self._asked:
            self.playing = not self.playing
            self.pace.restart()
            self._look_soon()

    def step(self, generations: int) -> None:
        with self._asked:
            self.playing = False
            self._nudge += generations
            self._asked.notify()

    def change_speed(self, doublings: int) -> None:
        with self._asked:
            self.pace.change(doublings)
            self._asked.notify()

    def steer(self, change: Callable[[Camera], Camera]) -> None:
        with self._asked:
            self._camera, self._fitting = change(self._camera), False
            self._look_soon()

    def fit(self) -> None:
        with self._asked:
            self._fitting = self._must_refit = True
            self._look_soon()

    def resize(self, columns: int, rows: int) -> None:
        with self._asked:
            self._camera = replace(self._camera, columns=columns, rows=rows)
            self._must_refit = True
            self._look_soon()

    def _look_soon(self) -> None:
        self._must_look = True
        self._asked.notify()

    def _run(self) -> None:
        try:
            self._look()
            self.pace.restart()
            while not self._closed:
                self._move()
                self._look()
                self._rest()
        except _Closed:
            pass
        except Exception as error:
            self.failure = error
            self._wake()

    def _move(self) -> None:
        with self._asked:
            nudge, self._nudge = self._nudge, 0
            stride = self.pace.take() if self.playing and not nudge else 0
        if not (nudge or stride):
            return
        started = time.monotonic()
        obstacle = self._source.move(nudge or stride, self._look)
        with self._asked:
            self._has_moved = True
            if stride:
                self.pace.record(stride, time.monotonic() - started)
            if obstacle:
                self.playing = False
                notice(obstacle)
            self._must_look |= not self.playing

    def _look(self) -> None:
        """Take a frame if one is asked for, or if there is news and it would cost no speed."""
        if self._closed:
            raise _Closed
        with self._asked:
            wanted, self._must_look = self._must_look, False
            has_time = self._has_moved and not self.pace.is_stretched
        if not (wanted or has_time) and (
            time.monotonic() < self._next_look or not (self._has_moved or self._source.has_news())
        ):
            return
        started = time.thread_time()
        self.frame, self._has_moved = self._source.frame(self._aim), False
        cost = time.thread_time() - started + _DRAWING_SECONDS
        self._next_look = time.monotonic() + cost * _WORK_PER_FRAME
        self._wake()

    def _aim(self, scene: Box) -> Camera:
        with self._asked:
            if self._fitting:
                camera = self._camera
                self._camera = camera.fitted(scene) if self._must_refit else camera.following(scene)
            self._must_refit = False
            return self._camera

    def _rest(self) -> None:
        with self._asked:
            if not (self._nudge or self._must_look or self._closed):
                due = self.pace.wait() if self.playing else _GLANCE_SECONDS
                self._asked.wait(min(due, _GLANCE_SECONDS))
        self._rest_ended = time.monotonic()


class _Closed(Exception):
    """Ends the thread, even from within a source's wait."""
