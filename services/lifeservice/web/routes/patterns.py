"""The routes for patterns that are not stored: the library's, and those in a request."""

from collections.abc import Callable
from typing import TypeVar

from fastapi import APIRouter, Response

from lifecore.life.board import Board
from lifecore.life.seeding.library import BUILT_IN
from lifecore.life.seeding.options import specify
from lifeservice.api.async_client import in_thread
from lifeservice.rule_files import RuleFiles
from lifeservice.settings import limits
from lifeservice.web.context import Call, CallDependency
from lifeservice.web.errors import JsonResponse
from lifeservice.web.frames import Frame, palettes
from lifeservice.web.models import Json, PatternSource
from lifeservice.web.routes.parameters import FRAME_RESPONSE, WindowDependency

router = APIRouter(tags=["patterns"])

Result = TypeVar("Result")


@router.get("/patterns", response_model=list[Json])
async def library() -> Response:
    """List the built-in patterns."""
    return JsonResponse([{"name": each.name, "description": each.description} for each in BUILT_IN])


@router.post("/patterns/frame", response_class=Response, responses=FRAME_RESPONSE)
async def pattern_frame(
    call: CallDependency, body: PatternSource, window: WindowDependency
) -> Response:
    """Give the pixels of a window on a pattern."""
    headers = call.request.headers
    return await _with_board(
        call, body, lambda board: Frame.of(board, window).response(headers, {})
    )


@router.post("/patterns/palette", response_model=Json)
async def pattern_palette(call: CallDependency, body: PatternSource) -> Response:
    """Give the colours of a pattern's frames, for each theme."""
    return JsonResponse(await _with_board(call, body, lambda board: palettes(board.rule)))


async def _with_board(call: Call, source: PatternSource, use: Callable[[Board], Result]) -> Result:
    def work() -> Result:
        return use(specify(source.as_fields(), 0, limits(), None, RuleFiles()).board())

    return await call.compute(lambda: in_thread(work))
