"""Choosing between direct stepping and HashLife, by counting work and never by a clock.

Only trying HashLife shows whether a pattern is regular. So now and then it gets a trial, which
lasts until it has cost a set budget more than direct steps would have. After each failure the
budget is larger, which gives longer periods time to show, and the wait is larger still, so that
lasting chaos pays ever less for the trials. A soup that has calmed down need not wait. Costs
are in cell updates on the kernel.
"""

from math import inf

from lifecore.life.cells.protocol import Cells
from lifecore.life.cells.tree import Tree

_WARM_UP = 512  # Before it has futures to reuse, HashLife costs this many direct generations.
_CELLS_PER_LIVE_CELL = 3  # In a young soup.
_CELLS_PER_NODE = 256
_LEAST_BUDGET = 500_000_000  # A small job is over before HashLife could be loaded.
_LONG_JOB_BUDGET = 5_000_000_000  # A long job can wait while guns and the like come round.
_BUDGETS_PER_WAIT = 8
_LONG_JOB = 4  # waits
_CALMING = 8
_LAST_BUDGET, _LAST_HANDICAP = 50_000_000_000, 8

_FIRST_STEP_SIZE = 32
_MOST_GROWTH, _SHORTENING = 8, 16
_SPREADING = 4  # In the course of a leap, a pattern may become this much dearer to step directly.
_LAST_STEP_SIZE = 1 << 24  # What is still regular after leaps this long is taken to stay so.


class EngineSelector:
    """Says whether HashLife should step next (`hashing`), from what each step has cost."""

    def __init__(self, cells: Cells) -> None:
        self.hashing = self.has_tried = False
        self._next_budget = max(_WARM_UP * max(map(_busy_area, cells.planes)), _LEAST_BUDGET)
        self._wait = self._wait_left = _BUDGETS_PER_WAIT * self._next_budget
        # A bitmap's budget counts its repeats too, and would be a dear way to find it chaotic.
        self._first_budget = self._next_budget if isinstance(cells.planes[0], Tree) else 0
        self._handicap, self._peak_rate = 1, 0
        self._budget = self._budget_left = 0
        self._step_size, self._last_cost, self._has_overspent = _FIRST_STEP_SIZE, 0, False

    def consider_first_trial(self, direct_cost_ahead: int) -> None:
        """Start the first trial at once if so much work lies ahead that it need not wait."""
        if direct_cost_ahead >= _LONG_JOB * self._wait_left:
            long_job = min(direct_cost_ahead // _BUDGETS_PER_WAIT**2, _LONG_JOB_BUDGET)
            self._start_trial(max(self._first_budget, long_job, _LEAST_BUDGET))

    def demand_regularity(self) -> bool:
        """Give HashLife a last trial, since direct steps cannot reach the goal.

        It must be far cheaper than they are. Return False once it has failed to be.
        """
        if self._handicap == 1:
            self._handicap = _LAST_HANDICAP
            if not self.hashing:
                self._start_trial(self._next_budget)
            self._budget = self._budget_left = _LAST_BUDGET
        return self.hashing

    def change_method(self) -> None:
        """Turn to the other method, since the present one cannot go on."""
        if self.hashing:
            self._end_trial()
        else:
            self._start_trial(self._next_budget)

    def stepped_directly(self, cost: int, rate: int, generations_left: int) -> None:
        """Count a step, after which a generation costs `rate`."""
        self._wait_left, self._peak_rate = self._wait_left - cost, max(self._peak_rate, rate)
        has_calmed = _CALMING * rate < self._peak_rate
        worth = rate * generations_left // self._next_budget
        if (self._wait_left <= 0 and worth) or (has_calmed and worth >= _BUDGETS_PER_WAIT):
            self._start_trial(self._next_budget)

    def step_size(self, most: int) -> int:
        """Return how far HashLife may go before its cost is counted again."""
        is_free = self._step_size > _LAST_STEP_SIZE and not self._has_overspent
        return most if is_free else min(self._step_size, most)

    def most_cost(self, generations: int, direct_cost: int) -> float:
        """Return the cost at which to give a leap up: a calm pattern may explode during it."""
        affordable = self._budget_left + _SPREADING * direct_cost // self._handicap
        most = _LAST_BUDGET // 4 + min(_SHORTENING * self._last_cost + _LAST_BUDGET, affordable)
        return most if generations > _FIRST_STEP_SIZE else inf

    def overspent(self, generations: int) -> None:
        """Note that a leap of that length was given up."""
        shorter = (1 << generations.bit_length() - 1) // _SHORTENING
        self._step_size, self._has_overspent = max(shorter, _FIRST_STEP_SIZE), True

    def stepped_by_hashlife(self, generations: int, cost: int, direct_cost: int) -> None:
        self._last_cost = cost
        saved = direct_cost // self._handicap - cost
        # Savings are capped, or a long regular past would pay for a long chaotic future.
        self._budget_left = min(self._budget_left + saved, self._budget)
        if self._budget_left < 0:
            self._end_trial()
        elif generations >= self._step_size:
            speedup = min(direct_cost // max(cost, 1), _MOST_GROWTH)
            self._step_size <<= max(speedup.bit_length() - 1, 1)

    def _start_trial(self, budget: int) -> None:
        self.hashing, self.has_tried, self._step_size = True, True, _FIRST_STEP_SIZE
        self._budget = self._budget_left = budget

    def _end_trial(self) -> None:
        self.hashing, self._next_budget = False, 2 * self._next_budget
        self._wait = self._wait_left = 3 * self._wait
        self._peak_rate = 0


def regular_cost(direct_cost: int) -> int:
    """Return the most that HashLife may spend on a pattern that direct steps cannot follow."""
    return _LAST_BUDGET // 4 + direct_cost // _LAST_HANDICAP


def _busy_area(cells: Cells) -> int:
    """Return roughly the area that HashLife would have to work through.

    A tree's repeats count once.
    """
    area = _CELLS_PER_LIVE_CELL * cells.population()
    return min(area, _CELLS_PER_NODE * len(cells.levels[0])) if isinstance(cells, Tree) else area
