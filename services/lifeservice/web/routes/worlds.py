"""The routes that only worlds have."""

import gzip
import json
from typing import Annotated

from fastapi import APIRouter, Query, Response

from lifecore.errors import BadInput
from lifeservice.api.async_client import in_thread
from lifeservice.web import limits
from lifeservice.web.context import CallDependency
from lifeservice.web.frames import FrameRequest
from lifeservice.web.models import Count

router = APIRouter(tags=["worlds"])

Coordinate = Annotated[int | None, Query(ge=-(1 << 80), le=1 << 80)]
Side = Annotated[int, Query(ge=1)]
Generation = Annotated[Count | None, Query(description="By default, the latest.")]

_BYTES = "application/octet-stream"
_WORTH_COMPRESSING = 1 << 16


@router.get(
    "/worlds/{name}/frame", response_class=Response, responses={200: {"content": {_BYTES: {}}}}
)
async def frame(
    call: CallDependency,
    name: str,
    columns: Side = 256,
    rows: Side = 256,
    scale: Annotated[int | None, Query(ge=1, le=1 << 70, description="Cells a pixel.")] = None,
    left: Coordinate = None,
    top: Coordinate = None,
    generation: Generation = None,
    preview: Annotated[bool, Query(description="Allow a generation not yet reached.")] = False,
) -> Response:
    """Give the pixels of a window on a world. The Lifectl-Frame header describes them, in JSON."""
    limits.check_size(columns * rows, limits.FRAME_PIXELS, "The number of pixels", "Raise scale.")
    if scale and scale.bit_count() != 1:
        raise BadInput("scale must be a power of two, such as 1, 2 or 64.")
    corner = None if left is None or top is None else (left, top)
    request = FrameRequest(columns, rows, scale, corner, generation, preview)
    drawn = await call.compute(lambda: call.shared.viewers.frame(name, request))
    body, headers = drawn.pixels, {"Lifectl-Frame": json.dumps(drawn.facts)}
    if len(body) > _WORTH_COMPRESSING and "gzip" in call.request.headers.get("accept-encoding", ""):
        body = await in_thread(lambda: gzip.compress(drawn.pixels, compresslevel=1))
        headers["Content-Encoding"] = "gzip"
    return Response(body, media_type=_BYTES, headers=headers)
