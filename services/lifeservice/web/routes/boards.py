"""Computing the board that a request names, and using it, in a thread and within the limits."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Box
from lifecore.life.credits import NO_CREDITS, Credits
from lifecore.life.editing.boolean import inside
from lifecore.life.pictures.style import parse_box
from lifecore.life.seeding.options import specify
from lifeservice.api.async_client import in_thread
from lifeservice.rule_files import RuleFiles
from lifeservice.settings import limits
from lifeservice.web.context import Call
from lifeservice.web.models import PatternSource

Result = TypeVar("Result")


async def with_world(
    call: Call,
    name: str,
    generation: int | None,
    box: str | None,
    use: Callable[[Board, Credits], Result],
) -> Result:
    """Compute a generation, or what a box holds of it, and use it in the same thread."""
    selection, history = parse_box(box), (await call.client.watch(name)).history

    def work() -> Result:
        board = history.board(generation)
        if not isinstance(selection, Box):
            return use(board, history.about())
        cells = inside(board.cells, selection)
        return use(replace(board, cells=cells, topology=PLANE, reseeding=None), NO_CREDITS)

    return await call.compute(lambda: in_thread(work))


async def with_pattern(call: Call, source: PatternSource, use: Callable[[Board], Result]) -> Result:
    def work() -> Result:
        return use(specify(source.as_fields(), 0, limits(), None, RuleFiles()).board())

    return await call.compute(lambda: in_thread(work))
