"""Pets' states as this machine last saw them, in small files that a shell prompt can read.

A prompt has a few milliseconds, so this module imports nothing that is slow: not even `pathlib`.
"""

# ruff: noqa: PTH111, PTH118, PTH120, PTH123, PTH103, PTH105

import json
import os
import sys
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    States = dict[str, dict[str, Any]]

MOST_KEPT = 100


def home_folder(given: "str | os.PathLike[str] | None" = None) -> str:
    """Return the given home, else LIFECTL_HOME, else the platform's place for a user's data."""
    data = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share"
    data = os.environ.get("XDG_DATA_HOME", "").strip() or data
    folder = given or os.environ.get("LIFECTL_HOME") or os.path.join(data, "lifectl")
    return os.path.realpath(os.path.expanduser(folder))


class LastSeen:
    """The latest states of up to `MOST_KEPT` pets, by name, the last to change at the end."""

    def __init__(self, path: str) -> None:
        self._path = path

    @staticmethod
    def by_service(home: "str | os.PathLike[str]") -> "LastSeen":
        """Return what the private service keeps up to date."""
        return LastSeen(os.path.join(home, "pets", "current.json"))

    @staticmethod
    def by_user(home: "str | os.PathLike[str]", url: str | None) -> "LastSeen":
        """Return what the command line has shown from a server, or from the private service."""
        server = (url or "").partition("?")[0].rpartition("@")[2].rpartition("://")[2]
        return LastSeen(os.path.join(home, "pets", f"shown-{zlib.crc32(os.fsencode(server))}.json"))

    def read(self) -> "States":
        """Return the states. They are only a cache, so a missing or damaged file has none."""
        try:
            with open(self._path, "rb") as file:
                return dict(json.load(file))
        except (OSError, ValueError, TypeError):
            return {}

    def write(self, states: "Iterable[dict[str, Any]]") -> None:
        """Replace the states, so that no reader finds half a file. A full disk is no error."""
        kept, draft = list(states)[-MOST_KEPT:], f"{self._path}.{os.getpid()}"
        try:
            os.makedirs(os.path.dirname(self._path), mode=0o700, exist_ok=True)
            with open(draft, "w") as file:
                file.write(json.dumps({state["name"]: state for state in kept}))
            os.replace(draft, self._path)
        except OSError:
            pass

    def put(self, state: "dict[str, Any]") -> "dict[str, Any] | None":
        """Keep one pet's state, and return the one that it replaces."""
        states = self.read()
        before = states.pop(state["name"], None)
        self.write([*states.values(), state])
        return before

    def rename(self, name: str, new_name: str | None) -> None:
        """Keep a pet's state under another name, or else forget it."""
        states = self.read()
        if state := states.pop(name, None):
            self.write([*states.values(), *([state | {"name": new_name}] if new_name else [])])
