"""The public commands that edit a world. Only `paste` and `rule` load NumPy or pydantic."""

import re
from base64 import b64encode
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lifecore.errors import BadInput
from lifecore.quantities import as_count, as_flag, as_integer
from lifecore.text import escape_controls, quote
from lifeservice.runtime.commands import Context, Encoded, Encoder
from lifeservice.store.records import Json, to_json

if TYPE_CHECKING:
    from lifecore.world.edits import Paste, SetRule

MOST_CELLS_SET = 10_000
MOST_PASTED_BYTES = 4 << 20
"""Compressed. It is a random soup of 6,000 by 6,000, or a quadtree of some 500,000 nodes."""

_MOST_UNPACKED_BYTES = 256 << 20
_FARTHEST_SET = 2**62
_LONGEST_NAME = 80


def set_cells(_: Context, xy: object = None, state: int | str = 1) -> Encoded:
    """Put cells in a state: 1 by default, and 0 to kill them."""
    places = _places(xy)
    if not 0 < len(places) <= MOST_CELLS_SET:
        raise BadInput(
            f"One set takes from 1 to {MOST_CELLS_SET:,} cells, not {len(places):,}. "
            "Give each as xy X,Y. For more, paste a pattern."
        )
    if any(abs(each) >= _FARTHEST_SET for place in places for each in place):
        raise BadInput("A cell is too far out: set reaches to 2^62. Beyond that, paste a pattern.")
    state_set = as_count(1 if state is None else state, "state")
    return _encoded({"type": "set", "xy": places, "state": state_set})


def clear(_: Context, box: object = None, outside: bool | str = False) -> Encoded:
    """Kill all cells, those in a box, or those outside it."""
    edit: Json = {"type": "clear", "box": None, "outside": as_flag(outside, "outside")}
    if box is not None:
        sides = _integers(box, "box", "X,Y,W,H")
        edit["box"] = dict(zip(("left", "top", "width", "height"), sides, strict=True))
        if min(sides[2:]) < 1:
            raise BadInput("The box's width and height must be 1 or more. Write it as X,Y,W,H.")
    elif edit["outside"]:
        raise BadInput("To clear outside a box, give the box too, as X,Y,W,H.")
    return _encoded(edit)


def paste(
    context: Context,
    pattern: object = None,
    xy: object = None,
    advance: int | str = 0,
    flip: str | None = None,
    rotate: int | str = 0,
    mode: str = "or",
    marks: bool | str = False,
) -> Encoded:
    """Put a pattern down with the top left corner of its live cells at xy."""
    from lifecore.life.cells.multistate import highest_state
    from lifecore.world import packing
    from lifecore.world.commands import Edit
    from lifecore.world.edits import Clip, Paste
    from lifeservice.simulations.worlds.editing.sources import load_cells
    from lifeservice.simulations.worlds.queries.pattern import Pattern
    from lifeservice.simulations.worlds.storage.clips import key_of

    if xy is None and isinstance(pattern, Pattern):
        xy = pattern.box[:2]
    if pattern is None or xy is None:
        raise BadInput("A paste needs a pattern, and the place for its corner as xy X,Y.")
    placing = {
        "xy": _integers(xy, "xy", "X,Y"),
        "advance": as_count(advance, "advance") or 0,
        "flip": None if flip is None else _choice(flip, "flip", ("x", "y")),
        "rotate": int(_choice(rotate or 0, "rotate", ("0", "90", "180", "270"))),
        "mode": _choice(mode or "or", "mode", ("or", "xor", "copy")),
    }
    cells = load_cells(context, pattern, as_flag(marks, "marks"))
    layout, chunks = packing.pack(cells)
    frame = packing.compress(b"".join(chunks)) if layout.size <= _MOST_UNPACKED_BYTES else None
    if frame is None or len(frame) > MOST_PASTED_BYTES:
        raise BadInput(
            f"The pattern is too large to paste: the limit is {MOST_PASTED_BYTES >> 20} MiB "
            "when compressed. Make a world of it with lifectl life new, or paste it in parts."
        )
    box = cells.bounds()
    clip = Clip(
        name=_name_of(pattern),
        key=key_of(frame),
        layout=layout,
        width=box.width,
        height=box.height,
        highest_state=highest_state(cells),
    )
    edit = Paste.model_validate({"clip": clip, **placing})
    if edit.advance:
        _rehearse(context, edit, frame)
    return Encoded(Edit(edit=edit, data=b64encode(frame).decode()).model_dump_json(), alone=True)


def rule(context: Context, rule: str | Path | None = None, marks: bool | str = False) -> Encoded:
    """Change the rule from this generation on."""
    from lifecore.life.rules.text import parse_rule
    from lifecore.world.boards import as_stored
    from lifecore.world.commands import Edit
    from lifecore.world.edits import SetRule
    from lifeservice.rule_files import RuleFiles

    if rule is None:
        raise BadInput("Give the new rule, such as B36/S23.")
    new, grid = parse_rule(str(rule), RuleFiles(), marks=as_flag(marks, "marks"))
    edit = SetRule(**dict(as_stored(new)), grid=grid)
    _rehearse(context, edit)
    return Encoded(Edit(edit=edit).model_dump_json(), alone=True)


def undo(_: Context) -> Encoded:
    """Take back the latest edit or step that still stands."""
    return _encoded({"type": "undo"})


EDITS: Mapping[str, Encoder] = {
    "set": set_cells,
    "clear": clear,
    "paste": paste,
    "rule": rule,
    "undo": undo,
}


def _encoded(edit: Json) -> Encoded:
    return Encoded(to_json({"type": "Edit", "edit": edit}), alone=True)


def _rehearse(context: Context, edit: "Paste | SetRule", frame: bytes = b"") -> None:
    """Try the edit, if nothing else can come before it."""
    from lifecore.world.decider import WORLD
    from lifeservice.simulations.worlds.editing.rehearsal import rehearse

    if not context.in_batch:
        stores = context.connect()
        head = stores.log.find(context.name)
        is_idle = head and head.kind == WORLD.kind and head.version and not head.pending
        if head and is_idle and not stores.log.knows_id(context.id):
            rehearse(stores, head, edit, frame)


def _places(xy: object) -> list[list[int]]:
    """Return the places in "X,Y X,Y", in one pair of numbers, or in a sequence of places."""
    if isinstance(xy, str):
        xy = re.findall(r"[^\s;]+", ",".join(part.strip() for part in xy.split(",")))
    places = [] if xy is None else list(xy) if isinstance(xy, Iterable) else [xy]
    if places and not isinstance(places[0], Iterable):
        places = [xy]
    return [_integers(each, "xy", "X,Y") for each in places]


def _integers(value: Any, what: str, form: str) -> list[int]:
    """Return the whole numbers in a sequence, or in text such as "3,-4"."""
    parts = value.split(",") if isinstance(value, str) else value
    try:
        if isinstance(parts, Collection) and len(parts) == len(form.split(",")):
            return [_signed(part) for part in parts]
    except BadInput:
        pass
    raise BadInput(f"{what} must be whole numbers written {form}, not {quote(str(value))}.")


def _signed(part: object) -> int:
    if isinstance(part, str) and part.strip().startswith("-"):
        return -(as_count(part.strip()[1:], "") or 0)
    if (number := as_integer(part, "")) is None or isinstance(part, bool):
        raise BadInput("")
    as_count(abs(number), "")
    return number


def _choice(value: object, what: str, choices: tuple[str, ...]) -> str:
    if (text := str(value).strip().lower()) in choices:
        return text
    listed = f"{', '.join(choices[:-1])} or {choices[-1]}"
    raise BadInput(f"{what} must be {listed}, not {quote(str(value))}.")


def _name_of(pattern: object) -> str:
    """Return what the log calls a pattern: a name, or a file's name without its folder."""
    if isinstance(pattern, str | Path) and len(name := Path(pattern).name) <= _LONGEST_NAME:
        return escape_controls(name)
    return ""
