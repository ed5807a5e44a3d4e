"""The arithmetic of a turn: what care, time and neglect do to a pet's stats."""

from typing import Final

from lifecore.pet.rules import (
    NEED_MET_BY,
    Action,
    Care,
    Change,
    Evolution,
    Rates,
    Rules,
    Species,
)
from lifecore.pet.state import Cause, Stats

_EVOLVED: Final[tuple[Species, ...]] = ("fairy", "ghoul", "dragon", "dave")  # first match wins


def after_warming(stats: Stats, care: Care, rules: Rules) -> Stats:
    """Return an egg's stats after care, which changes only that care's own need."""
    need = NEED_MET_BY[care]
    return stats._replace(**{need: getattr(after_care(stats, care, rules), need)})


def after_care(stats: Stats, care: Care, rules: Rules) -> Stats:
    change: Change = getattr(rules.commands, care)
    return _after(stats, change, change.energy, rules)


def after_shock(stats: Stats, species: Species, rules: Rules) -> Stats:
    shock: Change = getattr(rules.evolve, species).shock
    return _after(stats, shock, shock.energy, rules)


def after_drift(stats: Stats, species: Species, asleep: bool, rules: Rules) -> Stats:
    rates: Rates = getattr(rules.species, species)
    return _after(stats, rates, rates.rest if asleep else rates.energy, rules)


def evolution(stats: Stats, action: Action, rules: Rules) -> Species | None:
    """Return the species that this action turns a grown basic pet into, if any."""
    for species in _EVOLVED:
        way: Evolution = getattr(rules.evolve, species)
        if way.command == action and _within(stats, way, rules):
            return species
    return None


def cause_of_death(stats: Stats, is_last_turn: bool, rules: Rules) -> Cause | None:
    if stats.hunger == rules.max_need:
        return "hunger"
    if stats.waste == rules.max_need:
        return "waste"
    if stats.boredom == rules.max_need:
        return "boredom"
    return "old_age" if is_last_turn else None


def _within(stats: Stats, way: Evolution, rules: Rules) -> bool:
    least, most, cap = way.min, way.max, rules.max_need
    return (
        least.hunger * cap <= 100 * stats.hunger <= most.hunger * cap
        and least.waste * cap <= 100 * stats.waste <= most.waste * cap
        and least.boredom * cap <= 100 * stats.boredom <= most.boredom * cap
        and least.energy * rules.max_energy <= 100 * stats.energy <= most.energy * rules.max_energy
    )


def _after(stats: Stats, needs: Change | Rates, energy: int, rules: Rules) -> Stats:
    cap = rules.max_need
    return Stats(
        _clamp(stats.hunger + needs.hunger, cap),
        _clamp(stats.waste + needs.waste, cap),
        _clamp(stats.boredom + needs.boredom, cap),
        _clamp(stats.energy + energy, rules.max_energy),
    )


def _clamp(value: int, cap: int) -> int:
    return 0 if value < 0 else cap if value > cap else value
