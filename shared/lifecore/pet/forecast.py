"""What becomes of a pet that is left alone, worked out from its view.

A shell prompt has no time to load the rules, so this module imports nothing. It takes the
species' rates to stay as they are, and a test holds it to the reducers.
"""

TYPE_CHECKING = False  # Importing `typing` would add a fifth to the time of a prompt.
if TYPE_CHECKING:
    from typing import Any

    View = dict[str, Any]

NEEDS = ("hunger", "waste", "boredom")
REMEDIES = {"hunger": "feed", "waste": "clean", "boredom": "play", "energy": "sleep"}


def warnings(pet: "View") -> dict[str, str]:
    """Return the stats that want attention, each with its level: "warning" or "critical"."""
    if pet["stage"] != "adult":
        return {}
    warn, levels = pet["warn"], dict[str, str]()
    for need in NEEDS:
        if 100 * pet[need] >= warn["critical"] * pet["max_need"]:
            levels[need] = "critical"
        elif 100 * pet[need] >= warn["need"] * pet["max_need"]:
            levels[need] = "warning"
    if not pet["asleep"] and 100 * pet["energy"] <= warn["tired"] * pet["max_energy"]:
        levels["energy"] = "warning"
    return levels


def worst_first(pet: "View") -> list[str]:
    """Return the stats that want attention: the highest need first, and energy last."""
    return sorted(pet["warnings"], key=lambda stat: 1 if stat == "energy" else -pet[stat])


def left_alone(pet: "View", now: int) -> "View":
    """Return a pet's view after the turns that its clock plays up to a time."""
    if not _is_ticking(pet) or now < pet["next_turn_at"]:
        return pet
    due = (now - pet["next_turn_at"]) // _turn_ms(pet) + 1
    as_egg = min(due, _turns_to_hatch(pet))
    fatal = [_turns_to_reach(pet, need, pet["max_need"]) for need in NEEDS]
    turns = min(due, pet["lifespan"] - pet["age"], *filter(None, fatal))
    later: View = pet | {"age": pet["age"] + turns, "remedy": None, "outlook": None}
    later["next_turn_at"] += turns * _turn_ms(pet)
    if later["age"] >= pet["hatch_age"]:
        later["stage"] = "adult"
    if as_adult := turns - as_egg:
        for need in NEEDS:
            later[need] = min(max(pet[need] + as_adult * pet["drift"][need], 0), pet["max_need"])
        later["energy"], later["asleep"] = _after_naps(pet, as_adult)
        causes = [need for need in NEEDS if later[need] == pet["max_need"]]
        if causes or later["age"] == pet["lifespan"]:
            later |= {"stage": "dead", "cause": [*causes, "old_age"][0], "next_turn_at": None}
    return later | {"warnings": warnings(later)}


def care_due(pet: "View") -> tuple[str, int] | None:
    """Return the next need that will begin to warn in a real-time pet's life, and when."""
    if not _is_ticking(pet):
        return None
    level = -(-min(pet["warn"]["need"], pet["warn"]["critical"]) * pet["max_need"] // 100)
    coming = [
        (turns, NEEDS.index(need))
        for need in NEEDS
        if need not in pet["warnings"] and (turns := _turns_to_reach(pet, need, level))
    ]
    if not coming:
        return None
    turns, index = min(coming)
    time = pet["next_turn_at"] + (turns - 1) * _turn_ms(pet)
    return None if left_alone(pet, time)["stage"] == "dead" else (NEEDS[index], time)


def _is_ticking(pet: "View") -> bool:
    return pet["next_turn_at"] is not None and not pet["paused"]


def _turn_ms(pet: "View") -> int:
    return round(float(pet["turn_seconds"]) * 1000)


def _turns_to_hatch(pet: "View") -> int:
    return int(max(pet["hatch_age"] - pet["age"], 0))


def _turns_to_reach(pet: "View", need: str, level: int) -> int | None:
    """Return after how many turns a need has drifted to a level, or None if it never does."""
    gap, rate = level - pet[need], pet["drift"][need]
    if gap <= rate:
        return _turns_to_hatch(pet) + 1
    return _turns_to_hatch(pet) + int(-(-gap // rate)) if rate > 0 else None


def _after_naps(pet: "View", turns: int) -> tuple[int, bool]:
    """Return the energy, and whether it sleeps, after some turns of dropping off and waking."""
    energy, asleep, full = pet["energy"], pet["asleep"], pet["max_energy"]
    left_at_waking = None
    while True:
        rate = pet["drift"]["rest" if asleep else "energy"]
        gap, speed = (full - energy, rate) if asleep else (energy, -rate)
        spell = 1 if gap <= speed else -(-gap // speed) if speed > 0 else turns + 1
        if turns < spell:
            return min(max(energy + turns * rate, 0), full), asleep
        turns, energy, asleep = turns - spell, full if asleep else 0, not asleep
        if not asleep:  # From one waking to the next is always the same, so skip whole days.
            turns %= left_at_waking - turns if left_at_waking else turns + 1
            left_at_waking = turns
