"""The command that serves the HTTP API and the page."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from lifectl.common.options import JsonFlag, Place
from lifectl.common.output import notice, print_json, say
from lifectl.common.signals import Terminated

if TYPE_CHECKING:
    from lifeservice.web.server import Address

app = typer.Typer()


@app.command(epilog="Examples:\n\nlifectl serve --open\n\nlifectl serve --port 0 --json")
def serve(
    ctx: typer.Context,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The address to listen on.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The port; 0 takes a free one.")
    ] = 8323,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A host name that it is reached by. Repeatable."),
    ] = None,
    open_page: Annotated[bool, typer.Option("--open", help="Open the page in a browser.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Serve the page and the HTTP API, until Ctrl-C or SIGTERM. LIFECTL_TOKEN fixes the token."""
    import asyncio
    import webbrowser
    from threading import Thread

    from lifeservice import AsyncClient
    from lifeservice.web import notices, server

    def announce(address: "Address") -> None:
        if not address.is_loopback:
            notice(
                "Other machines can reach this server, and HTTP shows the token to the network. "
                "Put a proxy with TLS in front of it."
            )
        if as_json:
            print_json({"url": address.url, "token": address.token, "link": address.link})
        else:
            say(f"Open this link, which signs the browser in:\n\n  {address.link}\n")
            say("Programs send the token as Authorization: Bearer TOKEN. Ctrl-C stops the server.")
        sys.stdout.flush()
        if open_page:  # Some browsers return only when they are closed.
            Thread(target=webbrowser.open, args=[address.link], daemon=True).start()

    place: Place = ctx.obj
    notify = notices.to_requester(otherwise=notice)
    client = AsyncClient(place.url, scratch_url=place.scratch_url, home=place.home, notify=notify)
    with suppress(KeyboardInterrupt, Terminated):
        asyncio.run(server.serve(client, host, port, allow_host or (), announce))
