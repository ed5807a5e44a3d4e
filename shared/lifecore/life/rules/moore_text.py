"""Reading the notations of 3x3 rules: B/S with Hensel's letters, Generations, MAP and Wolfram."""

import re
from binascii import a2b_base64

from lifecore.errors import BadInput
from lifecore.life.rules import hensel, notation
from lifecore.life.rules.block import CENTRE, FULL, HEXAGONAL, MOORE, VON_NEUMANN
from lifecore.life.rules.rule import MOST_STATES, MooreRule
from lifecore.text import quote

_SIDE = r"[^bs/_]*+"
_ORDERS = (
    rf"b(?P<b>{_SIDE})(?:[/_]?s|[/_]|$)(?P<s>{_SIDE})",
    rf"s(?P<s>{_SIDE})(?:[/_]?b|[/_]|$)(?P<b>{_SIDE})",
    rf"(?P<b>{_SIDE})/s(?P<s>{_SIDE})",
    rf"(?P<s>{_SIDE})/b?(?P<b>{_SIDE})",
)
_WITH_STATES = (
    r"g(?P<states>[0-9]+)[/_]?(?P<sides>[bs].*)",
    r"(?P<sides>[^/_]*[/_][^/_]*|b[^/_]*s[^/_]*|s[^/_]*b[^/_]*)(?:[/_][cg]?|g)(?P<states>[0-9]+)",
)
_TERM = re.compile(r"([0-9])(-?)([a-z]*)|(.)")
_MAP_NEIGHBOURS = {86: MOORE, 22: HEXAGONAL, 6: VON_NEUMANN}


def read_moore(text: str) -> MooreRule | None:
    """Return the rule, or None if the text has not the shape of one. Refuse a slip in it."""
    text = text.replace(" ", "")
    if text[:3].upper() == "MAP":
        return _read_map(text[3:])
    text = text.lower()
    if wolfram := re.fullmatch(r"w([0-9]+)", text):
        return _read_wolfram(int(wolfram[1]))
    letter = ""
    if ending := re.search(r"[hv](?=(?:/[cg]?[0-9]+)?$)", text):
        letter, text = ending[0].upper(), text[: ending.start()] + text[ending.end() :]
    states = 2
    if counted := _first_match(_WITH_STATES, text):
        states, text = int(counted["states"]), counted["sides"]
    if not (sides := _first_match(_ORDERS, text)):
        return None
    lettered = any(char in hensel.LETTERS for char in sides["b"] + sides["s"])
    born, survives = (_blocks(sides[side], letter, lettered) for side in "bs")
    seen = notation.NEIGHBOURS[letter]
    table = bytes(at & seen in (survives if at & CENTRE else born) for at in range(FULL + 1))
    return _checked(table, states, notation.as_counts(table, states, letter) or "")


def _first_match(patterns: tuple[str, ...], text: str) -> re.Match[str] | None:
    return next(filter(None, (re.fullmatch(pattern, text) for pattern in patterns)), None)


def _blocks(terms: str, letter: str, lettered: bool) -> set[int]:
    """Return the blocks, with a dead centre, that terms such as 2-i34q stand for."""
    blocks: set[int] = set()
    seen, most = set(), notation.NEIGHBOURS[letter].bit_count()
    for digit, minus, letters, stray in _TERM.findall(terms):
        if stray:
            raise BadInput(f"{quote(stray)} cannot stand there. Write it like B3/S23 or B2-a/S12.")
        if (count := int(digit)) > most:
            raise BadInput(f'"{digit}" is more neighbours than a cell has. Use 0 to {most}.')
        if lettered and count in seen:
            raise BadInput(f'"{digit}" is given twice. Put all its letters after one {digit}.')
        seen.add(count)
        if not letters:
            blocks.update(at for at in range(FULL + 1) if at.bit_count() == count)
            continue
        if letter:
            kind = "hexagonal" if letter == "H" else "von Neumann"
            raise BadInput(
                f"non-totalistic {kind} rules, with letters such as {quote(letters[0])}, are not "
                "supported. Use counts alone, or a MAP rule."
            )
        classes = hensel.arrangements(count)
        for each in letters:
            if each not in classes:
                fix = f"Use letters from {''.join(classes)}." if 0 < count < 8 else "Leave it out."
                raise BadInput(f"{quote(each)} is no arrangement of {count} neighbours. {fix}")
        blocks.update(*(classes[each] for each in classes if (each in letters) != bool(minus)))
    return blocks


def _read_map(text: str) -> MooreRule:
    # "/" is a Base64 digit too, so only the length tells where the number of states starts.
    for length, neighbours in _MAP_NEIGHBOURS.items():
        if parts := re.fullmatch(rf"([A-Za-z0-9+/]{{{length}}})(?:==)?(?:/([0-9]{{1,3}}))?", text):
            bits = "".join(f"{byte:08b}" for byte in a2b_base64(parts[1] + "=="))
            entries = dict(zip(notation.map_order(neighbours), map(int, bits), strict=True))
            table = bytes(entries[at & (neighbours | CENTRE)] for at in range(FULL + 1))
            states = int(parts[2] or 2)
            return _checked(table, states, notation.as_map(table, states, neighbours))
    if stray := re.search(r"[^A-Za-z0-9+/=]", text):
        raise BadInput(f"{quote(stray[0])} is not Base64. After MAP, use A-Z, a-z, 0-9, + and /.")
    raise BadInput(
        f"it has {len(text)} characters after MAP. A MAP rule has 86, or 22 if it is hexagonal, "
        "or 6 for von Neumann. Copy it again."
    )


def _read_wolfram(number: int) -> MooreRule:
    """Return the rule that draws a one-dimensional rule's history downwards, a row a generation."""
    if number % 2 or number > 254:
        raise BadInput(f"a Wolfram rule's number must be even, from 0 to 254, not {number}.")
    table = bytes(bool(at & CENTRE or number >> (at >> 6) & 1) for at in range(FULL + 1))
    return MooreRule(table, spelling=f"W{number}")


def _checked(table: bytes, states: int, spelling: str) -> MooreRule:
    if not 2 <= states <= MOST_STATES:
        count = "1 state" if states == 1 else f"{states} states"
        raise BadInput(f"it has {count}. A Generations rule has 2 to {MOST_STATES}.")
    if states > 2 and table[0]:
        raise BadInput("a Generations rule cannot have B0. Leave the 0 out of its births.")
    return MooreRule(table, states, spelling)
