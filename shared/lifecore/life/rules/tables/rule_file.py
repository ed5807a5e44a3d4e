"""Reads Golly's `.rule` files: a table or a tree, and colours."""

import re
from functools import lru_cache

import numpy as np

from lifecore.errors import BadInput
from lifecore.life.rules.rule import MOST_STATES, Colour
from lifecore.life.rules.tables.compiler import MOST_ENTRIES, compile_table
from lifecore.life.rules.tables.lookup import MOST_BYTES, RuleFile
from lifecore.life.rules.tables.sections import LineError, Section, number_in, sections, too_large
from lifecore.life.rules.tables.table import read_table
from lifecore.life.rules.tree_rule import Level, TreeRule, reduced
from lifecore.text import decode, escape_controls, quote

_NAME = re.compile(r"\w[\w.+-]{0,200}")
_NUMBERS = re.compile(r"(?:[0-9]{1,9}+(?:[ \t]++|$))++")
_COLOUR = re.compile(r"(?:[0-9]{1,9}+(?:[ \t,]++|$)){4,6}")


@lru_cache(maxsize=4)
def read_rule_file(file: RuleFile) -> TreeRule:
    """Return the file's rule, or refuse it with its line."""
    try:
        if len(file.data) > MOST_BYTES:
            raise too_large("bytes in its file", MOST_BYTES)
        return _read(decode(file.data), file.path.rpartition("/")[2].removesuffix(".rule"))
    except LineError as error:
        line = "" if error.line is None else f", line {error.line}"
        path = escape_controls(file.path).replace("\n", "\\n")
        raise BadInput(f"{path}{line}: {error.message}") from None


def _read(text: str, stem: str) -> TreeRule:
    found = sections(text)
    kind = next((kind for kind in found if kind in ("TABLE", "TREE")), None)
    if kind is None:
        raise LineError("It has no @TABLE or @TREE section, so it holds no rule. Check the file.")
    name = (found["RULE"].argument if "RULE" in found else "") or stem
    if not _NAME.fullmatch(name):
        raise LineError(
            f"{quote(name)} cannot name a rule. After @RULE, use letters, digits, - and _.",
            found["RULE"].line if "RULE" in found else None,
        )
    body = found[kind]
    levels = compile_table(read_table(body)) if kind == "TABLE" else _read_tree(body)
    colours = _read_colours(found["COLORS"], levels[0].shape[1]) if "COLORS" in found else ()
    return TreeRule(name, levels, colours)


def _read_tree(section: Section) -> tuple[Level, ...]:
    lines, header = section.lines(), []
    for field, low, high in (("states", 2, MOST_STATES), ("neighbors", 4, 8), ("nodes", 1, 10**9)):
        number, line = next(lines, (section.line, ""))
        name, _, value = line.partition("=")
        if name.strip() != f"num_{field}":
            raise LineError(f'The tree needs a line "num_{field}=" here.', number)
        header.append(number_in(value.strip(), low, high, f"num_{field}", number))
    states, neighbours, count = header
    if neighbours not in (4, 8):
        raise LineError(f"num_neighbors must be 4 or 8, not {neighbours}.", section.line)
    if count * states > MOST_ENTRIES:
        raise too_large("entries in its tree", MOST_ENTRIES, number)
    body = list(lines)
    for number, line in body:
        if not _NUMBERS.fullmatch(line) or len(line.split(None, states + 1)) != states + 1:
            raise LineError(
                f"{quote(line, 40)} is not a node: a depth, then {states} numbers.", number
            )
    if len(body) != count:
        raise LineError(
            f"The tree is truncated or damaged: it has {len(body):,} nodes, "
            f"and num_nodes is {count:,}. Copy or download it again.",
            number,
        )
    rows = np.fromstring(" ".join(line for _, line in body), np.int32, sep=" ").reshape(count, -1)
    return _levels(rows[:, 0], rows[:, 1:], neighbours + 1, [number for number, _ in body])


def _levels(depths: Level, entries: Level, height: int, lines: list[int]) -> tuple[Level, ...]:
    earlier = entries < np.arange(len(entries))[:, None]
    linked = earlier & (depths[entries * earlier] == depths[:, None] - 1)
    sound = np.where(depths[:, None] == 1, entries < entries.shape[1], linked).all(axis=1)
    if not sound.all():
        raise LineError(
            "The tree is damaged: a node of depth 1 must list states, and any other must list "
            "earlier nodes of the depth below.",
            lines[int(sound.argmin())],
        )
    if depths[-1] != height:
        raise LineError(f"The tree is damaged: its last node must have depth {height}.", lines[-1])
    levels, rows = [], entries[-1:]
    for _ in range(height - 1):
        children, renamed = np.unique(rows, return_inverse=True)
        levels.append(renamed.reshape(rows.shape).astype(np.int32))
        rows = entries[children]
    return reduced([*levels, rows])


def _read_colours(section: Section, states: int) -> tuple[Colour | None, ...]:
    colours: list[Colour | None] = [None] * states
    gradient: list[int] = []
    for _, line in section.lines():
        match = _COLOUR.match(line)
        numbers = [int(word) for word in re.findall("[0-9]+", match[0])] if match else []
        if len(numbers) == 6:
            gradient, colours[1:] = numbers, [None] * (states - 1)
        elif numbers and numbers[0] < states:
            colours[numbers[0]] = _colour(numbers[1:4])
    for state in range(1, states) if gradient else ():
        share = (state - 1) / max(states - 2, 1)
        ends = zip(gradient[:3], gradient[3:], strict=True)
        colours[state] = colours[state] or _colour([round(a + (b - a) * share) for a, b in ends])
    return tuple(colours)


def _colour(parts: list[int]) -> Colour:
    red, green, blue = (min(part, 255) for part in parts)
    return red, green, blue
