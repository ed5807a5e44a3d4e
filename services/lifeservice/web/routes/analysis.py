"""The routes that identify a world or a pattern, and count the objects that it settles into."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from lifecore.life.analysis.census import census
from lifecore.life.analysis.identify import identify
from lifecore.life.board import Board
from lifeservice.cancellation import check_cancelled
from lifeservice.settings import limits
from lifeservice.web.context import CallDependency
from lifeservice.web.errors import JsonResponse
from lifeservice.web.models import Count, Json, PatternSource
from lifeservice.web.routes.boards import with_pattern, with_world
from lifeservice.web.routes.parameters import Generation, Selection

router = APIRouter(tags=["analysis"])

Tried = Annotated[Count | None, Query(description="The most generations to try.")]


@router.get("/worlds/{name}/identity", response_model=Json)
async def identify_world(
    call: CallDependency,
    name: str,
    generation: Generation = None,
    box: Selection = None,
    generations: Tried = None,
) -> Response:
    """Say what a world, or a part of it, is."""
    found = await with_world(
        call, name, generation, box, lambda board, _: _identify(board, generations)
    )
    return JsonResponse(found)


@router.get("/worlds/{name}/census", response_model=Json)
async def count_world(
    call: CallDependency,
    name: str,
    generation: Generation = None,
    box: Selection = None,
    generations: Tried = None,
) -> Response:
    """Give the lifespan and the final objects of a world, or of a part of it."""
    found = await with_world(
        call, name, generation, box, lambda board, _: _census(board, generations)
    )
    return JsonResponse(found)


@router.post("/patterns/identity", response_model=Json)
async def identify_pattern(
    call: CallDependency, body: PatternSource, generations: Tried = None
) -> Response:
    """Say what a pattern is."""
    found = await with_pattern(call, body, lambda board: _identify(board, generations))
    return JsonResponse(found)


@router.post("/patterns/census", response_model=Json)
async def count_pattern(
    call: CallDependency, body: PatternSource, generations: Tried = None
) -> Response:
    """Give a pattern's lifespan and final objects."""
    return JsonResponse(await with_pattern(call, body, lambda board: _census(board, generations)))


def _identify(board: Board, generations: int | None) -> Json:
    return identify(board, generations, limits(), check_cancelled)


def _census(board: Board, generations: int | None) -> Json:
    return census(board, generations, limits(), check_cancelled)
