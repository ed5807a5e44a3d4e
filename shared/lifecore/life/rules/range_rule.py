"""Larger than Life and HROT: outer-totalistic rules whose neighbours lie up to 500 cells away."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isqrt
from typing import Literal, Self

from lifecore.life.rules.block import Symmetry
from lifecore.life.rules.rule import Rule

Shape = Literal["M", "N", "C"]
"""The square (Moore), the diamond (von Neumann) or the circle."""
Spans = tuple[tuple[int, int], ...]
"""Neighbour counts, as inclusive (low, high) pairs that ascend and do not touch."""

LONGEST_RANGE = 500


@dataclass(frozen=True)
class RangeRule(Rule):
    """A cell counts its neighbours in state 1, never itself. Higher states decay as in Generations.

    Rules that act alike are equal, however they were spelled.
    """

    range: int = field()
    birth_spans: Spans = ()
    survival_spans: Spans = ()
    states: int = 2
    shape: Shape = "M"
    spelling: str = field(default="", compare=False)

    def __str__(self) -> str:
        if self.spelling:
            return self.spelling
        survival, birth = (
            ",".join(str(low) if low == high else f"{low}-{high}" for low, high in spans)
            for spans in (self.survival_spans, self.birth_spans)
        )
        shape = "" if self.shape == "M" else f",N{self.shape}"
        return f"R{self.range},C{self.states if self.states > 2 else 0},S{survival},B{birth}{shape}"

    @cached_property
    def half_widths(self) -> tuple[int, ...]:
        """For each row from `range` above to `range` below, the furthest column either way."""
        r = self.range
        reaches = {
            "M": lambda dy: r,
            "N": lambda dy: r - abs(dy),
            "C": lambda dy: isqrt(r * r + r - dy * dy),
        }
        return tuple(map(reaches[self.shape], range(-r, r + 1)))

    @property
    def neighbours(self) -> int:
        return sum(2 * half + 1 for half in self.half_widths) - 1

    @property
    def b0(self) -> bool:
        return any(low == 0 for low, _ in self.birth_spans)

    def transformed(self, symmetry: Symmetry) -> Self:
        return self

    def phases(self) -> tuple[Self, Self]:
        if not self.b0 or self.states > 2:
            return self, self
        most = self.neighbours

        def inverted_after(rule: Self) -> Self:
            birth, survival = _gaps(rule.birth_spans, most), _gaps(rule.survival_spans, most)
            return replace(rule, birth_spans=birth, survival_spans=survival, spelling="")

        birth, survival = (
            merged(((most - high, most - low) for low, high in spans), most)
            for spans in (self.survival_spans, self.birth_spans)
        )
        inverted_before = replace(self, birth_spans=birth, survival_spans=survival, spelling="")
        if inverted_before.b0:
            steady = inverted_after(inverted_before)
            return steady, steady
        return inverted_after(self), inverted_before


def merged(spans: Iterable[tuple[int, int]], most: int) -> Spans:
    """Return the counts from 0 to `most` that are in any of the spans."""
    result: list[tuple[int, int]] = []
    for low, high in sorted((max(low, 0), min(high, most)) for low, high in spans):
        if low > high:
            continue
        if result and low <= result[-1][1] + 1:
            result[-1] = result[-1][0], max(high, result[-1][1])
        else:
            result.append((low, high))
    return tuple(result)


def _gaps(spans: Spans, most: int) -> Spans:
    starts, ends = [0, *(high + 1 for _, high in spans)], [*(low - 1 for low, _ in spans), most]
    return merged(zip(starts, ends, strict=True), most)
