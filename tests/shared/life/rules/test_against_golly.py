"""The reference stepper and the readers of rules, held to bgolly on random rules and grids."""

import base64
import random

import numpy as np
import pytest

from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Box
from lifecore.life.cells.multistate import from_states
from lifecore.life.engines import reference
from lifecore.life.rules import hensel
from lifecore.life.rules.text import format_rule, parse_rule
from lifeservice.rule_files import RuleFiles
from tests.shared.life.formats.golly import RULES, needs_golly, pattern_from_golly
from tests.shared.life.formats.loading import shape, written

pytestmark = needs_golly

GRIDS = [
    *("", ":P13,10", ":T13,10", ":T0,9", ":P9,0", ":T13+4,10", ":T13,10-3", ":T12+15,9"),
    *(":K13*,10", ":K12*+1,9", ":K13,10*", ":K13,10*+3", ":K13*+1,10", ":C13,10", ":S11"),
]
RINGS = {"vonNeumann": 4, "Moore": 8, "hexagonal": 6, "oneDimensional": 2}
SYMMETRIES = {
    "vonNeumann": "rotate4 rotate4reflect reflect_horizontal",
    "Moore": "rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal",
    "hexagonal": "rotate2 rotate3 rotate6 rotate6reflect",
    "oneDimensional": "reflect",
}


def random_map(rng, size=64, first=0, last=None):
    table = bytearray(rng.randbytes(size))
    table[0] = table[0] & 0x7F | first << 7
    table[-1] = table[-1] if last is None else table[-1] & 0xFE | last
    return "MAP" + base64.b64encode(table).decode().rstrip("=")


def random_terms(rng, counts):
    def term(count):
        letters = [letter for letter in hensel.arrangements(count) if rng.random() < 0.5]
        rng.shuffle(letters)
        return f"{count}{rng.choice(['', '-']) * any(letters)}{''.join(letters)}"

    return "".join(term(count) for count in counts if rng.random() < 0.7)


def random_counts(rng, counts):
    return "".join(map(str, rng.sample(counts, len(counts) // 2)))


def random_range_rule(rng):
    reach, middle = rng.randint(1, 4), rng.randint(0, 1)
    most = 2 * reach * (reach + 1)
    survive, born = rng.randint(1, most // 2), rng.randint(1, most // 3)
    states, shape = rng.choice([0, 2, 3, 6]), rng.choice("MNC")
    return f"R{reach},C{states},M{middle},S{survive}..{most},B{born}..{most * 3 // 4},N{shape}"


def eight(rng):
    return random_terms(rng, range(1, 9)), random_terms(rng, range(9))


FAMILIES = {
    "MAP": ("QuickLife", random_map),
    "von Neumann MAP": ("QuickLife", lambda rng: random_map(rng, 4)),
    "hexagonal MAP": ("Generations", lambda rng: f"{random_map(rng, 16)}/3"),
    "isotropic": ("QuickLife", lambda rng: "B{}/S{}".format(*eight(rng))),
    "hexagonal": (
        "QuickLife",
        lambda rng: f"b{random_counts(rng, range(1, 7))}/s{random_counts(rng, range(7))}h",
    ),
    "von Neumann": (
        "QuickLife",
        lambda rng: f"{random_counts(rng, range(5))}/{random_counts(rng, range(1, 5))}v",
    ),
    "Wolfram": ("QuickLife", lambda rng: f"W{2 * rng.randrange(128)}"),
    "Generations": (
        "Generations",
        lambda rng: "B{}/S{}/{}".format(*eight(rng), rng.randint(3, 256)),
    ),
    "Generations MAP": ("Generations", lambda rng: f"{random_map(rng)}/{rng.randint(3, 9)}"),
    "History": ("RuleLoader", lambda _: "LifeHistory"),
    "WireWorld": ("RuleLoader", lambda _: "WireWorld"),
    "tree": ("RuleLoader", lambda _: "TriTurmite_120010"),
}


def check(folder, text, algorithm, rng, generation=0, rules=RULES, steps=6):
    rule, grid = parse_rule(text, RuleFiles(rules if rules != RULES else None), marks=True)
    grid = grid or PLANE
    box = Box.centred(grid.width or 12, grid.height or 11)
    states = [
        0,
        0,
        1,
        1,
        1,
        *rng.choices(range(rule.states), k=min(rule.states, 9)),
        rule.states - 1,
    ]
    cells = np.array(rng.choices(states, k=box.area), np.uint8).reshape(box.height, -1)
    board = Board(from_states(cells, box.left, box.top), rule, grid, generation)
    ours = format_rule(rule, grid)
    data = written(board, "rle").replace(ours.encode(), text.encode())
    theirs = pattern_from_golly(folder, data, generation + steps, algorithm, rules)
    assert shape(theirs.cells) == shape(reference.advance(board, steps).cells), text
    assert theirs.rule_text == ours


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_steps_and_is_spelled_as_in_golly_on_each_grid(tmp_path, family):
    (algorithm, draw), rng = FAMILIES[family], random.Random(family)
    for grid in GRIDS:
        check(tmp_path, draw(rng) + grid, algorithm, rng)


@pytest.mark.parametrize("grid", ["", ":P13,10", ":T13,10", ":T3,20"])
def test_larger_than_life_steps_as_in_golly(tmp_path, grid):
    rng = random.Random(grid)
    for _ in range(6):
        check(tmp_path, random_range_rule(rng) + grid, "Larger than Life", rng, steps=3)


@pytest.mark.parametrize("grid", ["", ":T0,9", ":P9,0"])
@pytest.mark.parametrize(("steady", "generation"), [(1, 0), (0, 0), (0, 7)])
def test_b0_on_an_unbounded_grid_is_emulated_as_in_golly(tmp_path, grid, steady, generation):
    rng = random.Random(f"{grid}{steady}{generation}")
    text = random_map(rng, first=1, last=steady) + grid
    check(tmp_path, text, "QuickLife", rng, generation, steps=5)


def random_table(rng, neighbourhood, symmetry):
    size = RINGS[neighbourhood]
    lines = ["@RULE Random", "@TABLE", "n_states:4", f"neighborhood:{neighbourhood}"]
    lines += [f"symmetries:{symmetry}", "var q={2,1}", "var p={3,q}"]
    lines += [f"var a{at}={{0,p}}" for at in range(size)]
    for _ in range(12):
        ring = [f"a{at}" for at in range(size)]
        fixed = rng.sample(range(size), min(size, 3))
        for at in fixed[1:]:
            ring[at] = rng.choice("0123pq")
        ring[fixed[0]] = rng.choice("13pq")
        outputs = ["0", "1", "2", "3", *(word for word in ring if word in "pq")]
        lines.append(",".join([rng.choice("0123p"), *ring, rng.choice(outputs)]))
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("neighbourhood", RINGS)
def test_tables_with_each_symmetry_step_as_in_golly(tmp_path, neighbourhood):
    rng = random.Random(neighbourhood)
    # Golly expands every order of the neighbours, which takes it too long for eight.
    permute = ["permute"] * (neighbourhood != "Moore")
    for symmetry in ["none", *permute, *SYMMETRIES[neighbourhood].split()]:
        (tmp_path / "Random.rule").write_text(random_table(rng, neighbourhood, symmetry))
        check(tmp_path, "Random:T30,25", "RuleLoader", rng, rules=tmp_path, steps=2)
