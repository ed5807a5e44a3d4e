"""From a pattern and the grid options to a world's first generation."""

from dataclasses import dataclass, replace

from lifecore.errors import BadInput
from lifecore.life.board import Board, Reseeding
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import PLANE, Box, Topology
from lifecore.life.cells.multistate import below_state, from_planes, highest_state
from lifecore.life.cells.protocol import Cells
from lifecore.life.credits import NO_CREDITS, Credits
from lifecore.life.formats.pattern import Floating, Pattern
from lifecore.life.limits import Limits
from lifecore.life.rules.grids import check_rule
from lifecore.life.rules.rule import LIFE, MooreRule, Rule
from lifecore.life.rules.text import Unsupported, marking
from lifecore.life.seeding.grid_options import DEFAULT_SIZE, Size, choose_grid, describe
from lifecore.life.seeding.grid_options import GridOptions as GridOptions
from lifecore.life.seeding.placement import place
from lifecore.life.seeding.soup import soup, soup_of_states

DEFAULT_DENSITY = 0.35
MAX_SEED = 2**64 - 1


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
    size = options.parse_size()
    asked_rule, asked_suffix = options.parse_rule()
    rule = asked_rule or _supported_rule(pattern, options)
    topology = choose_grid(pattern, options, asked_suffix)
    seed = chosen_seed if options.seed is None else options.seed
    if pattern is None:
        _check_world(rule, topology, options, limits)
        origin = _soup(_soup_box(topology, size, limits), rule, options.density, seed)
        warnings = tuple(_unused_marks(options, rule))
        return WorldSpec(origin, rule, topology, 0, seed, options.reseed, warnings=warnings)
    cells, rule, dropped = _in_states(pattern, rule, options)
    _check_world(rule, topology, options, limits)
    return WorldSpec(
        place(replace(pattern, cells=cells), topology, limits, options.spell),
        rule,
        topology,
        pattern.generation,
        seed if options.reseed else None,
        options.reseed,
        pattern.about,
        (
            *pattern.warnings,
            *_overrides(pattern, rule, topology),
            *dropped,
            *_unused(options, topology),
            *_unused_marks(options, rule),
        ),
    )


def specify_bitmap(
    cells: Cells, options: GridOptions, chosen_seed: int, limits: Limits
) -> WorldSpec:
    """Specify a world from the bitmaps of an array, placed as plaintext is.

    An array the size of the grid is the grid, so its cells stay where they are. A finite
    topology with no size takes the array's.
    """
    planes = [plane for plane in cells.planes if isinstance(plane, Bitmap)]
    shape = planes[0].box.width, planes[0].box.height

    def at(box: Box) -> Cells:
        return from_planes(Bitmap(box, plane.words) for plane in planes)

    finite = options.parse_topology() not in {None, "plane"}
    if finite and options.size is None and options.parse_rule()[1] is None:
        options = replace(options, size="{}x{}".format(*shape))
    spec = specify_world(Pattern(at(Box(0, 0, *shape)), Floating()), options, chosen_seed, limits)
    if (spec.topology.width, spec.topology.height) == shape:
        return replace(spec, origin=at(spec.topology.box))
    return spec


def _soup(box: Box, rule: Rule, density: float | None, seed: int) -> Cells | Soup:
    """A table's soup has every state, as in Golly. In any other, the live cells are in state 1."""
    density = DEFAULT_DENSITY if density is None else density
    if rule.states > 2 and not isinstance(rule, MooreRule) and not marking(str(rule)):
        from lifecore.life.rules.tree_rule import TreeRule

        if isinstance(rule, TreeRule):
            return soup_of_states(box, density, seed, rule.states)
    return Soup(box, density, seed)


def _in_states(pattern: Pattern, rule: Rule, options: GridOptions) -> tuple[Cells, Rule, list[str]]:
    """Return the pattern's cells in states that the rule has, the rule, and any warnings."""
    cells = pattern.cells
    warnings: list[str] = []
    if len(cells.planes) == 1:
        return cells, rule, []
    if options.rule and marking(options.rule):
        from lifecore.life.formats.marks import settle_marks

        cells, rule, warnings = settle_marks(cells, options.rule, options.marks)
    elif marking(str(pattern.rule)) and rule.states == 2:
        cells, warnings = cells.planes[0], ["The pattern's marks and boundary cells are dropped."]
    if (highest := highest_state(cells)) >= rule.states:
        misfit = f"The pattern has cells in state {highest}, and {rule} has {rule.states} states"
        if options.rule is None or pattern.rule == rule:
            raise BadInput(
                f"{misfit}. Name its multi-state rule in its header, "
                f"or pass {options.spell('rule')}."
            )
        warnings.append(f"{misfit}. The cells in states above {rule.states - 1} are dropped.")
    return below_state(cells, rule.states), rule, warnings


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


def _supported_rule(pattern: Pattern | None, options: GridOptions) -> Rule:
    rule = pattern.rule if pattern else None
    if isinstance(rule, Unsupported):
        raise BadInput(
            f"{rule.message} To run these cells under another rule, pass {options.spell('rule')}."
        )
    return rule or LIFE


def _check_world(rule: Rule, topology: Topology, options: GridOptions, limits: Limits) -> None:
    _check_size(topology.box, "grid", limits)
    finite = options.spell("topology", "torus")
    if options.flags:  # Not every Python function has a size to give.
        finite = options.spell("size", DEFAULT_SIZE)
    fix = f"Use a finite grid, such as {finite}."
    check_rule(rule, topology, fix)
    if options.reseed and not topology.finite:
        raise BadInput(f"{options.spell('reseed')} cannot work on an unbounded grid. {fix}")


def _check_size(box: Box, what: str, limits: Limits) -> None:
    limits.check("max_side", max(box.width, box.height), f"The side of the {what}")
    limits.check("max_cells", box.area, f"The number of cells in the {what}")


def _soup_box(topology: Topology, size: Size | None, limits: Limits) -> Box:
    width, height = size or DEFAULT_SIZE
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
        theirs = f"grid, {describe(grid)}" if isinstance(grid, Topology) else "unsupported grid"
        notices.append(f"Your choice of {describe(topology)} overrides the pattern's {theirs}.")
    return notices


def _unused(options: GridOptions, topology: Topology) -> list[str]:
    notices, spell = [], options.spell
    if options.seed is not None and not options.reseed:
        notices.append(f"{spell('seed')} has no effect on a pattern without {spell('reseed')}.")
    if options.size is not None and topology == PLANE:
        notices.append(f"{spell('size')} has no effect on a pattern on the plane.")
    return notices


def _unused_marks(options: GridOptions, rule: Rule) -> list[str]:
    unused = options.marks and marking(str(rule)) != "History"
    return [f"{options.spell('marks')} has no effect without a History rule."] * unused
