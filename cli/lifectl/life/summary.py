"""A world in a few words. It is made from plain JSON, so that it loads at once."""

from collections.abc import Mapping, Sequence
from math import gcd
from typing import TYPE_CHECKING, Any

from lifecore.text import escape_controls

if TYPE_CHECKING:
    from lifeservice import Command, Snapshot

World = Mapping[str, Any]

CANCELLED = "The step was cancelled. The world can go on from here."

_ESCAPES = (
    " The whole world must repeat, and it never will once a ship has left the rest.\n"
    "To stop where the chaos of a two-state 3x3 rule ends, use --until-settled."
)
UNSETTLED = {
    "grows": "It grows for ever, so it never settles.",
    "explodes": "It is exploding, so its objects are not sought.",
    "unsettled": "It has not settled. To try for longer, give a larger -n.",
}
"""What to say of each outcome of a census but `settled`."""
_MAY_GROW = " A gun or a puffer never settles, and life census tells if it is one."
_GOALS = "until_stable", "until_settled"


def render(snapshot: "Snapshot") -> str:
    world = snapshot.state
    lines = [f"{world['name']}: {headline(world)}"]
    latest = snapshot.events[-1] if snapshot.events else {}
    match latest:
        case {"type": "Created"} if world["seed"] is not None:
            lines.append(seed_line(world["seed"]))
        case {"type": "StepStarted", "data": {"generations": generations}}:
            most = "at most " if any(map(latest["data"].get, _GOALS)) else ""
            lines.append(f"Stepping {most}{figure(generations)} more.")
        case {"type": "Undone", "data": data}:
            lines.append(undone(data))
        case {"type": "StepCancelled"}:
            lines.append("The step is being cancelled.")
        case {"type": "StepFinished", "data": {"reason": "cancelled"}}:
            lines.append(CANCELLED)
        case {"type": "StepFinished", "data": {"reason": "failed"}}:
            lines.append("The step failed. The world can go on from here.")
        case {"type": "StepFinished", "data": {"reason": "settled"}}:
            lines.append(settling(world["generation"]))
        case {"type": "StepFinished"} if world["period"]:
            lines.append(stability(world))
    return "\n".join(lines)


def ran_out(step: "Command", snapshot: "Snapshot") -> str:
    """Say so if a step with an --until option took all its generations and found nothing."""
    world, ending = snapshot.state, snapshot.events[-1]["data"] if snapshot.events else {}
    if ending.get("reason") != "done":
        return ""
    if step.fields["until_settled"]:
        return settling(None) + (_MAY_GROW if world["topology"] == "plane" else "")
    return stability(world) if step.fields["until_stable"] and not world["period"] else ""


def table(worlds: Sequence[World]) -> str:
    rows = [("NAME", "GENERATION", "POPULATION", "RULE", "SPACE")]
    for world in worlds:
        counts = figure(world["generation"], 15), figure(world["population"], 15)
        where = space(world) + (", stepping" if world["running"] else "")
        rows.append((world["name"], counts[0], counts[1], rule(world), where))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    layout = "{{:<{}}}  {{:>{}}}  {{:>{}}}  {{:<{}}}  {{}}".format(*widths)
    return "\n".join(layout.format(*row) for row in rows)


def headline(world: World) -> str:
    generation, population = figure(world["generation"]), figure(world["population"])
    return f"generation {generation}, population {population}, {rule(world)}, {space(world)}"


def rule(world: World) -> str:
    states = world.get("states", 2)  # A view that an earlier release stored has none.
    return escape_controls(world["rule"]) + (f" ({states} states)" if states > 2 else "")


def space(world: World) -> str:
    size = f"{figure(world['width'], commas=False)}x{figure(world['height'], commas=False)}"
    if world["topology"] == "plane":
        return f"{size} on the plane" if world["population"] else "on the plane"
    return f"{size} {world['topology']}"


def undone(event: Mapping[str, Any]) -> str:
    return f"The latest {event['undid']} was undone."


def seed_line(seed: int) -> str:
    return f"Its seed is {seed}."


def settling(generation: int | None, outcome: str = "unsettled") -> str:
    """Say what --until-settled found."""
    if generation is not None:
        return (
            f"It settles at generation {figure(generation)}. To list its objects, use life census."
        )
    return UNSETTLED[outcome]


def stability(world: World) -> str:
    """Say what --until-stable found."""
    period, dx, dy = world["period"], world["dx"], world["dy"]
    if period is None:
        return "It has not become stable." + (_ESCAPES if world["topology"] == "plane" else "")
    if dx or dy:
        return f"It is a spaceship of period {period:,}, moving at {_velocity(period, dx, dy)}."
    if period > 1:
        return f"It oscillates with period {period:,}."
    return "It stands still (period 1)." if world["population"] else "It has died out (period 1)."


def figure(number: int, digits: int = 40, commas: bool = True) -> str:
    """Return a number in full, or as 1.23e45 if it has more digits than that."""
    text = str(abs(number))
    if len(text) > digits:
        return f"{'-' * (number < 0)}{text[0]}.{text[1:3]}e{len(text) - 1}"
    return f"{number:,}" if commas else str(number)


def _velocity(period: int, dx: int, dy: int) -> str:
    minor, major = sorted((abs(dx), abs(dy)))
    if 0 < minor < major:
        return f"({major},{minor})c/{period} oblique"
    cells, generations = (each // gcd(major, period) for each in (major, period))
    speed = f"{cells if cells > 1 else ''}c{f'/{generations}' if generations > 1 else ''}"
    return f"{speed} {'diagonal' if minor else 'orthogonal'}"
