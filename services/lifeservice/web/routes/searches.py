"""The routes that only searches have."""

from fastapi import APIRouter, Response

from lifeservice.web.context import CallDependency
from lifeservice.web.errors import JsonResponse
from lifeservice.web.models import Json

router = APIRouter(tags=["searches"])


@router.get("/searches/{name}/objects", response_model=list[Json])
async def search_objects(call: CallDependency, name: str) -> Response:
    """List what a search has found, the commonest first, with names, frequencies and samples."""
    return JsonResponse(await call.client.search_objects(name))
