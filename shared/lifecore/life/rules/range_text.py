"""Reading the notations of Larger than Life and HROT rules."""

import re
from dataclasses import replace

from lifecore.errors import BadInput
from lifecore.life.rules.range_rule import LONGEST_RANGE, RangeRule, Shape, Spans, merged
from lifecore.life.rules.rule import MOST_STATES
from lifecore.text import quote

_SHAPES: dict[str, Shape] = {"M": "M", "N": "N", "C": "C"}
_OTHER_SHAPES = {
    "2": "Euclidean",
    "B": "checkerboard",
    "D": "aligned checkerboard",
    "+": "cross",
    "X": "saltire",
    "*": "star",
    "#": "hash",
    "H": "hexagonal",
    "A": "asterisk",
    "3": "tripod",
    "L": "triangular",
    "G": "Gaussian",
    "@": "custom",
    "W": "weighted",
}
# Kellie Evans's five numbers, and Catagolue's form. Both count the centre, in a square.
_SHORT_FORMS = (
    r"(?P<c>)(?P<r>[0-9]+),(?P<b>[0-9]+),(?P<B>[0-9]+),(?P<s>[0-9]+),(?P<S>[0-9]+)",
    r"(?:G(?P<c>[0-9]+))?R(?P<r>[0-9]+)B(?P<b>[0-9]+)T(?P<B>[0-9]+)S(?P<s>[0-9]+)T(?P<S>[0-9]+)",
)
_SPAN = re.compile(r"([0-9]+)(?:(?:\.\.|-)([0-9]+))?")
_FIX = "Write it like R5,C0,M1,S34..58,B34..45,NM or R2,C0,S5-8,B6-7."


def read_range(text: str) -> RangeRule | None:
    """Return the rule, or None if the text has not the shape of one. Refuse a slip in it."""
    text = text.replace(" ", "").upper()
    for form in _SHORT_FORMS:
        if short := re.fullmatch(form, text):
            text = "R{r},C{c},M1,S{s}..{S},B{b}..{B}".format_map(short.groupdict(""))
    if not re.match(r"R[0-9]+,", text):
        return None
    fields = _fields(text)
    reach, states, middle = (_number(fields, letter) for letter in "RCM")
    if not 1 <= reach <= LONGEST_RANGE:
        raise BadInput(f"its range is {reach}. Use R1 to R{LONGEST_RANGE}.")
    if states > MOST_STATES:
        raise BadInput(f"it has {states} states. Use C0 to C{MOST_STATES}.")
    if middle > 1:
        raise BadInput(f'"M{middle}" must be M1, to count the cell itself, or M0.')
    blank = RangeRule(reach, states=max(states, 2), shape=_shape(fields.get("N", "M")))
    most = blank.neighbours
    survival, birth = (_spans(fields[letter], most + middle) for letter in "SB")
    spelling = ""
    if "M" in fields and len(survival) == len(birth) == 1:
        counts = "S{}..{},B{}..{}".format(*survival[0], *birth[0])
        spelling = f"R{reach},C{states if states > 2 else 0},M{middle},{counts},N{blank.shape}"
    return replace(
        blank,
        birth_spans=merged(birth, most),
        survival_spans=merged(((low - middle, high - middle) for low, high in survival), most),
        spelling=spelling,
    )


def _fields(text: str) -> dict[str, str]:
    fields: dict[str, str] = {}
    for field in re.split(r",(?![0-9])", text):
        if not field or field[0] not in "RCMSBN" or field[0] in fields:
            raise BadInput(f"{quote(field or ',')} cannot stand there. {_FIX}")
        fields[field[0]] = field[1:]
    for letter in "SB":
        if letter not in fields:
            raise BadInput(f'it has no "{letter}". {_FIX}')
    return fields


def _number(fields: dict[str, str], letter: str) -> int:
    digits = fields.get(letter) or "0"
    if not re.fullmatch("[0-9]+", digits):
        raise BadInput(f"{quote(letter + digits)} must be {letter} and a number. {_FIX}")
    return int(digits)


def _shape(code: str) -> Shape:
    if code in _SHAPES:
        return _SHAPES[code]
    name = _OTHER_SHAPES.get(code[:1])
    cause = f"HROT's {name} neighbourhood is not supported" if name else "there is no such shape"
    raise BadInput(
        f"{quote('N' + code, 20)}: {cause}. Use NM for the square, NN for the diamond, "
        "or NC for the circle."
    )


def _spans(text: str, most: int) -> Spans:
    spans = []
    for item in text.split(",") if text else ():
        if not (span := _SPAN.fullmatch(item)):
            raise BadInput(f"{quote(item)} is neither a count nor a span of counts. {_FIX}")
        low, high = int(span[1]), int(span[2] or span[1])
        if high > most:
            raise BadInput(f"{quote(item)} is more cells than are in range. Use 0 to {most}.")
        if low > high:
            raise BadInput(f"{quote(item)} runs backwards. Put the lower count first.")
        spans.append((low, high))
    return tuple(spans)
