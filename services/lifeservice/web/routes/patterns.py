"""The routes for patterns that are not stored: the library's, and those in a request."""

from fastapi import APIRouter, Response

from lifecore.life.seeding.library import BUILT_IN
from lifeservice.web.context import CallDependency
from lifeservice.web.errors import JsonResponse
from lifeservice.web.frames import Frame, palettes
from lifeservice.web.models import Json, PatternSource
from lifeservice.web.routes.boards import with_pattern
from lifeservice.web.routes.parameters import FRAME_RESPONSE, WindowDependency

router = APIRouter(tags=["patterns"])


@router.get("/patterns", response_model=list[Json])
async def library() -> Response:
    """List the built-in patterns."""
    return JsonResponse(
        [
            {"name": each.name, "class": each.kind, "description": each.description}
            for each in BUILT_IN
        ]
    )


@router.post("/patterns/frame", response_class=Response, responses=FRAME_RESPONSE)
async def pattern_frame(
    call: CallDependency, body: PatternSource, window: WindowDependency
) -> Response:
    """Give the pixels of a window on a pattern."""
    headers = call.request.headers
    return await with_pattern(
        call, body, lambda board: Frame.of(board, window).response(headers, {})
    )


@router.post("/patterns/palette", response_model=Json)
async def pattern_palette(call: CallDependency, body: PatternSource) -> Response:
    """Give the colours of a pattern's frames, for each theme."""
    return JsonResponse(await with_pattern(call, body, lambda board: palettes(board.rule)))
