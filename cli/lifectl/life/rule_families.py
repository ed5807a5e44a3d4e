"""`life rules`: the families of rules, the named ones, and the facts of any one."""

import textwrap
from typing import Annotated, Any

import typer

from lifecore.life.rules.description import FAMILIES, describe_rule, named_rules
from lifecore.life.rules.names import NAMED
from lifecore.text import escape_controls
from lifectl.common.options import JsonFlag
from lifectl.common.output import print_json, say
from lifeservice.rule_files import RuleFiles

app = typer.Typer()

RuleArgument = Annotated[
    str | None, typer.Argument(metavar="[RULE]", help="A rule, its name, or a .rule file.")
]


@app.command(epilog="Example: lifectl life rules b2s345/4")
def rules(rule: RuleArgument = None, as_json: JsonFlag = False) -> None:
    """List the families of rules and the named ones, or describe one rule."""
    if as_json:
        for facts in named_rules() if rule is None else [describe_rule(rule, RuleFiles())]:
            print_json(facts)
    elif rule is None:
        _list()
    else:
        _describe(describe_rule(rule, RuleFiles()))


def _list() -> None:
    say("Families")
    for family in FAMILIES:
        say(f"  {family.name:<20}{family.example:<20}{family.description}")
    say("\nNamed rules")
    for each in NAMED:
        say(f"  {each.name:<20}{each.text:<18}  {each.description}")
    if tables := RuleFiles().names():
        say("\nRule files, in LIFECTL_RULES or installed with Golly")
        lines = textwrap.wrap(escape_controls(", ".join(tables)), 96, break_on_hyphens=False)
        say("\n".join(f"  {line}" for line in lines))
    say("\nA suffix chooses the grid: :P30,20 bounded, :T30,20 torus, :T30+5,20 shifted torus,")
    say(":K30*,20 Klein bottle, :C30,20 cross-surface, :S30 sphere.")


def _describe(facts: dict[str, Any]) -> None:
    width, height = (facts[side] or "unbounded" for side in ("width", "height"))
    rows = {
        "rule": facts["rule"],
        "name": facts["name"] and f"{facts['name']}. {facts['description']}",
        "family": facts["family"],
        "states": facts["states"],
        "neighbourhood": f"{facts['neighbourhood']}, range {facts['range']}",
        "isotropic": "yes" if facts["isotropic"] else "no",
        "B0": facts["b0"] and "yes: cells are born in empty space",
        "grid": facts["suffix"] and f"{facts['topology']}, {width} by {height} ({facts['suffix']})",
    }
    for label, value in rows.items():
        if value:
            say(f"{label:<15}{value}")
