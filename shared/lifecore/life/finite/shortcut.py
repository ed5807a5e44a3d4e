"""Noticing cheaply that a grid has settled, so that whole periods need not be stepped."""

import hashlib

from lifecore.life.bitmap import Words

_INTERVAL = 4096  # Hashing a grid costs about as much as 30 generations.


class Lookout:
    """Brent's method, on a hash taken every few thousand generations. It keeps just one hash."""

    def __init__(self, generation: int) -> None:
        self._start = generation
        self._landmark = b""

    def next_look(self, generation: int) -> int:
        """In how many generations `has_repeated` next wants to see the grid."""
        return _INTERVAL - (generation - self._start) % _INTERVAL

    def has_repeated(self, grid: Words, generation: int) -> bool:
        looks, between = divmod(generation - self._start, _INTERVAL)
        if between:
            return False
        mark = hashlib.sha256(grid.data).digest()
        repeated = mark == self._landmark
        if looks.bit_count() == 1:
            self._landmark = mark
        return repeated
