"""The options that choose a world's rule and grid, and the grid that they and a pattern give."""

import re
from dataclasses import dataclass, replace

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import PLANE, Topology
from lifecore.life.formats.pattern import Pattern
from lifecore.life.rules.rule import Rule
from lifecore.life.rules.tables.lookup import NO_TABLES, Tables
from lifecore.life.rules.text import Unsupported, parse_rule
from lifecore.text import quote

Size = tuple[int, int]

DEFAULT_SIZE = (256, 256)

_SIZE = re.compile(r"\s*([0-9]{1,100})\s*[x\u00d7]\s*([0-9]{1,100})\s*", re.I)
_FINITE_GRIDS = {
    "bounded": ("bounded grid", Topology()),
    "torus": ("torus", Topology(wraps=True)),
    "klein": ("Klein bottle", Topology(wraps=True, flip_y=True)),
    "cross-surface": ("cross-surface", Topology(wraps=True, flip_x=True, flip_y=True)),
    "sphere": ("sphere", Topology(wraps=True, sphere=True)),
}


@dataclass(frozen=True)
class GridOptions:
    """What the user asked for, unchecked. None means that an option was left out.

    Messages name command-line flags, or if `flags` is False, Python's keywords.
    """

    size: str | None = None
    topology: str | None = None
    rule: str | None = None
    density: float | None = None
    seed: int | None = None
    reseed: bool = False
    flags: bool = True
    marks: bool = False
    tables: Tables = NO_TABLES

    def spell(self, option: str, value: str | Size | None = None) -> str:
        """Return an option as its user would type it: `--size 8x8`, or `size=(8, 8)`."""
        if not self.flags:
            return f"{option}=" if value is None else f"{option}={value!r}".replace("'", '"')
        flag = "--random" if option == "density" else f"--{option}"
        if value is None:
            return flag
        return f"{flag} {value if isinstance(value, str) else '{}x{}'.format(*value)}"

    def parse_rule(self) -> tuple[Rule | None, Topology | None]:
        return (None, None) if self.rule is None else parse_rule(self.rule, self.tables, self.marks)

    def parse_size(self) -> Size | None:
        if self.size is None:
            return None
        match = _SIZE.fullmatch(self.size)
        if match and int(match[1]) and int(match[2]):
            return int(match[1]), int(match[2])
        raise BadInput(
            f"{self.spell('size')} must be a width and a height from 1 up, "
            f"such as {'256x128' if self.flags else '(256, 128)'}, not {quote(self.size)}."
        )

    def parse_topology(self) -> str | None:
        if self.topology is None:
            return None
        if (name := self.topology.strip().lower()) in {"plane", *_FINITE_GRIDS}:
            return name
        raise BadInput(
            f"{self.spell('topology')} must be bounded, torus, plane, klein, cross-surface or "
            f"sphere, not {quote(self.topology)}."
        )


def choose_grid(pattern: Pattern | None, options: GridOptions, asked: Topology | None) -> Topology:
    """Return the world's grid. `asked` is the suffix of the rule in the options."""
    name, size, spell = options.parse_topology(), options.parse_size(), options.spell
    if asked is not None:
        _check_agreement(asked, name, size, options)
        return asked
    if name == "plane":
        return PLANE
    suffix = pattern.suffix if pattern else None
    if isinstance(suffix, Unsupported):
        if not (name and size):
            raise BadInput(
                f"{suffix.message} To run these cells on another grid, "
                f"pass {spell('topology')} and {spell('size')}."
            )
        suffix = None
    grid = suffix or PLANE
    width, height = size or (DEFAULT_SIZE if pattern is None else (grid.width, grid.height))
    if name and name != grid.name:
        grid = _FINITE_GRIDS[name][1]
    if name and not (width and height if grid.twisted else width or height):
        raise BadInput(
            f"A {name} world needs a size. Add one, such as {spell('size', DEFAULT_SIZE)}."
        )
    if grid.sphere and width != height:
        raise BadInput(f"A sphere is square. Use a size such as {spell('size', (width, width))}.")
    if grid.twisted and size:
        from lifecore.life.rules.suffix import format_suffix, read_suffix

        # The text is read back because a shift's canonical value depends on the size.
        return read_suffix(format_suffix(replace(grid, width=width, height=height))[1:])
    return replace(grid, width=width, height=height)


def describe(topology: Topology) -> str:
    if topology == PLANE:
        return "the plane"
    if not topology.finite:
        return f"a {topology.name} tube {topology.width or topology.height} across"
    shifted = " with a shift" if topology.shift_x or topology.shift_y else ""
    return f"a {topology.width}x{topology.height} {_FINITE_GRIDS[topology.name][0]}{shifted}"


def _check_agreement(
    suffix: Topology, name: str | None, size: Size | None, options: GridOptions
) -> None:
    """Refuse options that contradict the rule's suffix.

    Along an unbounded axis, a size only says how far a soup reaches.
    """
    spell, sides = options.spell, zip((suffix.width, suffix.height), size or (), strict=False)
    if name not in {None, suffix.name}:
        other = spell("topology", name)
        fix = f"Pass {spell('topology', suffix.name)}, or leave the suffix out."
    elif any(side not in {0, asked} for side, asked in sides):
        other, fix = spell("size", size), "Leave one of them out."
    else:
        return
    raise BadInput(
        f"The suffix of {spell('rule')} asks for {describe(suffix)}, "
        f"and {other} for another grid. {fix}"
    )
