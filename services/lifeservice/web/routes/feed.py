"""The routes for the feed and its projections."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Annotated

from fastapi import APIRouter, Header, Response

from lifecore.errors import BadInput
from lifecore.quantities import parse_count
from lifeservice.web import limits
from lifeservice.web.context import CallDependency
from lifeservice.web.errors import JsonResponse
from lifeservice.web.following import Selection, first, server_sent_event
from lifeservice.web.models import Count, Json
from lifeservice.web.routes.parameters import Several
from lifeservice.web.streams import EVENT_STREAM, JSON_LINES, event_stream, json_lines

router = APIRouter(tags=["feed"])


@router.get(
    "/events",
    response_class=Response,
    responses={200: {"content": {JSON_LINES: {}, EVENT_STREAM: {}}}},
)
async def all_events(
    call: CallDependency,
    after: Count = 0,
    limit: Count | None = None,
    kind: Several = (),
    type: Several = (),
    name: str | None = None,
    since: str | None = None,
    until: str | None = None,
    last_event_id: Annotated[str, Header(description="Replaces `after` in a stream.")] = "",
) -> Response:
    """List the feed's records after a position. With `Accept: text/event-stream`, follow it."""
    client, filters = call.client, Json(kind=kind, type=type, name=name, since=since, until=until)
    if EVENT_STREAM not in call.request.headers.get("accept", ""):
        return json_lines(call.shared, first(limit, client.all_events(after, **filters)))

    after = parse_count(last_event_id, "Last-Event-ID") if last_event_id else after
    end = await client.position()
    if after > end:
        raise BadInput(f"The feed ends at position {end}. Start from there or before.")
    async with aclosing(client.all_events(end, **filters)) as records:
        await anext(records, None)  # Bad filters are refused while a status can still say so.
    uid = name and (await client.entity(name)).uid
    selection = Selection(kind, type, uid)
    # The shared reader knows nothing of times or counts.
    is_alone = bool(since or until) or limit is not None

    async def follow(position: int) -> AsyncGenerator[bytes, None]:
        stored = first(limit, client.all_events(position, **filters, follow=is_alone))
        async with aclosing(stored):
            async for record in stored:
                position = record["position"]
                yield server_sent_event(record)
        if not is_alone:
            async with aclosing(call.shared.follower.follow(max(position, end), selection)) as new:
                async for chunk in new:
                    yield chunk

    return event_stream(call.shared, follow(after))


@router.get("/position", response_model=Json)
async def position(call: CallDependency) -> Response:
    """Give the feed's last position."""
    return JsonResponse({"position": await call.client.position()})


@router.get("/projections", response_model=list[Json])
async def projections(call: CallDependency) -> Response:
    """List how far each projection has come."""
    return JsonResponse(await call.client.projections())


@router.get("/projections/{name}", response_model=Json)
async def projection(
    call: CallDependency, name: str, key: str | None = None, position: Count | None = None
) -> Response:
    """Give a projection's documents by key, or just one, once it has counted up to `position`."""
    timeout = None if position is None else limits.WAIT_SECONDS
    found = await call.wait(
        lambda: call.client.projection(name, key, position=position, timeout=timeout)
    )
    return JsonResponse({"documents": found, "position": found.position, "lag": found.lag})


@router.post("/projections/{name}/rebuild", response_model=Json)
async def rebuild(call: CallDependency, name: str) -> Response:
    """Have a projection folded again from the start, and wait for that."""
    line = await call.wait(lambda: call.client.rebuild(name, timeout=limits.WAIT_SECONDS))
    return JsonResponse(line)
