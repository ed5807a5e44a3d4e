"""From a pattern and the grid options to a world's first generation."""

import re
from dataclasses import dataclass, replace

from lifecore.errors import BadInput
from lifecore.life.board import Board, Reseeding
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import PLANE, Box, Topology
from lifecore.life.cells.protocol import Cells
from lifecore.life.credits import NO_CREDITS, Credits
from lifecore.life.formats.pattern import Floating, Pattern
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import LIFE, Rule
from lifecore.life.rules.text import Unsupported, format_rule, parse_rule
from lifecore.life.seeding.placement import Size, place
from lifecore.life.seeding.soup import soup
from lifecore.text import quote

DEFAULT_SIDE = 256
DEFAULT_DENSITY = 0.35
MAX_SEED = 2**64 - 1

_DEFAULT_SIZE = (DEFAULT_SIDE, DEFAULT_SIDE)
_SIZE = re.compile(r"\s*([0-9]{1,100})\s*[x\u00d7]\s*([0-9]{1,100})\s*", re.I)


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

    def spell(self, option: str, value: str | Size | None = None) -> str:
        """Return an option as its user would type it: `--size 8x8`, or `size=(8, 8)`."""
        if not self.flags:
            return f"{option}=" if value is None else f"{option}={value!r}".replace("'", '"')
        flag = "--random" if option == "density" else f"--{option}"
        if value is None:
            return flag
        return f"{flag} {value if isinstance(value, str) else '{}x{}'.format(*value)}"


@dataclass(frozen=True)
class Soup:
    """The recipe for random cells, so that a huge soup can be made a band at a time."""

    box: Box
    density: float
    seed: int


@dataclass(frozen=True)
class WorldSpec:
    """A checked world. `seed` is None unless a soup or reseeding uses it."""

    origin: Cells | Soup
    rule: Rule
    topology: Topology
    generation: int = 0
    seed: int | None = None
    reseed: bool = False
    about: Credits = NO_CREDITS
    warnings: tuple[str, ...] = ()

    def board(self) -> Board:
        cells = self.origin
        if isinstance(cells, Soup):
            cells = soup(cells.box, cells.density, cells.seed)
        reseeding = Reseeding(self.seed) if self.reseed and self.seed is not None else None
        return Board(cells, self.rule, self.topology, self.generation, reseeding)


def specify_world(
    pattern: Pattern | None, options: GridOptions, chosen_seed: int, limits: Limits
) -> WorldSpec:
    """Apply the options to a pattern, or to a soup. `chosen_seed` serves if they give no seed."""
    _check_randomness(options, pattern)
    size = _parse_size(options)
    asked_rule, asked_suffix = (None, None) if options.rule is None else parse_rule(options.rule)
    rule = asked_rule or _supported_rule(pattern, options)
    topology = _topology(pattern, options, size, asked_suffix)
    _check_world(rule, topology, options, limits)

    seed = chosen_seed if options.seed is None else options.seed
    if pattern is None:
        density = DEFAULT_DENSITY if options.density is None else options.density
        origin = Soup(_soup_box(topology, size, limits), density, seed)
        return WorldSpec(origin, rule, topology, seed=seed, reseed=options.reseed)
    return WorldSpec(
        place(pattern, topology, limits, options.spell),
        rule,
        topology,
        pattern.generation,
        seed if options.reseed else None,
        options.reseed,
        pattern.about,
        (*pattern.warnings, *_overrides(pattern, rule, topology), *_unused(options, topology)),
    )


def specify_bitmap(
    bitmap: Bitmap, options: GridOptions, chosen_seed: int, limits: Limits
) -> WorldSpec:
    """Specify a world from an array's cells, placed as plaintext is.

    An array the size of the grid is the grid, so its cells stay where they are. A finite
    topology with no size takes the array's.
    """
    shape = bitmap.box.width, bitmap.box.height
    suffix = None if options.rule is None else parse_rule(options.rule)[1]
    finite = _parse_topology(options) in {"bounded", "torus"}
    if finite and options.size is None and suffix is None:
        options = replace(options, size="{}x{}".format(*shape))
    pattern = Pattern(Bitmap(Box(0, 0, *shape), bitmap.words), Floating())
    spec = specify_world(pattern, options, chosen_seed, limits)
    if (spec.topology.width, spec.topology.height) == shape:
        return replace(spec, origin=Bitmap(spec.topology.box, bitmap.words))
    return spec


def _check_randomness(options: GridOptions, pattern: Pattern | None) -> None:
    density, seed = options.spell("density"), options.spell("seed")
    if options.density is not None and pattern is not None:
        raise BadInput(f"{density} makes a soup, so it cannot go with a pattern. Leave one out.")
    if options.density is not None and not 0 <= options.density <= 1:
        raise BadInput(
            f"{density} must be a density from 0 to 1, such as 0.35, not {options.density}."
        )
    if options.seed is not None and not 0 <= options.seed <= MAX_SEED:
        raise BadInput(f"{seed} must be a whole number from 0 to {MAX_SEED} (2^64 - 1).")


def _parse_size(options: GridOptions) -> Size | None:
    if options.size is None:
        return None
    match = _SIZE.fullmatch(options.size)
    if match and int(match[1]) and int(match[2]):
        return int(match[1]), int(match[2])
    raise BadInput(
        f"{options.spell('size')} must be a width and a height from 1 up, "
        f"such as {'256x128' if options.flags else '(256, 128)'}, not {quote(options.size)}."
    )


def _parse_topology(options: GridOptions) -> str | None:
    if options.topology is None:
        return None
    if (name := options.topology.strip().lower()) in {"bounded", "torus", "plane"}:
        return name
    raise BadInput(
        f"{options.spell('topology')} must be bounded, torus or plane, "
        f"not {quote(options.topology)}."
    )


def _supported_rule(pattern: Pattern | None, options: GridOptions) -> Rule:
    rule = pattern.rule if pattern else None
    if isinstance(rule, Unsupported):
        raise BadInput(
            f"{rule.message} To run these cells under another rule, pass {options.spell('rule')}."
        )
    return rule or LIFE


def _topology(
    pattern: Pattern | None, options: GridOptions, size: Size | None, asked: Topology | None
) -> Topology:
    name, spell = _parse_topology(options), options.spell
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
    wraps = name == "torus" if name else grid.wraps
    if size or pattern is None:
        return Topology(*(size or _DEFAULT_SIZE), wraps)
    if name and grid == PLANE:
        example = spell("size", _DEFAULT_SIZE)
        raise BadInput(f"A {name} world needs a size. Add one, such as {example}.")
    return replace(grid, wraps=wraps)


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
        f"The suffix of {spell('rule')} asks for {_describe(suffix)}, "
        f"and {other} for another grid. {fix}"
    )


def _check_world(rule: Rule, topology: Topology, options: GridOptions, limits: Limits) -> None:
    _check_size(topology.box, "grid", limits)
    if topology.finite:
        return
    finite = options.spell("topology", "torus")
    if options.flags:  # Not every Python function has a size to give.
        finite = options.spell("size", _DEFAULT_SIZE)
    fix = f"Use a finite grid, such as {finite}."
    if 0 in rule.birth:
        raise BadInput(
            f"The rule {quote(format_rule(rule, topology))} has B0: on an unbounded grid, "
            f"infinitely many cells would be born in one step. {fix}"
        )
    if options.reseed:
        raise BadInput(f"{options.spell('reseed')} cannot work on an unbounded grid. {fix}")


def _check_size(box: Box, what: str, limits: Limits) -> None:
    limits.check("max_side", max(box.width, box.height), f"The side of the {what}")
    limits.check("max_cells", box.area, f"The number of cells in the {what}")


def _soup_box(topology: Topology, size: Size | None, limits: Limits) -> Box:
    width, height = size or _DEFAULT_SIZE
    box = Box.centred(topology.width or width, topology.height or height)
    _check_size(box, "soup", limits)
    return box


def _overrides(pattern: Pattern, rule: Rule, topology: Topology) -> list[str]:
    notices = []
    if pattern.rule not in {None, rule}:
        theirs = f"rule, {pattern.rule}" if isinstance(pattern.rule, Rule) else "unsupported rule"
        notices.append(f"The rule {rule} overrides the pattern's {theirs}.")
    if pattern.suffix not in {None, topology}:
        grid = pattern.suffix
        theirs = f"grid, {_describe(grid)}" if isinstance(grid, Topology) else "unsupported grid"
        notices.append(f"Your choice of {_describe(topology)} overrides the pattern's {theirs}.")
    return notices


def _unused(options: GridOptions, topology: Topology) -> list[str]:
    notices, spell = [], options.spell
    if options.seed is not None and not options.reseed:
        notices.append(f"{spell('seed')} has no effect on a pattern without {spell('reseed')}.")
    if options.size is not None and topology == PLANE:
        notices.append(f"{spell('size')} has no effect on a pattern on the plane.")
    return notices


def _describe(topology: Topology) -> str:
    if topology == PLANE:
        return "the plane"
    if not topology.finite:
        return f"a {topology.name} tube {topology.width or topology.height} across"
    return f"a {topology.width}x{topology.height} {'torus' if topology.wraps else 'bounded grid'}"
