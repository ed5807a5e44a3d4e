"""The routes that store commands, and those that wait for their outcomes."""

from collections.abc import Callable, Coroutine
from dataclasses import asdict
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Query, Response

from lifecore.errors import LifectlError
from lifecore.quantities import as_count
from lifeservice import Command, NotFound, Unreachable
from lifeservice.web import limits, models, notices
from lifeservice.web.context import Call, CallDependency
from lifeservice.web.errors import JsonResponse, TooMany
from lifeservice.web.models import Json
from lifeservice.web.routes.preconditions import IF_MATCH, expected_version, refuse_version

router = APIRouter(tags=["commands"])

Timeout = Annotated[
    float, Query(gt=0, le=limits.WAIT_SECONDS, description="The most seconds to wait.")
]
_COMPUTED_FIELDS = {"pattern", "rule"}
"""Reading one of these takes this machine's time, before anything is stored."""
_HEADERS = {
    "Idempotency-Key": "The command's id. A repeat has no further effect.",
    "Prefer": "respond-async answers 202 as soon as the command is stored.",
}


def _write(path: str, model: type, *more_headers: Json) -> Callable[[Any], Any]:
    """Declare a route that stores a command. Its headers are read by hand, which is quicker."""
    parameters = [
        {"name": name, "in": "header", "description": _HEADERS[name], "schema": {"type": "string"}}
        for name in _HEADERS
    ]
    return router.post(
        path,
        response_model=model,
        responses={202: {"model": models.Accepted, "description": "Stored, and not waited for."}},
        openapi_extra={"parameters": [*parameters, *more_headers]},
    )


@_write("/entities", models.State)
async def create(
    call: CallDependency, body: models.Creation, timeout: Timeout = limits.WAIT_SECONDS
) -> Response:
    """Create an entity of any installed kind."""
    refuse_version(call, "A new entity has no version yet.")
    command = Command(body.name, "new", body.all_fields(), body.kind, metadata=body.metadata)
    return await _execute(call, command, timeout)


@_write("/entities/{name}/commands", models.State, IF_MATCH)
async def send(
    call: CallDependency,
    name: str,
    body: models.PublicCommand,
    timeout: Timeout = limits.WAIT_SECONDS,
) -> Response:
    """Send an entity one of its kind's public commands, and answer with the state that follows."""
    options: Json = {"expected_version": expected_version(call), "metadata": body.metadata}
    return await _execute(call, Command(name, body.command, body.all_fields(), **options), timeout)


@_write("/entities/{name}/forks", models.State)
async def fork(
    call: CallDependency, name: str, body: models.Fork, timeout: Timeout = limits.WAIT_SECONDS
) -> Response:
    """Make a new entity with the same past, up to a version, a time or a world's generation."""
    refuse_version(call, 'Give the version to fork as "at".')
    point: Json = {"at": body.at, "generation": body.generation}
    id = await _store(call, lambda id: call.client.store_fork(name, body.name, **point, id=id))
    return _accepted(call, id, "outcomes") or await outcome(call, id, timeout)


@_write("/batches", models.Summary)
async def submit(
    call: CallDependency, body: models.Batch, timeout: Timeout = limits.WAIT_SECONDS
) -> Response:
    """Store many commands under one id, all or none, and answer with what came of them."""
    refuse_version(call, 'Give each command its "expected_version".')
    count = len(body.commands)
    limits.check_size(count, limits.BATCH_COMMANDS, "The number of commands", "Send several.")
    commands = [
        Command(
            line.name,
            line.command,
            line.all_fields(),
            line.kind,
            expected_version=line.expected_version,
            metadata=line.metadata,
        )
        for line in body.commands
    ]
    await _check_work(call, commands)
    id = await _store(
        call, lambda id: call.client.store_batch(commands, id=id, metadata=body.metadata)
    )
    return _accepted(call, id, "batches") or await summary(call, id, timeout)


@router.get("/outcomes/{id:path}", response_model=models.State)
async def outcome(
    call: CallDependency, id: str, timeout: Timeout = limits.WAIT_SECONDS
) -> Response:
    """Wait for a stored command, and answer as its own request would have."""
    try:
        snapshot = await call.wait(lambda: call.client.outcome(id, timeout=timeout))
    except (Unreachable, TooMany) as error:
        error.id, error.stored = id, True if call.request.method == "POST" else error.stored or None
        raise
    return _with_warnings(call, state_response(snapshot.state))


@router.get("/batches/{id:path}", response_model=models.Summary)
async def summary(
    call: CallDependency, id: str, timeout: Timeout = limits.WAIT_SECONDS
) -> Response:
    """Wait for a stored batch, and answer with what came of it."""
    found = await call.wait(lambda: call.client.summary(id, timeout=timeout))
    if found is None:
        raise NotFound("No batch has that id. It is safe to send it.", id=id)
    return _with_warnings(call, JsonResponse(asdict(found)))


def state_response(state: Json) -> Response:
    return JsonResponse(state, headers={"ETag": f'"{state["version"]}"'})


async def _execute(call: Call, command: Command, timeout: float) -> Response:
    await _check_work(call, [command])
    if command.verb == "new" or command.fields.keys() & _COMPUTED_FIELDS:
        id = await _store(call, lambda id: call.client.store(command, id=id))
    elif _prefers_async(call):
        id = await call.wait(lambda: call.client.store(command, id=_key(call)))
    else:
        return await _send(call, command, timeout)
    return _accepted(call, id, "outcomes") or await outcome(call, id, timeout)


async def _send(call: Call, command: Command, timeout: float) -> Response:
    """Store a command and wait for it in one call, which saves a change of thread."""
    what = str(command.name), command.verb, dict(command.fields)
    options = {"expected_version": command.expected_version, "metadata": command.metadata}
    sent = await call.wait(
        lambda: call.client.send(*what, id=_key(call), timeout=timeout, **options)
    )
    return state_response(sent.state)


async def _store(call: Call, store: Callable[[str], Coroutine[Any, Any, str]]) -> str:
    """Store what may take long to make. If time runs out, the error has the id to ask about."""
    id = _key(call) or await call.client.new_id()
    try:
        with notices.collecting(call.warnings):
            return await call.compute(lambda: store(id))
    except LifectlError as error:
        if error.stored is None:
            error.id = id
        raise


def _accepted(call: Call, id: str, collection: str) -> Response | None:
    if not _prefers_async(call):
        return None
    location = f"/api/{collection}/{quote(id, safe='')}"
    return _with_warnings(call, JsonResponse({"id": id}, 202, {"Location": location}))


def _with_warnings(call: Call, response: Response) -> Response:
    response.headers.update(notices.as_headers(call.warnings))
    return response


def _prefers_async(call: Call) -> bool:
    return "respond-async" in call.request.headers.get("prefer", "")


def _key(call: Call) -> str | None:
    return call.request.headers.get("idempotency-key")


async def _check_work(call: Call, commands: list[Command]) -> None:
    """Refuse commands that would keep the workers for longer than one request may."""
    advice, updates, soups = "Send smaller ones, or use the command line.", 0, 0
    for command in commands:
        verb, fields = command.verb.lower(), command.fields
        if verb == "run" and "soups" in fields:
            soups += as_count(fields["soups"], "soups") or 0
        elif verb == "step" and "generations" in fields:
            generations = as_count(fields["generations"], "generations") or 0
            updates += generations * await _grid_cells(call, str(command.name), generations)
    limits.check_size(soups, limits.RUN_SOUPS, "The number of soups", advice)
    limits.check_size(updates, limits.STEP_CELL_UPDATES, "Cells times generations", advice)


async def _grid_cells(call: Call, name: str, generations: int) -> int:
    """Return a finite grid's cells. HashLife's work has no such bound, so the plane counts as 0."""
    if generations * limits.NEW_CELLS <= limits.STEP_CELL_UPDATES // limits.BATCH_COMMANDS:
        return 0  # Too short a step to be worth looking its world up.
    try:
        state = (await call.client.entity(name)).state
    except NotFound:
        return limits.NEW_CELLS  # The same batch may make it.
    is_grid = state["kind"] == "world" and state["topology"] != "plane"
    return int(state["width"] * state["height"]) if is_grid else 0
