"""The backup file: gzip around one JSON record a line. gzip's checksum covers every byte."""

import base64
import gzip
import zlib
from collections.abc import Iterable, Iterator
from typing import Annotated, BinaryIO, Literal

from pydantic import Field, NonNegativeInt, PositiveInt, TypeAdapter, ValidationError

from lifecore.decider import Frozen

Uid = Annotated[str, Field(pattern=r"^[0-9a-f]{24}$")]
Stream = Literal["events", "main:commands", "main:outcomes", "urgent:commands", "urgent:outcomes"]

COUNTERS: dict[Stream, str] = {
    "events": "version",
    "main:commands": "main:appended",
    "main:outcomes": "main:answered",
    "urgent:commands": "urgent:appended",
    "urgent:outcomes": "urgent:answered",
}
"""The field of an entity's head that holds each stream's length."""

_MAX_LINE_BYTES = 64 << 20
_GZIP_WINDOW = 31


class Header(Frozen, frozen=True):
    record: Literal["lifectl backup"] = "lifectl backup"
    format: int


class Entity(Frozen, frozen=True):
    """Starts an entity: the entries and chunks that follow are its own."""

    record: Literal["entity"] = "entity"
    uid: Uid
    head: dict[str, str]
    records: list[str] | None = None
    """Its fork and its renames, as the feed shows them."""


class Entries(Frozen, frozen=True):
    """The next entries of a stream, as rows of values for the named fields."""

    record: Literal["entries"] = "entries"
    stream: Stream
    names: tuple[str, ...]
    rows: list[list[str]]
    causes: list[NonNegativeInt] | None = None


class Chunk(Frozen, frozen=True):
    record: Literal["chunk"] = "chunk"
    name: str
    base64: str

    @staticmethod
    def of(name: str, data: bytes) -> "Chunk":
        return Chunk(name=name, base64=base64.b64encode(data).decode())

    def data(self) -> bytes:
        return base64.b64decode(self.base64, validate=True)


class Ids(Frozen, frozen=True):
    record: Literal["ids"] = "ids"
    receipts: dict[str, str]


class FeedEntries(Frozen, frozen=True):
    """The feed's next entries: a last position, a uid, a first version and a size for each."""

    record: Literal["feed"] = "feed"
    rows: list[tuple[PositiveInt, Uid, NonNegativeInt, NonNegativeInt]]
    deleted: dict[Uid, Annotated[str, Field(pattern=r"^\d+ ")]]


class FeedEnd(Frozen, frozen=True):
    record: Literal["feed end"] = "feed end"
    position: NonNegativeInt
    subscriptions: dict[str, NonNegativeInt]


class End(Frozen, frozen=True):
    record: Literal["end"] = "end"


Record = Header | Entity | Entries | Chunk | Ids | FeedEntries | FeedEnd | End
_RECORDS: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="record")])


def encode(records: Iterable[Record]) -> Iterator[bytes]:
    packer = zlib.compressobj(level=3, wbits=_GZIP_WINDOW)
    for record in records:
        yield packer.compress(record.model_dump_json(exclude_none=True).encode() + b"\n")
    yield packer.flush()


def decode(file: BinaryIO) -> Iterator[Record]:
    """Yield the records, and raise ValueError where the file stops making sense."""
    try:
        with gzip.open(file) as lines:
            while line := lines.readline(_MAX_LINE_BYTES):
                yield _RECORDS.validate_json(line)
    except EOFError:
        raise ValueError("it is cut short") from None
    except (gzip.BadGzipFile, zlib.error, ValidationError):
        raise ValueError("its contents do not check out") from None
