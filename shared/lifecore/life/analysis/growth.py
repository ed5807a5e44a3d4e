"""Periods in a sequence of populations, and the linear growth of guns and puffers."""

from collections.abc import Callable, Iterable, Sequence
from hashlib import md5
from typing import NamedTuple

import numpy as np

from lifecore.life.analysis.clusters import Keys, as_keys, clusters, coordinates
from lifecore.life.analysis.objects import separate
from lifecore.life.rules.rule import MooreRule

_LONGEST_PERIOD_OF_OUTPUT = 30
_MOST_MULTIPLES = 8


class Growth(NamedTuple):
    """A gun or a puffer: its period, and how far it moves in that time."""

    period: int
    dx: int
    dy: int


def steady_lag(populations: Sequence[int]) -> tuple[int, int] | None:
    """Return the least lag over which the population always gains the same, and that gain.

    The lag must fit into the sequence three times.
    """
    series = np.array(populations, np.int64)
    lags = np.arange(1, len(series) // 3 + 1)
    gains = series[lags] - series[0]
    for start in range(1, min(len(series) // 3, 8)):  # A sieve, to spare most lags the full test.
        fits = series[lags + start] - series[start] == gains
        lags, gains = lags[fits], gains[fits]
    for lag, gain in zip(lags.tolist(), gains.tolist(), strict=True):
        if (series[lag:] - series[:-lag] == gain).all():
            return lag, gain
    return None


def recent_lag(populations: list[int], longest: int) -> tuple[int, int] | None:
    """As `steady_lag`, for only the last few lags of a sequence, up to the `longest`."""
    for lag in range(1, min((len(populations) - 1) // 2, longest) + 1):
        gain = populations[-1] - populations[-1 - lag]
        if gain >= 0 and gain == populations[-1 - lag] - populations[-1 - 2 * lag]:
            # Three equal readings are rare in chaos. Any other pattern needs more.
            count = 3 if (lag, gain) == (1, 0) else 2 * lag + 4
            recent = np.array(populations[-count:])
            if len(recent) == count and (recent[lag:] - recent[:-lag] == gain).all():
                return lag, gain
    return None


def linear_growth_code(populations: Sequence[int]) -> str | None:
    """Return apgsearch's `yl` code for a population that grows linearly, or else None."""
    series = np.array(populations, np.int64)

    def repeats(values: Keys, period: int) -> bool:
        return bool(values[0] == values[period] and (values[period:] == values[:-period]).all())

    for lag in range(1, len(series) // 3 + 1):
        if series[2 * lag] + series[0] == 2 * series[lag] and repeats(
            gains := series[lag:] - series[:-lag], lag
        ):
            period = next(each for each in range(1, lag + 1) if repeats(gains, each))
            steps = (series[period : period + lag] - series[:lag]).tolist()
            if sum(steps) <= 0:
                return None
            moments = f"{sum(d**2 for d in steps)}#{sum(d**3 for d in steps)}".encode()
            return (
                f"yl{lag}_{period}_{sum(steps)}_{md5(moments, usedforsecurity=False).hexdigest()}"
            )
    return None


def find_source(rule: MooreRule, lag: int, cells_after: Callable[[int], Keys]) -> Growth | None:
    """Return the gun or puffer behind a population that gains the same in each `lag`.

    It is what remains without the objects that it has put out, and that must repeat.
    `cells_after` gives the cells some generations from now.
    """
    if not len(first := _without_objects(rule, cells_after(0))):
        return None
    tried: set[int] = set()

    def repeats(period: int) -> Growth | None:
        tried.add(period)
        later = _without_objects(rule, cells_after(period))
        if len(later) == len(first) and ((shift := later[:1] - first[:1]) == later - first).all():
            again = _without_objects(rule, cells_after(2 * period))
            if np.array_equal(again, later + shift):
                return Growth(period, *(int(each[0]) for each in coordinates(shift)))
        return None

    def first_of(periods: Iterable[int]) -> Growth | None:
        return next(filter(None, (repeats(each) for each in periods if each not in tried)), None)

    found = first_of([*_divisors(lag), *range(lag, _MOST_MULTIPLES * lag + 1, lag)])
    # The period need not divide the lag, nor the lag the period: the puffer train has 140 and 210.
    return found and (first_of(_divisors(found.period)) or found)


def _divisors(number: int) -> list[int]:
    return [each for each in range(2, number) if number % each == 0]


def _without_objects(rule: MooreRule, live: Keys) -> Keys:
    parts = [
        (places[:, None] + as_keys(cells)).ravel()
        for cells, places in clusters(live, live)
        if not separate(rule, cells, _LONGEST_PERIOD_OF_OUTPUT)
    ]
    return np.sort(np.concatenate([live[:0], *parts]))
