"""Public commands: from a verb and its fields to the JSON that the log stores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from inspect import signature
from typing import Any, NamedTuple

from lifecore.errors import BadInput
from lifecore.text import quote
from lifeservice.store.log import Log
from lifeservice.store.records import Request
from lifeservice.store.staging import Staging
from lifeservice.store.stores import Notify, Stores

NEW = "new"
"""The verb that creates an entity."""

ReadFile = Callable[[str, int], bytes]


@dataclass(frozen=True)
class Command:
    """A command as a value, for `Client.store` and `Client.submit`.

    A `name` of None is the default pet. `kind` is needed for "new", and else it is looked up.
    """

    name: str | None
    verb: str
    fields: Mapping[str, Any] = field(default_factory=dict)
    kind: str | None = None
    read_file: ReadFile | None = None
    """Reads a file that a field names, up to a limit in bytes. Without it, text is never a path."""


class Context(NamedTuple):
    """What an encoder may need besides the command's fields."""

    name: str
    id: str
    """The same for a repeat, and so is whatever an encoder derives from it."""
    in_batch: bool
    connect: Callable[[], Stores]
    notify: Notify
    read_file: ReadFile | None


class Encoded(NamedTuple):
    """A command as the log stores it."""

    text: str
    alone: bool = False
    """It may make its entity busy, so it cannot share a request."""
    stage: Callable[[Log], Staging] | None = None
    """For a command that creates its entity: stores ahead what it needs."""


Encoder = Callable[..., Encoded | Request]
"""Takes a `Context` and the fields. Outside a batch it may return a whole request of its own."""


def field_names(encoder: Encoder) -> list[str]:
    return list(signature(encoder).parameters)[1:]


def encode(
    commands: Mapping[str, Encoder], kind: str, command: Command, context: Context
) -> Encoded | Request:
    """Encode a command with the public commands of its kind, or raise `BadInput`."""
    if command.verb not in commands:
        raise BadInput(
            f"{quote(str(command.verb))} is not a command for a {kind}. "
            f"Choose from: {', '.join(verb for verb in commands if verb != NEW)}."
        )
    encoder = commands[command.verb]
    for name in command.fields:
        if name not in (known := field_names(encoder)):
            choices = f"Choose from: {', '.join(known)}." if known else "It takes none."
            raise BadInput(f"{quote(str(name))} is not a field of {command.verb}. {choices}")
    return encoder(context, **command.fields)
