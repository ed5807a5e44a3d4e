"""Query parameters that several routes share."""

from typing import Annotated, Any

from fastapi import Depends, Query

from lifecore.errors import BadInput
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
