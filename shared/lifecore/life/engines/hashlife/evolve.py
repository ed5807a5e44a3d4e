"""HashLife's recursion, written as a loop that can pause at any point and carry on.

The future of a branch of level k is its middle half, later: the full future 2^(k-2) generations
later, and a part future fewer than that. To go n generations, branches of level k are asked for
n mod 2^(k-2), so that any n takes one pass and full futures serve every step size.

A branch is cut into nine overlapping squares of half its side. Their futures make four more
squares, and the futures of those make its own.
"""

import numpy as np
from numpy.typing import NDArray

from lifecore.life.compiled import compiled, inlined
from lifecore.life.engines.hashlife.instructions import Pointer, pointer, prefetch
from lifecore.life.engines.hashlife.leaf_step import call_leaf_step
from lifecore.life.engines.hashlife.leaves import SLOT
from lifecore.life.engines.hashlife.node_table import (
    FULL_FUTURE,
    PART_FUTURE,
    PART_TAG,
    UNKNOWN,
    Nodes,
    NodeTable,
    View,
    branch,
    branch_hash,
    home,
    leaf,
    note_reuse,
    view_of,
)

# How far a square is wanted. Any other value tags a part future, and in the base case is its
# generations. All start from an even generation, but for ODD_STEP: one generation from an odd one.
STAY, FULL, ODD_STEP = 0, -1, -2

# Each level has a frame of nodes: nine squares, four more, and the branch they come from.
# Each is replaced by its future once that is known.
FRAME, _NINE, _FOUR, SUBJECT = 14, 0, 9, 13
_CROSS = (1, 3, 4, 5, 7)  # The nine but for their corners.
# Each level has a schedule: how far a part future takes the nine and the four, how far the
# subject is wanted, and which square is next.
SCHEDULE, FIRST_HALF, SECOND_HALF, WANTED, CURSOR = 4, 0, 1, 2, 3
FRESH, _HALFWAY = -1, -2

SCRATCH = 256  # Words, enough for the largest leaf.


@inlined
def room_for_a_turn(table: NodeTable) -> int:
    """Return more slots than one turn of the loop can fill."""
    return 24 + 9 * table.leaf.slots


@compiled
def evolve(
    table: NodeTable,
    leaf_step: tuple[int, int],
    frames: Nodes,
    schedules: NDArray[np.int64],
    scratch: Nodes,
    level: int,
    budget: int,
) -> tuple[int, int]:
    """Work on from `level`, until the last frame is done or the budget or the table runs out.

    Return the level to go on from, which is past the last if all is done, and the work done.
    """
    view, work, spare = view_of(table), 0, pointer(scratch, 0)
    lowest, full = table.leaf.level + 2, 1 << table.leaf.level - 1
    most_used = len(table.kinds) - room_for_a_turn(table)
    while level < len(schedules) and work < budget and view.used[0] <= most_used:
        frame, schedule = pointer(frames, FRAME * level), pointer(schedules, SCHEDULE * level)
        cursor = schedule[CURSOR]
        if cursor == FRESH:
            cursor, work = _NINE, work + 1
            _name_nine(view, frame, spare)
        elif cursor == _HALFWAY:
            cursor = _FOUR
            _name_four(view, frame, spare)
        end, half = (_FOUR, FIRST_HALF) if cursor < _FOUR else (SUBJECT, SECOND_HALF)
        wanted = FULL if schedule[WANTED] == FULL else schedule[half]
        while cursor < end:
            square = pointer(view.words, SLOT * frame[cursor])
            future = _recall(square, wanted) if frame[cursor] else 0
            if future == UNKNOWN:
                if level == lowest:
                    future = _step_leaves(view, leaf_step, square, wanted, full, spare)
                    work += 1
                elif wanted == STAY:
                    future = _middle(view, square, spare)
                else:
                    break
            elif frame[cursor]:
                note_reuse(view, frame[cursor])
            frame[cursor] = future
            cursor += 1
        if cursor < end:
            schedule[CURSOR], schedule[CURSOR - SCHEDULE], schedule[WANTED - SCHEDULE] = (
                cursor,
                FRESH,
                wanted,
            )
            frame[SUBJECT - FRAME] = frame[cursor]
            level -= 1
        elif end == _FOUR:
            schedule[CURSOR] = _HALFWAY
        else:
            four = pointer(frame, _FOUR)
            future = branch(view, four, branch_hash(four))
            _remember(pointer(view.words, SLOT * frame[SUBJECT]), schedule[WANTED], future)
            frame[SUBJECT] = future
            level += 1
            if level < len(schedules):
                cursor = schedule[CURSOR + SCHEDULE]
                frame[cursor + FRAME] = future
                schedule[CURSOR + SCHEDULE] = _HALFWAY if cursor + 1 == _FOUR else cursor + 1
    return level, work


@inlined
def _name_nine(view: View, frame: Pointer, spare: Pointer) -> None:
    """The corners are the subject's children, and the other five are made of their children."""
    grid = pointer(spare, 32)
    for quadrant in range(4):
        child = view.words[SLOT * frame[SUBJECT] + quadrant]
        frame[3 * (quadrant & 2) + 2 * (quadrant & 1)] = child
        for part in range(4):
            row, column = (quadrant & 2) + (part >> 1), 2 * (quadrant & 1) + (part & 1)
            grid[4 * row + column] = view.words[SLOT * child + part]
    for index in range(5):
        _gather(
            view, pointer(grid, _CROSS[index] + _CROSS[index] // 3), 4, pointer(spare, 4 * index)
        )
    _fetch_nodes(view, spare, 5)
    for index in range(5):
        four = pointer(spare, 4 * index)
        frame[_CROSS[index]] = branch(view, four, branch_hash(four))


@inlined
def _name_four(view: View, frame: Pointer, spare: Pointer) -> None:
    for index in range(4):
        _gather(view, pointer(frame, index + (index >> 1)), 3, pointer(spare, 4 * index))
    _fetch_nodes(view, spare, 4)
    for index in range(4):
        four = pointer(spare, 4 * index)
        frame[_FOUR + index] = branch(view, four, branch_hash(four))


@inlined
def _gather(view: View, corner: Pointer, pitch: int, four: Pointer) -> None:
    """Copy a 2x2 of a grid, and start to fetch its entry, so that the cache misses overlap."""
    four[0], four[1], four[2], four[3] = corner[0], corner[1], corner[pitch], corner[pitch + 1]
    prefetch(pointer(view.entries, home(view, branch_hash(four))))


@inlined
def _fetch_nodes(view: View, fours: Pointer, count: int) -> None:
    for index in range(count):
        entry = view.entries[home(view, branch_hash(pointer(fours, 4 * index)))]
        prefetch(pointer(view.words, SLOT * (entry & view.names)))


@inlined
def _step_leaves(
    view: View, leaf_step: tuple[int, int], square: Pointer, wanted: int, full: int, rows: Pointer
) -> int:
    nw, ne = pointer(view.words, SLOT * square[0]), pointer(view.words, SLOT * square[1])
    sw, se = pointer(view.words, SLOT * square[2]), pointer(view.words, SLOT * square[3])
    first = 1 if wanted == ODD_STEP else 0
    stop = full if wanted == FULL else 2 if wanted == ODD_STEP else wanted
    call_leaf_step(leaf_step, (nw, ne, sw, se, rows), first, stop)
    future = leaf(view, rows)
    _remember(square, wanted, future)
    return future


@inlined
def _middle(view: View, square: Pointer, four: Pointer) -> int:
    for quadrant in range(4):
        four[quadrant] = view.words[SLOT * square[quadrant] + 3 - quadrant]
    return branch(view, four, branch_hash(four))


@inlined
def _recall(square: Pointer, wanted: int) -> int:
    if wanted == FULL:
        return square[FULL_FUTURE]
    return square[PART_FUTURE] if square[PART_TAG] == wanted else UNKNOWN


@inlined
def _remember(square: Pointer, wanted: int, future: int) -> None:
    if wanted == FULL:
        square[FULL_FUTURE] = future
    elif wanted != STAY:
        square[PART_FUTURE], square[PART_TAG] = future, wanted
