"""Choosing between the dense kernel and HashLife, by counting work and never by a clock.

Only trying HashLife shows whether a pattern is regular. So now and then it gets a trial, which
lasts until it has cost a set budget more than the kernel would have. After each failure the
budget is larger, which gives longer periods time to show, and the wait is larger still, so that
lasting chaos pays ever less for the trials. Costs are in cell updates on the kernel.
"""

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.tree import Tree

_WARM_UP = 512  # Before it has futures to reuse, HashLife costs this many dense generations.
_CELLS_PER_LIVE_CELL = 3  # In a young soup.
_CELLS_PER_NODE = 256
_LEAST_BUDGET = 500_000_000  # A small job is over before HashLife could be loaded.
_LONG_JOB_BUDGET = 5_000_000_000  # A long job can wait while guns and the like come round.
_BUDGETS_PER_WAIT = 8

_FIRST_STEP_SIZE = 32
_MOST_GROWTH = 8
_LAST_STEP_SIZE = 1 << 24  # What is still regular after leaps this long is taken to stay so.


class EngineSelector:
    """Says whether HashLife should step next (`hashing`), from what each step has cost."""

    def __init__(self, cells: Bitmap | Tree) -> None:
        self.hashing = False
        self._next_budget = max(_WARM_UP * _busy_area(cells), _LEAST_BUDGET)
        self._wait = self._wait_left = _BUDGETS_PER_WAIT * self._next_budget
        self._tried = False
        self._budget = self._budget_left = 0
        self._step_size = _FIRST_STEP_SIZE

    def is_worth_a_first_trial(self, dense_cost: int) -> bool:
        """Return whether so much work lies ahead that the first trial need not wait."""
        return not self._tried and dense_cost >= self._wait_left

    def start_hashing(self, dense_cost_ahead: int = 0) -> None:
        self.hashing, self._tried, self._step_size = True, True, _FIRST_STEP_SIZE
        long_job = min(dense_cost_ahead // _BUDGETS_PER_WAIT**2, _LONG_JOB_BUDGET)
        self._budget = self._budget_left = max(self._next_budget, long_job)

    def stepped_densely(self, cost: int) -> None:
        self._wait_left -= cost
        if self._wait_left <= 0:
            self.start_hashing()

    def step_size(self, most: int) -> int:
        """Return how far HashLife may go before its cost is counted again."""
        return most if self._step_size > _LAST_STEP_SIZE else min(self._step_size, most)

    def stepped_by_hashlife(self, generations: int, cost: int, dense_cost: int) -> None:
        # Savings are capped, or a long regular past would pay for a long chaotic future.
        self._budget_left = min(self._budget_left + dense_cost - cost, self._budget)
        if self._budget_left < 0:
            self.hashing, self._next_budget = False, 2 * self._next_budget
            self._wait = self._wait_left = 3 * self._wait
        elif generations >= self._step_size:
            speedup = min(dense_cost // max(cost, 1), _MOST_GROWTH)
            self._step_size <<= max(speedup.bit_length() - 1, 1)


def _busy_area(cells: Bitmap | Tree) -> int:
    """Return roughly the area that HashLife would have to work through.

    A tree's repeats count once.
    """
    most = cells.box.area if isinstance(cells, Bitmap) else _CELLS_PER_NODE * len(cells.levels[0])
    return min(most, _CELLS_PER_LIVE_CELL * cells.population())
