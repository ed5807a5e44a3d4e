"""Timing this worker's kernel, to size a world's first round."""

from functools import cache
from timeit import repeat

import numpy as np

from lifecore.life.kernel.stepper import Stepper
from lifecore.life.rules.rule import Rule

_WIDTH, _HEIGHT, _GENERATIONS = 4096, 512, 64  # About a millisecond.


@cache
def trial_speed(rule: Rule) -> float:
    """Cell updates a second. The kernel takes as long whatever the cells are."""
    stepper, (grid, spare) = Stepper(rule), np.zeros((2, _HEIGHT, _WIDTH // 64), np.uint64)
    timings = repeat(lambda: stepper.leap(grid, spare, _WIDTH, _GENERATIONS), number=1, repeat=3)
    return _WIDTH * _HEIGHT * _GENERATIONS / min(timings)
