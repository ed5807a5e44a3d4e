"""Parse a command file's lines into batch items, with the real commands' own parsers."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from lifecore.command_lines import MAX_BAD_LINES, BadLine, numbered_lines, unknown_word, words
from lifecore.errors import BadInput
from lifecore.names import canonical_name
from lifecore.text import quote
from lifectl.common.typer_internals import Command, UsageError, load_command
from lifeservice.runtime.batches import BatchItem, Line
from lifeservice.simulations.pets import requests as pets

_VERBS = {"pet": ("new", *pets.COMMANDS), "life": ("new", "step")}
_FIRST_WORDS = (*pets.COMMANDS, *_VERBS, "exit")


class CommandFileParser:
    def __init__(self, folder: Path, id: str, pet: str | None) -> None:
        """Paths are relative to `folder`, seeds follow from `id`, and `pet` is from --pet."""
        self._folder, self._id = folder, id
        self._pet = None if pet is None else canonical_name(pet)
        self._pet_is_fixed = pet is not None
        self.may_lack_an_entity = False
        """Whether a bad line may have been meant to make a pet or a world."""

    def read(self, data: bytes, source: str) -> tuple[list[Line], list[BadLine]]:
        lines: list[Line] = []
        problems: list[BadLine] = []
        parse = lru_cache(maxsize=4096)(self._batch_item)  # Long files repeat themselves.
        for number, text in numbered_lines(data, source):
            try:
                item = parse(text, self._pet)
            except BadInput as error:
                problems.append((number, error.message))
                self.may_lack_an_entity |= "new" in text.lower()
                if len(problems) == MAX_BAD_LINES:
                    break
                continue
            lines.append((number, item))
            if item.stage and item.kind == pets.KIND and not self._pet_is_fixed:
                self._pet = item.name
        return lines, problems

    def _batch_item(self, text: str, pet: str | None) -> BatchItem:
        typed = words(text)
        if len(typed) > 1 and typed[0].lower() == "lifectl":
            del typed[0]
        first, *rest = typed or [text]
        group = first.lower()
        if group in pets.COMMANDS:
            if rest:
                raise BadInput(
                    f'"{group}" must stand alone on its line. To name a pet: pet {group} NAME'
                )
            return _action(group, pet)
        if group not in _VERBS:
            raise unknown_word(first, _FIRST_WORDS)
        if not rest or (verb := rest[0].lower()) not in _VERBS[group]:
            raise unknown_word(
                " ".join([first, *rest[:1]]), [f"{group} {v}" for v in _VERBS[group]]
            )
        if verb in pets.COMMANDS and len(rest) == 2 and not rest[1].startswith("-"):
            return _action(verb, rest[1])  # The commonest line needs no parser.
        params = _parse(group, verb, rest[1:])
        if verb in pets.COMMANDS:
            return _action(verb, params["name"] or pet)
        if group == "pet":
            from lifectl.pet.batch_items import create_item

            return create_item(params, self._folder)
        from lifectl.life.batch_items import batch_item

        return batch_item(verb, params, self._folder, f"{self._id}\t{params['name']}")


def _action(action: str, name: str | None) -> BatchItem:
    return BatchItem(
        None if name is None else canonical_name(name), pets.KIND, pets.COMMANDS[action]
    )


def _parse(group: str, verb: str, arguments: Sequence[str]) -> Mapping[str, Any]:
    try:
        context = _parser(group, verb).make_context(
            verb, list(arguments), help_option_names=[], token_normalize_func=str.lower
        )
    except UsageError as error:
        raise BadInput(error.format_message()) from None
    params = context.params
    if params["id"] is not None:
        raise BadInput(f"A line cannot have the --id {quote(params['id'])}. Give it to submit.")
    if "-" in (params.get("pattern"), params.get("rules")):
        raise BadInput("A line cannot read stdin. Name a file.")
    return params


@cache
def _parser(group: str, verb: str) -> Command:
    return load_command(f"lifectl.{group}.commands", verb)
