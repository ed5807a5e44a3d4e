"""What an edit does to the cells."""

from collections.abc import Callable
from dataclasses import replace
from typing import assert_never

import numpy as np

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import NOWHERE, PLANE
from lifecore.life.cells.multistate import from_planes, highest_state
from lifecore.life.cells.protocol import Cells
from lifecore.life.editing import boolean, transforms
from lifecore.life.editing.patch import Patch
from lifecore.life.formats.runs import Runs, gather
from lifecore.life.limits import Limits
from lifecore.life.rules.grids import check_rule
from lifecore.world.boards import reseeding_of, rule_of
from lifecore.world.edits import Change, Clear, Clip, Paste, SetCells, SetRule, how_to_fit, misfit
from lifecore.world.facts import Definition, StoredRule

ReadClip = Callable[[Clip], Cells]
Advance = Callable[[Board, int], Board]
"""Returns a board at a later generation."""


def patch_for(edit: Change, definition: Definition, read: ReadClip, advance: Advance) -> Patch:
    """Return an edit's patch, or raise `BadInput` if the world cannot take it."""
    match edit:
        case SetCells(xy=xy, state=state):
            xs, ys = np.array(sorted(set(xy)), np.int64).T.copy()
            points = gather([Runs(ys, xs, np.ones_like(xs))], Limits())
            return Patch(boolean.in_state(points, state)) if state else Patch(points, "erase")
        case Clear(box=None):
            return Patch(kept=NOWHERE)
        case Clear(box=box, outside=outside):
            return Patch(kept=box) if outside else Patch(cleared=box or NOWHERE)
        case Paste(mode=mode):
            cells = _pasted_cells(edit, definition, read(edit.clip), advance)
            if mode == "copy":
                return Patch(cells, cleared=cells.bounds())
            return Patch(cells, mode)
        case SetRule():
            check_rule(rule_of(edit), definition.topology)
            return Patch()
        case _:
            assert_never(edit)


def edited(board: Board, patch: Patch, definition: Definition) -> Board:
    """Return the board that opens an epoch with that definition. The given one is spoiled.

    Reseeding starts counting afresh, as it does after its own patches.
    """
    cells = fitted(patch.applied_to(board.cells), board.rule.states, definition)
    reseeding = reseeding_of(definition, ())
    return replace(board, cells=cells, rule=rule_of(definition), reseeding=reseeding)


def fitted(cells: Cells, states: int, rule: StoredRule) -> Cells:
    """Return cells of that many states in no more planes than the rule has, or refuse them."""
    if rule.states < states and (state := highest_state(cells)) >= rule.states:
        raise BadInput(
            f"The world has cells in state {state}, but the states of {rule.rule} are "
            f"0 to {rule.states - 1}. Clear those cells first, or choose another rule."
        )
    return from_planes(cells.planes[: rule.planes])


def _pasted_cells(edit: Paste, definition: Definition, cells: Cells, advance: Advance) -> Cells:
    if edit.advance:
        check_rule(rule := rule_of(definition), PLANE, "Advance it on its grid, and paste that.")
        cells = advance(Board(cells, rule, PLANE), edit.advance).cells
    if edit.flip:
        cells = transforms.flipped(cells, edit.flip)
    cells = transforms.placed(transforms.rotated(cells, edit.rotate), *edit.xy)
    if cause := misfit(cells.bounds(), definition.topology):
        raise BadInput(f"{cause} {how_to_fit(cells.bounds(), definition.topology)}")
    return cells
