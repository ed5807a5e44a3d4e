"""Shell completion of entities' names."""

from collections.abc import Callable

import typer

from lifecore.errors import LifectlError


def complete_names(kind: str | None = None) -> Callable[[typer.Context, str], list[str]]:
    """Return a function for `autocompletion` that offers the names of one kind, or of all."""

    def complete(ctx: typer.Context, incomplete: str) -> list[str]:
        from lifeservice import Client

        place = ctx.find_root().params
        try:
            with Client(place["url"], home=place["home"], notify=lambda _: None) as client:
                # A Tab may wake the private service, but must not set one up.
                is_in_use = client.settings.url or client.settings.home.is_dir()
                return client.names(kind, incomplete) if is_in_use else []
        except LifectlError:
            return []

    return complete
