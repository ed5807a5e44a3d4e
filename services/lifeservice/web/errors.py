"""Errors as HTTP responses. The body is the command line's error object."""

import json
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.routing import compile_path

from lifecore.errors import BadInput, LifectlError
from lifecore.life.limits import OverLimit
from lifecore.text import quote, redact
from lifeservice import NotFound


class Unauthorized(LifectlError):
    """The request lacks the token."""

    code = "unauthorized"


class Forbidden(LifectlError):
    """The request came from another site, or was addressed to another host."""

    code = "forbidden"


class TooLarge(LifectlError):
    """The request is past a limit on its size or on the work that it starts."""

    code = "too_large"


class TooMany(LifectlError):
    """The server has as many requests of this sort as it takes."""

    code = "too_many"


STATUSES = {
    "bad_input": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "refused": 409,
    "conflict": 412,
    "too_large": 413,
    "too_many": 429,
    "unreachable": 503,
    "timeout": 503,
}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}

_REWORDINGS = {
    "For a file, pass its Path.": "To use a file, send its contents: no path is read.",
    "a dict, the Path of a TOML file, or its bytes": 'an object, or TOML as {"$base64": TEXT}',
    "--box must be": "box must be",
}
"""Advice that suits Python or the command line, and what is true over HTTP."""


class JsonResponse(JSONResponse):
    """JSON as the command line prints it. It is ASCII, so even a lone surrogate can be echoed."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


def error_response(error: LifectlError, status: int | None = None) -> Response:
    status = status or STATUSES.get(error.code, 500)
    message = redact(error.message)
    for theirs, ours in _REWORDINGS.items():
        message = message.replace(theirs, ours)
    facts = {"code": error.code, "message": message, "id": error.id, "stored": error.stored}
    return JsonResponse({"error": facts}, status, _HEADERS.get(status))


async def handle_error(request: Request, error: Exception) -> Response:
    """Answer a request whose handling raised."""
    match error:
        case OverLimit():
            cause = error.message.partition(" To allow more")[0]
            return error_response(TooLarge(f"{cause} The command line may allow more."))
        case LifectlError():
            return error_response(error)
        case RequestValidationError():
            return error_response(BadInput(_first_problem(error)), 422)
        case HTTPException(status_code=status):
            advice = f"{request.method} {quote(request.url.path)}: {error.detail}."
            kind = NotFound if status == 404 else BadInput
            response = error_response(kind(f"{advice} For the routes, see /openapi.json"), status)
            if status == 405:
                response.headers["Allow"] = _allowed_methods(request)
            return response
    message = f"This is a fault in lifectl: {type(error).__name__}. The server's output says where."
    return error_response(LifectlError(message, stored=None))


def _allowed_methods(request: Request) -> str:
    """Starlette would name only the methods of the first route that has the path."""
    for template, operations in request.app.openapi()["paths"].items():
        if compile_path(template)[0].match(request.url.path):
            return ", ".join(operations).upper()
    return "GET"


def _first_problem(error: RequestValidationError) -> str:
    problem = error.errors()[0]
    part, *path = map(str, problem["loc"])
    name = quote(".".join(path))
    if part == "body" and not path:
        return "The body must be a JSON object, sent with Content-Type: application/json."
    match problem["type"]:
        case "json_invalid":
            return f"The body is not valid JSON at offset {path[0]}: {problem['ctx']['error']}."
        case "missing":
            return f"{name} is missing from the {part}. Add it."
        case "extra_forbidden":
            return f"{name} does not belong in the {part}. For what does, see /openapi.json"
    return f"{name} in the {part} is wrong: {problem['msg']}."
