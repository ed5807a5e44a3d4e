"""The routes for those who run the service."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Response

from lifeservice import LifectlError, Unreachable
from lifeservice.web.context import CallDependency
from lifeservice.web.errors import JsonResponse
from lifeservice.web.models import Json

router = APIRouter(tags=["operating"])

_HEALTH_SECONDS = 2


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", response_model=Json, openapi_extra={"security": []})
async def health(call: CallDependency) -> Response:
    """Answer 200 if the log can be read, else 503. It needs no token, so it gives no cause."""
    try:
        async with asyncio.timeout(_HEALTH_SECONDS):
            await call.client.position()
    except (LifectlError, TimeoutError):
        raise Unreachable("The log cannot be read. For the cause, run: lifectl status") from None
    return JsonResponse({"healthy": True})


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(call: CallDependency) -> Response:
    """Give the service's metrics in Prometheus's text format."""
    return Response(await call.client.metrics(), media_type="text/plain; version=0.0.4")


@router.get("/api/status", response_model=Json)
async def status(
    call: CallDependency, largest: Annotated[int, Query(ge=0, le=100)] = 0
) -> Response:
    """Give what `lifectl status --json` prints, with that many of the largest entities."""
    return JsonResponse(await call.client.status(largest=largest))
