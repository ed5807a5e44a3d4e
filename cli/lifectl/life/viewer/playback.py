"""The thread that moves through time and takes frames. It never waits for the screen."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import Box
from lifectl.common.output import notice
from lifectl.life.drawing.camera import Camera
from lifectl.life.drawing.frame import Frame, Stroke
from lifectl.life.viewer.pacing import Pacer
from lifectl.life.viewer.source import Interrupted, Source
from lifeservice import Refused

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
        self.strokes: tuple[Stroke, ...] = ()
        """Those that have been drawn, but are not in `frame` yet."""
        self.is_seeking = False
        self._source, self._wake = source, wake
        self._camera = camera
        self._fitting = self._must_refit = self._frame_requested = True
        self._requests: deque[int | Callable[[], str | None]] = deque()
        """What the user has asked for, in order. A number is that many generations on."""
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

    def pause(self) -> None:
        if self.playing:
            self.toggle()

    def step(self, generations: int) -> None:
        with self._asked:
            if self._requests and isinstance(last := self._requests[-1], int):
                self._requests[-1] = last + generations
            else:
                self._ask(generations)

    def go_to(self, generation: int | None, *, relative: bool = False) -> None:
        """Go to a generation, or for None to the latest.

        A relative one counts from where the earlier requests lead, which may not be shown yet.
        """

        def on_wait() -> None:
            self._has_moved = True
            self._capture()
            if not self.is_seeking or self._requests:
                raise Interrupted

        def seek() -> str | None:
            goal = generation
            if relative and goal is not None:
                goal += self._take_frame().generation
            self.is_seeking = True
            try:
                return self._source.go_to(goal, on_wait, self._check_stop)
            except Interrupted:
                return "Stopped on the way."
            finally:
                self.is_seeking = False

        self._ask(seek)

    def stop_seeking(self) -> None:
        self.is_seeking = False

    def edit(self, stroke: Stroke) -> None:
        def make() -> str | None:
            try:
                note = self._source.edit(stroke, self._capture)
                self._take_frame()
                return note
            finally:
                with self._asked:
                    self.strokes = self.strokes[1:]

        with self._asked:
            self.strokes += (stroke,)
            self._ask(make)

    def undo(self) -> None:
        self._ask(lambda: self._source.undo(self._capture))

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

    def _ask(self, request: int | Callable[[], str | None]) -> None:
        with self._asked:
            self.playing = False
            self._requests.append(request)
            self._asked.notify()

    def _check_stop(self) -> None:
        if self._closed:
            raise _Closed

    def _request_frame(self) -> None:
        self._frame_requested = True
        self._asked.notify()

    def _run(self) -> None:
        try:
            with suppress(_Closed):
                self._play()
            for stroke in self.strokes:  # What the user saw drawn must not be lost by quitting.
                self._source.edit(stroke, lambda: None)
        except Exception as error:
            self.failure = error
            self._wake()

    def _play(self) -> None:
        self._capture()
        self.pacer.restart()
        while not self._closed:
            self._move()
            self._capture()
            self._idle()

    def _move(self) -> None:
        with self._asked:
            request = self._requests.popleft() if self._requests else 0
            stride = self.pacer.take() if self.playing and not request else 0
        if not (request or stride):
            return
        started = time.monotonic()
        try:
            if callable(request):
                stop_reason = request()
            else:
                stop_reason = self._source.move(request or stride, self._capture, self._check_stop)
        except (BadInput, Refused) as refusal:
            stop_reason = refusal.message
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
        self._take_frame()

    def _take_frame(self) -> Frame:
        started = time.thread_time()
        self.frame, self._has_moved = self._source.frame(self._choose_camera), False
        cost = time.thread_time() - started + _DRAWING_SECONDS
        self._next_capture = time.monotonic() + cost * _WORK_PER_FRAME
        self._wake()
        return self.frame

    def _choose_camera(self, scene: Box) -> Camera:
        with self._asked:
            if self._fitting:
                camera = self._camera
                self._camera = camera.fitted(scene) if self._must_refit else camera.following(scene)
            self._must_refit = False
            return self._camera

    def _idle(self) -> None:
        with self._asked:
            if not (self._requests or self._frame_requested or self._closed):
                due = self.pacer.wait() if self.playing else _POLL_SECONDS
                self._asked.wait(min(due, _POLL_SECONDS))
        self._idle_ended = time.monotonic()


class _Closed(Exception):
    """Ends the thread, even from within a source's move."""
