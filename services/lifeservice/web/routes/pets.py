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


@router.get("/pets/{name}/diary", response_model=Json)
async def diary(call: CallDependency, name: str) -> Response:
    """Tell a pet's life in words, with samples of its needs."""
    return JsonResponse(await call.compute(lambda: call.client.diary(name)))


@router.get("/pet-stats", response_model=Json)
async def pet_stats(call: CallDependency) -> Response:
    """Give the hall of fame."""
    return JsonResponse(await call.wait(call.client.pet_stats))
