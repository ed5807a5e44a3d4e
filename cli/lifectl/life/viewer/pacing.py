"""How far to move, and when, to play at a chosen speed."""

import time
from collections import deque
from collections.abc import Callable

from lifecore.life.engines.step_size import StepSize

FRAMES_A_SECOND = 32
_FASTEST = 1 << 256
_SLOW_SECONDS = 0.6
_MOST_LAG_SECONDS = 0.5
_MEASURED_SECONDS = 2


class Pacer:
    """Schedules moves. Speeds and strides are powers of two, which suit HashLife.

    A stride is never so long that keys go unanswered: it grows only while moves are quick.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.speed = FRAMES_A_SECOND
        self._clock = clock
        self._step_size = StepSize(clock, first=1)
        self._moves: deque[tuple[float, int]] = deque()
        self.restart()

    def restart(self) -> None:
        self._due = self._clock()
        self._moves.clear()
        self.is_saturated = False
        self.achieved: float | None = None
        """Generations a second, if moves cannot keep up."""

    def change(self, doublings: int) -> None:
        if doublings < 0 and self.achieved:
            self.speed = min(self.speed, 1 << int(self.achieved).bit_length())
        speed = self.speed << doublings if doublings > 0 else self.speed >> -doublings
        self.speed = min(max(speed, 1), _FASTEST)
        self.restart()

    def wait(self) -> float:
        return max(self._due - self._clock(), 0)

    def take(self) -> int:
        """Return the generations to move now, if any. Lost time is made up by longer strides."""
        now = self._clock()
        if now < self._due:
            return 0
        self._due = max(self._due, now - _MOST_LAG_SECONDS)
        owed = max(int(self.speed * (now - self._due)), self.speed // FRAMES_A_SECOND, 1)
        stride = min(1 << owed.bit_length() - 1, self._step_size.generations)
        self._due += stride / self.speed
        return stride

    def record(self, stride: int, seconds: float) -> None:
        self._step_size.record(stride, seconds, _SLOW_SECONDS)
        now = self._clock()
        self.is_saturated = now > self._due and seconds > stride / self.speed / 2
        self._moves.append((now, stride))
        while len(self._moves) > 2 and self._moves[1][0] < now - _MEASURED_SECONDS:
            self._moves.popleft()
        span = now - self._moves[0][0]
        if span > _MEASURED_SECONDS / 2:
            rate = (sum(moved for _, moved in self._moves) - self._moves[0][1]) / span
            self.achieved = rate if rate < 0.8 * self.speed else None
