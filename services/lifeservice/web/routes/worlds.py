"""The routes that read worlds."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from lifecore.life.board import Board
from lifecore.life.credits import Credits
from lifecore.life.pictures.output import write_file
from lifecore.life.pictures.palette import THEMES
from lifecore.life.pictures.style import Style
from lifecore.world.boards import rule_of
from lifeservice.api.async_client import in_thread
from lifeservice.settings import limits as settings
from lifeservice.web import limits
from lifeservice.web.context import CallDependency
from lifeservice.web.errors import JsonResponse
from lifeservice.web.frames import palettes
from lifeservice.web.models import Count, Json
from lifeservice.web.routes.boards import with_world
from lifeservice.web.routes.parameters import (
    FRAME_RESPONSE,
    Generation,
    Selection,
    WindowDependency,
)
from lifeservice.web.viewers import Moment

router = APIRouter(tags=["worlds"])


@router.get("/worlds/{name}/frame", response_class=Response, responses=FRAME_RESPONSE)
async def world_frame(
    call: CallDependency,
    name: str,
    window: WindowDependency,
    generation: Generation = None,
    preview: Annotated[bool, Query(description="Allow a generation not yet reached.")] = False,
) -> Response:
    """Give the pixels of a window on a world."""

    async def draw() -> Response:
        frame, facts = await call.shared.viewers.frame(name, window, Moment(generation, preview))
        return await in_thread(lambda: frame.response(call.request.headers, facts))

    return await call.compute(draw)


@router.get("/worlds/{name}/palette", response_model=Json)
async def world_palette(call: CallDependency, name: str, generation: Generation = None) -> Response:
    """Give the colours of a world's frames, for each theme."""
    history = (await call.client.watch(name)).history
    rule = await in_thread(lambda: rule_of(history.definition_at(history.check(generation))))
    return JsonResponse(palettes(rule))


@router.get("/worlds/{name}/populations", response_model=list[Json])
async def populations(
    call: CallDependency,
    name: str,
    first: Count | None = None,
    last: Count | None = None,
    samples: Annotated[int, Query(ge=2, le=limits.SAMPLES)] = 1000,
) -> Response:
    """List a world's population at about that many generations."""
    found = await call.compute(lambda: call.client.populations(name, first, last, samples=samples))
    return JsonResponse([{"generation": at, "population": count} for at, count in found])


@router.get("/worlds/{name}/diff/{other}", response_model=Json)
async def diff(
    call: CallDependency, name: str, other: str, generation: Generation = None
) -> Response:
    """Compare two worlds' cells."""
    found = await call.compute(lambda: call.client.diff(name, other, generation=generation))
    return JsonResponse(found)


@router.get(
    "/worlds/{name}/export",
    response_class=Response,
    responses={200: {"content": {"text/plain": {}, "image/png": {}}}},
)
async def export(
    call: CallDependency,
    name: str,
    format: Literal["rle", "mc", "cells", "png"] = "rle",
    generation: Generation = None,
    box: Selection = None,
    theme: Literal["dark", "light"] = "dark",
) -> Response:
    """Give a world, or a part of it, as a pattern file or a picture."""

    def write(board: Board, about: Credits) -> bytes:
        body = bytearray()
        for chunk in write_file(
            board, format, settings(), about, Style(theme=THEMES[theme])
        ).chunks:
            body += chunk
            limits.check_size(len(body), limits.EXPORT_BYTES, "The file", "Use the command line.")
        return bytes(body)

    body = await with_world(call, name, generation, box, write)
    return Response(body, media_type="image/png" if format == "png" else "text/plain")
