"""A block's borders as small messages: each is sent as its change since the last, if that is less.

Most of an old soup is still or blinks, and so is the same after any even number of generations.
"""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from lifecore.world import packing

_WHOLE, _CHANGE = b"w", b"c"


class DeltaCodec:
    """One block's end of a halo exchange. A border's messages are decoded once, in order."""

    def __init__(self) -> None:
        self._sent: dict[Hashable, NDArray[np.uint8]] = {}
        self._received: dict[Hashable, NDArray[np.uint8]] = {}

    def encode(self, name: Hashable, border: bytes) -> bytes:
        """Return the message that carries the named border as it is now."""
        cells, last = np.frombuffer(border, np.uint8), self._sent.get(name)
        self._sent[name] = cells
        if last is not None and np.count_nonzero(change := cells ^ last) < np.count_nonzero(cells):
            return _CHANGE + packing.compress(change.data)
        return _WHOLE + packing.compress(border)

    def decode(self, name: Hashable, message: bytes) -> memoryview:
        """Return the border that the message carries."""
        cells = np.frombuffer(packing.decompress(message[1:]), np.uint8)
        if message.startswith(_CHANGE):
            cells = cells ^ self._received[name]
        self._received[name] = cells
        return cells.data
