"""Options that many commands share."""

from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from lifecore.quantities import parse_seconds
from lifectl.common.output import notice

if TYPE_CHECKING:
    from lifeservice import Client

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]
NoWaitFlag = Annotated[
    bool, typer.Option("--no-wait", help="Print the command's id as soon as it is stored.")
]
IdOption = Annotated[
    str | None, typer.Option("--id", metavar="KEY", help="A key that makes a repeat harmless.")
]
TimeoutOption = Annotated[
    str | None,
    typer.Option("--timeout", metavar="DURATION", help="Stop waiting after this long, such as 5s."),
]


class Place(NamedTuple):
    url: str | None
    scratch_url: str | None
    home: str | None


def connect(ctx: typer.Context) -> "Client":
    """Return a client for the chosen service. It connects at its first call."""
    from lifeservice import Client

    place: Place = ctx.obj
    return Client(place.url, scratch_url=place.scratch_url, home=place.home, notify=notice)


def timeout_seconds(text: str | None) -> float | None:
    return None if text is None else parse_seconds(text, "--timeout")
