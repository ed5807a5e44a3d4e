"""Options that many commands share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from lifecore.errors import BadInput
from lifecore.quantities import parse_seconds
from lifecore.text import quote
from lifectl.common.completion import complete_names
from lifectl.common.output import notice
from lifectl.common.progress import progress_bar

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
ExpectOption = Annotated[
    str | None,
    typer.Option(
        "--expect-version", metavar="N", help="Refuse it unless the entity is at version N."
    ),
]
MetaOption = Annotated[
    list[str] | None,
    typer.Option("--meta", metavar="KEY=VALUE", help="Metadata to store with it. Repeatable."),
]
Name = Annotated[
    str,
    typer.Argument(
        metavar="NAME", help="A pet, a world or another entity.", autocompletion=complete_names()
    ),
]
AtOption = Annotated[
    str | None,
    typer.Option(
        "--at",
        metavar="VERSION|TIME",
        help="As it was then: 12, 2026-03-01T09:30, 09:30 or 2h (ago).",
    ),
]
TypeOption = Annotated[
    list[str] | None,
    typer.Option("--type", metavar="TYPE", help="Only events of this type. Repeatable."),
]
SinceOption = Annotated[
    str | None,
    typer.Option("--since", metavar="TIME", help="Only events from then on, such as 2h (ago)."),
]
UntilOption = Annotated[
    str | None, typer.Option("--until", metavar="TIME", help="Only events up to then.")
]


class Place(NamedTuple):
    url: str | None
    scratch_url: str | None
    home: str | None


def connect(ctx: typer.Context) -> "Client":
    """Return a client for the chosen service. It connects at its first call."""
    from lifeservice import Client

    place: Place = ctx.obj
    bar = ctx.with_resource(progress_bar("records migrated"))
    return Client(
        place.url, scratch_url=place.scratch_url, home=place.home, notify=notice, on_migration=bar
    )


def pairs(words: Sequence[str] | None, what: str, form: str) -> dict[str, str]:
    """Return KEY=VALUE words as a dict."""
    found: dict[str, str] = {}
    for word in words or ():
        key, is_pair, value = word.partition("=")
        if not (key and is_pair):
            raise BadInput(f"{what} must be written {form}, not {quote(word)}.")
        if key in found:
            raise BadInput(f"{quote(key)} is given twice. Leave one out.")
        found[key] = value
    return found


def timeout_seconds(text: str | None) -> float | None:
    return None if text is None else parse_seconds(text, "--timeout")
