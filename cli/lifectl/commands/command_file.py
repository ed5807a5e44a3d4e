"""Parse a command file's lines into commands, with the real commands' own parsers."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from inspect import signature
from pathlib import Path
from typing import Any

from lifecore.command_lines import MAX_BAD_LINES, BadLine, numbered_lines, unknown_word, words
from lifecore.errors import BadInput
from lifecore.names import canonical_name
from lifecore.pet import ACTIONS
from lifecore.text import quote
from lifectl.common import typer_internals
from lifectl.common.files import read_input
from lifectl.common.writing import with_options
from lifeservice import Command

_VERBS = {
    "pet": ("new", *ACTIONS, "rebirth"),
    "life": ("new", "step", "set", "clear", "paste", "rule", "undo"),
    "search": ("new", "run"),
}
_GENERAL = ("new", "send")
_FIRST_WORDS = (*ACTIONS, *_VERBS, *_GENERAL, "exit")


class CommandFileParser:
    def __init__(self, folder: Path, pet: str | None) -> None:
        """Paths are relative to `folder`, and `pet` is from --pet."""
        self._folder = folder
        self._pet = None if pet is None else canonical_name(pet)
        self._pet_is_fixed = pet is not None
        self.may_lack_an_entity = False
        """Whether a bad line may have been meant to make a pet or a world."""

    def read(self, data: bytes, source: str) -> tuple[dict[int, Command], list[BadLine]]:
        """Return the commands by line number, and the lines that are none."""
        commands: dict[int, Command] = {}
        problems: list[BadLine] = []
        parse = lru_cache(maxsize=4096)(self._command)  # Long files repeat themselves.
        for number, text in numbered_lines(data, source):
            try:
                commands[number] = command = parse(text, self._pet)
            except BadInput as error:
                problems.append((number, error.message))
                self.may_lack_an_entity |= "new" in text.lower()
                if len(problems) == MAX_BAD_LINES:
                    break
                continue
            if command.verb == "new" and command.kind == "pet" and not self._pet_is_fixed:
                self._pet = command.name
        return commands, problems

    def _command(self, text: str, pet: str | None) -> Command:
        typed = words(text)
        if len(typed) > 1 and typed[0].lower() == "lifectl":
            del typed[0]
        first, *rest = typed or [text]
        group = first.lower()
        if group in ACTIONS:
            if rest:
                raise BadInput(
                    f'"{group}" must stand alone on its line. To name a pet: pet {group} NAME'
                )
            return Command(pet, group, kind="pet")
        if group in _GENERAL:
            return self._parsed("lifectl.commands.entities", group, rest, pet)
        if group not in _VERBS:
            raise unknown_word(first, _FIRST_WORDS)
        if not rest or (verb := rest[0].lower()) not in _VERBS[group]:
            raise unknown_word(
                " ".join([first, *rest[:1]]), [f"{group} {v}" for v in _VERBS[group]]
            )
        if group == "pet" and len(rest) == 2 and not rest[1].startswith("-"):
            return Command(canonical_name(rest[1]), verb, kind="pet")  # It needs no parser.
        return self._parsed(f"lifectl.{group}.commands", verb, rest[1:], pet)

    def _parsed(self, module: str, verb: str, arguments: Sequence[str], pet: str | None) -> Command:
        command = _parse(_parser(module, verb), arguments)
        name = pet if command.name is None else canonical_name(command.name)
        return replace(command, name=name, read_file=self._read_file)

    def _read_file(self, name: str, limit: int) -> bytes:
        if name == "-":
            raise BadInput("A line cannot read stdin. Name a file.")
        path = self._folder / os.path.expanduser(name)  # noqa: PTH111 (Path's raises for an unknown user)
        return read_input(str(path), limit)


def _parse(parser: typer_internals.Command, arguments: Sequence[str]) -> Command:
    try:
        params = parser.make_context(
            parser.name, list(arguments), help_option_names=[], token_normalize_func=str.lower
        ).params
    except typer_internals.UsageError as error:
        raise BadInput(error.format_message()) from None
    if params["id"] is not None:
        raise BadInput(f"A line cannot have the --id {quote(params['id'])}. Give it to submit.")
    callback: Any = parser.callback
    command: Command = callback.build(
        **{name: params[name] for name in signature(callback.build).parameters}
    )
    return with_options(command, params["expect_version"], params["meta"])


_parser = cache(typer_internals.load_command)
