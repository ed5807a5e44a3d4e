"""Public commands: from a verb and its fields to the JSON that the log stores."""

import json
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from inspect import signature
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from lifecore.errors import BadInput
from lifecore.text import quote
from lifeservice.store.log import Log
from lifeservice.store.records import Request
from lifeservice.store.staging import Staging
from lifeservice.store.stores import Notify, Stores

if TYPE_CHECKING:
    from lifecore.decider import Frozen

MAX_METADATA_BYTES = 4096
MAX_COMMAND_BYTES = 1 << 20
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
    _: KW_ONLY
    expected_version: int | None = None
    metadata: Mapping[str, Any] | None = None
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
    only_new: bool = False
    """Its decider would not refuse it for an entity that exists, so the log must."""


Encoder = Callable[..., Encoded | Request]
"""Takes a `Context` and the fields. Outside a batch it may return a whole request of its own."""


PublicCommand = type["Frozen"] | Encoder
"""A model, whose types parse the fields, or a function that does."""


def field_names(public: PublicCommand) -> list[str]:
    if isinstance(public, type):
        return [
            name for name in cast("type[Frozen]", public).model_fields if name not in ("type", "v")
        ]
    return list(signature(public).parameters)[1:]


def encode(
    commands: Mapping[str, PublicCommand], kind: str, command: Command, context: Context
) -> Encoded | Request:
    """Encode a command with the public commands of its kind, or raise `BadInput`."""
    verb = str(command.verb)
    # Only the exact verb creates, so "NEW" must not reach an entity that exists.
    others = {name: each for name, each in commands.items() if name != NEW}
    if (public := commands.get(verb) or others.get(verb.lower())) is None:
        choices = f"Choose from: {', '.join(others)}." if others else "It has none."
        raise BadInput(f"{quote(verb)} is not a command for a {kind}. {choices}")
    fields = {str(name).replace("-", "_"): value for name, value in command.fields.items()}
    for name in fields:
        if name not in (known := field_names(public)):
            choices = f"Choose from: {', '.join(known)}." if known else "It takes none."
            raise BadInput(f"{quote(name)} is not a field of {verb} for a {kind}. {choices}")
    if not isinstance(public, type):
        return public(context, **fields)
    from lifecore.fields import parse_fields  # pydantic is loaded already, but only for a model.

    text = parse_fields(cast("type[Frozen]", public), fields).model_dump_json()
    if len(text.encode()) > MAX_COMMAND_BYTES:
        raise BadInput(f"The command is too large: the limit is {MAX_COMMAND_BYTES >> 20} MiB.")
    return Encoded(text, stage=Staging, only_new=True) if command.verb == NEW else Encoded(text)


def encode_metadata(metadata: Mapping[str, Any] | None) -> str:
    """Return metadata as JSON, or "" if there is none."""
    if metadata is None:
        return ""
    try:
        if not all(isinstance(key, str) and key for key in metadata.keys()):  # noqa: SIM118
            raise TypeError
        text = json.dumps(
            dict(metadata), ensure_ascii=False, allow_nan=False, separators=(",", ":")
        )
        size = len(text.encode())
    except (TypeError, ValueError, AttributeError, RecursionError):
        raise BadInput("Metadata must be a dict from text to JSON values.") from None
    if size > MAX_METADATA_BYTES:
        raise BadInput(
            f"The metadata is {size:,} bytes as JSON, and the limit is {MAX_METADATA_BYTES:,}. "
            "Keep large things elsewhere, and name them in it."
        )
    return text if metadata else ""
