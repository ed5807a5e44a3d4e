"""Commands for an entity of any simulation."""

import sys
from typing import Annotated

import typer

from lifecore.errors import BadInput
from lifecore.text import counted, escape_controls, quote
from lifectl.commands.rendering import brief, render
from lifectl.common import output
from lifectl.common.options import AtOption, JsonFlag, Name, connect, pairs
from lifectl.common.output import notice, print_json, say, table
from lifectl.common.write_status import storing
from lifectl.common.writing import sends_command
from lifeservice import Command

app = typer.Typer()

Fields = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FIELD=VALUE]...", help="See `lifectl kinds`.", show_default=False),
]


@app.command(epilog="Example: lifectl kinds")
def kinds(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """List the installed simulations, with their commands and fields."""
    for kind in connect(ctx).kinds():
        if as_json:
            print_json(kind)
            continue
        say(escape_controls(f"{kind['kind']} (from {kind['package']})"))
        rows = [
            (
                " ",
                " ".join([each["name"], *(f"{field}=" for field in each["fields"])]),
                each["help"],
            )
            for each in kind["commands"]
        ]
        say(escape_controls(f"   {kind['error']}") if kind["error"] else table(rows))


@app.command(
    epilog="Examples:\n\nlifectl new pet rex preset=easy\n\nlifectl new world w size=64x64"
)
@sends_command(render)
def new(
    kind: Annotated[str, typer.Argument(metavar="KIND", help="See `lifectl kinds`.")],
    name: Annotated[str, typer.Argument(metavar="NAME", help="What to call it.")],
    fields: Fields = None,
) -> Command:
    """Create an entity of any simulation."""
    return Command(name, "new", pairs(fields, "A field", "FIELD=VALUE"), kind)


@app.command(epilog="Examples:\n\nlifectl send rex feed\n\nlifectl send w step generations=100")
@sends_command(render)
def send(
    name: Name,
    verb: Annotated[str, typer.Argument(metavar="COMMAND", help="See `lifectl kinds`.")],
    fields: Fields = None,
) -> Command:
    """Send an entity one of its simulation's commands."""
    if verb.lower() == "new":
        raise BadInput(f"To create an entity, run: lifectl new KIND {quote(name)}")
    return Command(name, verb, pairs(fields, "A field", "FIELD=VALUE"))


@app.command(epilog="Examples:\n\nlifectl show rex\n\nlifectl show rex --at 2h")
def show(ctx: typer.Context, name: Name, at: AtOption = None, as_json: JsonFlag = False) -> None:
    """Show an entity's state, now or in the past."""
    output.show(connect(ctx).show(name, at=at), render, as_json)


@app.command("list", epilog="Example: lifectl list --kind pet")
def list_entities(
    ctx: typer.Context,
    kind: Annotated[
        str | None, typer.Option("--kind", metavar="KIND", help="Only those of this kind.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the entities, and the parent of each fork."""
    rows = [("NAME", "KIND", "VERSION", "FORKED FROM", "STATE")]
    for entity in connect(ctx).entities(kind, up_to_date=True):
        if as_json:
            print_json(
                {
                    **entity.state,
                    "uid": entity.uid,
                    "parent": entity.parent,
                    "forked_at": entity.forked_at,
                }
            )
            continue
        origin = f"{entity.parent or '(deleted)'} at {entity.forked_at}" if entity.forked_at else ""
        state = dict(list(entity.state.items())[3:])
        rows.append((entity.name, entity.kind, str(entity.version), origin, brief(state, 48)))
    if rows[1:]:
        say(table(rows))
    elif not as_json:
        notice("There are none yet. To make one, run: lifectl new KIND NAME")


@app.command(epilog="Example: lifectl rename rex max")
def rename(
    ctx: typer.Context,
    name: Name,
    new: Annotated[str, typer.Argument(metavar="NEW", help="Its new name.")],
    as_json: JsonFlag = False,
) -> None:
    """Give an entity another name. It keeps its history."""
    with storing(None, "It was renamed."):
        entity = connect(ctx).rename(name, new)
    if as_json:
        print_json(entity.state)
    else:
        say(escape_controls(f"{name} is now {entity.name}."))


@app.command(epilog="Example: lifectl delete rex --yes")
def delete(
    ctx: typer.Context,
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Remove an entity and its whole history."""
    client = connect(ctx)
    entity = client.entity(name)
    if not yes:
        if not sys.stdin.isatty():
            raise BadInput(f"This would remove {entity.name} for good. To confirm, add --yes.")
        history = counted(entity.version, "event")
        question = f"Remove the {entity.kind} {entity.name} and its {history} for good?"
        if not typer.confirm(question, err=True):
            notice(f"{entity.name} was kept.")
            raise typer.Exit(1)
    with storing(None, f"{entity.name} was deleted."):
        client.delete(name)
    if as_json:
        print_json({"name": entity.name, "deleted": True})
    else:
        say(f"Deleted {entity.name}.")
