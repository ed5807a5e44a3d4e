"""History and Super patterns, whose extra states are mostly marks that the base rule ignores."""

from lifecore.errors import BadInput
from lifecore.life.cells.multistate import in_state
from lifecore.life.cells.protocol import Cells
from lifecore.life.rules.rule import Rule
from lifecore.life.rules.tables.built_in import BOUNDARY
from lifecore.life.rules.text import marking, parse_rule


def settle_marks(cells: Cells, text: str, marks: bool) -> tuple[Cells, Rule, list[str]]:
    """Return the cells and the rule to run for a History or Super rule's text, and any warnings.

    The marks are dropped, unless they are asked for or boundary cells make them matter.
    """
    name, history = text.partition(":")[0].strip(), marking(text) == "History"
    bounded = in_state(cells, BOUNDARY).bounds().area > 0
    if history and (marks or bounded):
        return cells, parse_rule(name, marks=True)[0], []
    if bounded:
        raise BadInput(
            "A Super pattern with boundary cells (state 6, F) is not supported: they kill their "
            "neighbours, so it would run differently under its base rule. "
            "Remove them, or use a History rule."
        )
    base = parse_rule(name)[0]
    warning = f"{name} runs as {base}: its history and marks are dropped."
    return cells.planes[0], base, [warning + (" --marks keeps them." if history else "")]
