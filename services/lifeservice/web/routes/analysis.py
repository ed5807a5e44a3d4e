"""The routes that identify a world or a pattern, and count the objects that it settles into."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Query, Response

from lifecore.life.analysis.census import census
from lifecore.life.analysis.identify import identify
from lifecore.life.board import Board
from lifecore.life.limits import Limits
from lifecore.life.stopping import CheckStop
from lifeservice.cancellation import check_cancelled
from lifeservice.settings import limits
from lifeservice.web.context import CallDependency
from lifeservice.web.errors import JsonResponse
from lifeservice.web.models import Count, Json, PatternSource
from lifeservice.web.routes.boards import with_pattern, with_world
from lifeservice.web.routes.parameters import Generation, Selection

router = APIRouter(tags=["analysis"])

Tried = Annotated[Count | None, Query(description="The most generations to try.")]


def _add_routes(
    path: str, analyse: Callable[[Board, int | None, Limits, CheckStop], Json], gives: str
) -> None:
    """Offer an analysis of a stored world, and of a pattern in the request."""

    def run(board: Board, generations: int | None) -> Response:
        return JsonResponse(analyse(board, generations, limits(), check_cancelled))

    @router.get(
        f"/worlds/{{name}}/{path}", response_model=Json, name=f"world_{path}", description=gives
    )
    async def of_world(
        call: CallDependency,
        name: str,
        generation: Generation = None,
        box: Selection = None,
        generations: Tried = None,
    ) -> Response:
        return await with_world(
            call, name, generation, box, lambda board, _: run(board, generations)
        )

    @router.post(
        f"/patterns/{path}", response_model=Json, name=f"pattern_{path}", description=gives
    )
    async def of_pattern(
        call: CallDependency, body: PatternSource, generations: Tried = None
    ) -> Response:
        return await with_pattern(call, body, lambda board: run(board, generations))


_add_routes("identity", identify, "Say what it is, as `lifectl life identify --json` does.")
_add_routes(
    "census", census, "Give its lifespan and objects, as `lifectl life census --json` does."
)
