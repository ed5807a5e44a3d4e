"""The thread that moves through time and takes frames. It never waits for the screen."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from lifecore.life.cells.geometry import Box
from lifectl.common.output import notice
from lifectl.life.drawing.camera import Camera
from lifectl.life.drawing.frame import Frame
from lifectl.life.viewer.pacing import Pacer
from lifectl.life.viewer.source import Source

_POLL_SECONDS = 1 / 32
_BUSY_SECONDS = 0.8
_DRAWING_SECONDS = 0.003  # Roughly what the screen's thread spends on a frame.
_WORK_PER_FRAME = 32  # While stepping is saturated, frames get one part in this many.


class Playback:
    """Plays a source on its own thread.

    The screen's thread calls the public methods, and reads `frame` whenever it is ready for one.
    `wake` is called when there is a new frame or a failure.
    """

    def __init__(
        self, source: Source, camera: Camera, playing: bool, wake: Callable[[], None]
    ) -> None:
        self.frame: Frame | None = None
        self.failure: Exception | None = None
        self.playing = playing
        self.pacer = Pacer()
        self._source, self._wake = source, wake
        self._camera = camera
        self._fitting = self._must_refit = self._frame_requested = True
        self._manual_steps = 0
        self._has_moved = self._closed = False
        self._next_capture, self._idle_ended = 0.0, time.monotonic()
        self._asked = threading.Condition()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> "Playback":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._asked:
            self._closed = True
            self._asked.notify()

    def join(self, seconds: float | None = None) -> bool:
        """Wait for the last move to end. Return whether the source is free for other threads."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    @property
    def is_busy(self) -> bool:
        return time.monotonic() > self._idle_ended + _BUSY_SECONDS

    def toggle(self) -> None:
        with self._asked:
            self.playing = not self.playing
            self.pacer.restart()
            self._request_frame()

    def step(self, generations: int) -> None:
        with self._asked:
            self.playing = False
            self._manual_steps += generations
            self._asked.notify()

    def change_speed(self, doublings: int) -> None:
        with self._asked:
            self.pacer.change(doublings)
            self._asked.notify()

    def steer(self, change: Callable[[Camera], Camera]) -> None:
        with self._asked:
            self._camera, self._fitting = change(self._camera), False
            self._request_frame()

    def fit(self) -> None:
        with self._asked:
            self._fitting = self._must_refit = True
            self._request_frame()

    def resize(self, columns: int, rows: int) -> None:
        with self._asked:
            self._camera = replace(self._camera, columns=columns, rows=rows)
            self._must_refit = True
            self._request_frame()

    def _check_stop(self) -> None:
        if self._closed:
            raise _Closed

    def _request_frame(self) -> None:
        self._frame_requested = True
        self._asked.notify()

    def _run(self) -> None:
        try:
            self._capture()
            self.pacer.restart()
            while not self._closed:
                self._move()
                self._capture()
                self._idle()
        except _Closed:
            pass
        except Exception as error:
            self.failure = error
            self._wake()

    def _move(self) -> None:
        with self._asked:
            manual_steps, self._manual_steps = self._manual_steps, 0
            stride = self.pacer.take() if self.playing and not manual_steps else 0
        if not (manual_steps or stride):
            return
        started = time.monotonic()
        stop_reason = self._source.move(manual_steps or stride, self._capture, self._check_stop)
        with self._asked:
            self._has_moved = True
            if stride:
                self.pacer.record(stride, time.monotonic() - started)
            if stop_reason:
                self.playing = False
                notice(stop_reason)
            self._frame_requested |= not self.playing

    def _capture(self) -> None:
        """Take a frame if one is asked for, or if the world changed and it costs no speed."""
        self._check_stop()
        with self._asked:
            wanted, self._frame_requested = self._frame_requested, False
            has_time = self._has_moved and not self.pacer.is_saturated
        if not (wanted or has_time) and (
            time.monotonic() < self._next_capture
            or not (self._has_moved or self._source.has_changed())
        ):
            return
        started = time.thread_time()
        self.frame, self._has_moved = self._source.frame(self._choose_camera), False
        cost = time.thread_time() - started + _DRAWING_SECONDS
        self._next_capture = time.monotonic() + cost * _WORK_PER_FRAME
        self._wake()

    def _choose_camera(self, scene: Box) -> Camera:
        with self._asked:
            if self._fitting:
                camera = self._camera
                self._camera = camera.fitted(scene) if self._must_refit else camera.following(scene)
            self._must_refit = False
            return self._camera

    def _idle(self) -> None:
        with self._asked:
            if not (self._manual_steps or self._frame_requested or self._closed):
                due = self.pacer.wait() if self.playing else _POLL_SECONDS
                self._asked.wait(min(due, _POLL_SECONDS))
        self._idle_ended = time.monotonic()


class _Closed(Exception):
    """Ends the thread, even from within a source's move."""
