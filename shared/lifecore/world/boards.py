"""Between what the log records of a world and what the engines work on."""

from lifecore.life.board import Board, Reseeding
from lifecore.life.rules.rule import Rule
from lifecore.life.rules.text import parse_rule
from lifecore.world.facts import Census, Definition


def rule_of(definition: Definition) -> Rule:
    return parse_rule(definition.rule)[0]


def reseeding_of(definition: Definition, recent: tuple[int, ...]) -> Reseeding | None:
    return Reseeding(definition.seed or 0, recent) if definition.reseed else None


def census_of(board: Board) -> Census:
    cells = board.cells
    return Census.of(
        board.topology, board.generation, cells.population(), cells.digest(), cells.bounds()
    )
