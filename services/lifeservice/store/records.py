"""What goes into the log and comes back out. Commands, events and states are opaque JSON here."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple
from uuid import UUID
from zlib import crc32

from lifecore.errors import BadInput
from lifecore.text import quote
from lifeservice.store.keys import Lane

Json = dict[str, Any]
Id = str | int | UUID

MAX_ID_LENGTH = 200


to_json = json.JSONEncoder(separators=(",", ":")).encode


def fresh_id() -> str:
    return os.urandom(12).hex()


def command_id(key: Id | None) -> str:
    """Return the user's key, checked, or else a new id.

    It is made before the first try: a reply can be lost after the write, and the resend must match.
    """
    if key is None:
        return fresh_id()
    key = str(key) if isinstance(key, UUID | int) else key
    if not (isinstance(key, str) and 0 < len(key) <= MAX_ID_LENGTH and key.isprintable()):
        advice = f"Use 1 to {MAX_ID_LENGTH} plain characters."
        raise BadInput(f"{quote(str(key))} cannot be an id. {advice}")
    return key


def fingerprint(*contents: str) -> str:
    return hashlib.blake2b("\0".join(contents).encode(), digest_size=8).hexdigest()


@dataclass(frozen=True)
class Request:
    """Commands for one entity, stored and answered as one. With none, it is a tick.

    A command that makes its entity busy must travel alone.
    """

    id: str
    name: str
    kind: str
    commands: Sequence[str]
    lane: Lane = "main"
    new_uid: str | None = None
    """If the name is free, give it to this entity, with whatever was staged for it."""
    staged: str = ""
    """The sizes of what was staged, from `Staging.sizes`, for the server to check."""
    only_new: bool = False
    """Store nothing if the name is taken."""
    intent: str | None = None
    """What a repeat of this id must match, where that is not the commands themselves."""
    lines: Sequence[int] = ()
    """The commands' places in a command file."""
    expected_version: int | None = None
    metadata: str = ""
    """A JSON object, if there is any. A repeat of the id need not match it."""

    @property
    def fingerprint(self) -> str:
        """What a repeat of this id must match."""
        contents = self.commands if self.intent is None else [self.intent]
        expected = [] if self.expected_version is None else [str(self.expected_version)]
        return fingerprint(self.name, *contents, *expected)


class StoredRequest(NamedTuple):
    number: int
    id: str
    time: int
    commands: list[bytes]
    lines: list[int]
    expected_version: int | None
    metadata: Json

    @staticmethod
    def decode(entry_id: bytes, fields: Sequence[bytes]) -> "StoredRequest":
        id, time, commands, lines, *more = fields[1::2]
        expected, metadata = more or (b"", b"")  # Format 1 has neither.
        return StoredRequest(
            number=int(entry_id.partition(b"-")[0]),
            id=id.decode(),
            time=int(time),
            commands=commands.splitlines(),
            lines=json.loads(lines),
            expected_version=int(expected) if expected else None,
            metadata=json.loads(metadata) if metadata else {},
        )


class Rejection(NamedTuple):
    """Why the command at `position` in its request had no effect."""

    position: int
    status: Literal["refused", "conflict", "failed"]
    message: str


class Outcome(NamedTuple):
    """A request's answer: the entity's version right after it, and how many events it caused."""

    version: int
    events: int = 0
    rejections: Sequence[Rejection] = ()
    view: Json | None = None
    """Only format 1 stored it. It lacks newer fields, so it is read only to be verified."""

    def encode(self) -> str:
        return to_json([self.version, self.events, *self.rejections])

    @staticmethod
    def decode(raw: bytes) -> "Outcome":
        stored = json.loads(raw)
        if isinstance(stored, dict):
            old = [Rejection(*each) for each in stored["problems"]]
            return Outcome(stored["version"], stored["events"], old, stored["view"])
        version, events, *rejections = stored
        return Outcome(version, events, [Rejection(*each) for each in rejections])


def cause_of(lane: Lane, number: int) -> int:
    """Return the number by which an event names its request, in the second half of its entry id."""
    return 2 * number + (lane == "urgent")


class StoredEvent(NamedTuple):
    version: int
    time: int
    event: bytes
    checksum: int


def chain(checksum: int, time: int, event: bytes) -> int:
    """Return an event's checksum. It covers all before it, so damage shows at the exact version."""
    return crc32(b"%d %b" % (time, event), checksum)


@dataclass(frozen=True)
class Head:
    """An entity's summary. `state` and `view` are caches of its events."""

    uid: str
    name: str
    kind: str
    version: int
    checksum: int
    state: bytes
    state_version: int
    view: Json
    appended: Mapping[Lane, int]
    answered: Mapping[Lane, int]
    next_tick: int | None
    busy: bool
    progress: Json | None
    parent: str | None
    """The uid that it was forked from."""
    forked_at: int

    @property
    def pending(self) -> int:
        return sum(self.appended.values()) - sum(self.answered.values())

    @property
    def exists(self) -> bool:
        """Whether it has events or may yet have. If not, its name is free."""
        return bool(self.version or self.pending)

    @staticmethod
    def from_text(uid: str, stored: Mapping[str, str]) -> "Head":
        return Head.decode(uid, {name.encode(): value.encode() for name, value in stored.items()})

    @staticmethod
    def decode(uid: str, stored: Mapping[bytes, bytes]) -> "Head":
        def number(name: bytes) -> int:
            return int(stored.get(name, 0))

        return Head(
            uid=uid,
            name=stored[b"name"].decode(),
            kind=stored[b"kind"].decode(),
            version=number(b"version"),
            checksum=number(b"checksum"),
            state=stored.get(b"state", b""),
            state_version=int(text)
            if (text := stored.get(b"state_version", b"1")).isdigit()
            else 0,
            view=json.loads(stored.get(b"view") or "{}"),
            appended={"main": number(b"main:appended"), "urgent": number(b"urgent:appended")},
            answered={"main": number(b"main:answered"), "urgent": number(b"urgent:answered")},
            next_tick=int(tick) if (tick := stored.get(b"next_tick")) else None,
            busy=bool(stored.get(b"busy")),
            progress=json.loads(stored.get(b"progress", "null")),
            parent=stored[b"parent"].decode() if b"parent" in stored else None,
            forked_at=number(b"forked_at"),
        )


@dataclass
class CommitBatch:
    """All that one commit writes, on top of the head it was decided from."""

    state: bytes
    view: Json
    next_tick: int | None = None
    busy: bool = False
    state_version: int = 1
    events: Sequence[tuple[int, int, bytes]] = ()
    """Each after its time and its cause, which is 0 for a tick."""
    outcomes: Mapping[Lane, Sequence[Outcome]] = field(default_factory=dict)
    decided: Sequence[tuple[Lane, StoredRequest]] = ()
    """The requests that it was decided from."""
    counts: Mapping[str, int] = field(default_factory=dict)
    """How many commands it answers, by outcome."""
