"""What `life rules` says: the families, the named rules, and the facts of one rule."""

from typing import Any, NamedTuple

from lifecore.life.cells.geometry import PLANE
from lifecore.life.rules import notation
from lifecore.life.rules.block import CENTRE, WEIGHTS
from lifecore.life.rules.grids import check_rule
from lifecore.life.rules.names import NAMED
from lifecore.life.rules.range_rule import RangeRule
from lifecore.life.rules.rule import MooreRule, Rule
from lifecore.life.rules.suffix import format_suffix
from lifecore.life.rules.tables.lookup import NO_TABLES, Tables
from lifecore.life.rules.text import marking, parse_rule


class Family(NamedTuple):
    name: str
    example: str
    description: str


FAMILIES = (
    Family("Life-like", "B36/S23", "Births and survivals by the count of 8 neighbours."),
    Family("isotropic", "B3/S2-i34q", "Hensel's letters choose arrangements of each count."),
    Family("hexagonal", "B2/S34H", "Counts 6 neighbours: all but NE and SW."),
    Family("von Neumann", "B13/S012V", "Counts 4 neighbours: N, E, S and W."),
    Family("MAP", "MAPARYXfw", "Any table of the 3x3 block, in Base64."),
    Family("Wolfram", "W110", "A one-dimensional rule, drawn downwards."),
    Family("Generations", "345/2/4", "Survivals, births and states: dying cells fade."),
    Family("Larger than Life", "R2,C0,S5-8,B6-7,NN", "Counts up to 500 cells away; also HROT."),
    Family("History", "LifeHistory", "Any two-state rule, with marks. Super runs without them."),
    Family("table", "WireWorld", "A table or tree from a .rule file, of up to 256 states."),
)

_SHAPES = {"M": "square", "N": "diamond", "C": "circle"}
_NEIGHBOURHOODS = {"": "Moore", "H": "hexagonal", "V": "von Neumann"}


def named_rules() -> list[dict[str, Any]]:
    return [describe_rule(each.name) for each in NAMED]


def describe_rule(text: str, tables: Tables = NO_TABLES) -> dict[str, Any]:
    """Return the facts of a rule, in any spelling, as JSON values."""
    rule, suffix = parse_rule(text, tables, marks=True)
    named = next((each for each in NAMED if _is(rule, each.text)), None)
    family, neighbourhood = _kind(rule)
    grid = suffix or PLANE
    if suffix:
        check_rule(rule, suffix)
    return {
        "rule": str(rule),
        "name": named.name if named else None,
        "description": named.description if named else None,
        "family": family,
        "states": rule.states,
        "range": rule.range,
        "neighbourhood": neighbourhood,
        "isotropic": rule.isotropic,
        "b0": rule.b0,
        "topology": grid.name,
        "width": grid.width,
        "height": grid.height,
        "suffix": format_suffix(grid),
    }


def _is(rule: Rule, canonical: str) -> bool:
    if isinstance(rule, MooreRule):
        return rule.shortest_text == canonical
    if isinstance(rule, RangeRule):
        return canonical.startswith("R") and parse_rule(canonical)[0] == rule
    return str(rule) == canonical


def _kind(rule: Rule) -> tuple[str, str]:
    """Return the rule's family and its neighbourhood."""
    if isinstance(rule, RangeRule):
        return "Larger than Life", _SHAPES[rule.shape]
    if not isinstance(rule, MooreRule):
        from lifecore.life.rules.tree_rule import as_tree

        read = sum(WEIGHTS[offset] for offset in as_tree(rule).inputs) & ~CENTRE
        letter = [key for key, seen in notation.NEIGHBOURS.items() if not read & ~seen][-1]
        return "History" if marking(str(rule)) else "table", _NEIGHBOURHOODS[letter]
    letter = next(
        letter
        for letter, seen in reversed(notation.NEIGHBOURS.items())
        if all(entry == rule.table[at & (seen | CENTRE)] for at, entry in enumerate(rule.table))
    )
    neighbourhood = _NEIGHBOURHOODS[letter]
    if rule.states > 2:
        return "Generations", neighbourhood
    if str(rule).startswith(("W", "MAP")):
        return "Wolfram" if str(rule)[0] == "W" else "MAP", neighbourhood
    if str(rule).endswith(("H", "V")):
        return _NEIGHBOURHOODS[str(rule)[-1]], neighbourhood
    return "Life-like" if rule.totalistic else "isotropic", neighbourhood
