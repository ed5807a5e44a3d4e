"""Estimating how fast each worker steps: by calibration at first, then from each round."""

from functools import lru_cache
from statistics import fmean, median, median_low
from timeit import repeat

import numpy as np

from lifecore.life.kernel.stepper import Stepper, relative_cost
from lifecore.life.rules.rule import Rule
from lifeservice.simulations.worlds.stepping.run import Throughput
from lifeservice.simulations.worlds.stepping.run_store import RunState

_WIDTH, _HEIGHT, _GENERATIONS = 4096, 512, 64  # About a millisecond.
_WORTH_TIMING = 0.01
_RECOVERY = 1.02  # For each round, so that a worker that was slow is tried again in the end.


@lru_cache(maxsize=64)
def calibrate(rule: Rule) -> float:
    """Return this worker's cell updates a second. The kernel takes as long for any cells."""
    stepper, generations = Stepper(rule), max(int(_GENERATIONS / relative_cost(rule)), 1)
    grid, spare = np.zeros((2, _HEIGHT, rule.planes * _WIDTH // 64), np.uint64)
    timings = repeat(lambda: stepper.advance(grid, spare, _WIDTH, generations), number=1, repeat=3)
    return _WIDTH * _HEIGHT * generations / min(timings)


def measure(state: RunState) -> Throughput:
    """Return the run's estimates, updated from a round that has finished stepping."""
    run, results = state.run, state.results().values()
    assert run.round
    before = run.throughput
    unsaved = before.unsaved_seconds + sum(result.stepping_seconds for result in results)
    after = before.but(speeds=_speeds(state), unsaved_seconds=unsaved)
    if run.round.lockstep:
        return after.but(stalls=0)  # Its other seconds went on waiting, which is no overhead.
    # Making a soup or unpacking says little about the next round.
    if run.grid.place == "scratch" and not run.grid.columns:
        after = after.but(
            overhead=median_low(result.seconds - result.stepping_seconds for result in results)
        )
    longest = max(result.seconds for result in results)
    return after.but(backoff_seconds=max(before.backoff_seconds - longest, 0))


def _speeds(state: RunState) -> dict[str, float]:
    known, results = state.run.throughput.speeds, state.results().values()
    claimants = {claim.worker for claim in state.all_claims()}
    speeds = {worker: known[worker] for worker in claimants if worker in known}
    for result in results:
        if result.updates and result.stepping_seconds > _WORTH_TIMING:
            speed = result.updates / result.stepping_seconds
            speeds[result.worker] = fmean([speed, speeds.get(result.worker, speed)])
    if not speeds:
        return known
    for overtaken in claimants - {result.worker for result in results}:
        speeds[overtaken] = speeds.get(overtaken, max(speeds.values())) / 3
    # A slow worker that missed the round must not be forgotten, or it is back at full share.
    usual, hoped = median(speeds.values()), {name: known[name] * _RECOVERY for name in known}
    return {worker: speed for worker, speed in hoped.items() if speed < usual} | speeds
