"""What the log remembers of each command id, for ever. It keeps only a hash of the id itself."""

import hashlib
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from typing import NamedTuple

from lifeservice.store.keys import Lane

NO_UID = "-"


class Receipt(NamedTuple):
    """Where a request is stored."""

    uid: str
    lane: Lane
    number: int


class BatchHeader(NamedTuple):
    """What is stored under a batch's own id. Its parts have receipts."""

    fingerprint: str
    parts: int
    commands: int
    default_uid: str

    def encode(self) -> str:
        return "{} batch {} {} {}".format(*self)


def id_hash(id: str) -> str:
    return urlsafe_b64encode(hashlib.blake2b(id.encode(), digest_size=15).digest()).decode()


def decode(stored: bytes | None) -> Receipt | BatchHeader | None:
    match (stored or b"").decode().split():
        case [_, uid, "main" | "urgent" as lane, number]:
            return Receipt(uid, "main" if lane == "main" else "urgent", int(number))
        case [fingerprint, "batch", parts, commands, default_uid]:
            return BatchHeader(fingerprint, int(parts), int(commands), default_uid)
    return None


def from_format_1(ids: Mapping[str, str], uids: Mapping[str, str]) -> dict[str, str]:
    """Convert format 1's receipts, which hold ids and names in the clear. `uids` is by name."""

    def without_name(stored: str) -> str:
        start, _, last = stored.rpartition(" ")
        return f"{start} {uids.get(last, NO_UID)}" if " batch " in start else stored

    return {id_hash(id): without_name(stored) for id, stored in ids.items()}
