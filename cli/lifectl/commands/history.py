"""Commands for any entity's history."""

import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from lifecore.errors import BadInput
from lifecore.quantities import parse_count
from lifecore.text import escape_controls
from lifectl.commands.rendering import brief, describe_event, render
from lifectl.common.options import (
    IdOption,
    JsonFlag,
    Name,
    NoWaitFlag,
    SinceOption,
    TimeoutOption,
    TypeOption,
    UntilOption,
    connect,
    timeout_seconds,
)
from lifectl.common.output import notice, print_json, say, show
from lifectl.common.phases import phase_bars
from lifectl.common.write_status import storing
from lifectl.common.writing import await_outcome, print_id
from lifeservice import NotFound

if TYPE_CHECKING:
    from lifectl.common.output import Json
    from lifeservice import Client, Snapshot

app = typer.Typer()

FromOption = Annotated[
    str | None, typer.Option("--from", metavar="VERSION", help="The first version to show.")
]


@app.command(epilog="Example: lifectl tail rex --from 1")
def tail(
    ctx: typer.Context,
    name: Name,
    first: FromOption = None,
    no_follow: Annotated[bool, typer.Option("--no-follow", help="Stop at the present.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show an entity, and again each time it changes."""
    start = _count(first, "--from")
    with suppress(KeyboardInterrupt):
        for snapshot in connect(ctx).tail(name, first=start, follow=not no_follow):
            show(snapshot, render, as_json)
            sys.stdout.flush()


@app.command(epilog="Example: lifectl log rex --commands")
def log(
    ctx: typer.Context,
    name: Name,
    commands: Annotated[
        bool, typer.Option("--commands", help="List commands and their outcomes, refusals too.")
    ] = False,
    type: TypeOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List the events of an entity."""
    client = connect(ctx)
    if commands and (type or since or until):
        raise BadInput("--type, --since and --until choose events. Leave them or --commands out.")
    records = (
        client.commands(name)
        if commands
        else client.events(name, type=type, since=since, until=until)
    )
    if not (as_json or commands) and (entity := client.entity(name)).forked_at:
        parent = entity.parent or "an entity, since deleted,"
        print(f"Forked from {parent} at version {entity.forked_at}.")
    for record in records:
        if as_json:
            print_json(record)
        else:
            line = (
                _command_line(record)
                if commands
                else f"{record['version']:>6}  {describe_event(record)}"
            )
            print(escape_controls(line.rstrip()))


@app.command(epilog="Examples:\n\nlifectl replay rex --speed 4\n\nlifectl replay --verify")
def replay(
    ctx: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The entity.")] = None,
    first: FromOption = None,
    to: Annotated[
        str | None, typer.Option("--to", metavar="VERSION", help="The last version to show.")
    ] = None,
    every: Annotated[
        str | None,
        typer.Option(metavar="N", help="Also show each Nth generation inside a world's steps."),
    ] = None,
    speed: Annotated[
        str | None, typer.Option(metavar="S", help="Show this many states a second.")
    ] = None,
    last: Annotated[bool, typer.Option("--last", help="Show only the final state.")] = False,
    verify: Annotated[
        bool,
        typer.Option("--verify", help="Recompute NAME, or everything, and compare with the store."),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Fold a history from its first event, using no cache, and show each state."""
    client = connect(ctx)
    if verify:
        if last or any(option is not None for option in (first, to, every, speed)):
            raise BadInput("--verify checks whole histories. Leave out the other replay options.")
        _verify(client, name, as_json)
        return
    if name is None:
        raise BadInput("Name the entity to replay, or check them all with --verify.")
    start, end = _count(first, "--from") or 1, _count(to, "--to")
    stride, pause = _count(every, "--every"), _pause(speed)
    if stride == 0:
        raise BadInput("--every must be 1 or more.")
    if end is not None and start > end > 0:
        raise BadInput("--from comes after --to. Swap them.")
    if last:
        start = end = client.show(name).state["version"] if end is None else end
    _play(client.replay(name, first=start, last=end, every=stride), pause, as_json)


@app.command(
    epilog="Examples:\n\nlifectl fork rex rex2 --at 10\n\nlifectl fork soup then --gen 500"
)
def fork(
    ctx: typer.Context,
    name: Name,
    new: Annotated[str, typer.Argument(metavar="NEW", help="The name of the copy.")],
    at: Annotated[
        str | None,
        typer.Option(metavar="VERSION|TIME", help="Copy the past up to this version or time."),
    ] = None,
    gen: Annotated[
        str | None, typer.Option(metavar="G", help="Copy a world's past up to this generation.")
    ] = None,
    as_json: JsonFlag = False,
    id: IdOption = None,
    no_wait: NoWaitFlag = False,
    timeout: TimeoutOption = None,
) -> None:
    """Make a new entity with the same past."""
    if at is not None and gen is not None:
        raise BadInput("Give --at or --gen, not both.")
    client, seconds = connect(ctx), timeout_seconds(timeout)
    generation = _count(gen, "--gen")
    with storing(id := client.new_id() if id is None else id):
        client.store_fork(name, new, at=at, generation=generation, id=id)
    if no_wait:
        print_id(id, as_json)
    else:
        show(await_outcome(client, id, seconds), render, as_json)


def _count(text: str | None, option: str) -> int | None:
    return None if text is None else parse_count(text, option)


def _pause(speed: str | None) -> float:
    if speed is None:
        return 0
    with suppress(ValueError):
        if float(speed) >= 0.001:
            return 1 / float(speed)
    raise BadInput("--speed must be a number of states a second, such as 4 or 0.5.")


def _play(snapshots: Iterable["Snapshot"], pause: float, as_json: bool) -> None:
    due = 0.0
    for snapshot in snapshots:
        if pause:
            sys.stdout.flush()
            time.sleep(max(due - time.monotonic(), 0))
            due = time.monotonic() + pause
        show(snapshot, render, as_json)


def _verify(client: "Client", name: str | None, as_json: bool) -> None:
    entities = list(client.entities()) if name is None else [client.entity(name)]
    all_match = True
    for entity in entities:
        try:
            with phase_bars() as on_progress:
                difference = client.verify(entity.name, on_progress=on_progress)
        except NotFound:
            continue  # Deleted while the others were checked.
        all_match &= difference is None
        if difference:
            notice(f"{entity.name} differs at version {difference.version}: {difference.detail}.")
        if as_json:
            checked = {"name": entity.name, "kind": entity.kind, "version": entity.version}
            found = asdict(difference) if difference else None
            print_json({**checked, "ok": difference is None, "difference": found})
        elif difference is None:
            matching = f"all {entity.version:,} events match"
            say(f"{entity.name}: {'its event matches' if entity.version == 1 else matching}.")
    if not entities:
        notice("There is nothing to verify yet.")
    if not all_match:
        raise typer.Exit(1)


def _command_line(command: "Json") -> str:
    origin = command["id"] + (f":{command['line']}" if command["line"] else "")
    detail = command["message"] or brief(command["data"])
    return f"{command['time']}  {origin}  {command['type']:<7} {command['outcome']:<8} {detail}"
