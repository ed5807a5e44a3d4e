"""The command tree. A command's module is imported only when it is run or described."""

from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from typing import Annotated

import typer
from typer._click import Command, Context
from typer._coercion import PassThroughRuntimeParam
from typer.core import TyperArgument, TyperGroup, TyperOption

from lifecore import __version__
from lifectl.common.failures import exit_status
from lifectl.common.options import Place

_MODULES = {
    "pet": "lifectl.pet.commands",
    "life": "lifectl.life.commands",
    **dict.fromkeys(("submit", "outcome"), "lifectl.commands.submit"),
    **dict.fromkeys(("tail", "log", "replay", "fork", "delete"), "lifectl.commands.history"),
    "demo": "lifectl.commands.demo",
    **dict.fromkeys(("up", "down", "worker", "status"), "lifectl.commands.service"),
    **dict.fromkeys(("backup", "restore"), "lifectl.commands.backup"),
}
_GROUPS = ("pet", "life")
_HELP_OPTIONS = ["-h", "--help"]
_PLACE_OPTIONS = ("--url", "--scratch-url", "--home")


def load_command(name: str) -> Command:
    group = typer.main.get_group(import_module(_MODULES[name]).app)
    command = group if name in _GROUPS else group.commands[name]
    command.name = name
    _skip_coercion(command)
    return command


def _skip_coercion(command: Command) -> None:
    """Typer checks even flags and strings with pydantic, whose import would double our start-up."""
    for param in command.get_params(Context(command, help_option_names=_HELP_OPTIONS)):
        if isinstance(param, TyperArgument | TyperOption):
            info, annotation = (
                param.type_descriptor.parameter_info,
                param.type_descriptor.annotation,
            )
            if annotation in (str, bool) and info.parser is None:
                param._runtime_param = PassThroughRuntimeParam(info, annotation)
            if annotation is bool:
                param.metavar = " "  # Help would say that a flag takes a <bool>.
    for child in command.commands.values() if isinstance(command, TyperGroup) else ():
        _skip_coercion(child)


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
    context_settings={"help_option_names": _HELP_OPTIONS},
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
    command = typer.main.get_command(app)
    _skip_coercion(command)

    def invoke() -> None:
        command._main_shell_completion({}, "lifectl")
        with command.make_context("lifectl", _place_first(arguments)) as ctx:
            command.invoke(ctx)

    return exit_status(invoke, as_json="--json" in arguments)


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
