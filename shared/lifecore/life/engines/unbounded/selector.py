"""Choosing between the dense kernel and HashLife, by counting work and never by a clock.

Only trying HashLife shows whether a pattern is regular. So now and then it gets a turn, and it
stays until it has lost a set stake against what the kernel would have cost. After each failure
the stake is larger, which gives longer periods time to show, and the wait is larger still, so
that lasting chaos pays ever less for the tries. Costs are in cell updates on the kernel.
"""

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.tree import Tree

_WARM_UP = 512  # Before it has futures to reuse, HashLife costs this many dense generations.
_CELLS_PER_LIVE_CELL = 3  # In a young soup.
_CELLS_PER_NODE = 256
_LEAST_STAKE = 500_000_000  # A small job is over before HashLife could be loaded.
_PATIENT_STAKE = 5_000_000_000  # A long job can wait while guns and the like come round.
_STAKES_PER_WAIT = 8

_FIRST_STRIDE = 32
_MOST_GROWTH = 8
_LAST_STRIDE = 1 << 24  # What is still regular after leaps this long is taken to stay so.


class Referee:
    def __init__(self, cells: Bitmap | Tree) -> None:
        self.hashing = False
        self._stake = max(_WARM_UP * _busy_area(cells), _LEAST_STAKE)
        self._wait = self._wait_left = _STAKES_PER_WAIT * self._stake
        self._tried = False
        self._purse = self._purse_left = 0
        self._stride = _FIRST_STRIDE

    def pays_for_first_try(self, dense_cost: int) -> bool:
        """With this much work ahead there is no need to wait for it."""
        return not self._tried and dense_cost >= self._wait_left

    def start_hashing(self, dense_cost_ahead: int = 0) -> None:
        self.hashing, self._tried, self._stride = True, True, _FIRST_STRIDE
        patience = min(dense_cost_ahead // _STAKES_PER_WAIT**2, _PATIENT_STAKE)
        self._purse = self._purse_left = max(self._stake, patience)

    def stepped_densely(self, cost: int) -> None:
        self._wait_left -= cost
        if self._wait_left <= 0:
            self.start_hashing()

    def stride(self, most: int) -> int:
        """How far HashLife may go before it is judged again."""
        return most if self._stride > _LAST_STRIDE else min(self._stride, most)

    def hashed(self, generations: int, cost: int, dense_cost: int) -> None:
        # Winnings are capped, or a long regular past would pay for a long chaotic future.
        self._purse_left = min(self._purse_left + dense_cost - cost, self._purse)
        if self._purse_left < 0:
            self.hashing, self._stake = False, 2 * self._stake
            self._wait = self._wait_left = 3 * self._wait
        elif generations >= self._stride:
            lead = min(dense_cost // max(cost, 1), _MOST_GROWTH)
            self._stride <<= max(lead.bit_length() - 1, 1)


def _busy_area(cells: Bitmap | Tree) -> int:
    """Roughly the area that HashLife would have to work through. A tree's repeats count once."""
    most = cells.box.area if isinstance(cells, Bitmap) else _CELLS_PER_NODE * len(cells.tiers[0])
    return min(most, _CELLS_PER_LIVE_CELL * cells.population())
