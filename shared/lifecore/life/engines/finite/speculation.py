"""Speculative stepping: how much of a run is valid, once its trace is known.

Reseeding and the search for a cycle can each end a run early, but asking them after every
generation would be slow. So a stepper runs ahead and has its trace validated here. If fewer
generations are valid, it steps that many from the same start instead.
"""

from dataclasses import dataclass

from lifecore.life.board import Reseeding
from lifecore.life.cycle import Cycle
from lifecore.life.engines.finite.cycles import CycleSearch
from lifecore.life.kernel.trace import Counters, Trace
from lifecore.life.seeding import reseed


@dataclass(frozen=True)
class SpeculativeResult:
    """The valid `generations`. If `patch_due`, the last one's cells include its patches."""

    generations: int
    reseeding: Reseeding | None
    patch_due: bool = False
    cycle: Cycle | None = None


def counters_for(reseeding: Reseeding | None, search: CycleSearch | None) -> Counters:
    """Return what the trace must hold for `validate_speculation`."""
    return (
        Counters.FINGERPRINT if search else Counters.POPULATION if reseeding else Counters.NOTHING
    )


def validate_speculation(
    trace: Trace, reseeding: Reseeding | None, search: CycleSearch | None
) -> SpeculativeResult:
    """Return how much of a whole grid's trace is valid, and bring the search up to there.

    A reseeding world stops like any other when its cells repeat or die, which for short periods
    is before patches are due. Patches that come first, or in that generation, restart the search.
    """
    due = reseed.first_due(reseeding, trace.populations) if reseeding else None
    found = search.feed(trace if due is None else trace.until(due - 1)) if search else None
    if reseeding and due and not found:
        if search:
            search.restart()
        return SpeculativeResult(due, Reseeding(reseeding.seed), patch_due=True)
    generations, cycle = found or (trace.generations, None)
    if reseeding:
        reseeding = reseed.remember(reseeding, trace.until(generations).populations)
    return SpeculativeResult(generations, reseeding, cycle=cycle)
