"""If-Match: a request that writes either keeps to it or is refused."""

import re

from lifecore.errors import BadInput
from lifeservice import Conflict
from lifeservice.web.context import Call
from lifeservice.web.models import Json

IF_MATCH: Json = {
    "name": "If-Match",
    "in": "header",
    "description": 'The version that the entity must be at, in quotes: "7".',
    "schema": {"type": "string"},
}


def expected_version(call: Call) -> int | None:
    tag = call.request.headers.get("if-match", "*").strip()
    if tag == "*":
        return None
    if not re.fullmatch(r'"[0-9]{1,18}"|[0-9]{1,18}', tag):
        raise BadInput('If-Match must be one version in quotes, such as "7".')
    return int(tag.strip('"'))


async def check_version(call: Call, name: str) -> None:
    """Raise unless the entity is at the expected version. A command can still come just after."""
    if (expected := expected_version(call)) is None:
        return
    if (version := (await call.client.entity(name)).version) != expected:
        raise Conflict(
            f"{name} is at version {version}, not {expected}. Read it again, and decide anew."
        )


def refuse_version(call: Call, advice: str) -> None:
    """Raise if a version is expected of a request that cannot check one."""
    if expected_version(call) is not None:
        raise BadInput(f"If-Match does not apply to this request. {advice}")
