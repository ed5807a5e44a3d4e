"""Reads the @TABLE section of a `.rule` file, and expands its variables and symmetries."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import NamedTuple

from lifecore.life.rules.block import Offset
from lifecore.life.rules.rule import MOST_STATES
from lifecore.life.rules.tables.sections import LineError, Section, number_in, too_large
from lifecore.text import quote

MOST_TRANSITIONS = 200_000
MOST_WORDS = 1_000_000

_N, _E, _S, _W = (0, -1), (1, 0), (0, 1), (-1, 0)
_NEIGHBOURHOODS: dict[str, tuple[tuple[Offset, ...], str]] = {
    "vonNeumann": ((_N, _E, _S, _W), "rotate4 rotate4reflect reflect_horizontal"),
    "Moore": (
        (_N, (1, -1), _E, (1, 1), _S, (-1, 1), _W, (-1, -1)),
        "rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal",
    ),
    "hexagonal": ((_N, _E, (1, 1), _S, _W, (-1, -1)), "rotate2 rotate3 rotate6 rotate6reflect"),
    "oneDimensional": ((_W, _E), "reflect"),
}
_SETTING = re.compile(r"(n_states|neighbou?rhood|symmetries)\s*[:=]\s*(.*)")
_WORD = re.compile(r"[^\s,={}]+")


class Transition(NamedTuple):
    """Each input is a set of states, as a number with a bit for each."""

    centre: int
    neighbours: tuple[int, ...]
    output: int


@dataclass
class Table:
    """The first transition that matches wins. With `permute`, neighbours match in any order."""

    states: int
    ring: tuple[Offset, ...]
    permute: bool
    transitions: list[Transition] = field(default_factory=list)


def read_table(section: Section) -> Table:
    settings: dict[str, tuple[str, int]] = {}
    body = []
    for number, line in section.lines():
        if setting := _SETTING.fullmatch(line):
            settings[setting[1].replace("our", "or")] = setting[2], number
        else:
            body.append((number, line))
    for name in ("n_states", "neighborhood", "symmetries"):
        if name not in settings:
            raise LineError(f'The table has no line "{name}:". Add one.', section.line)
    word, number = settings["n_states"]
    states = number_in(word, 2, MOST_STATES, "n_states", number)
    ring, allowed = _NEIGHBOURHOODS[_choice(*settings["neighborhood"], list(_NEIGHBOURHOODS))]
    symmetry = _choice(*settings["symmetries"], ["none", "permute", *allowed.split()])
    table = Table(states, ring, symmetry == "permute")
    reader = _Reader(table, _orders(symmetry, len(ring)))
    for number, line in body:
        reader.read(line, number)
    return table


def _choice(word: str, line: int, choices: list[str]) -> str:
    for choice in choices:
        if choice.lower() == word.lower():
            return choice
    raise LineError(f"{quote(word, 40)} cannot stand here. Use one of {', '.join(choices)}.", line)


def _orders(symmetry: str, size: int) -> list[list[int]]:
    """Return the orders in which a transition's ring of neighbours also applies."""
    if symmetry == "reflect":
        return [[0, 1], [1, 0]]
    turns = re.search("[0-9]", symmetry)
    starts = range(0, size, size // int(turns[0]) if turns else size)
    directions = (1, -1) if "reflect" in symmetry else (1,)
    return [
        [(start + direction * at) % size for at in range(size)]
        for direction in directions
        for start in starts
    ]


class _Reader:
    def __init__(self, table: Table, orders: list[list[int]]) -> None:
        self._table, self._orders = table, orders
        self._variables: dict[str, tuple[int, ...]] = {}
        self._sets: dict[str, int] = {}
        self._words = self._expanded = 0

    def read(self, line: str, number: int) -> None:
        words = _WORD.findall(line)
        size = len(self._table.ring) + 2
        if len(words) == 1 and words[0].isdigit() and self._table.states <= 10:
            words = list(words[0][: size + 1])
        self._count_words(len(words), number)
        if words[:1] == ["var"]:
            self._define(words[1:], number)
            return
        if "{" in line:
            raise LineError(
                "A set of states cannot stand in a transition. Name it first, as in: var a={0,1}",
                number,
            )
        if len(words) != size:
            raise LineError(
                f"{quote(line, 40)} is not a transition: it needs {size} entries, which are the "
                f"cell, its {size - 2} neighbours and its next state.",
                number,
            )
        self._table.transitions.extend(self._transitions(words, number))

    def _count_words(self, count: int, number: int) -> None:
        self._words += count
        if self._words > MOST_WORDS:
            raise too_large("entries in its lines and variables", MOST_WORDS, number)

    def _define(self, words: list[str], number: int) -> None:
        if len(words) < 2:
            raise LineError("A variable needs a name and states, as in: var a={0,1}", number)
        values: dict[int, None] = {}
        for word in words[1:]:
            members = self._values(word, number)
            self._count_words(len(members) // 8, number)
            values.update(dict.fromkeys(members))
        self._variables[words[0]] = tuple(values)
        self._sets[words[0]] = sum(1 << state for state in values)

    def _values(self, word: str, number: int) -> tuple[int, ...]:
        if word in self._variables:
            return self._variables[word]
        if not word[0].isdigit():
            raise LineError(
                f"The variable {quote(word, 30)} is not defined. Add a var line.", number
            )
        return (number_in(word, 0, self._table.states - 1, "A state", number),)

    def _transitions(self, words: list[str], number: int) -> Iterator[Transition]:
        sets = {word: self._sets.get(word) or 1 << self._values(word, number)[0] for word in words}
        *inputs, output = words
        if output in self._variables and output not in inputs and len(self._variables[output]) > 1:
            raise LineError(
                f"The next state is {quote(output, 30)}, so that variable must be an input too.",
                number,
            )
        # Golly tries the values of repeated variables with the first by name changing fastest.
        repeated = (word for word, uses in Counter(words).items() if uses > 1)
        bound = sorted((word for word in repeated if word in self._variables), reverse=True)
        choices = [self._variables[word] for word in bound]
        self._expanded += prod(map(len, choices)) * len(self._orders)
        if self._expanded > MOST_TRANSITIONS:
            what = "transitions, after repeated variables and symmetries are expanded"
            raise too_large(what, MOST_TRANSITIONS, number)
        for values in product(*choices):
            sets.update(zip(bound, (1 << value for value in values), strict=True))
            centre, *ring = (sets[word] for word in inputs)
            for order in self._orders:
                neighbours = tuple([ring[at] for at in order])
                yield Transition(centre, neighbours, sets[output].bit_length() - 1)
