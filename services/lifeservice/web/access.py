"""Who may make a request: the checks of its host, origin, token and size, ahead of every route."""

import os
import re
import secrets
from dataclasses import dataclass
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lifecore.errors import BadInput, LifectlError
from lifecore.text import quote
from lifeservice.settings import untrusted
from lifeservice.web import limits
from lifeservice.web.errors import Forbidden, Unauthorized, error_response

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_SAFETY_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]


@dataclass(frozen=True)
class Access:
    """The token, and the hosts that a request may be addressed to."""

    token: str
    names: frozenset[str] = frozenset()
    """Host names besides localhost."""
    is_loopback: bool = True

    def check(self, headers: Headers, needs_token: bool) -> None:
        host = headers.get("host", "").lower()
        if not self._is_our_host(re.sub(r":\d*$", "", host).strip("[]")):
            raise Forbidden(
                f"This server does not answer as {quote(host)}. "
                "To let it, start it with --allow-host and that name."
            )
        for origin in headers.getlist("origin"):
            if origin.lower() not in (f"http://{host}", f"https://{host}"):
                raise Forbidden(f"Requests from {quote(origin)} are refused: it is another site.")
        if needs_token and not self._has_token(headers.get("authorization", "")):
            raise Unauthorized(
                "Send the token that `lifectl serve` printed, as Authorization: Bearer TOKEN"
            )

    def _is_our_host(self, name: str) -> bool:
        if name == "localhost" or name in self.names:
            return True
        try:  # Another site can point a name of its own at us, but not an address.
            return ip_address(name).is_loopback or not self.is_loopback
        except ValueError:
            return False

    def _has_token(self, authorization: str) -> bool:
        scheme, _, token = authorization.partition(" ")
        is_ours = secrets.compare_digest(token.strip().encode(), self.token.encode())
        return is_ours and scheme.lower() == "bearer"


def choose_token() -> str:
    """Return LIFECTL_TOKEN, or else a random token."""
    token = os.environ.get("LIFECTL_TOKEN") or secrets.token_urlsafe(24)
    if not re.fullmatch("[!-~]+", token):
        raise BadInput("LIFECTL_TOKEN must be printable ASCII with no spaces. Choose another.")
    return token


class AccessMiddleware:
    """Refuses what `Access` does and large bodies, and gives every response the safety headers."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path, headers = scope["path"], Headers(scope=scope)
        is_public = path in ("/", "/healthz") or path.startswith("/static/")
        caching = (b"cache-control", b"no-cache" if is_public else b"no-store")

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SAFETY_HEADERS, caching]
            await send(message)

        try:
            self._access.check(headers, needs_token=not is_public)
            _check_body(int(headers.get("content-length", 0)))
            if "transfer-encoding" in headers and not is_public:
                receive = await _read_ahead(receive)
        except LifectlError as error:
            return await error_response(error)(scope, receive, send_safely)
        with untrusted(**limits.CAPS):
            return await self._app(scope, receive, send_safely)


async def _read_ahead(receive: Receive) -> Receive:
    """Read a body of no stated length, up to the limit, and return a `receive` that repeats it."""
    body, message = bytearray(), await receive()
    while True:
        body += message.get("body", b"")
        _check_body(len(body))
        if not message.get("more_body"):
            break
        message = await receive()
    unread = [{**message, "body": bytes(body)}]

    async def repeat() -> Message:
        return unread.pop() if unread else await receive()

    return repeat


def _check_body(size: int) -> None:
    limits.check_size(size, limits.BODY_BYTES, "The body's size in bytes", "Use the command line.")
