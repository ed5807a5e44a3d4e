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
from lifecore.life.seeding.placement import place
from lifecore.life.seeding.soup import soup
from lifecore.text import quote

DEFAULT_SIDE = 256
DEFAULT_DENSITY = 0.35
MAX_SEED = 2**64 - 1

_SIZE = re.compile(r"\s*([0-9]{1,100})\s*[x\u00d7]\s*([0-9]{1,100})\s*", re.I)

Size = tuple[int, int]


@dataclass(frozen=True)
class GridOptions:
    """What the user asked for, unchecked. None means that an option was left out."""

    size: str | None = None
    topology: str | None = None
    rule: str | None = None
    density: float | None = None
    seed: int | None = None
    reseed: bool = False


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
    size = None if options.size is None else _parse_size(options.size)
    asked_rule, asked_suffix = (None, None) if options.rule is None else parse_rule(options.rule)
    rule = asked_rule or _supported_rule(pattern)
    topology = _topology(pattern, _parse_topology(options.topology), size, asked_suffix)
    _check_world(rule, topology, options.reseed, limits)

    seed = chosen_seed if options.seed is None else options.seed
    if pattern is None:
        density = DEFAULT_DENSITY if options.density is None else options.density
        recipe = Soup(_soup_box(topology, size, limits), density, seed)
        return WorldSpec(recipe, rule, topology, seed=seed, reseed=options.reseed)
    return WorldSpec(
        place(pattern, topology, limits),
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
    """Plan a world from an array's cells, placed as plaintext is.

    An array the size of the grid is the grid, so its cells stay where they are. A finite
    topology with no size takes the array's.
    """
    shape = bitmap.box.width, bitmap.box.height
    suffix = None if options.rule is None else parse_rule(options.rule)[1]
    finite = _parse_topology(options.topology) in {"bounded", "torus"}
    if finite and options.size is None and suffix is None:
        options = replace(options, size="{}x{}".format(*shape))
    pattern = Pattern(Bitmap(Box(0, 0, *shape), bitmap.words), Floating())
    plan = specify_world(pattern, options, chosen_seed, limits)
    if (plan.topology.width, plan.topology.height) == shape:
        return replace(plan, origin=Bitmap(plan.topology.box, bitmap.words))
    return plan


def _check_randomness(options: GridOptions, pattern: Pattern | None) -> None:
    if options.density is not None and pattern is not None:
        raise BadInput("--random makes a soup, so it cannot go with a pattern. Leave one out.")
    if options.density is not None and not 0 <= options.density <= 1:
        raise BadInput(
            f"--random must be a density from 0 to 1, such as 0.35, not {options.density}."
        )
    if options.seed is not None and not 0 <= options.seed <= MAX_SEED:
        raise BadInput(f"--seed must be a whole number from 0 to {MAX_SEED} (2^64 - 1).")


def _parse_size(text: str) -> Size:
    match = _SIZE.fullmatch(text)
    if match and int(match[1]) and int(match[2]):
        return int(match[1]), int(match[2])
    raise BadInput(
        f"--size must be a width and a height from 1 up, such as 256x128, not {quote(text)}."
    )


def _parse_topology(text: str | None) -> str | None:
    if text is None:
        return None
    if (name := text.strip().lower()) in {"bounded", "torus", "plane"}:
        return name
    raise BadInput(f"--topology must be bounded, torus or plane, not {quote(text)}.")


def _supported_rule(pattern: Pattern | None) -> Rule:
    rule = pattern.rule if pattern else None
    if isinstance(rule, Unsupported):
        raise BadInput(f"{rule.message} To run these cells under another rule, pass --rule.")
    return rule or LIFE


def _topology(
    pattern: Pattern | None, name: str | None, size: Size | None, asked: Topology | None
) -> Topology:
    if asked is not None:
        _check_agreement(asked, name, size)
        return asked
    if name == "plane":
        return PLANE
    suffix = pattern.suffix if pattern else None
    if isinstance(suffix, Unsupported):
        if not (name and size):
            raise BadInput(
                f"{suffix.message} To run these cells on another grid, pass --topology and --size."
            )
        suffix = None
    grid = suffix or PLANE
    wraps = name == "torus" if name else grid.wraps
    if size or pattern is None:
        return Topology(*(size or (DEFAULT_SIDE, DEFAULT_SIDE)), wraps)
    if name and grid == PLANE:
        raise BadInput(f"A {name} world needs a size. Add one, such as --size 256x256.")
    return replace(grid, wraps=wraps)


def _check_agreement(suffix: Topology, name: str | None, size: Size | None) -> None:
    """Along an endless axis, a size only says how far a soup reaches."""
    sides = zip((suffix.width, suffix.height), size or (), strict=False)
    if name not in {None, suffix.name} or any(side not in {0, asked} for side, asked in sides):
        raise BadInput(
            f"The suffix of --rule asks for {_describe(suffix)}, and --size or --topology for "
            "another grid. Leave one of them out."
        )


def _check_world(rule: Rule, topology: Topology, reseed: bool, limits: Limits) -> None:
    _check_size(topology.box, "grid", limits)
    if topology.finite:
        return
    fix = "Use a finite grid, such as --size 256x256."
    if 0 in rule.birth:
        raise BadInput(
            f"The rule {quote(format_rule(rule, topology))} has B0: on an endless grid, "
            f"endlessly many cells would be born in one step. {fix}"
        )
    if reseed:
        raise BadInput(f"--reseed cannot work on an endless grid. {fix}")


def _check_size(box: Box, what: str, limits: Limits) -> None:
    limits.check("max_side", max(box.width, box.height), f"The side of the {what}")
    limits.check("max_cells", box.area, f"The number of cells in the {what}")


def _soup_box(topology: Topology, size: Size | None, limits: Limits) -> Box:
    width, height = size or (DEFAULT_SIDE, DEFAULT_SIDE)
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
    notices = []
    if options.seed is not None and not options.reseed:
        notices.append("--seed has no effect on a pattern without --reseed.")
    if options.size is not None and topology == PLANE:
        notices.append("--size has no effect on a pattern on the plane.")
    return notices


def _describe(topology: Topology) -> str:
    if topology == PLANE:
        return "the plane"
    if not topology.finite:
        return f"a {topology.name} tube {topology.width or topology.height} across"
    return f"a {topology.width}x{topology.height} {'torus' if topology.wraps else 'bounded grid'}"
