"""Pasted patterns, attached to their world under the hash of their bytes. This loads no NumPy.

A clip is its cells' chunks as one Zstandard frame. It travels inside its command, so it is stored
with it or not at all, and is attached when the command is carried out.
"""

import hashlib
from typing import Any

from lifecore.world.edits import Clip
from lifeservice.simulations.worlds.storage.checkpoints import write_unless_deleted
from lifeservice.store import keys
from lifeservice.store.log import Log


def key_of(frame: bytes) -> str:
    return hashlib.blake2b(frame, digest_size=16).hexdigest()


def attach(log: Log, uid: str, frame: bytes) -> None:
    write_unless_deleted(log.redis, uid, "attachment", {f"clip:{key_of(frame)}": frame})


def frame_of(log: Log, uid: str, clip: Clip) -> bytes | None:
    """Return a clip's bytes, or None if they are missing or damaged."""
    frame: Any = log.redis.hget(keys.part(uid, "attachment"), f"clip:{clip.key}")
    return bytes(frame) if frame and key_of(frame) == clip.key else None
