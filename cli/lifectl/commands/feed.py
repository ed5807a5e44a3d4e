"""The command that reads the feed of every event."""

import sys
from contextlib import closing, suppress
from typing import Annotated

import typer

from lifecore.quantities import as_count
from lifecore.text import escape_controls
from lifectl.commands.rendering import describe_event
from lifectl.common.options import JsonFlag, SinceOption, TypeOption, UntilOption, connect
from lifectl.common.output import print_json

app = typer.Typer()


@app.command(
    epilog="Examples:\n\nlifectl events --type Died\n\nlifectl events --follow --subscription mine"
)
def events(
    ctx: typer.Context,
    after: Annotated[
        str | None, typer.Option(metavar="POSITION", help="Start after this position.")
    ] = None,
    kind: Annotated[
        list[str] | None,
        typer.Option("--kind", metavar="KIND", help="Only this kind's. Repeatable."),
    ] = None,
    type: TypeOption = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Only this entity's.")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Wait for new events.")] = False,
    subscription: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Start where this name left off, and save its place."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List every entity's events, in the order they were committed."""
    client, start = connect(ctx), as_count(after, "--after")
    if subscription is None:
        records = client.all_events(
            start or 0, kind=kind, type=type, name=name, since=since, until=until, follow=follow
        )
    else:
        records = client.subscribe(
            subscription,
            after=start,
            kind=kind,
            type=type,
            entity=name,
            since=since,
            until=until,
            follow=follow,
        )
    with suppress(*[KeyboardInterrupt] * follow), closing(records):
        for record in records:
            if as_json:
                print_json(record)
            else:
                entity = record["name"] or record["uid"]
                entity += f":{record['version']}" if record["version"] else ""
                print(escape_controls(f"{record['position']:>8}  {describe_event(record, entity)}"))
            if follow or subscription:  # A subscription moves on when the next record is asked for.
                sys.stdout.flush()
