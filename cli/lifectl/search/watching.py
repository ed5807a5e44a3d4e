"""Naming each new kind of object while `search run` waits."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from lifecore.errors import LifectlError
from lifecore.text import counted
from lifectl.common.output import notice
from lifectl.common.progress import OnProgress
from lifectl.search.summary import called

if TYPE_CHECKING:
    from lifeservice import Client, Snapshot

_MOST_AT_ONCE = 10


class Discoveries:
    """Remembers which kinds of object the user knows of."""

    def __init__(self) -> None:
        self._known: set[str] | None = None

    def watch(self, client: "Client", name: str) -> OnProgress:
        """Return what to call with the run's progress. Call this before the run is stored."""
        with suppress(LifectlError):  # Storing the command will say what is wrong.
            self._known = set(client.entity(name, "search").state.get("objects", ()))

        def look(_: Mapping[str, Any]) -> None:
            with suppress(LifectlError):  # It may have been renamed.
                if text := self._news(client.entity(name, "search").state):
                    notice(text)

        return look

    def last(self, _: "Client", finished: "Snapshot") -> str:
        return self._news(finished.state)

    def _news(self, search: Mapping[str, Any]) -> str:
        """Return a line for each kind that is not known yet. Of very many, name only the rarest."""
        if self._known is None or self._known.issuperset(search["objects"]):
            return ""
        from lifecore.search.objects import listed

        new = [each for each in listed(search) if each["apgcode"] not in self._known]
        self._known.update(search["objects"])
        lines = [f"New: {called(each)} in {each['samples'][0]}" for each in new[-_MOST_AT_ONCE:]]
        if (others := len(new) - _MOST_AT_ONCE) > 0:
            lines.insert(0, f"New: {counted(others, 'commoner kind')}, and these:")
        return "\n".join(lines)
