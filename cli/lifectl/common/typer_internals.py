"""Every use of Typer's private API, so that a new release of it is checked in one place."""

from collections.abc import Sequence
from importlib import import_module

import typer
from typer._click import Command, Context
from typer._click.exceptions import ClickException, NoArgsIsHelpError, UsageError
from typer._coercion import PassThroughRuntimeParam
from typer.core import TyperArgument, TyperGroup, TyperOption

__all__ = ["ClickException", "Command", "Context", "NoArgsIsHelpError", "UsageError"]

HELP_OPTIONS = ["-h", "--help"]


def load_command(module: str, name: str | None = None) -> Command:
    """Import a module, and return the command `name` of its `app`, or else the whole group."""
    group = typer.main.get_group(import_module(module).app)
    command = group if name is None else group.commands[name]
    skip_coercion(command)
    return command


def invoke(root: Command, arguments: Sequence[str]) -> None:
    """Answer the shell's completion or run a command, leaving every error to the caller."""
    root._main_shell_completion({}, "lifectl")
    with root.make_context("lifectl", list(arguments)) as ctx:
        root.invoke(ctx)


def skip_coercion(command: Command) -> None:
    """Stop Typer checking flags and strings with pydantic, whose import doubles our start-up."""
    for param in command.get_params(Context(command, help_option_names=HELP_OPTIONS)):
        if isinstance(param, TyperArgument | TyperOption):
            info, annotation = (
                param.type_descriptor.parameter_info,
                param.type_descriptor.annotation,
            )
            if annotation in (str, bool, list[str]) and info.parser is None:
                # It checks with isinstance, and many values come as a list or as a tuple.
                plain = Sequence if annotation == list[str] else annotation
                param._runtime_param = PassThroughRuntimeParam(info, plain)
            if annotation is bool:
                param.metavar = " "  # Help would say that a flag takes a <bool>.
    # A group that loads its commands lazily has no dict of them, and loads each through here.
    if isinstance(command, TyperGroup) and isinstance(command.commands, dict):
        for child in command.commands.values():
            skip_coercion(child)
