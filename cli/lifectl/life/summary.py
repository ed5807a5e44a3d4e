"""A world in a few words. It is made from plain JSON, so that it loads at once."""

from collections.abc import Mapping
from math import gcd
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lifeservice.snapshot import Snapshot

World = Mapping[str, Any]


def render(snapshot: "Snapshot") -> str:
    world = snapshot.state
    return "\n".join([f"{world['name']}: {headline(world)}"])


def headline(world: World) -> str:
    generation, population = figure(world["generation"]), figure(world["population"])
    return f"generation {generation}, population {population}, {world['rule']}, {space(world)}"


def space(world: World) -> str:
    size = f"{figure(world['width'], commas=False)}x{figure(world['height'], commas=False)}"
    if world["topology"] == "plane":
        return f"{size} on the plane" if world["population"] else "on the plane"
    return f"{size} {world['topology']}"


def seed_line(seed: int) -> str:
    return f"The seed is {seed}. To get the same again, add: --seed {seed}"


def stability(population: int, period: int | None, dx: int = 0, dy: int = 0) -> str:
    """What --until-stable found."""
    if period is None:
        return "It has not become stable."
    if dx or dy:
        return f"It is a spaceship of period {period:,}, moving at {_velocity(period, dx, dy)}."
    if period > 1:
        return f"It oscillates with period {period:,}."
    return "It stands still (period 1)." if population else "It has died out (period 1)."


def figure(number: int, digits: int = 40, commas: bool = True) -> str:
    """In full, or as 1.23e45 if it has more digits than that."""
    text = str(number)
    if len(text) > digits:
        return f"{text[0]}.{text[1:3]}e{len(text) - 1}"
    return f"{number:,}" if commas else text


def _velocity(period: int, dx: int, dy: int) -> str:
    minor, major = sorted((abs(dx), abs(dy)))
    if 0 < minor < major:
        return f"({major},{minor})c/{period} oblique"
    cells, generations = (each // gcd(major, period) for each in (major, period))
    speed = f"{cells if cells > 1 else ''}c{f'/{generations}' if generations > 1 else ''}"
    return f"{speed} {'diagonal' if minor else 'orthogonal'}"
