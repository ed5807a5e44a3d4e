"""Converting between what the log records of a world and what the engines work on."""

from lifecore.life.board import Board, Reseeding
from lifecore.life.rules.rule import Rule
from lifecore.life.rules.text import parse_rule
from lifecore.world.facts import Definition, GenerationSummary


def rule_of(definition: Definition) -> Rule:
    return parse_rule(definition.rule)[0]


def reseeding_of(definition: Definition, recent: tuple[int, ...]) -> Reseeding | None:
    return Reseeding(definition.seed or 0, recent) if definition.reseed else None


def summary_of(board: Board) -> GenerationSummary:
    cells = board.cells
    return GenerationSummary.of(
        board.topology, board.generation, cells.population(), cells.digest(), cells.bounds()
    )
