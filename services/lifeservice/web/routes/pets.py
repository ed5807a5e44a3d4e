"""The routes that only pets have."""

from fastapi import APIRouter, Response

from lifeservice.web.context import CallDependency
from lifeservice.web.errors import JsonResponse
from lifeservice.web.models import Json

router = APIRouter(tags=["pets"])


@router.get("/pets/{name}/hint", response_model=Json)
async def hint(call: CallDependency, name: str) -> Response:
    """Search ahead for a pet's best next action."""
    return JsonResponse(await call.compute(lambda: call.client.hint(name)))
