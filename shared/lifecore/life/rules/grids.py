"""Which rules can run on which grids."""

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import PLANE, Topology
from lifecore.life.rules.rule import Rule
from lifecore.life.rules.text import format_rule
from lifecore.text import quote


def check_rule(rule: Rule, topology: Topology, finite_fix: str = "Use a finite grid.") -> None:
    """Refuse a rule that cannot run on the grid."""
    if rule.b0 and not topology.finite and rule.phases()[0].b0:
        raise BadInput(
            f"The rule {quote(format_rule(rule, topology))} has B0: on an unbounded grid, "
            f"infinitely many cells would be born in one step. {finite_fix}"
        )
    if rule.range == 1:
        return
    if topology.twisted:
        raise BadInput(
            f"The rule {rule} has a range of {rule.range}, so its grid cannot be twisted or "
            "shifted. Use the plane, a bounded grid or a plain torus."
        )
    if not topology.finite and topology != PLANE:
        raise BadInput(
            f"The rule {rule} has a range of {rule.range}, so its grid cannot be a tube. "
            "Use the plane, a bounded grid or a plain torus."
        )
    least = 2 * rule.range
    if 0 < topology.width < least or 0 < topology.height < least:
        raise BadInput(
            f"The rule {rule} has a range of {rule.range}, so each side of its grid must be at "
            f"least {least}. Use a larger grid."
        )
