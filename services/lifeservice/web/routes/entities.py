"""The routes that read, rename and delete entities of any kind."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Query, Response

from lifeservice import Entity
from lifeservice.web import limits, models
from lifeservice.web.context import CallDependency
from lifeservice.web.errors import JsonResponse
from lifeservice.web.models import Json
from lifeservice.web.routes.commands import state_response
from lifeservice.web.routes.parameters import Several
from lifeservice.web.routes.preconditions import IF_MATCH, check_version
from lifeservice.web.streams import LINES_RESPONSE, json_lines

router = APIRouter(tags=["entities"])

At = Annotated[str | None, Query(description="A version, or a time such as 09:30 or 2h (ago).")]


@router.get("/kinds", response_model=list[Json])
async def kinds(call: CallDependency) -> Response:
    """List the installed simulations and their commands."""
    return JsonResponse(await call.client.kinds())


@router.get("/names", response_model=list[str])
async def names(call: CallDependency, kind: str | None = None, prefix: str = "") -> Response:
    """List the entities' names, or those that start with a prefix."""
    return JsonResponse(await call.client.names(kind, prefix))


@router.get("/entities", response_model=list[models.State])
async def states(call: CallDependency, kind: str | None = None) -> Response:
    """List the state of every entity, or of those of a kind, by name."""
    return JsonResponse(await call.wait(lambda: call.client.states(kind)))


@router.get("/entities/{name}", response_model=models.State)
async def show(call: CallDependency, name: str, at: At = None) -> Response:
    """Give an entity's state: now, or as it was."""
    run = call.wait if at is None else call.compute
    return state_response((await run(lambda: call.client.show(name, at=at))).state)


@router.get("/entities/{name}/snapshot", response_model=models.Snapshot)
async def snapshot(
    call: CallDependency,
    name: str,
    at: At = None,
    events: Annotated[int, Query(ge=0, le=limits.LATEST_EVENTS)] = 1,
) -> Response:
    """Give an entity's state with the events that led to it: that many, if it is the present."""
    run = call.wait if at is None else call.compute
    found = await run(lambda: call.client.show(name, at=at, events=events))
    return JsonResponse({"state": found.state, "events": found.events})


@router.get("/entities/{name}/status", response_model=Entity)
async def entity(call: CallDependency, name: str) -> Response:
    """Give an entity as it is stored, with its uid, parent, waiting requests and progress."""
    return JsonResponse(asdict(await call.client.entity(name)))


@router.patch(
    "/entities/{name}", response_model=models.State, openapi_extra={"parameters": [IF_MATCH]}
)
async def rename(call: CallDependency, name: str, body: models.Rename) -> Response:
    """Give an entity another name. It keeps its history."""
    await check_version(call, name)
    return state_response((await call.client.rename(name, body.name)).state)


@router.delete("/entities/{name}", status_code=204, openapi_extra={"parameters": [IF_MATCH]})
async def delete(call: CallDependency, name: str) -> None:
    """Remove an entity and its history."""
    await check_version(call, name)
    await call.client.delete(name)


@router.get("/entities/{name}/events", response_class=Response, responses=LINES_RESPONSE)
async def events(
    call: CallDependency,
    name: str,
    type: Several = (),
    since: str | None = None,
    until: str | None = None,
) -> Response:
    """List an entity's events, a line each."""
    return json_lines(call.shared, call.client.events(name, type=type, since=since, until=until))


@router.get("/entities/{name}/commands", response_class=Response, responses=LINES_RESPONSE)
async def commands(call: CallDependency, name: str) -> Response:
    """List the commands that an entity was sent, with what became of each."""
    return json_lines(call.shared, call.client.commands(name))


@router.get("/entities/{name}/replay", response_class=Response, responses=LINES_RESPONSE)
async def replay(
    call: CallDependency,
    name: str,
    first: int = 1,
    last: int | None = None,
    every: int | None = None,
) -> Response:
    """Fold an entity from its first event, and list the states asked for."""

    async def folded() -> AsyncGenerator[Json, None]:
        async with aclosing(call.client.replay(name, first=first, last=last, every=every)) as past:
            async for each in past:
                yield each.state

    return json_lines(call.shared, folded())


@router.get("/entities/{name}/verification", response_model=Json)
async def verify(call: CallDependency, name: str) -> Response:
    """Compute an entity again. `difference` is the first from what is stored, or null."""
    difference = await call.compute(lambda: call.client.verify(name))
    return JsonResponse({"difference": difference and asdict(difference)})
