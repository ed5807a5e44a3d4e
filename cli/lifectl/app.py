"""The command tree. A command's module is imported only when it is run or described."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Annotated

import typer
from typer.core import TyperGroup

from lifecore import __version__
from lifectl.common import typer_internals
from lifectl.common.failures import run_command
from lifectl.common.options import Place
from lifectl.common.typer_internals import HELP_OPTIONS, Command, Context, skip_coercion

_MODULES = {
    "pet": "lifectl.pet.commands",
    "life": "lifectl.life.commands",
    "search": "lifectl.search.commands",
    **dict.fromkeys(
        ("kinds", "new", "send", "show", "list", "rename", "delete"), "lifectl.commands.entities"
    ),
    **dict.fromkeys(("submit", "outcome"), "lifectl.commands.submit"),
    **dict.fromkeys(("tail", "log", "replay", "fork"), "lifectl.commands.history"),
    "events": "lifectl.commands.feed",
    "projection": "lifectl.commands.projections",
    "demo": "lifectl.commands.demo",
    "serve": "lifectl.commands.serve",
    **dict.fromkeys(("up", "down", "worker", "status", "metrics"), "lifectl.commands.service"),
    **dict.fromkeys(("backup", "restore"), "lifectl.commands.backup"),
}
_GROUPS = ("pet", "life", "search", "projection")
_PLACE_OPTIONS = ("--url", "--scratch-url", "--home")


def load_command(name: str) -> Command:
    command = typer_internals.load_command(_MODULES[name], None if name in _GROUPS else name)
    command.name = name
    return command


class _LazyGroup(TyperGroup):
    def list_commands(self, ctx: Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: Context, cmd_name: str) -> Command | None:
        if cmd_name in _MODULES:
            return load_command(cmd_name)
        if not ctx.resilient_parsing and (near := get_close_matches(cmd_name, _MODULES, n=1)):
            ctx.fail(f"No such command {cmd_name!r}. Did you mean {near[0]!r}?")
        return None


app = typer.Typer(
    cls=_LazyGroup,
    no_args_is_help=True,
    context_settings={"help_option_names": HELP_OPTIONS},
    epilog="Examples:\n\nlifectl demo\n\nlifectl pet feed\n\nlifectl life run acorn -n 1e6",
)


@app.callback(invoke_without_command=True)
def root(
    ctx: typer.Context,
    url: Annotated[
        str | None,
        typer.Option(help="The Redis server for the log. Put one with a password in LIFECTL_URL."),
    ] = None,
    scratch_url: Annotated[
        str | None,
        typer.Option(help="The Redis server for queues and slices (LIFECTL_SCRATCH_URL)."),
    ] = None,
    home: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="Where the private service lives (LIFECTL_HOME)."),
    ] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Pets and Game of Life worlds, kept in an event log.

    --url, --scratch-url and --home go before or after any command.
    """
    if version:
        typer.echo(f"lifectl {__version__}")
        raise typer.Exit
    if ctx.invoked_subcommand is None:
        ctx.fail("Missing command.")
    ctx.obj = Place(url, scratch_url, home)


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    command = typer.main.get_command(app)
    skip_coercion(command)
    return run_command(command, _place_first(arguments))


def _place_first(arguments: Sequence[str]) -> list[str]:
    """Move the options that every command takes to where the root reads them."""
    place, rest, remaining = [], [], list(arguments)
    while remaining and remaining[0] != "--":
        word = remaining.pop(0)
        if word in _PLACE_OPTIONS:
            if not remaining:
                return [word]  # The root will say that its value is missing.
            place += [word, remaining.pop(0)]
        elif word.partition("=")[0] in _PLACE_OPTIONS:
            place.append(word)
        else:
            rest.append(word)
    return place + rest + remaining
