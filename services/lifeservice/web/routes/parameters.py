"""Query parameters that several routes share, and the refusal of unknown ones."""

from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from fastapi.dependencies.models import Dependant

from lifecore.errors import BadInput
from lifecore.text import quote
from lifeservice.web import limits
from lifeservice.web.frames import FRAME_TYPE, Window
from lifeservice.web.models import Count

Several = Annotated[tuple[str, ...], Query(description="Repeatable.")]
Generation = Annotated[Count | None, Query(description="By default, the latest.")]
Selection = Annotated[str | None, Query(description="X,Y,W,H: only these cells, on the plane.")]
Coordinate = Annotated[int | None, Query(ge=-(1 << 80), le=1 << 80)]
Side = Annotated[int, Query(ge=1)]
Scale = Annotated[int | None, Query(ge=1, le=1 << 70, description="The cells a pixel is wide.")]

FRAME_RESPONSE: dict[int | str, dict[str, Any]] = {
    200: {"content": {FRAME_TYPE: {}}, "description": "The Lifectl-Frame header describes them."},
    304: {"description": "The frame is the one that If-None-Match names."},
}


async def _window(
    columns: Side = 256,
    rows: Side = 256,
    scale: Scale = None,
    left: Coordinate = None,
    top: Coordinate = None,
) -> Window:
    limits.check_size(columns * rows, limits.FRAME_PIXELS, "The number of pixels", "Raise scale.")
    if scale and scale.bit_count() != 1:
        raise BadInput("scale must be a power of two, such as 1, 2 or 64.")
    if (left is None) != (top is None):
        raise BadInput("Give both left and top, or neither to centre the live cells.")
    return Window(columns, rows, scale, None if left is None or top is None else (left, top))


WindowDependency = Annotated[Window, Depends(_window)]


async def refuse_unknown(request: Request) -> None:
    """Refuse a misspelt parameter, which would else get the answer to another question."""
    if not request.query_params or not request.scope["path"].startswith("/api/"):
        return
    known = sorted(_query_names(request.scope["route"].dependant))
    for name in request.query_params:
        if name not in known:
            advice = f"Choose from: {', '.join(known)}." if known else "It takes none."
            raise BadInput(f"{quote(name)} is not a parameter of this route. {advice}")


def _query_names(dependant: Dependant) -> Iterator[str]:
    yield from (field.alias for field in dependant.query_params)
    for each in dependant.dependencies:
        yield from _query_names(each)
