"""Listening on a port, and serving until a signal comes."""

import asyncio
import socket
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import quote as percent_encode

import uvicorn

from lifecore.errors import BadInput
from lifecore.text import quote
from lifeservice import AsyncClient
from lifeservice.web.access import Access, choose_token
from lifeservice.web.app import create_app
from lifeservice.web.context import Shared

_GRACE_SECONDS = 0.5  # Then streams end, and requests that wait are answered 503.
_DRAIN_SECONDS = 3


@dataclass(frozen=True)
class Address:
    url: str
    token: str
    is_loopback: bool

    @property
    def link(self) -> str:
        """The page's address with the token in its fragment, which a browser sends to no one."""
        return f"{self.url}/#token={percent_encode(self.token, safe='')}"


class _Server(uvicorn.Server):
    def __init__(self, shared: Shared, access: Access, on_ready: Callable[[], None]) -> None:
        config = uvicorn.Config(
            create_app(shared, access),
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
        )
        super().__init__(config)
        self._shared, self._on_ready = shared, on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(_GRACE_SECONDS, self._shared.stopped.set_result, None)
        await super().shutdown(sockets)


async def serve(
    client: AsyncClient,
    host: str,
    port: int,
    host_names: Iterable[str],
    on_ready: Callable[[Address], None],
) -> None:
    """Serve the API and the page. A signal that ends this is raised again once requests drain."""
    token = choose_token()
    with _listen(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        is_loopback = ip_address(bound).is_loopback
        if ip_address(bound).is_unspecified:
            host = "::1" if ":" in bound else "127.0.0.1"
        url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        access = Access(token, frozenset(name.lower() for name in (host, *host_names)), is_loopback)
        async with client:
            await client.position()  # A store that cannot be reached is reported now.
            address = Address(url, token, is_loopback)
            await _Server(Shared(client), access, lambda: on_ready(address)).serve([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise BadInput(
            f"Cannot listen on {quote(host)}, port {port}: {cause}. "
            "Choose another --host or --port; --port 0 takes a free one."
        ) from None
    # Connections inherit this. Without it, a response's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
