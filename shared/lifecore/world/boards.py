"""Converting between what the log records of a world and what the engines work on."""

from lifecore.life.board import Board, Reseeding
from lifecore.life.rules.rule import Rule
from lifecore.life.rules.stored import stored_rule, table_of
from lifecore.world.facts import Definition, GenerationSummary, StoredRule


def rule_of(stored: StoredRule) -> Rule:
    return stored_rule(stored.rule, stored.table)


def as_stored(rule: Rule) -> StoredRule:
    return StoredRule(rule=str(rule), states=rule.states, table=table_of(rule))


def reseeding_of(definition: Definition, recent: tuple[int, ...]) -> Reseeding | None:
    return Reseeding(definition.seed or 0, recent) if definition.reseed else None


def summary_of(board: Board) -> GenerationSummary:
    cells = board.cells
    return GenerationSummary.of(
        board.topology, board.generation, cells.population(), cells.digest(), cells.bounds()
    )
